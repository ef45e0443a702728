/* The part that OpenSM's sweeper plays in drains: it moves the routes before the tables are sent,
 * and traces them afterwards. With no drain it touches nothing of OpenSM's. */
#pragma once

#include <pthread.h>

#include "common/isolation/closures.h"

struct osm_opensm;

/* All zero but for 'osm' and the mutex is how it starts. */
struct uf_isolator {
	struct osm_opensm *osm;
	/* Taken after OpenSM's lock, and held while routes are worked out. So the thread that
	 * labels wait for only tries it. */
	pthread_mutex_t mutex;
	struct uf_switch_namer namer; /* All zero until there are names. Any thread may call it. */
	char engine[32]; /* That routed last. Only the sweeper may read OpenSM's engines. */
	struct uf_closures closures;
	struct uf_closures next; /* Take their place when the next sweep has found the subnet. */
	bool has_next;
	enum { UF_NOT_STEERED, UF_STEERED, UF_STEERING_FAILED } routing; /* That is under way. */
	bool stalled;	   /* The last routing left a drain unproven, so another is needed. */
	bool rolling_back; /* The next routing undoes one that failed. */
	bool resigned; /* With drains in force, which OpenSM's copy of the tables still shows. */
	uint64_t verdicts; /* Rises when they may have changed. */
};

void uf_isolator_clear(struct uf_isolator *isolator);

/* These three are for the sweeper. */

/* Call it when a heavy sweep has found the subnet. Returns whether there are drains. */
bool uf_isolator_prepare(struct uf_isolator *isolator);

/* Call it as a uf_tables_hook. */
void uf_isolator_steer(struct uf_isolator *isolator, const char *engine);

/* Call it at the end of a heavy sweep or a reroute. */
void uf_isolator_settle(struct uf_isolator *isolator);

/* What a forecast builds on. */
struct uf_isolator_view {
	struct uf_parts parts; /* Of the drains in force. */
	const char *engine;
	struct uf_switch_namer namer;
};

/* Copies to 'arena', where a failure shows. It is for any thread that may wait. */
struct uf_isolator_view uf_isolator_look(struct uf_isolator *isolator, struct uf_arena *arena);
