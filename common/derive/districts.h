/* Grouping again after a few hosts were recabled, at a cost that follows the change.
 *
 * A district is a set of hosts that are tied together by leaves. No rule of grouping looks beyond
 * one, except to name a new group or switch. So while a district's groups keep their leaves and
 * members, it can be grouped without the rest of the fabric. */
#pragma once

#include "common/derive/grouping.h"

/* Hosts, by their position in the input of uf_group_hosts(). */
struct uf_positions UF_LIST(size_t);

/* All zero is empty. */
struct uf_district {
	size_t seed; /* 1 more than the position of any of its hosts. */

	/* Set by uf_district_list(). */
	struct uf_positions hosts;
	size_t n_leaves;
};

/* Part of uf_group_hosts(). A failure shows in the grouping's arena. */
void uf_draw_districts(struct uf_grouping *grouping, struct uf_hosts hosts);

/* Widens '*district' to take in 'host', which is at 'position' and has been recabled. Returns false
 * if it is on a switch that 'grouping' does not know by that name: all hosts must then be grouped.
 */
bool uf_district_add(struct uf_district *district, struct uf_grouping *grouping, size_t position,
		     const struct uf_host *host);

void uf_district_list(struct uf_arena *arena, struct uf_district *district,
		      const struct uf_grouping *grouping);

/* Updates the placements of 'hosts', which are those of 'district' in its order. Returns false, and
 * changes nothing that matters, if all hosts must be grouped instead. */
bool uf_district_regroup(const struct uf_district *district, struct uf_grouping *grouping,
			 struct uf_hosts hosts);
