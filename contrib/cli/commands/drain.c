#include <string.h>

#include "common/config/values.h"
#include "common/maintenance/course.h"
#include "common/maintenance/target.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/daemons/sieve.h"
#include "contrib/cli/maintenance/cordon.h"
#include "contrib/cli/maintenance/drain-effect.h"
#include "contrib/cli/maintenance/drain-view.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

#define DEFAULT_TIMEOUT_MS (10 * UF_MINUTE)
#define LEADER_PATIENCE_MS (10 * UF_SECOND)

struct job {
	struct uf_cli *cli;
	struct uf_inventory inventory;
	struct uf_maintenance wish;
	int64_t timeout_ms;
	struct uf_strings nodes; /* To cordon. */
	const char *said;	 /* The last word on its progress. */
	bool resumed;
};

/* The command line */

static int read_end(struct uf_cli *cli, int64_t *until_ms)
{
	const char *span = uf_cli_flag(cli, UF_FLAG_FOR), *time = uf_cli_flag(cli, UF_FLAG_UNTIL);
	int64_t now_ms = uf_wall_ms();

	if (span && time)
		return uf_cli_misuse(cli, "give --for or --until, not both");
	if (span && uf_parse_duration(span, until_ms, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--for");
	if (time && !uf_parse_rfc3339(time, until_ms))
		return uf_cli_misuse(
			cli, "--until: '%.80s' is not a time such as 2026-01-31T08:00:00Z", time);
	*until_ms += span ? now_ms : 0;
	if ((span || time) && *until_ms <= now_ms)
		return uf_cli_misuse(cli, "it would end before it began");
	*until_ms = (*until_ms + UF_SECOND - 1) / UF_SECOND * UF_SECOND;
	return 0;
}

static int read_wish(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_maintenance_spec *spec = &job->wish.spec;
	const char *reason = uf_cli_flag(cli, UF_FLAG_REASON),
		   *name = uf_cli_flag(cli, UF_FLAG_NAME);
	const char *timeout = uf_cli_flag(cli, UF_FLAG_TIMEOUT);
	int status = uf_drain_read_target(cli, spec) ?: read_end(cli, &spec->until_ms);

	if (status)
		return status;
	if (timeout && uf_parse_duration(timeout, &job->timeout_ms, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--timeout");
	if (reason && strlen(reason) > UF_MAINTENANCE_REASON_LIMIT)
		return uf_cli_misuse(cli, "--reason takes at most %d bytes",
				     UF_MAINTENANCE_REASON_LIMIT);
	if (name && !uf_is_object_name(name))
		return uf_cli_misuse(cli, "--name takes lower-case letters, digits, '-' and '.'");
	if (uf_cli_flag(cli, UF_FLAG_FROM) && !uf_cli_flag(cli, UF_FLAG_DRY_RUN))
		return uf_cli_misuse(cli, "a file cannot be drained: give --dry-run with --from");
	spec->reason = uf_text_clean(&cli->arena, reason);
	spec->force = uf_cli_flag(cli, UF_FLAG_FORCE);
	job->wish.meta.name = name ?: uf_drain_name(&cli->arena, spec);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

/* Looking before leaping */

static int refuse_target(struct job *job)
{
	const struct uf_maintenance_spec *spec = &job->wish.spec;
	struct uf_guess guess = { .typed = spec->switch_name ?: spec->host ?: spec->link.device };

	if (guess.typed && !spec->host)
		uf_inventory_guess(&job->inventory, &uf_switch_kind, &guess);
	if (guess.typed && !spec->switch_name)
		uf_inventory_guess(&job->inventory, &uf_host_kind, &guess);
	return uf_cli_fail(job->cli, UF_EXIT_USAGE, "%s%s", job->wish.status.message,
			   guess.distance ? uf_guess_hint(&job->cli->arena, &guess) : "");
}

/* To drain again is to wait again, and to change only what is given. */
static int resume(struct job *job, struct uf_maintenances others)
{
	struct uf_maintenance *wish = &job->wish;
	const struct uf_maintenance *stored = UF_FIND(others, wish->meta.name);

	if (!stored || uf_drain_is_over(stored))
		return 0;
	job->resumed = true;
	wish->spec.reason = wish->spec.reason ?: stored->spec.reason;
	wish->spec.until_ms = wish->spec.until_ms ?: stored->spec.until_ms;
	wish->spec.force |= stored->spec.force;
	wish->status = stored->status;
	wish->status.busy.n = 0;
	return uf_drain_check_target(job->cli, stored, &wish->spec);
}

static int preview(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_device_groups groups = { 0 };
	struct uf_maintenances others = { 0 };
	const struct uf_maintenance_status *outlook = &job->wish.status;
	int status = uf_drains_read(cli, &job->inventory,
				    job->wish.spec.device_group ? &groups : NULL, &others)
			     ?: resume(job, others);

	if (!status && !outlook->phase)
		status = uf_drain_preview(cli, &job->inventory, groups, others, &job->wish);
	if (status)
		return status;
	if (uf_same(outlook->reason, UF_REFUSED_NOT_FOUND) ||
	    uf_same(outlook->reason, UF_REFUSED_AMBIGUOUS))
		return refuse_target(job);
	UF_EACH (name, outlook->hosts) {
		const struct uf_host *host = UF_FIND(job->inventory.hosts, *name);

		if (host && uf_cli_flag(cli, UF_FLAG_CORDON))
			uf_strings_add(&cli->arena, &job->nodes, host->verdict.node_name);
	}
	return 0;
}

/* Draining */

static bool show_progress(void *context, const struct uf_maintenance *maintenance)
{
	struct job *job = context;
	const struct uf_maintenance_status *status = &maintenance->status;

	if ((status->phase == UF_MAINTENANCE_WAITING ||
	     status->phase == UF_MAINTENANCE_ISOLATING) &&
	    !uf_same(status->message, job->said) && job->timeout_ms)
		uf_log(UF_LOG_INFO, "%s: %s", uf_maintenance_phase_name(status->phase),
		       uf_or(status->message, ""));
	job->said = status->message;
	return true;
}

static bool is_unanswered(void *context UF_UNUSED, const struct uf_maintenance *maintenance)
{
	return !maintenance->status.phase;
}

static int await(struct job *job, struct uf_maintenance *maintenance)
{
	const char *name = job->wish.meta.name;
	int64_t now_ms = uf_monotonic_ms();

	if (job->timeout_ms > LEADER_PATIENCE_MS) {
		int status = uf_drain_await(job->cli, name, now_ms + LEADER_PATIENCE_MS,
					    is_unanswered, NULL, maintenance);

		if (status)
			return status;
		if (!maintenance->status.phase)
			uf_log(UF_LOG_WARNING, "%s",
			       uf_or(maintenance->status.message,
				     "the leader has not answered: it or its role may be too old"));
	}
	return uf_drain_await(job->cli, name, now_ms + job->timeout_ms, show_progress, job,
			      maintenance);
}

/* The failure that led to it is the one to tell. */
static void take_cordons_back(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_error err = cli->err;
	struct uf_strings changed = { 0 };

	if (job->nodes.n && uf_uncordon(cli, job->wish.meta.name, &changed))
		uf_log(UF_LOG_WARNING, "%s", cli->err.text);
	cli->err = err;
}

/* The cordons come first, so that no pod can arrive after the leader has looked. */
static int begin(struct job *job)
{
	struct uf_cli *cli = job->cli;
	const char *name = job->wish.meta.name;
	struct uf_strings cordoned = { 0 };
	bool existed;
	int status = uf_cordon(cli, name, job->nodes, &cordoned)
			     ?: uf_drain_begin(cli, name, &job->wish.spec, &existed);

	if (status && cordoned.n && !job->resumed)
		take_cordons_back(job);
	if (status || !job->nodes.n)
		return status;
	if (cordoned.n)
		uf_log(UF_LOG_INFO, "Cordoned %s.", uf_some_of(&cli->arena, cordoned));
	if (job->wish.spec.until_ms)
		uf_log(UF_LOG_WARNING, "cordons outlast its end: 'undrain %s' lifts them", name);
	return uf_cordon_note(cli, name);
}

static bool has_switch_or_trunk(const struct job *job, const struct uf_scope *scope,
				const char *fabric)
{
	UF_EACH (piece, scope->switches)
		if (uf_same(piece->fabric, fabric))
			return true;
	UF_EACH (piece, scope->links)
		if (piece->peer.id && uf_same(piece->fabric, fabric))
			UF_EACH (device, job->inventory.switches)
				if (uf_same(device->status.switch_id, piece->peer.id))
					return true;
	return false;
}

/* Ethernet never moves traffic. InfiniBand could have, and a script must not go on to pull a part.
 */
static bool fell_short(const struct job *job, const struct uf_maintenance *maintenance)
{
	const struct uf_maintenance_status *status = &maintenance->status;

	UF_EACH (answer, maintenance->answers.fabrics)
		if (status->phase == UF_MAINTENANCE_DRAINED && answer->state == UF_ISOLATION_OFF &&
		    has_switch_or_trunk(job, &status->scope, answer->fabric))
			return true;
	return false;
}

static int conclude(struct job *job, struct uf_maintenance *maintenance)
{
	struct uf_cli *cli = job->cli;
	const struct uf_maintenance_status *status = &maintenance->status;
	const char *name = maintenance->meta.name;
	int printed = 0;

	if (uf_document_wanted(cli))
		printed = uf_drain_print_list(cli, (struct uf_maintenances){ maintenance, .n = 1 });
	else
		uf_outcome_add(cli, UF_MAINTENANCE_SUBJECT, name, "%s: %s",
			       uf_maintenance_phase_name(status->phase),
			       uf_or(status->message, "the leader has not answered yet"));
	if (printed)
		return printed;
	*cli->err.text = '\0';
	if (status->phase == UF_MAINTENANCE_REFUSED || status->phase == UF_MAINTENANCE_ENDED) {
		take_cordons_back(job);
		return UF_EXIT_FINDINGS;
	}
	if (fell_short(job, maintenance))
		return uf_cli_fail(cli, UF_EXIT_FINDINGS, "other hosts' traffic may still cross %s",
				   status->target);
	if (status->phase == UF_MAINTENANCE_DRAINED || !job->timeout_ms)
		return 0;
	return uf_cli_fail(cli, UF_EXIT_FINDINGS,
			   "it is not drained yet, and goes on: run this again to wait, or "
			   "'undrain %s' to call it off",
			   name);
}

static int drain(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_maintenance maintenance;
	int status = read_wish(job) ?: preview(job);

	if (status)
		return status;
	if (uf_cli_flag(cli, UF_FLAG_DRY_RUN) && job->resumed)
		uf_outcome_add(cli, UF_MAINTENANCE_SUBJECT, job->wish.meta.name,
			       "exists already, and would change only by the flags that are given");
	if (uf_cli_flag(cli, UF_FLAG_DRY_RUN))
		return uf_drain_print_effect(cli, &job->wish, job->nodes);
	if (job->wish.status.phase == UF_MAINTENANCE_REFUSED)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS, "%s is not drained, since %s",
				   job->wish.status.target, job->wish.status.message);
	if (job->inventory.leaderless)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "nothing is drained without a leader");
	/* The plugin is asked only after the jobs have run out, which can take days. */
	if (job->wish.status.hosts.n && !job->wish.status.request)
		status = uf_drain_check_routes(cli, &job->wish.status);
	return status ?: begin(job) ?: await(job, &maintenance) ?: conclude(job, &maintenance);
}

static int list(struct job *job)
{
	static const enum uf_flag needless[] = { UF_FLAG_REASON,  UF_FLAG_FOR,	  UF_FLAG_UNTIL,
						 UF_FLAG_FORCE,	  UF_FLAG_CORDON, UF_FLAG_NAME,
						 UF_FLAG_TIMEOUT, UF_FLAG_DRY_RUN };
	struct uf_cli *cli = job->cli;
	struct uf_maintenances all = { 0 };

	for (size_t i = 0; i < UF_COUNT(needless); i++)
		if (uf_cli_flag(cli, needless[i]))
			return uf_cli_misuse(cli, "say what to drain, as in 'drain switch NAME'");

	int status = uf_inventory_load(cli, &uf_fabric_kind, false, &job->inventory);

	if (job->inventory.snapshot)
		all = job->inventory.snapshot->maintenances;
	if (!status && !uf_cli_flag(cli, UF_FLAG_FROM))
		status = uf_drains_fetch(cli, &all);
	return status ?: uf_drain_print_list(cli, all);
}

static int run(struct uf_cli *cli)
{
	struct job job = { cli, .timeout_ms = DEFAULT_TIMEOUT_MS };
	int status = cli->arguments.n ? drain(&job) : list(&job);

	uf_inventory_free(&job.inventory);
	return status;
}

const struct uf_command uf_drain_command = {
	.name = "drain",
	.summary = "Take a link, switch or hosts out of use, or list what is",
	.usage = "drain [flags]\n"
		 "drain link DEVICE PORT [flags]\n"
		 "drain switch|host|domain|device-group NAME [flags]\n",
	.help = "It makes a FabricMaintenance, and waits until the target is drained. Hosts that\n"
		"lose a link lose their group label first, and their pods and Slurm jobs are left\n"
		"to finish. On InfiniBand the plugin then moves the routes, if its config allows.\n"
		"On Ethernet no traffic is moved. A drain that would cut other hosts is refused.\n",
	.examples = "# What would it take?\n"
		    "drain switch leaf-03 --dry-run\n"
		    "# Replace a cable\n"
		    "drain link spine-01 17 --reason 'bad cable' --for 2h\n"
		    "# Keep all new pods off the host too\n"
		    "drain host gpu-07 --cordon\n",
	.takes = { UF_TAKES(REASON), UF_TAKES(FOR), UF_TAKES(UNTIL), UF_TAKES(FORCE),
		   UF_TAKES(CORDON), UF_TAKES(NAME), UF_TAKES(TIMEOUT), UF_TAKES(DRY_RUN),
		   UF_TAKES(FROM), UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_FOR] = "end it after this long (default: never)",
			[UF_FLAG_UNTIL] = "end it at this time, in RFC 3339",
			[UF_FLAG_NAME] = "the FabricMaintenance's (default: by the target)",
			[UF_FLAG_FORCE] = "do not wait for the hosts' jobs",
			[UF_FLAG_TIMEOUT] = "how long to wait; 0 is not at all (default: 10m)",
		},
	.run = run,
};
