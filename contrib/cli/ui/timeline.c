#include "contrib/cli/ui/timeline.h"

#include <string.h>

#include "common/base/text.h"
#include "common/config/values.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

#define ROUND_MS UF_SECOND
enum { MOST_PATTERNS = 16 };

void uf_timeline_open(struct uf_timeline *timeline, const struct uf_cli *cli,
		      struct uf_daemons *daemons, struct uf_board *board)
{
	*timeline = (struct uf_timeline){ .board = board, .daemons = daemons };
	if (!board->from_files)
		timeline->cache = uf_feed_cache(&timeline->feed, cli);
}

/* Returns false if memory ran out, and then has left out what it could not copy. */
static bool copy_events(struct uf_arena *arena, struct uf_events *to, struct uf_events from)
{
	size_t first = from.n - MIN(from.n, (size_t)UF_TIMELINE_LENGTH);

	for (size_t i = first; i < from.n && !arena->failed; i++) {
		struct uf_event event = from.items[i];

		uf_adopt(arena, &uf_event_schema, &event);
		if (!arena->failed)
			UF_APPEND(arena, to, event);
	}
	return !arena->failed;
}

static void forget_oldest(struct uf_timeline *timeline)
{
	struct uf_arena arena = { 0 };
	struct uf_events kept = { 0 };

	if (!copy_events(&arena, &kept, timeline->events)) {
		uf_arena_free(&arena);
		return;
	}
	uf_arena_free(&timeline->arena);
	timeline->arena = arena;
	timeline->events = kept;
}

/* Returns whether there was news. */
static bool take_news(struct uf_timeline *timeline)
{
	struct uf_arena arena;
	struct uf_events news = uf_feed_take(&timeline->feed, &arena);

	if (news.n) {
		if (timeline->events.n >= 2 * (size_t)UF_TIMELINE_LENGTH || timeline->arena.failed)
			forget_oldest(timeline);
		copy_events(&timeline->arena, &timeline->events, news);
		UF_SORT(timeline->events, uf_event_compare);
	}
	uf_arena_free(&arena);
	return news.n;
}

int64_t uf_timeline_run(struct uf_timeline *timeline, int64_t now_ms)
{
	struct uf_daemons *daemons = timeline->daemons;
	bool watches = timeline->cache.listing.client;
	int64_t due_ms = watches ? uf_cache_run(&timeline->cache, now_ms) : UF_NEVER;
	struct uf_strings problems = { 0 };
	struct uf_arena arena = { 0 };

	uf_problems_add(&arena, &problems, timeline->cache.problem.text);
	if (!watches && !daemons)
		uf_strings_add(&arena, &problems,
			       "a file holds no events, and --endpoint names no daemon");
	if (daemons && daemons->surveyed) {
		UF_MAP_EACH (entry, &daemons->by_url) {
			struct uf_daemon *daemon = entry->value;

			uf_feed_collect(&timeline->feed, daemon);
			uf_problems_add(&arena, &problems, daemon->questions[0].problem.text);
		}
		if (now_ms >= timeline->due_ms) {
			uf_feed_ask(daemons);
			timeline->due_ms = now_ms + ROUND_MS;
		}
		due_ms = MIN(due_ms, timeline->due_ms);
	}
	uf_board_post_problems(timeline->board, UF_POST_EVENTS, problems, take_news(timeline));
	uf_arena_free(&arena);
	return due_ms;
}

static bool read_sieve(struct uf_exchange *exchange, struct uf_sieve *sieve)
{
	const char *severity = uf_exchange_argument(exchange, "severity");
	const char *since = uf_exchange_argument(exchange, "since");

	UF_EACH (pair, exchange->request.query) {
		if (!uf_same(pair->key, "device") || !*pair->value)
			continue;
		if (sieve->devices.n == MOST_PATTERNS || strlen(pair->value) > UF_TEXT_LIMIT)
			return uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST,
						  "device: the limit is %d of %d bytes each",
						  MOST_PATTERNS, UF_TEXT_LIMIT);
		uf_strings_add(&exchange->arena, &sieve->devices, pair->value);
	}
	if (severity && !(sieve->least = uf_severity_named(severity)))
		return uf_exchange_refuse(
			exchange, UF_WEB_BAD_REQUEST,
			"severity: '%.80s' is not info, warning, minor or critical", severity);
	if (since && !uf_parse_past_time(since, uf_wall_ms(), &sieve->since_ms))
		return uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST,
					  "since: '%.80s' is neither a duration such as 15m nor a "
					  "time such as 2026-01-31T08:00:00Z",
					  since);
	return true;
}

void uf_timeline_serve(const struct uf_timeline *timeline, struct uf_exchange *exchange)
{
	const char *given = uf_exchange_argument(exchange, "limit");
	struct UF_LIST(const struct uf_event *) newest = { 0 };
	int64_t limit = UF_TIMELINE_PAGE;
	struct uf_sieve sieve = { 0 };
	struct uf_sheet sheet = { 0 };
	struct uf_error err;

	if (given && uf_parse_number(given, 1, UF_TIMELINE_LENGTH, &limit, &err) < 0) {
		uf_exchange_send_error(exchange, UF_WEB_BAD_REQUEST, "limit: %s", err.text);
		return;
	}
	if (!read_sieve(exchange, &sieve))
		return;
	for (size_t i = timeline->events.n; i-- && newest.n < (size_t)limit;)
		if (uf_sieve_passes_event(&sieve, &timeline->events.items[i]))
			UF_APPEND(&exchange->arena, &newest, &timeline->events.items[i]);
	uf_sheet_open_list(&sheet, "items");
	while (newest.n)
		uf_sheet_put(
			&sheet, NULL,
			uf_encode(&uf_event_schema, newest.items[--newest.n], UF_ENCODE_PLAIN));
	uf_sheet_close_list(&sheet);
	uf_sheet_put_texts(&sheet, "problems", timeline->board->posted[UF_POST_EVENTS].problems);
	uf_exchange_send_sheet(exchange, &sheet);
}

void uf_timeline_close(struct uf_timeline *timeline)
{
	uf_cache_close(&timeline->cache);
	uf_feed_clear(&timeline->feed);
	uf_arena_free(&timeline->arena);
}
