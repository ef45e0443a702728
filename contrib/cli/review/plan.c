#include "contrib/cli/review/plan.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/plan/plan.h"
#include "contrib/cli/cluster/snapshot-file.h"

static int compare(struct uf_cli *cli, const char *name, const char *text,
		   const struct uf_plan_site *site, struct uf_flaws *flaws)
{
	struct uf_snapshot earlier;
	struct uf_plan plan = { 0 };

	if (uf_is_snapshot(text)) {
		if (uf_snapshot_parse(&cli->arena, name, text, &earlier, &cli->err) < 0)
			return UF_EXIT_USAGE;
		uf_plan_compare_earlier(&cli->arena, &earlier, site, flaws);
	} else {
		if (uf_plan_parse(&cli->arena, name, text, &plan, &cli->err) < 0)
			return UF_EXIT_USAGE;
		uf_plan_compare(&cli->arena, plan, site, flaws);
	}
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

int uf_plan_flaws(struct uf_cli *cli, const struct uf_inventory *inventory,
		  const struct uf_cabling *cabling, struct uf_flaws *flaws)
{
	const struct uf_snapshot *snapshot = inventory->snapshot;
	struct uf_plan_site site = { inventory->hosts, cabling,
				     .scanned = snapshot ? snapshot->origin != UF_FROM_CLUSTER
							 : inventory->views.n > 0 };
	char *text;

	if (cli->flags[UF_FLAG_PLAN].n > 1)
		return uf_cli_misuse(cli, "give one --plan: CSV files may be joined with cat");

	const char *path = uf_cli_flag(cli, UF_FLAG_PLAN);

	if (!path)
		return 0;
	if (uf_file_read(path, UF_SNAPSHOT_SIZE_LIMIT, &text, &cli->err) < 0)
		return UF_EXIT_USAGE;

	int status = compare(cli, uf_file_name(path), text, &site, flaws);

	free(text);
	return status;
}
