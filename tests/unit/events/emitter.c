/* A journal for the integration tests, with the config that its argument names. Each line of input
 * is an event in JSON, "reload", or "metrics", which prints them and then a line "# EOF". */

#include <err.h>
#include <stdlib.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/journal.h"

static void configure(struct uf_journal *journal, const char *path)
{
	struct uf_sync_options options = { .source = UF_SOURCE_IMPORT, .config_path = path };
	struct uf_setup_files files = { 0 };
	struct uf_setup *setup;
	struct uf_error error;

	if (uf_setup_load(&options, &files, &setup, &error) < 0)
		errx(2, "%s", error.text);
	uf_journal_configure(journal, setup);
	uf_setup_free(setup);
	uf_arena_free(&files.arena);
}

static void add(struct uf_journal *journal, const char *line)
{
	cJSON *json = cJSON_Parse(line);
	struct uf_arena arena = { 0 };
	struct uf_event event = { 0 };

	uf_decode(&arena, &uf_event_schema, json, &event);
	event.message = uf_json_string(json, "message"); /* Not cleaned. */
	uf_journal_add(journal, &event);
	uf_arena_free(&arena);
	cJSON_Delete(json);
}

int main(int argc, char **argv)
{
	struct uf_journal *journal;
	struct uf_error error;
	char *line = NULL;
	size_t room = 0;

	if (argc != 2)
		errx(2, "usage: emitter CONFIG");
	uf_log_setup(NULL, NULL, UF_LOG_INFO);
	if (uf_journal_new(&journal, &error) < 0)
		errx(1, "%s", error.text);
	configure(journal, argv[1]);
	while (getline(&line, &room, stdin) > 0) {
		if (uf_same(line, "reload\n")) {
			configure(journal, argv[1]);
		} else if (uf_same(line, "metrics\n")) {
			uf_journal_write_metrics(journal, stdout);
			puts("# EOF");
			fflush(stdout);
		} else {
			add(journal, line);
		}
	}
	free(line);
	uf_journal_free(journal);
	return 0;
}
