/* Makes Slurm follow health, through scontrol. common/schedule/drain.h decides. */
#include <inttypes.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/config/values.h"
#include "common/schedule/drain.h"
#include "contrib/cli/cluster/follow.h"
#include "contrib/cli/cluster/selection.h"
#include "contrib/cli/maintenance/slurm-jobs.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/program.h"

enum { DEFAULT_MOST_PERCENT = 50 };

struct sync {
	struct uf_strings names;
	int64_t most_percent;
	struct uf_map remarked; /* What the last round said of nodes that it did not change. */
	bool announced;
	bool awaited; /* A maintenance waits for hosts to be idle. */
};

struct task {
	struct uf_slurm_node node;
	const struct uf_host *host;
	bool stale;
	struct uf_drain_step step;
};

struct round {
	struct uf_cli *cli;
	struct sync *sync;
	struct UF_LIST(struct task) tasks;
	size_t hosts, to_drain, drained; /* The last counts those to be drained too. */
	struct uf_map remarked;
	struct uf_map names; /* Slurm's, by host. */
};

/* With no 'name', reads them all. */
static int read_nodes(struct uf_cli *cli, const char *name, struct uf_slurm_nodes *nodes)
{
	const char *text;
	int status = uf_program_run(
		cli, "scontrol show nodes",
		(const char *[]){ "scontrol", "--all", "show", "nodes", name, NULL }, &text);

	if (status)
		return status;
	*nodes = uf_slurm_nodes_read(&cli->arena, text);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	return nodes->n ? 0 : uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "scontrol shows no nodes");
}

/* 'chosen' is empty if all hosts are. */
static void plan(struct round *round, struct uf_inventory *inventory, const struct uf_map *chosen,
		 const struct uf_slurm_node *node)
{
	const struct uf_host *host = uf_inventory_find_host(round->cli, inventory, node->name);
	struct task task = { *node, host, .stale = inventory->leaderless };

	if (host && uf_map_put(&round->names, host->meta.name, (void *)node->name) < 0)
		round->cli->arena.failed = true;
	if (uf_map_count(chosen) && !(host && uf_map_find(chosen, host->meta.name)))
		return;
	task.stale |= host && uf_inventory_is_on_stale_fabric(inventory, host);
	task.step = uf_drain_decide(&round->cli->arena, node, host, task.stale);

	enum uf_drain_action action = task.step.action;

	if (host && host->facts.compute.n) {
		round->hosts++;
		round->to_drain += action == UF_DRAIN_START;
		round->drained += action == UF_DRAIN_START ||
				  (uf_drain_is_ours(node) && action != UF_DRAIN_END);
	}
	if (action != UF_DRAIN_NOTHING)
		UF_APPEND(&round->cli->arena, &round->tasks, task);
}

static void tell(struct uf_cli *cli, const struct task *task, const char *what, const char *why)
{
	uf_outcome_add(cli, "host", task->node.name, "%s%s%s", what, why ? ": " : "", why ?: "");
}

/* Keeps the next round from saying the same. Returns whether the last round did not. */
static bool remember(struct round *round, const struct task *task, const char *what,
		     const char *why)
{
	struct uf_arena *arena = &round->cli->arena;
	const char *key = uf_sprintf(arena, "%s %s %s", task->node.name, what, why ?: "");

	arena->failed |= !key || uf_map_put(&round->remarked, key, NULL) < 0;
	return !uf_map_find(&round->sync->remarked, key);
}

/* Tells of a node that is not changed, if that is news. */
static void remark(struct round *round, const struct task *task, const char *what, const char *why)
{
	if (remember(round, task, what, why))
		tell(round->cli, task, what, why);
}

/* UNDRAIN takes away only what DRAIN added, where RESUME would also revive a node that is down. */
static int update(struct uf_cli *cli, const struct task *task)
{
	const char *reason = task->step.reason;
	const char *argv[] = {
		"scontrol",
		"update",
		uf_sprintf(&cli->arena, "NodeName=%s", task->node.name),
		task->step.action == UF_DRAIN_END ? "State=UNDRAIN" : "State=DRAIN",
		reason ? uf_sprintf(&cli->arena, "Reason=%s", reason) : NULL,
		NULL,
	};

	return cli->arena.failed ? uf_cli_no_memory(cli)
				 : uf_program_run(cli, "scontrol update", argv, NULL);
}

static bool is_change(struct uf_drain_step step)
{
	return step.action >= UF_DRAIN_START;
}

static int carry_out(struct round *round, struct task *task, bool braking)
{
	static const struct {
		const char *done, *planned;
	} words[] = {
		[UF_DRAIN_LEAVE] = { "left alone", "left alone" },
		[UF_DRAIN_KEEP] = { "stays drained", "stays drained" },
		[UF_DRAIN_START] = { "drained", "would be drained" },
		[UF_DRAIN_REWORD] = { "has a new reason", "would get a new reason" },
		[UF_DRAIN_END] = { "resumed", "would be resumed" },
	};
	struct uf_cli *cli = round->cli;
	struct uf_drain_step *step = &task->step;
	const char *why = step->why ?: uf_after(step->reason, UF_DRAIN_PREFIX);
	struct uf_slurm_nodes now;

	if (braking && step->action == UF_DRAIN_START) {
		remark(round, task, "held back by the brake", why);
		return 0;
	}
	if (!is_change(*step) || uf_cli_flag(cli, UF_FLAG_DRY_RUN)) {
		remark(round, task, words[step->action].planned, why);
		return 0;
	}

	/* Slurm has no update that depends on the old state, so we look again just before. */
	int status = read_nodes(cli, task->node.name, &now);

	if (status)
		return status;
	if (!uf_same(now.items[0].reason, task->node.reason)) {
		remark(round, task, words[UF_DRAIN_LEAVE].done, "its reason has just changed");
		return 0;
	}
	if ((status = update(cli, task)))
		return status;
	tell(cli, task, words[step->action].done, why);
	remember(round, task, words[UF_DRAIN_KEEP].done, why);
	return 0;
}

/* The first failure ends the round: with no rights or no controller, the rest would fail too. */
static int carry_out_all(struct round *round)
{
	int64_t most = round->sync->most_percent;
	bool braking = round->to_drain && uf_drain_is_excessive(round->drained, round->hosts, most);
	int status = 0;

	for (size_t i = 0; i < round->tasks.n && !status; i++)
		status = carry_out(round, &round->tasks.items[i], braking);
	if (status || !braking)
		return status;
	return uf_cli_fail(round->cli, UF_EXIT_FINDINGS,
			   "draining no more hosts, since %zu of %zu would then be drained, which "
			   "is over %" PRId64 "%%; if that is right, give --max-drained 100",
			   round->drained, round->hosts, most);
}

static bool has_maintenance(const struct uf_inventory *inventory)
{
	UF_EACH (host, inventory->hosts) {
		const struct uf_condition *ready =
			uf_condition_find(host->verdict.conditions, UF_READY);

		if (ready && uf_same(ready->reason, UF_IN_MAINTENANCE))
			return true;
	}
	return false;
}

/* 'status' is the round's so far. This comes last, since it ends the inventory. */
static int tell_leader(struct round *round, const struct uf_inventory *inventory, int status)
{
	struct uf_cli *cli = round->cli;
	struct sync *sync = round->sync;
	struct uf_error err = cli->err;
	bool asked = has_maintenance(inventory);

	sync->awaited = false;
	if (status > UF_EXIT_FINDINGS || uf_cli_flag(cli, UF_FLAG_DRY_RUN))
		return status;
	sync->announced = sync->announced || uf_slurm_announce(cli);

	int answered = asked ? uf_slurm_answer(cli, &round->names, read_nodes, &sync->awaited) : 0;

	if (!answered)
		cli->err = err;
	return answered ?: status;
}

static int sync_inventory(struct uf_cli *cli, struct uf_inventory *inventory, void *context)
{
	struct round round = { cli, .sync = context };
	struct uf_slurm_nodes nodes = { 0 };
	struct uf_host_refs hosts = { 0 };
	struct uf_map chosen = { 0 };
	int status = uf_selection_find(cli, inventory, round.sync->names, &hosts, &chosen)
			     ?: read_nodes(cli, NULL, &nodes);

	UF_EACH (node, nodes)
		plan(&round, inventory, &chosen, node);
	uf_map_clear(&chosen, NULL);
	if (status || cli->arena.failed) {
		uf_map_clear(&round.names, NULL);
		return status ?: uf_cli_no_memory(cli);
	}
	if (!round.hosts)
		uf_log(UF_LOG_WARNING,
		       "none of Slurm's nodes, such as %s, is a host with compute NICs",
		       nodes.items[0].name);
	status = tell_leader(&round, inventory, carry_out_all(&round));
	uf_map_clear(&round.names, NULL);
	uf_map_clear(&round.sync->remarked, NULL);
	round.sync->remarked = round.remarked;
	if (!status && inventory->leaderless)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS,
				   "nothing is drained or resumed without a leader");
	return status;
}

static int parse_percent(struct uf_cli *cli, int64_t *percent)
{
	const char *text = uf_cli_flag(cli, UF_FLAG_MAX_DRAINED);

	if (!text)
		return 0;

	const char *digits =
		uf_strndup(&cli->arena, text, strlen(text) - (text[strlen(text) - 1] == '%'));

	if (!digits)
		return uf_cli_no_memory(cli);
	if (uf_parse_number(digits, 1, 100, percent, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--max-drained");
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct sync sync = { .most_percent = DEFAULT_MOST_PERCENT };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "slurm-sync takes no arguments: name hosts with --hosts");

	int status = parse_percent(cli, &sync.most_percent)
			     ?: uf_selection_parse(cli, &sync.names)
			     ?: uf_follow(cli, &(struct uf_follower){ false, sync_inventory, &sync, &sync.awaited });

	uf_map_clear(&sync.remarked, NULL);
	if (status > UF_EXIT_FINDINGS || cli->outcomes.n || uf_cli_flag(cli, UF_FLAG_WATCH))
		return status;
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "results", 0, NULL, NULL) ?: status;
	if (!status)
		uf_log(UF_LOG_INFO, "There is nothing to drain or resume.");
	return status;
}

const struct uf_command uf_slurm_sync_command = {
	.name = "slurm-sync",
	.summary = "Drain unhealthy hosts in Slurm, and resume them once repaired",
	.usage = "slurm-sync [--watch] [flags]\n",
	.help = "It runs scontrol, and so needs the rights of a Slurm administrator. Its reasons\n"
		"start with '" UF_DRAIN_PREFIX "', and it changes no node that has any other.\n"
		"Hosts whose health is unknown or stale are left as they are. It also tells a\n"
		"'drain' when the jobs on its hosts have finished.\n",
	.examples = "# What would it do?\n"
		    "slurm-sync --dry-run\n"
		    "# Run as a service, for one partition's hosts\n"
		    "slurm-sync --watch --hosts 'gpu[001-256]'\n",
	.takes = { UF_TAKES(WATCH), UF_TAKES(HOSTS), UF_TAKES(DRY_RUN), UF_TAKES(MAX_DRAINED) },
	.run = run,
};
