/* For commands that act on the cluster's present state: once, or whenever it changes. */
#pragma once

#include "contrib/cli/cluster/inventory.h"

struct uf_follower {
	bool switches; /* It needs those, besides the hosts, fabrics and groups. */
	/* The inventory is 'leaderless' too if the Lease could not be read. While watching, 'cli'
	 * is a copy whose arena and outcomes last for one call; a warning or an error is shown only
	 * if the last call did not give the same; and UF_EXIT_UNREACHABLE has the call made again.
	 */
	int (*act)(struct uf_cli *cli, struct uf_inventory *inventory, void *context);
	void *context;
	const bool *soon; /* Optional. After a call, whether to make another within seconds. */
};

/* Acts once or, with --watch, until SIGTERM or SIGINT. It warns of what is stale, and never acts
 * while the cluster cannot be read. */
int uf_follow(struct uf_cli *cli, const struct uf_follower *follower);
