#include "opensm-plugin/burner.h"

#include <bsd/stdlib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/actions/permit.h"
#include "common/actions/status.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/subnet/plotter.h"

static int64_t whole_seconds(void)
{
	return uf_wall_ms() / UF_SECOND * UF_SECOND;
}

static void announce(const struct uf_scene *scene, const char *kind, struct uf_end at,
		     const char *text)
{
	bool failure = uf_same(kind, UF_EVENT_ACTION_FAILED);
	char message[4 * UF_TEXT_LIMIT];

	snprintf(message, sizeof(message), "%s%s%s: %s", uf_or(at.device, at.id),
		 at.port ? " " : "", uf_or(at.port, ""), text);
	uf_log(failure ? UF_LOG_WARNING : UF_LOG_INFO, "%s", message);
	uf_journal_add(scene->journal,
		       &(struct uf_event){ .kind = kind,
					   .severity = failure ? UF_MINOR : UF_INFO,
					   .fabric = scene->config->infiniband.fabric,
					   .at = at,
					   .message = message });
}

static void set_state(struct uf_burner *burner, enum uf_action_phase phase, const char *reason,
		      const char *message)
{
	burner->state.phase = phase;
	snprintf(burner->state.reason, sizeof(burner->state.reason), "%s", reason);
	uf_text_clean_into(burner->state.message, sizeof(burner->state.message), message, SIZE_MAX);
	if (phase != UF_ACTION_RUNNING)
		burner->finished_ms = whole_seconds();
}

static void fail(struct uf_burner *burner, const struct uf_scene *scene, const char *reason,
		 const char *message)
{
	set_state(burner, UF_ACTION_FAILED, reason, message);
	if (!burner->spec.check_only)
		announce(scene, UF_EVENT_ACTION_FAILED, burner->at, message);
}

/* A process that has just taken over may have no verdict yet, and then the stored one stands. */
static enum uf_isolation_state verdict(void *context, const struct uf_maintenance *drain)
{
	const struct uf_scene *scene = context;
	const struct uf_isolation *stored =
		uf_maintenance_isolation(drain, scene->config->infiniband.fabric);
	struct uf_isolation own = { .state = stored ? stored->state : 0 };
	struct uf_arena arena = { 0 };

	uf_desk_isolation(scene->desk, &arena, drain->status.request, &own);
	uf_arena_free(&arena);
	return own.state;
}

static const char *permit(const struct uf_burner *burner, const struct uf_scene *scene,
			  struct uf_order *order, struct uf_error *why)
{
	const struct uf_circumstances now = { &scene->config->infiniband.actions,
					      scene->subnet,
					      scene->orders.drains,
					      uf_wall_ms(),
					      verdict,
					      (void *)scene };

	return uf_permit(&burner->spec, &now, order, why);
}

static void drop(struct uf_burner *burner)
{
	uf_arena_free(&burner->arena);
	burner->uid = NULL;
	burner->outdated = true;
}

static void take_up(struct uf_burner *burner, const struct uf_scene *scene, struct uf_action action)
{
	struct uf_order order = { 0 };
	struct uf_error why;

	if (!*burner->executor)
		snprintf(burner->executor, sizeof(burner->executor), "%.63s/%d-%08x",
			 scene->host_name, getpid(), arc4random());
	uf_adopt(&burner->arena, &uf_action_schema, &action);
	burner->uid = action.meta.uid;
	burner->spec = action.spec;
	burner->state = (struct uf_receipt){ 0 };
	burner->order = 0;
	burner->dismissed = burner->querying = false;
	burner->started_ms = burner->finished_ms = 0;

	const char *refusal = permit(burner, scene, &order, &why);

	burner->is_switch = order.is_switch;
	burner->at = order.lid ? uf_plotter_name(scene->plotter, order.lid, &burner->arena)
			       : (struct uf_end){ 0 };
	if (!burner->at.device)
		burner->at = (struct uf_end){ .id = action.spec.device };
	if (burner->arena.failed) {
		drop(burner);
	} else if (refusal) {
		fail(burner, scene, refusal, why.text);
	} else {
		burner->started_ms = whole_seconds();
		set_state(burner, UF_ACTION_RUNNING, "Checking", "The device is being queried.");
	}
}

static void refuse(struct uf_burner *burner, const struct uf_scene *scene, const char *reason,
		   struct uf_error why)
{
	if (uf_same(burner->state.reason, UF_ACTION_BURNED))
		uf_error_set(&why, "The image is in flash, but was not loaded. %s", why.text);
	fail(burner, scene, reason, why.text);
}

/* The drain is looked at again before each order, since a burn takes minutes. */
static void give_order(struct uf_burner *burner, const struct uf_scene *scene)
{
	struct uf_order order;
	struct uf_error why;
	const char *refusal = permit(burner, scene, &order, &why);

	if (refusal) {
		refuse(burner, scene, refusal, why);
		return;
	}
	if (burner->order) {
		order.kind = UF_ORDER_RESET;
		order.image[0] = '\0';
		memcpy(order.version, burner->state.image_version, sizeof(order.version));
	}
	order.m_key = scene->m_key;
	burner->order = order.kind;
	burner->refusal = NULL;
	if (uf_runner_start(&burner->runner, scene->port_guid, &order, 1, &why) < 0)
		refuse(burner, scene, "ToolFailed", why);
	else
		burner->querying = !burner->spec.check_only;
}

/* The queries that come first can take minutes too. */
static void reconsider(struct uf_burner *burner, const struct uf_scene *scene)
{
	struct uf_order order;

	if (!scene->subnet)
		burner->refusal =
			uf_fail(&burner->why, UF_ACTION_INTERRUPTED, "OpenSM is master no longer.");
	else if (scene->orders.drains_known)
		burner->refusal = permit(burner, scene, &order, &burner->why);
	if (burner->refusal)
		uf_runner_dismiss(&burner->runner);
}

static void keep_first(char kept[UF_VERSION_SIZE], const char found[UF_VERSION_SIZE])
{
	if (!*kept)
		memcpy(kept, found, UF_VERSION_SIZE);
}

static void take(struct uf_burner *burner, const struct uf_scene *scene,
		 const struct uf_receipt *receipt)
{
	bool reset_follows = burner->is_switch && uf_same(receipt->reason, UF_ACTION_BURNED);

	keep_first(burner->state.psid, receipt->psid);
	keep_first(burner->state.version, receipt->version);
	keep_first(burner->state.image_version, receipt->image_version);
	if (receipt->changed)
		announce(scene,
			 burner->order == UF_ORDER_BURN ? UF_EVENT_FIRMWARE_BURNED
							: UF_EVENT_SWITCH_RESET,
			 burner->at, receipt->message);
	if (receipt->phase == UF_ACTION_FAILED && burner->querying && burner->refusal)
		refuse(burner, scene, burner->refusal, burner->why);
	else if (receipt->phase == UF_ACTION_FAILED)
		fail(burner, scene, receipt->reason, receipt->message);
	else
		set_state(burner, reset_follows ? UF_ACTION_RUNNING : receipt->phase,
			  receipt->reason, receipt->message);
	burner->querying = false;
}

static bool awaits_order(const struct uf_burner *burner)
{
	return burner->state.phase == UF_ACTION_RUNNING && !uf_runner_is_busy(&burner->runner) &&
	       (!burner->order || (burner->order == UF_ORDER_BURN &&
				   uf_same(burner->state.reason, UF_ACTION_BURNED)));
}

static void collect(struct uf_burner *burner, const struct uf_scene *scene)
{
	struct uf_error err = { "the child 'act' ended without a result" };
	struct uf_receipt receipt;
	int rc;

	while ((rc = uf_runner_take(&burner->runner, &receipt, &err)) > 0)
		take(burner, scene, &receipt);
	if (rc != -EAGAIN && burner->state.phase == UF_ACTION_RUNNING && !awaits_order(burner))
		fail(burner, scene, "ToolFailed", err.text);
}

static const struct uf_action *find_stored(const struct uf_burner *burner,
					   const struct uf_scene *scene)
{
	UF_EACH (action, scene->orders.actions)
		if (uf_same(action->meta.uid, burner->uid))
			return action;
	return NULL;
}

static bool may_begin(const struct uf_scene *scene)
{
	return uf_scene_lets_us_act(scene) && scene->orders.drains_known;
}

/* While the cluster is away an order runs on, and no further one is given. */
static void follow(struct uf_burner *burner, const struct uf_scene *scene)
{
	const struct uf_action *stored = find_stored(burner, scene);
	bool claimed = stored && uf_same(stored->status.executor, burner->executor);

	if (!scene->orders.actions_known)
		return;
	if (stored && !uf_action_is_over(&stored->status) &&
	    (claimed || !stored->status.executor) && !burner->dismissed) {
		if (claimed && may_begin(scene) && awaits_order(burner))
			give_order(burner, scene);
		else if (burner->querying && !burner->refusal && uf_runner_is_busy(&burner->runner))
			reconsider(burner, scene);
	} else if (!uf_runner_is_busy(&burner->runner)) {
		drop(burner);
	} else if (!burner->dismissed) {
		burner->dismissed = true;
		uf_runner_dismiss(&burner->runner);
	}
}

static int report(const struct uf_burner *burner, const struct uf_scene *scene)
{
	const struct uf_receipt *state = &burner->state;
	const struct uf_action_status status = {
		.phase = state->phase,
		.reason = state->reason,
		.message = state->message,
		.executor = burner->started_ms ? burner->executor : NULL,
		.started_ms = burner->started_ms,
		.finished_ms = burner->finished_ms,
		.psid = uf_or(state->psid, NULL),
		.version = uf_or(state->version, NULL),
		.image_version = uf_or(state->image_version, NULL),
	};

	return uf_desk_answer_action(scene->desk, burner->uid, &status);
}

static int interrupt(const struct uf_scene *scene, const struct uf_action *action)
{
	struct uf_action_status status = uf_action_interrupted(action->status), told;
	struct uf_arena arena = { 0 };
	bool known = uf_desk_outcome(scene->desk, &arena, action->meta.uid, &told) &&
		     told.phase == UF_ACTION_FAILED;
	int rc = uf_desk_answer_action(scene->desk, action->meta.uid, &status);

	if (rc == 0 && !known && !action->spec.check_only)
		announce(scene, UF_EVENT_ACTION_FAILED,
			 (struct uf_end){ .id = action->spec.device }, status.message);
	uf_arena_free(&arena);
	return rc;
}

static bool is_open(const struct uf_burner *burner, const struct uf_action *action)
{
	return action->spec.type > UF_RENAME && !uf_action_is_over(&action->status) &&
	       action->meta.uid && !uf_same(action->meta.uid, burner->uid);
}

static void review(struct uf_burner *burner, const struct uf_scene *scene)
{
	static const struct uf_action_status waiting = {
		.reason = UF_ACTION_WAITING, .message = "Another firmware action comes first."
	};
	const struct uf_action *oldest = NULL;

	burner->outdated = false;
	UF_EACH (action, scene->orders.actions)
		if (is_open(burner, action) && action->status.phase == UF_ACTION_PENDING &&
		    (!oldest || uf_meta_compare_ages(action, oldest) < 0))
			oldest = action;
	if (oldest && !burner->uid)
		take_up(burner, scene, *oldest);
	UF_EACH (action, scene->orders.actions)
		if (is_open(burner, action))
			burner->outdated |=
				(action->status.phase == UF_ACTION_RUNNING
					 ? interrupt(scene, action)
					 : uf_desk_answer_action(scene->desk, action->meta.uid,
								 &waiting)) < 0;
}

int64_t uf_burner_run(struct uf_burner *burner, const struct uf_scene *scene)
{
	burner->outdated |= scene->changed;
	if (uf_runner_is_busy(&burner->runner))
		collect(burner, scene);
	if (burner->uid)
		follow(burner, scene);
	if (burner->outdated && may_begin(scene))
		review(burner, scene);

	bool unreported = burner->uid && report(burner, scene) < 0;

	if (uf_runner_is_busy(&burner->runner))
		return scene->now_ms + UF_RUNNER_POLL_MS;
	return unreported || (burner->outdated && may_begin(scene)) ? scene->now_ms + UF_SECOND
								    : UF_NEVER;
}

void uf_burner_stop(struct uf_burner *burner)
{
	uf_runner_abandon(&burner->runner);
	drop(burner);
}
