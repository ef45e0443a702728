/* What drains read and change in OpenSM's routing tables. The caller holds OpenSM's lock. */
#pragma once

#include "common/isolation/detour.h"

struct osm_opensm;

/* Its tables are OpenSM's own, and last only while the lock is held. */
struct uf_steering {
	struct osm_opensm *osm;
	struct uf_routes *confirmed; /* What the switches have. */
	struct uf_routed meant;	     /* What was computed last. */
};

/* Borrows 'engine'. Returns 0 or -ENOMEM. Close it either way, which needs no
 * lock. */
int uf_steering_open(struct uf_steering *steering, struct osm_opensm *osm, const char *engine);
void uf_steering_close(struct uf_steering *steering);

/* The next two need the write lock, and are for tables that are computed and not yet sent. */

void uf_steering_move(const struct uf_steering *steering, struct uf_moves moves);

/* Has multicast trees avoid the parts, until the next routing. Returns 0, or -ENOMEM or -ERANGE
 * with nothing changed. */
int uf_steering_move_multicast(const struct uf_steering *steering, struct uf_parts parts);

/* Whether any part is a switch, or a link between two. */
bool uf_steering_has_trunk(struct osm_opensm *osm, struct uf_parts parts);

/* Makes sure that this sweep runs the engine, which with 'rebalance' does not keep the routes that
 * the switches have. It is for the sweeper. */
void uf_steering_route_afresh(struct osm_opensm *osm, bool rebalance);
