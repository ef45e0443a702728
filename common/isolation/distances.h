/* Distances between switches, in which drained parts are long. OpenSM builds multicast trees from
 * such a table: the root is the switch nearest to all members, and each branch takes the first port
 * on a shortest path. That gives a tree only if all the distances come from one set of lengths, so
 * they replace the engine's as a whole or not at all. */
#pragma once

#include "common/isolation/mesh.h"

struct uf_distances {
	struct uf_mesh mesh;
	uint8_t *lengths; /* By exit. 0 if it leads to no switch. */
	uint8_t *matrix;  /* A row for each switch of the mesh. */
};

/* Borrows 'routed'. Returns 0, -ENOMEM, -ENOENT if no part lies between switches, or -ERANGE if a
 * distance does not fit. */
int uf_distances_measure(struct uf_arena *arena, const struct uf_routed *routed,
			 struct uf_parts parts, struct uf_distances *distances);

/* Sets 'by_port', of 'n' items, to the distance between two switches of the mesh by way of each
 * port of 'from', or UF_UNREACHED. Item 0 is the least. */
void uf_distances_fill(const struct uf_distances *distances, uint32_t from, uint32_t to,
		       uint8_t *by_port, size_t n);
