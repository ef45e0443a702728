/* Completes the details of subnets with what the resources tell. */
#pragma once

#include "common/inventory/details.h"

/* Adds the devices that only the resources know, the names of all, and what hooks report. The
 * details may be in any order, and may have been joined before. They then lend from the resources.
 * A failure shows in 'arena'. */
void uf_details_join(struct uf_arena *arena, struct uf_details *details, struct uf_hosts hosts,
		     struct uf_switches switches);
