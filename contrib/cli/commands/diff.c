#include "common/snapshot/diff.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "contrib/cli/daemons/capture.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"

static const struct uf_column columns[] = {
	{ .title = "KIND" },   { .title = "TYPE" },  { .title = "SUBJECT" },
	{ .title = "BEFORE" }, { .title = "AFTER" }, { 0 },
};

static cJSON *encode(const void *changes, size_t index)
{
	const struct uf_change *change = (const struct uf_change *)changes + index;
	cJSON *json = cJSON_CreateObject();

	if (uf_document_add_text(json, "kind", uf_change_kind_name(change->kind)) &&
	    uf_document_add_text(json, "type", change->type) &&
	    uf_document_add_text(json, "subject", change->subject) &&
	    uf_document_add_text(json, "before", uf_or(change->before, "")) &&
	    uf_document_add_text(json, "after", uf_or(change->after, "")) &&
	    uf_document_add_end(json, "at", change->place.at) &&
	    uf_document_add_end(json, "peer", change->place.peer) &&
	    uf_document_add_end(json, "formerPeer", change->place.former_peer))
		return json;
	cJSON_Delete(json);
	return NULL;
}

static void sum_up(struct uf_arena *arena, struct uf_changes changes)
{
	size_t counts[UF_N_CHANGE_KINDS] = { 0 };
	struct uf_strings parts = { 0 };

	UF_EACH (change, changes)
		counts[change->kind]++;
	for (enum uf_change_kind kind = 0; kind < UF_N_CHANGE_KINDS; kind++)
		if (counts[kind])
			uf_strings_add(arena, &parts,
				       uf_sprintf(arena, "%zu %s", counts[kind],
						  uf_change_kind_name(kind)));
	fflush(stdout);
	uf_log(UF_LOG_INFO, "%s.", uf_or(uf_strings_join(arena, parts, ", "), "Nothing changed"));
}

static int print(struct uf_cli *cli, struct uf_diff diff)
{
	struct uf_table table = { .arena = &cli->arena, .columns = columns };
	int status = diff.changes.n ? UF_EXIT_FINDINGS : UF_EXIT_FINE;

	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	UF_EACH (note, diff.notes)
		uf_log(UF_LOG_WARNING, "%s", *note);
	*cli->err.text = '\0';
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "changes", diff.changes.n, encode, diff.changes.items)
			       ?: status;
	UF_EACH (change, diff.changes) {
		uf_table_add(&table, uf_change_kind_name(change->kind));
		uf_table_add(&table, change->type);
		uf_table_add(&table, change->subject);
		uf_table_add(&table, change->before);
		uf_table_add(&table, change->after);
	}
	if (diff.changes.n || cli->format == UF_CSV)
		uf_table_print(&table, cli->format);
	if (cli->format != UF_CSV)
		sum_up(&cli->arena, diff.changes);
	return status;
}

static int run(struct uf_cli *cli)
{
	const char **files = cli->arguments.items;
	struct uf_inventory old = { 0 }, new = { 0 };
	struct uf_snapshot before, after;

	if (cli->arguments.n < 1 || cli->arguments.n > 2)
		return uf_cli_misuse(cli, "name one or two snapshots or saved scans");
	if (cli->arguments.n == 2 && uf_cli_flag(cli, UF_FLAG_FROM))
		return uf_cli_misuse(cli, "give the newer side either as NEW or with --from");
	if (cli->arguments.n == 2 && uf_same(files[0], "-") && uf_same(files[1], "-"))
		return uf_cli_misuse(cli, "only one side can be standard input");

	int status = uf_capture_file(cli, files[0], &old, &before);

	if (!status)
		status = cli->arguments.n == 2 ? uf_capture_file(cli, files[1], &new, &after)
					       : uf_capture(cli, &new, &after);
	status = status ?: print(cli, uf_diff(&cli->arena, &before, &after));
	uf_inventory_free(&old);
	uf_inventory_free(&new);
	return status;
}

const struct uf_command uf_diff_command = {
	.name = "diff",
	.summary = "Show what changed since a snapshot or a scan",
	.usage = "diff OLD [NEW] [flags]\n",
	.help = "OLD and NEW are snapshots or saved scans. Without NEW, it is the cluster as it\n"
		"is now. What differs is added, removed, moved, renamed, replaced, degraded,\n"
		"recovered or changed. The exit status is 1 if anything does.\n",
	.examples = "# What did today's work change?\n"
		    "diff before.json\n"
		    "# Between two scans\n"
		    "diff monday.txt friday.txt\n",
	.takes = { UF_TAKES(FROM), UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){ [UF_FLAG_FROM] = "in place of NEW; repeatable" },
	.run = run,
};
