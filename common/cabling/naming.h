/* Names for InfiniBand switches, from where they are in the fabric. docs/infiniband.md gives the
 * rules. */
#pragma once

#include "common/cabling/cables.h"
#include "common/infiniband/guid-map.h"

struct uf_new_name {
	const struct uf_cabled_switch *device;
	uint64_t guid;
	const char *name;
	bool published; /* It is not made up: the publisher's own map gave it. */
};

struct uf_naming {
	struct UF_LIST(struct uf_new_name) names; /* By fabric, tier and name. */
	size_t self_named; /* Switches that need no name, since they describe themselves. */
	size_t tierless;   /* Those that get none, since they have no tier. */
};

/* Names the switches that 'kept' does not name. No new name is in 'kept' or is any switch's, in any
 * letter case, and the numbers of pods and groups carry on from the names there. The result lives
 * in 'arena', where a failure shows. */
struct uf_naming uf_name_switches(struct uf_arena *arena, struct uf_hosts hosts,
				  struct uf_groups groups, const struct uf_cabling *cabling,
				  struct uf_map_lines kept);
