/* The switches of a subnet with the drained parts marked, and the routes to one LID at a time. */
#pragma once

#include "common/isolation/detour.h"

#define UF_NO_SWITCH UINT32_MAX
enum { UF_UNREACHED = UINT8_MAX };

/* A switch's port. */
struct uf_exit {
	uint32_t to; /* The switch behind it, or UF_NO_SWITCH. */
	bool drained, inactive;
	uint8_t penalty; /* The greater of its two ends'. */
};

struct uf_mesh_switch {
	uint32_t node;
	uint32_t first_exit, n_exits; /* By port number, from 0. */
	/* Adapter ports, and those of them that are not behind a part, of which 'example' is one.
	 */
	uint32_t adapters, kept, example;
	bool drained;
};

/* A LID of an adapter, or of the switch that the manager runs on, which has 'port' 0. */
struct uf_target {
	uint32_t node, home;
	uint16_t lid;
	uint8_t port; /* Of the switch 'home'. */
	bool kept, is_base;
};

struct uf_mesh {
	const struct uf_routed *routed;
	struct uf_mesh_switches UF_LIST(struct uf_mesh_switch) switches;
	struct uf_exits UF_LIST(struct uf_exit) exits;
	struct uf_targets UF_LIST(struct uf_target) targets; /* By LID. */
	size_t left;					     /* Adapter ports behind a part. */
	uint32_t manager;				     /* Its switch, or UF_NO_SWITCH. */
	bool manager_on_switch, manager_drained;
};

/* Borrows 'routed'. Returns 0 or -ENOMEM. */
int uf_mesh_build(struct uf_arena *arena, const struct uf_routed *routed, struct uf_parts parts,
		  struct uf_mesh *mesh);

/* What switch 'at' has at port 'number', or NULL if that leads to no switch. */
static inline const struct uf_exit *uf_mesh_exit(const struct uf_mesh *mesh, uint32_t at,
						 unsigned number)
{
	const struct uf_mesh_switch *from = &mesh->switches.items[at];

	if (number >= from->n_exits)
		return NULL;

	const struct uf_exit *exit = &mesh->exits.items[from->first_exit + number];

	return exit->to == UF_NO_SWITCH ? NULL : exit;
}

/* A node's name for a message, or else its description or its GUID. */
struct uf_node_label {
	char text[UF_DESCRIPTION_SIZE + 1];
};
struct uf_node_label uf_mesh_label(const struct uf_mesh *mesh, uint32_t node);

/* One switch's route to the target. */
struct uf_step {
	uint8_t port;
	uint8_t hops; /* To the target's switch, or UF_UNREACHED. */
	bool clear;   /* It arrives, over no drained link and through no drained switch. */
};

struct uf_column {
	const struct uf_target *target;
	struct uf_step *steps; /* By switch. */
	/* The switches, of which the first 'n_reaching' reach the target, nearest first. */
	uint32_t *order;
	size_t n_reaching;
	bool needs_active; /* During a sweep, links that are routed are still to be brought up. */
};

/* A failure shows in 'arena->failed'. */
struct uf_column uf_column_new(struct uf_arena *arena, const struct uf_mesh *mesh);

/* Takes each switch's port for 'target' from 'tables', which are like those of uf_routed, and
 * traces. */
void uf_column_read(struct uf_column *column, const struct uf_mesh *mesh,
		    const struct uf_lft *tables, const struct uf_target *target);

/* Works out the rest of the column from its ports. */
void uf_column_trace(struct uf_column *column, const struct uf_mesh *mesh);

/* Whether a route that takes 'exit' is clear. */
static inline bool uf_column_is_clear(const struct uf_column *column, const struct uf_mesh *mesh,
				      const struct uf_exit *exit)
{
	return !exit->drained && column->steps[exit->to].clear &&
	       (exit->to == column->target->home || !mesh->switches.items[exit->to].drained);
}
