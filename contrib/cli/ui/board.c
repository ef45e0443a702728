#include "contrib/cli/ui/board.h"

#include <stdio.h>
#include <string.h>
#include <utlist.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/standing.h"
#include "contrib/cli/ui/topology.h"
#include "contrib/cli/words.h"

static const char *const names[UF_N_POSTINGS] = {
	[UF_POST_TOPOLOGY] = "topology",
	[UF_POST_ALARMS] = "alarms",
	[UF_POST_MAINTENANCES] = "maintenances",
	[UF_POST_DEVICE_GROUPS] = "device-groups",
	[UF_POST_EVENTS] = "events",
};

/* It lives in the arena of its exchange. */
struct uf_waiter {
	struct uf_waiter *prev, *next;
	struct uf_board *board;
	struct uf_exchange *exchange;
	const char *route;
	int64_t until_ms;
};

/* Posting */

bool uf_board_post_problems(struct uf_board *board, enum uf_posting posting,
			    struct uf_strings problems, bool changed)
{
	struct uf_posted *posted = &board->posted[posting];
	struct uf_arena arena = { 0 };
	struct uf_strings copies = { 0 };

	if (!changed && uf_strings_equal(problems, posted->problems))
		return true;
	UF_EACH (problem, problems)
		uf_strings_add(&arena, &copies, uf_strdup(&arena, *problem));
	if (arena.failed) {
		uf_arena_free(&arena);
		return false;
	}
	uf_arena_free(&posted->arena);
	posted->arena = arena;
	posted->problems = copies;
	posted->version = ++board->revision;
	return true;
}

static bool post(struct uf_board *board, enum uf_posting posting, struct uf_sheet *sheet,
		 struct uf_strings problems)
{
	struct uf_buffer *old = &board->posted[posting].text;

	uf_sheet_put_texts(sheet, "problems", problems);

	struct uf_buffer text = uf_sheet_finish(sheet);
	bool same = text.bytes && uf_same(text.bytes, old->bytes);

	if (same || !text.bytes || !uf_board_post_problems(board, posting, problems, true)) {
		uf_buffer_free(&text);
		return same;
	}
	uf_buffer_free(old);
	*old = text;
	return true;
}

bool uf_board_post_topology(struct uf_board *board, const struct uf_inventory *inventory,
			    struct uf_strings problems)
{
	struct uf_sheet sheet = { 0 };

	uf_topology_write(&sheet, inventory);
	return post(board, UF_POST_TOPOLOGY, &sheet, problems);
}

bool uf_board_post_list(struct uf_board *board, const struct uf_kind *kind, struct uf_list objects,
			struct uf_strings problems)
{
	struct UF_LIST(const void *) sorted = { 0 };
	struct uf_arena arena = { 0 };
	struct uf_sheet sheet = { 0 };

	for (size_t i = 0; i < objects.n; i++)
		UF_APPEND(&arena, &sorted, (char *)objects.items + i * kind->schema->size);
	if (kind == &uf_alarm_kind)
		UF_SORT(sorted, uf_alarm_refs_compare);
	uf_sheet_open_list(&sheet, "items");
	UF_EACH (object, sorted)
		uf_sheet_put(&sheet, NULL, uf_kind_encode(kind, *object));
	uf_sheet_close_list(&sheet);
	sheet.failed |= arena.failed;
	uf_arena_free(&arena);
	return post(board,
		    kind == &uf_alarm_kind	   ? UF_POST_ALARMS
		    : kind == &uf_maintenance_kind ? UF_POST_MAINTENANCES
						   : UF_POST_DEVICE_GROUPS,
		    &sheet, problems);
}

void uf_board_post_doubt(struct uf_board *board, const char *text)
{
	board->revision += !uf_same(text, board->doubt.text);
	uf_error_set(&board->doubt, "%s", text);
}

/* Serving */

struct version {
	char text[24];
};

static struct version version_of(const struct uf_board *board, unsigned int number)
{
	struct version version;

	snprintf(version.text, sizeof(version.text), "%08x-%u", board->epoch, number);
	return version;
}

/* A daemon that is silent is told of with the events, and is no doubt about the rest. */
static struct uf_strings problems_of(const struct uf_board *board, struct uf_arena *arena)
{
	struct uf_strings problems = { 0 };

	uf_problems_add(arena, &problems, board->doubt.text);
	for (enum uf_posting posting = 0; posting < UF_POST_EVENTS; posting++)
		UF_EACH (problem, board->posted[posting].problems)
			uf_problems_add(arena, &problems, *problem);
	return problems;
}

static bool is_ready(const struct uf_board *board)
{
	for (enum uf_posting posting = 0; posting < UF_POST_EVENTS; posting++)
		if (!board->posted[posting].text.bytes)
			return false;
	return true;
}

static void send_state(const struct uf_board *board, struct uf_exchange *exchange)
{
	cJSON *versions = cJSON_CreateObject();
	struct uf_sheet sheet = { 0 };

	for (enum uf_posting posting = 0; posting < UF_N_POSTINGS; posting++)
		sheet.failed |= !cJSON_AddStringToObject(
			versions, names[posting],
			version_of(board, board->posted[posting].version).text);
	uf_sheet_put_text(&sheet, "revision", version_of(board, board->revision).text);
	uf_sheet_put(&sheet, "versions", versions);
	uf_sheet_put(&sheet, "ready", cJSON_CreateBool(is_ready(board)));
	uf_sheet_put_text(&sheet, "version", PACKAGE_VERSION);
	uf_sheet_put_text(&sheet, "source", board->from_files ? "files" : "cluster");
	uf_sheet_put_text(&sheet, "origin", board->origin);
	uf_sheet_put_text(&sheet, "takenAt", uf_moment(&exchange->arena, board->taken_ms));
	uf_sheet_put(&sheet, "readOnly", cJSON_CreateBool(board->read_only));
	uf_sheet_put(&sheet, "prometheus", cJSON_CreateBool(board->has_prometheus));
	uf_sheet_put(&sheet, "daemons", cJSON_CreateBool(board->has_daemons));
	uf_sheet_put_texts(&sheet, "problems", problems_of(board, &exchange->arena));
	uf_exchange_send_sheet(exchange, &sheet);
}

static void send_document(const struct uf_board *board, const char *name,
			  struct uf_exchange *exchange)
{
	struct uf_arena *arena = &exchange->arena;

	for (enum uf_posting posting = 0; posting < UF_N_POSTINGS; posting++) {
		const struct uf_buffer *text = &board->posted[posting].text;

		if (text->bytes && uf_same(name, names[posting])) {
			uf_exchange_send_copy(exchange, UF_WEB_JSON, text->bytes, text->length);
			return;
		}
	}
	uf_exchange_send_error(exchange, UF_WEB_UNAVAILABLE, "%s",
			       uf_or(uf_strings_join(arena, problems_of(board, arena), "; "),
				     "the cluster is still being read"));
}

/* Returns false if it is to wait on. */
static bool attend(const struct uf_waiter *waiter, int64_t now_ms)
{
	const struct uf_board *board = waiter->board;
	const char *after = uf_exchange_argument(waiter->exchange, "after");
	bool state = uf_same(waiter->route, "state");

	if (now_ms < waiter->until_ms &&
	    (state ? uf_same(after, version_of(board, board->revision).text) : !board->tried))
		return false;
	if (state)
		send_state(board, waiter->exchange);
	else
		send_document(board, waiter->route, waiter->exchange);
	return true;
}

static void forget(struct uf_exchange *exchange)
{
	struct uf_waiter *waiter = exchange->holder;

	DL_DELETE(waiter->board->waiters, waiter);
	exchange->release = NULL;
}

void uf_board_serve(struct uf_board *board, const char *route, struct uf_exchange *exchange,
		    int64_t now_ms)
{
	struct uf_waiter *waiter = UF_NEW(&exchange->arena, struct uf_waiter, 1);

	if (!waiter) {
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "out of memory");
		return;
	}
	*waiter = (struct uf_waiter){
		.board = board, exchange, route, .until_ms = now_ms + UF_LONG_POLL_MS
	};
	if (attend(waiter, now_ms))
		return;
	DL_APPEND(board->waiters, waiter);
	exchange->holder = waiter;
	exchange->release = forget;
}

int64_t uf_board_run(struct uf_board *board, int64_t now_ms)
{
	struct uf_waiter *waiter, *next;

	DL_FOREACH_SAFE (board->waiters, waiter, next)
		if (attend(waiter, now_ms))
			forget(waiter->exchange);
	return board->waiters ? board->waiters->until_ms : UF_NEVER;
}

void uf_board_clear(struct uf_board *board)
{
	for (enum uf_posting posting = 0; posting < UF_N_POSTINGS; posting++) {
		uf_buffer_free(&board->posted[posting].text);
		uf_arena_free(&board->posted[posting].arena);
	}
}
