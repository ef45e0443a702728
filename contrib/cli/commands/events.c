#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/daemons/feed-sources.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/signals.h"
#include "contrib/cli/words.h"
#include "k8s-sync/cache.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

/* The daemons are asked so often, and a slow one holds up the others' events for no longer. */
#define ROUND_MS UF_SECOND

static const struct uf_column columns[] = {
	{ "TIME", false },    { "SEVERITY", false },
	{ "KIND", false },    { "FABRIC", true },
	{ "DEVICE", true },   { "PORT", true },
	{ "PEER", true },     { "PEER-PORT", true },
	{ "HOSTS", true },    { "ALARM", true },
	{ "REPORTER", true }, { "ID", true },
	{ "MESSAGE", false }, { 0 },
};
enum { KIND_COLUMN = 2 };

struct reader {
	struct uf_cli *cli;
	bool follows;
	struct uf_daemons daemons;
	struct uf_cache cache; /* Of the cluster's Events. Unused if it has no client. */
	struct uf_feed feed;
	bool heard; /* Some source has answered. */
	struct uf_log_memory survey_logged;
	size_t widths[UF_COUNT(columns)];
	bool titled;
};

/* Printing */

static cJSON *encode(const void *events, size_t index)
{
	return uf_encode(&uf_event_schema, (const struct uf_event *)events + index,
			 UF_ENCODE_PLAIN);
}

/* Decoding has cleaned the text. */
static int print_one_by_one(struct uf_cli *cli, struct uf_events events)
{
	bool printed = true;

	for (size_t i = 0; i < events.n && printed; i++) {
		cJSON *json = encode(events.items, i);
		char *line = cli->format == UF_JSON ? cJSON_PrintUnformatted(json) : NULL;

		puts(line ?: "---");
		printed =
			cli->format == UF_JSON ? line != NULL : json && uf_yaml_print(stdout, json);
		cJSON_free(line);
		cJSON_Delete(json);
	}
	return printed ? 0 : uf_cli_no_memory(cli);
}

static void print_rows(struct reader *reader, struct uf_arena *arena, struct uf_events events)
{
	struct uf_table table = { arena, columns, .widths = reader->widths,
				  .continued = reader->titled };

	if (!events.n && reader->cli->format != UF_CSV)
		return;
	UF_EACH (event, events) {
		uf_table_add(&table, uf_moment(arena, event->at_ms));
		uf_table_add(&table, event->severity ? uf_severity_name(event->severity) : NULL);
		uf_table_add(&table, event->kind);
		uf_table_add(&table, event->fabric);
		uf_table_add_end(&table, event->at);
		uf_table_add_end(&table, event->peer);
		uf_table_add(&table, uf_strings_join(arena, event->hosts, ","));
		uf_table_add(&table, event->alarm);
		uf_table_add(&table, event->reporter);
		uf_table_add(&table, event->id);
		uf_table_add(&table, event->message);
	}
	uf_table_print(&table, reader->cli->format);
	reader->titled = true;
}

static int print_waiting(struct reader *reader)
{
	struct uf_cli *cli = reader->cli;
	struct uf_arena arena;
	struct uf_events events = uf_feed_take(&reader->feed, &arena);
	int status = 0;

	if (!events.n && !reader->follows)
		uf_log(UF_LOG_INFO, "%s",
		       uf_sieve_is_open(&reader->feed.sieve) ? "No events." : "No event matches.");
	if (!uf_document_wanted(cli))
		print_rows(reader, &arena, events);
	else if (reader->follows)
		status = print_one_by_one(cli, events);
	else
		status = uf_document_print(cli, "items", events.n, encode, events.items);
	if (arena.failed || cli->arena.failed)
		status = uf_cli_no_memory(cli);
	uf_arena_free(&arena);
	return status;
}

/* Reading */

static void collect_from(struct reader *reader, struct uf_daemon *daemon)
{
	struct uf_question *question = &daemon->questions[0];

	if (*question->problem.text)
		uf_log_news(&daemon->logged, UF_LOG_WARNING, "events may be missing: %s",
			    question->problem.text);
	if (!question->items)
		return;
	if (uf_log_forget(&daemon->logged))
		uf_log(UF_LOG_INFO, "%s answers again", daemon->url);
	uf_feed_collect(&reader->feed, daemon);
	reader->heard = true;
}

static void collect(struct reader *reader)
{
	const char *problem = reader->daemons.problem.text;

	UF_MAP_EACH (entry, &reader->daemons.by_url)
		collect_from(reader, entry->value);
	reader->heard |= reader->cache.current;
	/* If the cluster is away, the cache has said so. */
	if (!*problem)
		uf_log_forget(&reader->survey_logged);
	else if (!uf_after(problem, "cannot reach") &&
		 !uf_same(problem, reader->cache.problem.text))
		uf_log_news(&reader->survey_logged, UF_LOG_WARNING, "cannot find all daemons: %s",
			    problem);
}

/* Waits for every source to answer or fail once, so that the past is in order. */
static int read_past(struct reader *reader)
{
	struct uf_daemons *daemons = &reader->daemons;

	if (reader->cache.listing.client)
		uf_cache_run(&reader->cache, uf_monotonic_ms());
	while (!daemons->surveyed || reader->cache.listing.call)
		uf_daemons_poll(daemons, -1, UF_SECOND);
	uf_feed_ask(daemons);
	uf_daemons_await(daemons);
	collect(reader);
	if (!reader->heard && !reader->follows)
		return uf_cli_fail(reader->cli, UF_EXIT_UNREACHABLE,
				   "no source of events answered");
	return print_waiting(reader);
}

/* Until the daemons have answered or, if 'whole', for all the time. Returns false on a signal. */
static bool wait_until(struct reader *reader, int signal_fd, int64_t end_ms, bool whole)
{
	int64_t now_ms;

	while ((now_ms = uf_monotonic_ms()) < end_ms &&
	       (whole || uf_daemons_are_busy(&reader->daemons))) {
		int64_t due_ms = reader->cache.listing.client ? uf_cache_run(&reader->cache, now_ms)
							      : UF_NEVER;

		uf_daemons_poll(&reader->daemons, signal_fd, MIN(due_ms, end_ms) - now_ms);
		if (uf_asked_to_stop())
			return false;
	}
	return true;
}

/* The cluster's events wait for the daemons' next answers, which may hold earlier ones. */
static int follow(struct reader *reader)
{
	int64_t until_ms = reader->feed.sieve.until_ms ?: UF_NEVER;
	bool going = uf_wall_ms() <= until_ms;
	int signal_fd, status = uf_signals_catch(reader->cli, &signal_fd);

	if (status)
		return status;
	while (going && !status && !fflush(stdout) && !ferror(stdout)) {
		going = wait_until(reader, signal_fd, uf_monotonic_ms() + ROUND_MS, true);
		collect(reader);
		if (going) {
			bool last = uf_wall_ms() > until_ms;

			uf_feed_ask(&reader->daemons);
			going = wait_until(reader, signal_fd, uf_monotonic_ms() + ROUND_MS,
					   false) &&
				!last;
			collect(reader);
		}
		status = print_waiting(reader);
	}
	/* The reader has seen enough, and errno will not last until main() looks. */
	if (ferror(stdout) && errno == EPIPE)
		clearerr(stdout);
	close(signal_fd);
	return status;
}

/* Whatever cluster happens to be the default may be another than that of --endpoint. */
static bool reads_cluster(const struct uf_cli *cli)
{
	return !uf_cli_flag(cli, UF_FLAG_ENDPOINT) || uf_cli_flag(cli, UF_FLAG_KUBECONFIG) ||
	       uf_cli_flag(cli, UF_FLAG_CONTEXT);
}

static int run(struct uf_cli *cli)
{
	struct reader reader = { cli, .follows = uf_cli_flag(cli, UF_FLAG_FOLLOW) };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "events takes no arguments: select with --device");
	if (reader.follows)
		reader.widths[KIND_COLUMN] = strlen(UF_EVENT_MANAGER_CHANGED);

	int status = uf_sieve_parse(cli, uf_wall_ms(), &reader.feed.sieve)
			     ?: uf_daemons_open(cli, true, &reader.daemons);

	if (!status && reads_cluster(cli)) {
		status = uf_cluster_connect(cli);
		reader.cache = uf_feed_cache(&reader.feed, cli);
	}
	status = status ?: read_past(&reader);
	if (!status && reader.follows)
		status = follow(&reader);
	uf_cache_close(&reader.cache);
	uf_daemons_close(&reader.daemons);
	uf_feed_clear(&reader.feed);
	return status;
}

const struct uf_command uf_events_command = {
	.name = "events",
	.summary = "List what happened to links, switches and hosts, oldest first",
	.usage = "events [--follow] [flags]\n",
	.help = "Merges our Kubernetes Events with the recent events of each daemon that can be\n"
		"reached. With --endpoint it asks only that daemon, and a cluster only if\n"
		"--kubeconfig or --context names one.\n"
		"\n"
		"--device matches either end and the hosts concerned. With --follow, -o json\n"
		"prints one object on each line.\n",
	.examples = "# What happened to this host in the last hour?\n"
		    "events --device gpu-07 --since 1h\n"
		    "# Only what is new, and serious\n"
		    "events --follow --since 0 --severity minor\n"
		    "# On the subnet manager's host, with no cluster\n"
		    "events --endpoint http://127.0.0.1:5026\n",
	.takes = { UF_TAKES_SIEVE, UF_TAKES(FOLLOW), UF_TAKES_DAEMONS },
	.run = run,
};
