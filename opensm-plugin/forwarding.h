/* OpenSM's forwarding tables. */
#pragma once

#include "common/routes/routes.h"

struct osm_opensm;

/* Returns the subnet and the tables that its switches have confirmed, or NULL if memory ran out.
 * The caller holds OpenSM's lock, and owns the result. While OpenSM awaits answers, a block that it
 * has sent reads as port 0, so the tables are whole only at the end of a sweep or a reroute. */
struct uf_routes *uf_forwarding_copy(struct osm_opensm *osm);
