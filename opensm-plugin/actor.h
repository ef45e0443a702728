/* Carries out the FabricActions on the desk, in children. It never waits. One thread uses it. */
#pragma once

#include "opensm-plugin/burner.h"
#include "opensm-plugin/namer.h"

/* All zero is idle. */
struct uf_actor {
	struct uf_arena arena;
	struct uf_orders orders; /* With no drains unless there are actions. */
	uint64_t edition;
	struct uf_subnet *subnet; /* A share of the last that was shown. */
	struct uf_namer namer;
	struct uf_burner burner;
};

/* Returns when to be called again at the latest. Call it when the desk or subnet changes, too. */
int64_t uf_actor_run(struct uf_actor *actor, struct uf_scene scene);

void uf_actor_stop(struct uf_actor *actor);
