/* Draws the layout of a subnet's ports, under the names that its resources have. */
#pragma once

#include "common/infiniband/view.h"
#include "common/telemetry/layout.h"

/* Who has a LID: a switch, or one port of an adapter. */
struct uf_lid_owner {
	uint16_t lid;
	struct uf_end end;
};

/* All zero is empty. */
struct uf_lid_owners {
	struct uf_arena arena;
	struct uf_lid_owner_list UF_LIST(struct uf_lid_owner) list;
};

struct uf_plot_input {
	/* A switch with no tier in its verdict gets the one that the cables give. */
	const struct uf_view *view;
	const struct uf_subnet *subnet; /* What the view was built from. */
	/* NULL, or an earlier view whose names of hosts and NICs win, since it knew the cluster. */
	const struct uf_view *names;
};

/* Both results start all zero, and point to nothing outside their arenas. Returns 0, or -ENOMEM
 * with both freed. */
int uf_plot(const struct uf_plot_input *input, struct uf_layout *layout,
	    struct uf_lid_owners *owners);

/* Lends the owner of 'lid', or returns NULL. */
const struct uf_end *uf_lid_owners_find(const struct uf_lid_owners *owners, uint16_t lid);
