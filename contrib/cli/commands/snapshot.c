#include <stdio.h>
#include <stdlib.h>

#include "common/base/log.h"
#include "common/base/replace.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "contrib/cli/daemons/capture.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/words.h"

static int save(struct uf_cli *cli, const struct uf_snapshot *snapshot, const char *path)
{
	char *text = uf_snapshot_text(snapshot);
	int status = 0;

	if (!text)
		return uf_cli_no_memory(cli);
	if (!path || uf_same(path, "-"))
		fputs(text, stdout);
	else if (uf_replace_file(path, text, &cli->err) < 0)
		status = UF_EXIT_UNREACHABLE;
	else
		uf_log(UF_LOG_INFO, "Saved %s and %s in %s.",
		       uf_counted(&cli->arena, snapshot->switches.n, "switch"),
		       uf_counted(&cli->arena, snapshot->hosts.n, "host"), path);
	free(text);
	return status;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_snapshot snapshot;

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "name the file to write with -f, or a scan with --from");
	if (cli->format != UF_TABLE && cli->format != UF_JSON)
		return uf_cli_misuse(cli, "a snapshot is JSON, and cannot be written as %s",
				     uf_cli_flag(cli, UF_FLAG_OUTPUT));

	int status = uf_capture(cli, &inventory, &snapshot);

	status = status ?: save(cli, &snapshot, uf_cli_flag(cli, UF_FLAG_FILE));
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_snapshot_command = {
	.name = "snapshot",
	.summary = "Save the topology, names and settings in one file",
	.usage = "snapshot [-f FILE] [flags]\n",
	.help = "The file is JSON, and holds no key, token or password. Every later release\n"
		"reads it: in diff, restore, check --plan, and with --from.\n",
	.examples = "# Before the work begins\n"
		    "snapshot -f before.json\n"
		    "# Of two saved scans\n"
		    "snapshot --from compute.txt --from storage.txt -f site.json\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(FILE), UF_TAKES_DAEMONS },
	.flag_help = (const char *const[UF_N_FLAGS]){ [UF_FLAG_FILE] = "default: standard output" },
	.run = run,
};
