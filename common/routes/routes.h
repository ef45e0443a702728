/* A subnet with the unicast forwarding tables of its switches, and the way that they give. */
#pragma once

#include "common/base/list.h"
#include "common/scan/subnet.h"

enum { UF_LAST_UNICAST_LID = 0xbfff, UF_NO_ROUTE = 255 };

struct uf_lft {
	const uint8_t *ports; /* By LID. NULL if the table is not known. */
	size_t size;	      /* LIDs from here on have no route. */
};

struct uf_routes {
	struct uf_subnet *subnet;
	struct uf_lft *tables; /* One for each of the subnet's nodes. */
	struct uf_arena arena;
};

/* Takes 'subnet', which may be NULL. Returns routes with no table, or NULL if memory ran out. */
struct uf_routes *uf_routes_new(struct uf_subnet *subnet);
void uf_routes_free(struct uf_routes *routes); /* Accepts NULL. */

/* Replaces tables that were lent with copies. Returns 0 or -ENOMEM. */
int uf_routes_adopt(struct uf_routes *routes);

static inline unsigned uf_lft_port(const struct uf_lft *table, unsigned lid)
{
	return lid < table->size ? table->ports[lid] : UF_NO_ROUTE;
}

/* What can send and receive: a switch itself, or a port of any other node. */
struct uf_endport {
	const struct uf_ib_node *node; /* NULL for none. */
	const struct uf_ib_port *port; /* NULL for a switch. */
};

/* Finds a port by its GUID, or else a switch or an adapter's first port by the node's. */
struct uf_endport uf_routes_find(const struct uf_routes *routes, uint64_t guid);
struct uf_endport uf_routes_find_lid(const struct uf_routes *routes, unsigned lid);

/* The port's GUID or, if it has none, the node's. */
uint64_t uf_endport_guid(struct uf_endport at);

/* Its first LID, which is 0 if it has none, and how many it has. */
unsigned uf_first_lid(struct uf_endport at);
unsigned uf_lid_count(struct uf_endport at);

/* Returns the far end of the link of 'port', which may be NULL, if both ends are active. */
const struct uf_ib_port *uf_active_peer(const struct uf_subnet *subnet,
					const struct uf_ib_port *port);

enum uf_fate {
	UF_DELIVERED = 1,
	UF_NO_ENTRY,  /* A switch has no route for the LID. */
	UF_DEAD_PORT, /* The route leaves by a port that has no active link. */
	UF_WRONG_END, /* It arrives at something that does not have the LID. */
	UF_LOOP,
	UF_NO_TABLE, /* It reaches a switch whose table is not known. */
	UF_NO_LID,   /* The destination has none. */
	/* These two are for where there are no tables. */
	UF_POSSIBLE,
	UF_NO_WAY,
};

/* The words of JSON, such as "noEntry". */
extern const char *const uf_fate_names[];

struct uf_trail {
	enum uf_fate fate;
	/* The ports by which it leaves each node. A loop is gone round once. */
	struct UF_LIST(const struct uf_ib_port *) exits;
	/* Unless it is delivered: the node that is to blame, and its port or else 0. */
	const struct uf_ib_node *stop;
	unsigned stop_port;
};

/* Follows 'lid', which is one of those of 'to'. The result lives in 'arena', where a failure shows.
 */
struct uf_trail uf_routes_trace(struct uf_arena *arena, const struct uf_routes *routes,
				struct uf_endport from, struct uf_endport to, unsigned lid);
