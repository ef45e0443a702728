#include "common/maintenance/target.h"
#include "contrib/cli/cluster/outcome.h"
#include "contrib/cli/maintenance/cordon.h"
#include "contrib/cli/maintenance/drain-view.h"
#include "contrib/cli/words.h"

static int lift_cordons(struct uf_cli *cli, const char *name, struct uf_strings *nodes)
{
	int status = uf_uncordon(cli, name, nodes);

	UF_EACH (node, *nodes)
		uf_outcome_add(cli, "node", *node, "uncordoned");
	return status;
}

/* A drained host must not take pods, so the cordons go last. */
static int end(struct uf_cli *cli, const struct uf_maintenance *maintenance)
{
	const char *name = maintenance->meta.name;
	struct uf_strings nodes = { 0 };
	int status = uf_drain_end(cli, name);

	if (status)
		return status;
	if (uf_maintenance_is_active(&maintenance->status))
		uf_outcome_add(cli, UF_MAINTENANCE_SUBJECT, name, "deleted, which gives %s back",
			       uf_target_words(&cli->arena, &maintenance->spec));
	else
		uf_outcome_add(cli, UF_MAINTENANCE_SUBJECT, name, "deleted; it was not in force");
	return uf_pairs_get(maintenance->meta.annotations, UF_CORDON_ANNOTATION)
		       ? lift_cordons(cli, name, &nodes)
		       : 0;
}

/* One that kubectl deleted may have left cordons. */
static int end_missing(struct uf_cli *cli, struct uf_maintenances all, const char *name,
		       const char *words)
{
	struct uf_guess guess = { .typed = name };
	struct uf_strings nodes = { 0 };
	int status = lift_cordons(cli, name, &nodes);

	if (nodes.n)
		return status;
	UF_EACH (each, all)
		uf_guess_consider(&guess, each->meta.name);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no maintenance %s%s", words,
			   uf_or(uf_guess_hint(&cli->arena, &guess), "; 'drain' lists them"));
}

static int run(struct uf_cli *cli)
{
	struct uf_maintenance_spec spec = { 0 };
	struct uf_maintenances all;
	bool by_name = cli->arguments.n == 1, found = false;

	if (!cli->arguments.n)
		return uf_cli_misuse(cli, "name a maintenance, or its target");

	int status = (by_name ? 0 : uf_drain_read_target(cli, &spec)) ?: uf_drains_fetch(cli, &all);
	const char *name =
		by_name ? cli->arguments.items[0] : uf_or(uf_drain_name(&cli->arena, &spec), "");

	if (status)
		return status;
	UF_EACH (each, all) {
		if (!uf_same(each->meta.name, name) &&
		    (by_name || !uf_same_target(&each->spec, &spec)))
			continue;
		found = true;
		status = status ?: end(cli, each);
	}
	if (found)
		return status;
	return end_missing(cli, all, name,
			   by_name ? name : uf_sprintf(&cli->arena, "of %s", uf_target_words(&cli->arena, &spec)) ?: "");
}

const struct uf_command uf_undrain_command = {
	.name = "undrain",
	.summary = "Give back what was drained",
	.usage = "undrain MAINTENANCE [flags]\n"
		 "undrain link DEVICE PORT [flags]\n"
		 "undrain switch|host|domain|device-group NAME [flags]\n",
	.help = "It deletes the FabricMaintenance of that name, or those of that target as it was\n"
		"given to 'drain', and lifts the cordons that 'drain --cordon' set. The routes\n"
		"return at once, and the labels of healthy hosts after health.restoreDelay.\n",
	.examples = "undrain link spine-01 17\n"
		    "undrain host-gpu-07\n",
	.run = run,
};
