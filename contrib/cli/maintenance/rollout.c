#include "contrib/cli/maintenance/rollout.h"

#include <inttypes.h>
#include <poll.h>

#include "common/actions/permit.h"
#include "common/actions/status.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/names.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

/* Tells a drain that an earlier run left behind from one that is the operator's to end. */
#define OUR_REASON "unifabric firmware"

#define LONGEST_DRAIN_MS (5 * UF_MINUTE)
/* Time for slurm-sync to say whether a host is idle. */
#define LONGEST_DOUBT_MS UF_MINUTE
#define LONGEST_TRAINING_MS (2 * UF_MINUTE)

static bool is_switch(const struct uf_step *step)
{
	return step->device->kind == UF_PEER_SWITCH;
}

static bool share_a_drain(const struct uf_step *a, const struct uf_step *b)
{
	return !is_switch(a) && !is_switch(b) && uf_same(a->device->name, b->device->name);
}

static struct uf_maintenance drain_for(struct uf_cli *cli, const struct uf_step *step)
{
	struct uf_maintenance drain = { .spec.reason = OUR_REASON };

	if (is_switch(step))
		drain.spec.switch_name = step->device->name;
	else
		drain.spec.host = step->device->name;
	drain.meta.name = uf_or(uf_drain_name(&cli->arena, &drain.spec), "");
	return drain;
}

static bool is_ours(const struct uf_maintenance *drain)
{
	return drain && uf_same(drain->spec.reason, OUR_REASON);
}

static bool is_operators(const struct uf_maintenance *drain)
{
	return drain && drain->meta.name && !is_ours(drain) &&
	       (!drain->status.phase || uf_maintenance_is_active(&drain->status));
}

static void conclude(struct uf_step *step, enum uf_step_state state, const char *message)
{
	step->state = state;
	step->message = uf_or(message, "");
}

/* Planning */

static const char *why_beyond_reach(const struct uf_rollout *rollout, const struct uf_step *step)
{
	const struct uf_device_details *device = step->device;
	bool reset = rollout->type == UF_FIRMWARE_RESET;

	if (uf_same(device->fabric, UF_ETHERNET) && is_switch(step))
		return "no plugin reaches an Ethernet switch: use its own operating system";
	if (uf_same(device->fabric, UF_ETHERNET))
		return reset ? "no plugin reaches a RoCE NIC: drain its host, and run mstfwreset "
			       "there"
			     : "no plugin reaches a RoCE NIC: drain its host, and run mstflint "
			       "there";
	if (!device->fabric || !device->id)
		return "no subnet manager sees this adapter: drain its host, and run mstflint "
		       "there";
	if (is_switch(step) && uf_after(device->description, "MF0;"))
		return "it is a managed switch: use its own operating system";
	if (!is_switch(step) && reset)
		return "an adapter is reset only on its host: drain that, and run mstfwreset there";
	return NULL;
}

/* One that an earlier run left for a device of this run has ended before any other begins. */
static bool ends_first(struct uf_cli *cli, const struct uf_rollout *rollout, const char *name)
{
	UF_EACH (step, rollout->steps)
		if (step->resumed && !why_beyond_reach(rollout, step) &&
		    uf_same(drain_for(cli, step).meta.name, name))
			return true;
	return false;
}

static int plan_step(struct uf_cli *cli, const struct uf_inventory *inventory,
		     const struct uf_rollout *rollout, struct uf_step *step)
{
	struct uf_maintenance drain = drain_for(cli, step);
	const struct uf_maintenance *standing = UF_FIND(rollout->drains, drain.meta.name);
	const char *work = rollout->type == UF_FIRMWARE_RESET ? "reset"
			   : is_switch(step)		      ? "burn, reset"
							      : "burn";
	struct uf_maintenances others = { 0 };
	struct uf_error why;

	if (is_operators(standing) && uf_permit_check_drain(standing, uf_wall_ms(), &why) < 0) {
		conclude(step, UF_STEP_FAILED, uf_strdup(&cli->arena, why.text));
		return 0;
	}
	if (is_operators(standing)) {
		conclude(step, UF_STEP_PLANNED,
			 uf_sprintf(&cli->arena, "%s; it stays drained by %s", work,
				    drain.meta.name));
		return 0;
	}
	UF_EACH (other, rollout->drains)
		if (other != standing && !ends_first(cli, rollout, other->meta.name))
			UF_APPEND(&cli->arena, &others, *other);

	int status =
		uf_drain_preview(cli, inventory, (struct uf_device_groups){ 0 }, others, &drain);

	if (drain.status.phase == UF_MAINTENANCE_REFUSED)
		conclude(step, UF_STEP_FAILED,
			 uf_sprintf(&cli->arena, "it cannot be drained: %s",
				    uf_or(drain.status.message, "")));
	else
		conclude(step, UF_STEP_PLANNED,
			 uf_sprintf(&cli->arena, "drain%s%s, %s, undrain",
				    drain.status.hosts.n ? " " : "",
				    drain.status.hosts.n
					    ? uf_counted(&cli->arena, (int64_t)drain.status.hosts.n,
							 "host")
					    : "",
				    work));
	return status;
}

static int compare_steps(const void *a, const void *b)
{
	const struct uf_step *x = a, *y = b;

	if (x->resumed != y->resumed)
		return x->resumed ? -1 : 1;
	return UF_ORDER(is_switch(y), is_switch(x))
		       ?: uf_text_compare_natural(x->device->name, y->device->name)
				  ?: uf_text_compare_natural(x->title, y->title);
}

int uf_rollout_plan(struct uf_cli *cli, const struct uf_inventory *inventory,
		    struct uf_rollout *rollout)
{
	const struct uf_step *last = NULL;
	int status = 0;

	UF_EACH (step, rollout->steps) {
		const struct uf_device_details *device = step->device;

		step->firmware = device->firmware;
		step->psid = device->psid;
		step->resumed = is_ours(UF_FIND(rollout->drains, drain_for(cli, step).meta.name));
		step->title = is_switch(step)
				      ? device->name
				      : uf_sprintf(&cli->arena, "%s %s", device->name,
						   uf_or(device->adapter, uf_or(device->id, "")));
	}
	UF_SORT(rollout->steps, compare_steps);
	UF_EACH (step, rollout->steps) {
		const char *beyond = why_beyond_reach(rollout, step);

		if (beyond) {
			conclude(step, UF_STEP_SKIPPED, beyond);
			continue;
		}
		if (last && share_a_drain(last, step))
			conclude(step, last->state, last->message);
		else
			status = status ?: plan_step(cli, inventory, rollout, step);
		last = step;
	}
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

/* Running */

struct turn {
	struct uf_cli *cli;
	const struct uf_rollout *rollout;
	struct uf_step *step;
};

static void tell(const struct turn *turn, const char *message)
{
	if (turn->rollout->tell)
		turn->rollout->tell(turn->step, uf_or(message, ""));
}

static void watch_action(void *turn, const struct uf_action *action)
{
	if (!action->spec.check_only)
		tell(turn, action->status.message);
}

/* Makes the reason in 'cli->err' the step's. */
static int fail(const struct turn *turn, int status)
{
	conclude(turn->step, UF_STEP_FAILED, uf_strdup(&turn->cli->arena, turn->cli->err.text));
	return status;
}

/* With no 'drain' it only checks. The Events tell of one that succeeded, so only a failed one is
 * kept. */
static int perform(struct turn *turn, const char *drain, struct uf_action *action)
{
	const struct uf_device_details *device = turn->step->device;
	const struct uf_action_spec spec = { .type = turn->rollout->type,
					     .fabric = device->fabric,
					     .device = device->id,
					     .image = turn->rollout->image,
					     .image_version = turn->step->image_version,
					     .maintenance = drain,
					     .check_only = !drain };
	int status = uf_action_perform(turn->cli, &spec, watch_action, turn, action);

	if (!status && (!drain || action->status.phase == UF_ACTION_SUCCEEDED))
		status = uf_cluster_delete(turn->cli, &uf_action_kind, action->meta.name);
	if (status)
		return fail(turn, status);

	const char *reason = action->status.reason;

	turn->step->firmware = action->status.version ?: turn->step->firmware;
	turn->step->psid = action->status.psid ?: turn->step->psid;
	turn->step->image_version = action->status.image_version;
	if (action->status.phase == UF_ACTION_SUCCEEDED) {
		if (!uf_same(reason, UF_ACTION_CHECKED))
			conclude(turn->step, UF_STEP_DONE, action->status.message);
		return 0;
	}
	if (!drain &&
	    (uf_same(reason, UF_ACTION_MANAGED) || uf_same(reason, UF_ACTION_UNSUPPORTED))) {
		conclude(turn->step, UF_STEP_SKIPPED, action->status.message);
		return 0;
	}
	conclude(turn->step, UF_STEP_FAILED, action->status.message);
	return UF_EXIT_FINDINGS;
}

static bool is_not_known_busy(void *context UF_UNUSED, const struct uf_maintenance *drain)
{
	UF_EACH (host, drain->status.busy)
		if (!host->unknown)
			return false;
	return true;
}

static int await_drain(struct uf_cli *cli, const char *name)
{
	int64_t began_ms = uf_monotonic_ms();
	struct uf_maintenance drain;
	int status = uf_drain_await(cli, name, began_ms + LONGEST_DOUBT_MS, is_not_known_busy, NULL,
				    &drain);

	if (!status && drain.status.phase == UF_MAINTENANCE_ISOLATING)
		status = uf_drain_await(cli, name, began_ms + LONGEST_DRAIN_MS, NULL, NULL, &drain);
	if (status)
		return status;
	return uf_permit_check_drain(&drain, uf_wall_ms(), &cli->err) < 0 ? UF_EXIT_FINDINGS : 0;
}

/* Only those to other switches, since a drained host may be turned off at any time. */
static int count_trunks(const struct turn *turn, int64_t *n)
{
	struct uf_cli *cli = turn->cli;
	struct uf_arena kept = cli->arena;
	struct uf_switch stored = { 0 };

	cli->arena = (struct uf_arena){ 0 };

	const char *name = uf_sprintf(&cli->arena, UF_IB_SWITCH_PREFIX "%s",
				      uf_or(uf_after(turn->step->device->id, "0x"), ""));
	int status =
		name ? uf_cluster_get(cli, &uf_switch_kind, name, &stored) : uf_cli_no_memory(cli);

	*n = 0;
	UF_EACH (port, stored.status.ports)
		*n += port->state == UF_UP && port->peer.kind == UF_PEER_SWITCH;
	uf_arena_free(&cli->arena);
	cli->arena = kept;
	return status;
}

/* A switch answers as soon as it has one link, and the next drain may need them all. */
static int await_trunks(const struct turn *turn, int64_t before)
{
	int64_t deadline_ms = uf_monotonic_ms() + LONGEST_TRAINING_MS, now;
	struct uf_backoff pace = { 0 };
	int status;

	while (!(status = count_trunks(turn, &now)) && now < before) {
		if (uf_monotonic_ms() >= deadline_ms)
			return uf_cli_fail(turn->cli, UF_EXIT_FINDINGS,
					   "it is back with only %" PRId64 " of its %" PRId64
					   " links to other switches",
					   now, before);
		uf_backoff_fail(&pace, UF_SECOND, 0);
		poll(NULL, 0, (int)pace.delay_ms);
	}
	return status;
}

static int do_step(struct turn *turn, const char *drain, struct uf_action *action)
{
	int64_t trunks = 0;
	int status = is_switch(turn->step) ? count_trunks(turn, &trunks) : 0;

	if (status)
		return fail(turn, status);
	status = perform(turn, drain, action);
	if (status || !trunks)
		return status;
	status = await_trunks(turn, trunks);
	return status ? fail(turn, status) : 0;
}

static int stay_drained(const struct turn *turn, const char *name, int status)
{
	conclude(turn->step, UF_STEP_FAILED,
		 uf_sprintf(&turn->cli->arena, "%s (still drained; '%s undrain %s' ends that)",
			    turn->step->message, turn->cli->program, name));
	return status;
}

/* Not if an operator has taken the drain over meanwhile, or another run is at work behind it. */
static int undrain(const struct turn *turn, const char *name)
{
	struct uf_cli *cli = turn->cli;
	struct uf_actions actions = { 0 };
	struct uf_maintenance stored;
	int status = uf_cluster_get(cli, &uf_maintenance_kind, name, &stored);

	if (!status && !is_ours(&stored))
		return 0;
	status = status ?: uf_cluster_list(cli, &uf_action_kind, (struct uf_list *)&actions);
	UF_EACH (action, actions)
		if (uf_same(action->spec.maintenance, name) && !uf_action_is_over(&action->status))
			status = uf_cli_fail(cli, UF_EXIT_FINDINGS,
					     "the FabricAction %s is not over", action->meta.name);
	status = status ?: uf_drain_end(cli, name);
	if (status && turn->step->state != UF_STEP_FAILED)
		fail(turn, status);
	return status ? stay_drained(turn, name, status) : 0;
}

/* Does the steps from 'turn.step' on that share its drain. */
static int do_behind_drain(struct turn turn)
{
	struct uf_cli *cli = turn.cli;
	const struct uf_steps steps = turn.rollout->steps;
	const struct uf_step *first = turn.step;
	struct uf_maintenance drain = drain_for(cli, first);
	const char *name = drain.meta.name;
	struct uf_maintenance stored;
	struct uf_action action = { 0 };
	int status = uf_cluster_get(cli, &uf_maintenance_kind, name, &stored);
	bool ours = !status && !is_operators(&stored), existed = false;

	if (ours) {
		tell(&turn, "Draining.");
		status = uf_drain_begin(cli, name, &drain.spec, &existed);
	}
	if (status)
		return fail(&turn, status);
	status = await_drain(cli, name);
	if (status)
		fail(&turn, status);
	for (struct uf_step *step = turn.step; !status && step < steps.items + steps.n &&
					       (step == first || share_a_drain(first, step));
	     step++) {
		turn.step = step;
		if (step->state == UF_STEP_PLANNED)
			status = do_step(&turn, name, &action);
	}
	if (!ours)
		return status;
	/* A device that may be half done gets no traffic until somebody has looked at it. */
	if (status && (existed || action.status.started_ms))
		return stay_drained(&turn, name, status);
	return undrain(&turn, name) ?: status;
}

static bool needs_drain_no_more(struct uf_steps steps, const struct uf_step *step)
{
	UF_EACH (other, steps)
		if (other->state == UF_STEP_PLANNED && share_a_drain(step, other))
			return false;
	return step->state == UF_STEP_DONE;
}

int uf_rollout_run(struct uf_cli *cli, struct uf_rollout *rollout)
{
	struct uf_action action;
	int status = 0;

	UF_EACH (step, rollout->steps)
		if (step->state == UF_STEP_FAILED)
			return UF_EXIT_FINDINGS;
	UF_EACH (step, rollout->steps) {
		struct turn turn = { cli, rollout, step };

		if (status || step->state != UF_STEP_PLANNED)
			continue;
		tell(&turn, "Checking.");
		status = perform(&turn, NULL, &action);
	}
	UF_EACH (step, rollout->steps) {
		struct turn turn = { cli, rollout, step };

		if (!status && step->state == UF_STEP_PLANNED)
			status = do_behind_drain(turn);
		else if (!status && step->resumed && needs_drain_no_more(rollout->steps, step))
			status = undrain(&turn, drain_for(cli, step).meta.name);
	}
	return status;
}
