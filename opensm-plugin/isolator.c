#include "opensm-plugin/isolator.h"

#include <stdio.h>

#include "common/base/log.h"
#include "common/isolation/proof.h"
#include "opensm-plugin/osm.h"
#include "opensm-plugin/steering.h"
#include "opensm-plugin/tables.h"

#define SHORT_OF_MEMORY "OpenSM is short of memory, and will try again"

void uf_isolator_clear(struct uf_isolator *isolator)
{
	uf_closures_clear(&isolator->closures);
	uf_closures_clear(&isolator->next);
	pthread_mutex_destroy(&isolator->mutex);
}

/* minhop and updn keep the routes that they find, and would leave a part that is back unused. */
static void take_next(struct uf_isolator *isolator)
{
	struct osm_opensm *osm = isolator->osm;

	UF_EACH (old, isolator->closures.list)
		if (old->in_force && !uf_closures_find(&isolator->next, old) &&
		    uf_steering_has_trunk(osm, old->parts))
			uf_steering_route_afresh(osm, true);
	UF_EACH (new, isolator->next.list)
		if (!uf_closures_find(&isolator->closures, new) &&
		    uf_steering_has_trunk(osm, new->parts))
			uf_steering_route_afresh(osm, false);
	uf_closures_replace(&isolator->closures, &isolator->next);
	isolator->has_next = false;
	isolator->verdicts++;
}

bool uf_isolator_prepare(struct uf_isolator *isolator)
{
	cl_plock_acquire(&isolator->osm->lock);
	pthread_mutex_lock(&isolator->mutex);
	if (isolator->has_next)
		take_next(isolator);

	bool rebalance = isolator->rolling_back || isolator->resigned;

	if (isolator->stalled || rebalance)
		uf_steering_route_afresh(isolator->osm, rebalance);
	isolator->routing = UF_NOT_STEERED;
	isolator->stalled = isolator->rolling_back = isolator->resigned = false;

	bool any = isolator->closures.list.n;

	pthread_mutex_unlock(&isolator->mutex);
	cl_plock_release(&isolator->osm->lock);
	return any;
}

static int open_steering(const struct uf_isolator *isolator, struct uf_steering *steering,
			 const char *engine)
{
	int rc = uf_steering_open(steering, isolator->osm, engine);

	steering->meant.namer = isolator->namer;
	return rc;
}

static int steer(struct uf_closures *closures, const struct uf_steering *steering,
		 struct uf_arena *arena)
{
	struct uf_detour detour;

	if (uf_closures_judge(closures, arena, &steering->meant, &detour) < 0)
		return -ENOMEM;
	uf_steering_move(steering, detour.moves);

	struct uf_parts parts = uf_closures_parts(closures, arena);
	int rc = arena->failed ? -ENOMEM : uf_steering_move_multicast(steering, parts);

	if (rc == -ERANGE)
		uf_log(UF_LOG_WARNING, "multicast may still cross the drained parts: too many of "
				       "them lie on one path");
	if (detour.moves.n)
		uf_log(UF_LOG_INFO, "drains changed %zu entries of %s's tables", detour.moves.n,
		       steering->meant.engine);
	return rc == -ERANGE ? 0 : rc;
}

void uf_isolator_steer(struct uf_isolator *isolator, const char *engine)
{
	pthread_mutex_lock(&isolator->mutex);
	if (isolator->closures.list.n) {
		struct uf_arena arena = { 0 };
		struct uf_steering steering;
		int rc = open_steering(isolator, &steering, engine)
				 ?: steer(&isolator->closures, &steering, &arena);

		isolator->routing = rc < 0 ? UF_STEERING_FAILED : UF_STEERED;
		/* The tables go out now, and the sweep may end long after. */
		if (rc < 0)
			uf_closures_stall(&isolator->closures, SHORT_OF_MEMORY);
		if (rc < 0 || uf_closures_lift(&isolator->closures))
			isolator->verdicts++;
		uf_steering_close(&steering);
		uf_arena_free(&arena);
	}
	pthread_mutex_unlock(&isolator->mutex);
}

/* The tables came from OpenSM's cache, or from an engine that is not hooked. They are sent already,
 * so they will do only if nothing has to move. */
static int judge_late(struct uf_closures *closures, const struct uf_routed *routed)
{
	struct uf_arena arena = { 0 };
	struct uf_detour detour;
	int rc = uf_closures_judge(closures, &arena, routed, &detour);

	uf_arena_free(&arena);
	return rc ?: detour.moved ? -EAGAIN : 0;
}

/* Returns 0, -EIO if it found a fault, or another error if there is no verdict. */
static int trace(struct uf_isolator *isolator, const struct uf_steering *steering)
{
	struct uf_closures *closures = &isolator->closures;
	int rc = isolator->routing == UF_STEERED ? 0 : judge_late(closures, &steering->meant);

	if (rc < 0)
		return rc;

	struct uf_arena arena = { 0 };
	struct uf_parts parts = uf_closures_parts(closures, &arena);
	struct uf_error fault;

	if (arena.failed)
		rc = -ENOMEM;
	else if (parts.n)
		rc = uf_proof_trace(&steering->meant, steering->confirmed->tables, parts, &fault);
	uf_arena_free(&arena);
	if (rc == -ENOMEM)
		return rc;
	isolator->rolling_back |= uf_closures_settle(closures, rc ? fault.text : NULL,
						     !*steering->meant.subnet->partial);
	return rc;
}

static void settle(struct uf_isolator *isolator)
{
	struct uf_steering steering = { 0 };
	int rc = isolator->routing == UF_STEERING_FAILED
			 ? -ENOMEM
			 : open_steering(isolator, &steering, isolator->engine);

	rc = rc ?: trace(isolator, &steering);
	uf_steering_close(&steering);
	if (rc < 0 && rc != -EIO)
		uf_closures_stall(&isolator->closures,
				  rc == -ENOMEM ? SHORT_OF_MEMORY
						: "the routes move in OpenSM's next sweep");
	isolator->stalled = rc < 0;
	isolator->routing = UF_NOT_STEERED;
	isolator->verdicts++;
}

void uf_isolator_settle(struct uf_isolator *isolator)
{
	const struct osm_routing_engine *engine = isolator->osm->routing_engine_used;

	cl_plock_acquire(&isolator->osm->lock);
	pthread_mutex_lock(&isolator->mutex);
	snprintf(isolator->engine, sizeof(isolator->engine), "%s", engine ? engine->name : "");
	if (isolator->closures.list.n)
		settle(isolator);

	bool rolling_back = isolator->rolling_back;

	pthread_mutex_unlock(&isolator->mutex);
	cl_plock_release(&isolator->osm->lock);
	if (rolling_back)
		uf_tables_request_sweep(isolator->osm);
}

struct uf_isolator_view uf_isolator_look(struct uf_isolator *isolator, struct uf_arena *arena)
{
	pthread_mutex_lock(&isolator->mutex);

	struct uf_isolator_view view = { uf_closures_parts(&isolator->closures, arena),
					 uf_strdup(arena, isolator->engine), isolator->namer };

	pthread_mutex_unlock(&isolator->mutex);
	return view;
}
