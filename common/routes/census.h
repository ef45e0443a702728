/* Follows the routes between all hosts at once, at a cost of switches times LIDs.
 *
 * A host port is an adapter's port with an active link to a switch, but not an aggregation node's.
 * A pair is two of them, in one direction. It is lost if any LID of its destination is. */
#pragma once

#include "common/routes/routes.h"

/* A place at which routes fail. */
struct uf_break {
	enum uf_fate fate;
	const struct uf_ib_node *node; /* A switch. Of a loop, the one with the least GUID. */
	unsigned port;		       /* 0 if no port is to blame. */
	uint64_t pairs;
	/* One of them. */
	const struct uf_ib_port *from, *to;
	unsigned lid;
};
struct uf_breaks UF_LIST(struct uf_break);

struct uf_route_census {
	size_t host_ports;
	size_t unaddressed; /* Further host ports, which have no LID and are in no pair. */
	uint64_t pairs;
	uint64_t lost, looping, untraced; /* No pair is in two. The last met a missing table. */
	size_t longest;			  /* Of the routes that arrive, in cables. */
	struct uf_breaks breaks;	  /* Most pairs first. */

	/* These are indexed as the subnet's ports. */
	uint32_t *lids; /* For a switch's: the LIDs of hosts that other hosts reach through it. */
	uint32_t *cut_off; /* For a host port: how many others do not reach it, for any cause. */
};

bool uf_is_host_port(const struct uf_subnet *subnet, const struct uf_ib_port *port);

/* 'left_out' is NULL, or says for each of the subnet's ports whether it is no host port after all.
 * The result lives in 'arena', where a failure shows, and lends from 'routes'. */
struct uf_route_census uf_routes_census(struct uf_arena *arena, const struct uf_routes *routes,
					const bool *left_out);
