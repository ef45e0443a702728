/* How routes move off drained switches and links, or why they cannot. The plugin applies the
 * result to the tables that OpenSM's engine has computed, and a dry run predicts with it.
 *
 * A route moves only to a neighbour that the engine's tables put fewer hops from the destination.
 * So no path grows longer, and any mix of old and new entries delivers while tables are sent.
 *
 * An adapter whose own link or switch is drained keeps its routes, since it has no others. So do
 * switches' own LIDs and aggregation nodes. Every other pair of adapters must avoid the parts. */
#pragma once

#include "common/base/error.h"
#include "common/isolation/parts.h"
#include "common/routes/routes.h"

/* Returns the published name of the switch at 'lid', in 'arena', or NULL. */
struct uf_switch_namer {
	const char *(*name)(void *context, uint16_t lid, struct uf_arena *arena);
	void *context;
};

enum { UF_UNHEALTHY = UINT8_MAX };

/* A subnet and its forwarding tables, all borrowed. */
struct uf_routed {
	const struct uf_subnet *subnet;
	const struct uf_lft *tables; /* One for each of its nodes. */
	const char *engine;	     /* That computed them, as OpenSM names it. */
	/* The master's port GUID or, on a switch, that switch's node GUID. 0 if it is not known. */
	uint64_t manager_guid;
	/* NULL, or for each of the subnet's ports what its hop weight has above 1, or UF_UNHEALTHY.
	 * Routes move to the lightest links, and never to one that is unhealthy. */
	const uint8_t *penalties;
	struct uf_switch_namer namer; /* Optional. */
};

struct uf_move {
	uint32_t node;
	uint16_t lid;
	uint8_t port; /* The entry's new value. */
};

struct uf_detour {
	struct uf_moves UF_LIST(struct uf_move) moves;
	uint64_t pairs;	 /* Ordered pairs of adapter ports that connect and avoid the parts. */
	uint64_t moved;	 /* Those of them that crossed a part before. */
	size_t adapters; /* Ports that are left behind the parts. */
};

/* Whether routes can be moved under this engine, which may be NULL. */
bool uf_detour_suits(const char *engine);

/* Fills 'detour', whose moves live in 'arena'. Returns 0, -ENOMEM, or -EPERM with a reason that
 * names the devices: a pair or the manager has no other path, the moves
 * would close a credit loop, or the engine is not minhop, updn or ftree and routes must move. */
int uf_detour_plan(struct uf_arena *arena, const struct uf_routed *routed, struct uf_parts parts,
		   struct uf_detour *detour, struct uf_error *err);
