#include "opensm-plugin/keeper.h"

#include "common/base/text.h"
#include "common/isolation/record.h"
#include "k8s-sync/events/journal.h"
#include "opensm-plugin/tables.h"

/* A sweep that was asked for normally begins at once, and does all that is needed. If a fault
 * lasts, a large subnet must not be swept without a break. */
enum { FIRST_PAUSE_MS = 10000, LONGEST_PAUSE_MS = 300000 };

#define NEXT_SWEEP "the routes move in OpenSM's next sweep"

struct round {
	struct uf_keeper *keeper;
	struct uf_isolator *isolator;
	const struct uf_config *config;
	struct uf_journal *journal;
	bool at_rest;
	struct uf_arena arena;
};

void uf_keeper_recall(struct uf_keeper *keeper, const char *config_path)
{
	struct uf_config *config;
	struct uf_error err;
	int rc = uf_config_load(config_path, &config, &err);

	/* The sync tells of a bad config. */
	if (rc == -ENOMEM)
		uf_log(UF_LOG_WARNING, "out of memory: drains wait until the cluster is read");
	if (rc < 0)
		return;
	keeper->enabled = config->infiniband.actions.drain;
	keeper->unsaved = !keeper->enabled;
	if (keeper->enabled)
		uf_drain_file_load(&keeper->file, config, &keeper->isolator.closures);
	uf_config_free(config);
}

void uf_keeper_clear(struct uf_keeper *keeper)
{
	uf_isolator_clear(&keeper->isolator);
	uf_drain_file_clear(&keeper->file);
}

static void announce(struct round *round, const struct uf_closure *closure, const char *kind,
		     enum uf_severity severity, const char *what, const char *why)
{
	struct uf_error message;

	uf_error_set(&message, "Maintenance %s: %s%s%s", closure->name, what, why ? ": " : "",
		     uf_or(why, ""));
	uf_log(severity == UF_INFO ? UF_LOG_INFO : UF_LOG_WARNING, "%s", message.text);
	uf_journal_add(round->journal,
		       &(struct uf_event){ .kind = kind,
					   .severity = severity,
					   .fabric = round->config->infiniband.fabric,
					   .maintenance = closure->name,
					   .message = message.text });
}

/* Only a sweep changes the set that the master routes by. */
static void hand_on(struct round *round, struct uf_closures *wanted)
{
	struct uf_isolator *isolator = round->isolator;
	const struct uf_closures *last = isolator->has_next ? &isolator->next : &isolator->closures;

	UF_EACH (closure, isolator->closures.list)
		if (closure->in_force && closure->state && uf_closures_find(last, closure) &&
		    !uf_closures_find(wanted, closure))
			announce(round, closure, UF_EVENT_ROUTES_RESTORED, UF_INFO,
				 "routes may use its parts again", NULL);
	if (!uf_closures_are_alike(last, wanted))
		round->keeper->sweeps = (struct uf_backoff){ 0 };
	isolator->has_next =
		!round->keeper->standby && !uf_closures_are_alike(&isolator->closures, wanted);
	uf_closures_clear(&isolator->next);
	if (round->keeper->standby)
		isolator->routing = UF_NOT_STEERED;
	uf_closures_replace(isolator->has_next ? &isolator->next : &isolator->closures, wanted);
	isolator->verdicts++;
}

/* An answer stays on the desk for as long as its maintenance does, and would be published again
 * when drains are turned back on. Returns false if memory ran out. */
static bool take_back_answers(struct round *round)
{
	UF_EACH (closure, round->isolator->closures.list)
		if (closure->proven && closure->state &&
		    uf_desk_answer_drain(round->keeper->desk, closure->request,
					 UF_ISOLATION_WORKING, NEXT_SWEEP) < 0)
			return false;
	return true;
}

/* If memory runs out, the next round tries again. */
static void take_orders(struct round *round)
{
	struct uf_keeper *keeper = round->keeper;
	bool enabled = round->config->infiniband.actions.drain;
	struct uf_closures wanted = { 0 };
	uint64_t edition;

	if (enabled == keeper->enabled &&
	    (!enabled || keeper->edition == uf_desk_edition(keeper->desk)))
		return;

	struct uf_orders orders = uf_desk_orders(keeper->desk, &round->arena, &edition);

	if (enabled &&
	    (round->arena.failed ||
	     uf_closures_order(&wanted, orders.drains, round->config->infiniband.fabric) < 0))
		return;
	if (!enabled && !take_back_answers(round))
		return;
	if (!enabled || orders.drains_known)
		hand_on(round, &wanted);
	uf_closures_clear(&wanted);
	keeper->enabled = enabled;
	keeper->edition = edition;
}

static void tell(struct round *round, struct uf_closure *closure)
{
	if (closure->state == closure->told || closure->state == UF_ISOLATION_WORKING)
		return;
	closure->told = closure->state;
	if (closure->state == UF_ISOLATION_DONE)
		announce(round, closure, UF_EVENT_ROUTES_MOVED, UF_INFO, closure->why.text, NULL);
	else if (closure->state == UF_ISOLATION_LIFTED)
		announce(round, closure, UF_EVENT_DRAIN_LIFTED, UF_CRITICAL,
			 "the drain is lifted, and its parts carry traffic", closure->why.text);
	else if (closure->state == UF_ISOLATION_ROLLED_BACK)
		announce(round, closure, UF_EVENT_DRAIN_ROLLED_BACK, UF_WARNING,
			 "the drain was rolled back", closure->why.text);
	else
		uf_log(UF_LOG_INFO, "Maintenance %s is refused: %s", closure->name,
		       closure->why.text);
}

/* Returns false if memory ran out. */
static bool answer(struct round *round)
{
	struct uf_isolator *isolator = round->isolator;
	struct uf_desk *desk = round->keeper->desk;
	int rc = 0;

	UF_EACH (closure, isolator->closures.list) {
		if (!closure->state ||
		    (isolator->has_next && !uf_closures_find(&isolator->next, closure)))
			continue;
		rc |= uf_desk_answer_drain(desk, closure->request, closure->state,
					   closure->why.text);
		tell(round, closure);
	}
	/* Its stored answer says that it is isolated, but we have routed without knowing of it. */
	UF_EACH (closure, isolator->next.list)
		if (closure->held && round->at_rest &&
		    !uf_closures_find(&isolator->closures, closure))
			rc |= uf_desk_answer_drain(desk, closure->request, UF_ISOLATION_WORKING,
						   NEXT_SWEEP);
	return !rc;
}

static void follow_role(struct round *round)
{
	struct uf_isolator *isolator = round->isolator;
	bool standby = uf_tables_is_standby(isolator->osm);

	if (standby && !round->keeper->standby) {
		UF_EACH (closure, isolator->closures.list)
			isolator->resigned |= closure->in_force;
		uf_closures_resign(&isolator->closures);
		if (isolator->has_next)
			uf_closures_replace(&isolator->closures, &isolator->next);
		isolator->has_next = false;
		isolator->routing = UF_NOT_STEERED;
		isolator->verdicts++;
		uf_desk_retract(round->keeper->desk);
		round->keeper->edition = 0;
	}
	round->keeper->standby = standby;
}

static void pace_sweeps(struct uf_keeper *keeper, bool needed, int64_t now_ms)
{
	struct uf_backoff *sweeps = &keeper->sweeps;

	if (!needed) {
		*sweeps = (struct uf_backoff){ 0, MIN(sweeps->due_ms, now_ms + FIRST_PAUSE_MS) };
	} else if (now_ms >= sweeps->due_ms) {
		sweeps->delay_ms = MAX(sweeps->delay_ms, FIRST_PAUSE_MS / 2);
		uf_backoff_fail(sweeps, LONGEST_PAUSE_MS, now_ms);
		uf_tables_request_sweep(keeper->isolator.osm);
	}
}

void uf_keeper_tend(struct uf_keeper *keeper, struct uf_sync *sync, bool at_rest, int64_t now_ms)
{
	struct uf_isolator *isolator = &keeper->isolator;
	struct round round = { keeper, isolator, uf_sync_config(sync), uf_sync_journal(sync),
			       .at_rest = at_rest };

	if (pthread_mutex_trylock(&isolator->mutex))
		return;
	isolator->namer = keeper->namer;
	follow_role(&round);
	take_orders(&round);
	if (keeper->verdicts != isolator->verdicts) {
		keeper->unsaved = true;
		if (answer(&round))
			keeper->verdicts = isolator->verdicts;
	}

	bool needs_sweep = isolator->has_next || isolator->stalled;
	const char *record =
		keeper->unsaved ? uf_record_format(&round.arena, &isolator->closures) : NULL;

	pthread_mutex_unlock(&isolator->mutex);
	if (at_rest)
		pace_sweeps(keeper, needs_sweep, now_ms);
	if (keeper->unsaved && !round.arena.failed)
		keeper->unsaved = !uf_drain_file_save(&keeper->file, round.config, record);
	uf_arena_free(&round.arena);
}
