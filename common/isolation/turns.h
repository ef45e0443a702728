/* Which link waits for which, over the routes between adapters. A cycle is a credit loop, which can
 * stop all traffic on it. The engines that drains work with put every route on the same lanes. */
#pragma once

#include "common/isolation/mesh.h"

struct uf_turns {
	const struct uf_mesh *mesh;
	uint64_t (*taken)[4];	   /* By exit, a bit for each port of the switch behind it. */
	bool *used;		   /* By switch. */
	uint32_t *waiting, *ready; /* By exit. */
};

/* Borrows 'mesh'. A failure shows in 'arena->failed'. */
struct uf_turns uf_turns_new(struct uf_arena *arena, const struct uf_mesh *mesh);

void uf_turns_add(struct uf_turns *turns, const struct uf_column *column);

/* Also forgets all that was added. */
bool uf_turns_take_loop(struct uf_turns *turns);
