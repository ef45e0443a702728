#include "common/maintenance/target.h"
#include "contrib/cli/maintenance/cordon.h"
#include "contrib/cli/maintenance/drain-view.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"

#define SAY(...) uf_outcome_add(cli, UF_MAINTENANCE_SUBJECT, maintenance->meta.name, __VA_ARGS__)

struct job {
	struct uf_cli *cli;
	struct uf_maintenances all;
	const char *name;
	struct uf_maintenance_spec spec;
	bool by_name;
	struct uf_inventory inventory; /* For a dry run, the hosts. */
};

static bool is_meant(const struct job *job, const struct uf_maintenance *maintenance)
{
	return uf_same(maintenance->meta.name, job->name) ||
	       (!job->by_name && uf_same_target(&maintenance->spec, &job->spec));
}

/* A dry run */

static const char *other_holder(const struct job *job, const char *host)
{
	UF_EACH (other, job->all)
		if (!is_meant(job, other) && uf_maintenance_is_active(&other->status) &&
		    uf_set_has(other->status.hosts, host))
			return other->meta.name;
	return NULL;
}

/* A maintenance hides the host's other faults from its conditions. */
static bool has_lost_link(const struct uf_host *host)
{
	UF_EACH (nic, host->facts.compute)
		if (nic->state == UF_DOWN && nic->neighbor.switch_id)
			return true;
	return false;
}

static void foretell_labels(const struct job *job, const struct uf_maintenance *maintenance)
{
	struct uf_cli *cli = job->cli;
	struct uf_arena *arena = &cli->arena;
	struct uf_strings freed = { 0 }, down = { 0 }, held = { 0 }, holders = { 0 };

	UF_EACH (name, maintenance->status.hosts) {
		const struct uf_host *host = UF_FIND(job->inventory.hosts, *name);
		const char *holder = other_holder(job, *name);

		if (host && host->facts.compute.n)
			uf_strings_add(arena,
				       holder		     ? &held
				       : has_lost_link(host) ? &down
							     : &freed,
				       *name);
		uf_strings_add(arena, &holders, holder);
	}
	uf_strings_make_set(&holders);
	if (freed.n)
		SAY("would give the group label back to %s, if healthy and after the restore "
		    "delay: %s",
		    uf_counted(arena, (int64_t)freed.n, "host"), uf_some_of(arena, freed));
	if (down.n)
		SAY("would leave %s without the group label, since a link is still down: %s",
		    uf_counted(arena, (int64_t)down.n, "host"), uf_some_of(arena, down));
	if (held.n)
		SAY("would leave %s drained by %s: %s", uf_counted(arena, (int64_t)held.n, "host"),
		    uf_some_of(arena, holders), uf_some_of(arena, held));
}

static void foretell(const struct job *job, const struct uf_maintenance *maintenance)
{
	struct uf_cli *cli = job->cli;

	foretell_labels(job, maintenance);
	UF_EACH (answer, maintenance->answers.fabrics)
		if (answer->state == UF_ISOLATION_DONE)
			SAY("would let the routes of fabric %s return at once",
			    uf_or(answer->fabric, ""));
	SAY("would no longer keep the part's alarms away");
}

/* Ending it */

static int lift_cordons(struct uf_cli *cli, const char *name, struct uf_strings *nodes)
{
	int status = uf_uncordon(cli, name, nodes);

	UF_EACH (node, *nodes)
		uf_outcome_add(cli, "node", *node, "%suncordoned", uf_would_be(cli));
	return status;
}

/* A drained host must not take pods, so the cordons go last. */
static int end(const struct job *job, const struct uf_maintenance *maintenance)
{
	struct uf_cli *cli = job->cli;
	bool active = uf_maintenance_is_active(&maintenance->status);
	struct uf_strings nodes = { 0 };
	int status = uf_drain_end(cli, maintenance->meta.name);

	if (status)
		return status;
	if (active)
		SAY("%sdeleted, which gives %s back", uf_would_be(cli),
		    uf_target_words(&cli->arena, &maintenance->spec));
	else
		SAY("%sdeleted; it %s not in force", uf_would_be(cli),
		    cli->rehearsing ? "is" : "was");
	if (active && cli->rehearsing)
		foretell(job, maintenance);
	if (uf_pairs_get(maintenance->meta.annotations, UF_CORDON_ANNOTATION))
		status = lift_cordons(cli, maintenance->meta.name, &nodes);
	if (!status || !cli->rehearsing)
		return status;
	SAY("would leave its cordons: %s", cli->err.text);
	return 0;
}

/* One that kubectl deleted may have left cordons. */
static int end_missing(const struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_guess guess = { .typed = job->name };
	struct uf_strings nodes = { 0 };
	int status = lift_cordons(cli, job->name, &nodes);

	if (nodes.n)
		return status;
	UF_EACH (each, job->all)
		uf_guess_consider(&guess, each->meta.name);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no maintenance %s%s%s",
			   job->by_name ? "" : "of ",
			   job->by_name ? job->name : uf_target_words(&cli->arena, &job->spec),
			   uf_or(uf_guess_hint(&cli->arena, &guess), "; 'drain' lists them"));
}

static int end_all(struct job *job)
{
	struct uf_cli *cli = job->cli;
	bool found = false;
	int status = uf_drains_fetch(cli, &job->all);

	if (!status && cli->rehearsing)
		status = uf_inventory_fetch(cli, &job->inventory, &uf_host_kind, false);
	if (!status && cli->rehearsing)
		uf_inventory_check_leases(cli, &job->inventory);
	UF_EACH (each, job->all) {
		if (status || !is_meant(job, each))
			continue;
		found = true;
		status = end(job, each);
	}
	return status || found ? status : end_missing(job);
}

static int run(struct uf_cli *cli)
{
	struct job job = { cli, .by_name = cli->arguments.n == 1 };

	if (!cli->arguments.n)
		return uf_cli_misuse(cli, "name a maintenance, or its target");
	if (!job.by_name && uf_drain_read_target(cli, &job.spec))
		return UF_EXIT_USAGE;
	job.name = job.by_name ? cli->arguments.items[0]
			       : uf_or(uf_drain_name(&cli->arena, &job.spec), "");
	cli->rehearsing = uf_cli_flag(cli, UF_FLAG_DRY_RUN);

	int status = end_all(&job);

	uf_inventory_free(&job.inventory);
	return status;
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
		    "# Which hosts would get their labels back?\n"
		    "undrain host-gpu-07 --dry-run\n",
	.takes = { UF_TAKES(DRY_RUN) },
	.run = run,
};
