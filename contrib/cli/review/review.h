/* One look at the fabrics with all that the checks find in it, for a report or a support bundle. */
#pragma once

#include "common/check/check.h"
#include "contrib/cli/cluster/inventory.h"

/* What it points to is its own, or in 'cli->arena'. */
struct uf_review {
	struct uf_inventory inventory;
	struct uf_snapshot snapshot;
	struct uf_cabling cabling;
	struct uf_flaws flaws;
	const char *no_snapshot, *no_flaws; /* Why that part is empty, or NULL. */
};

/* Reads the cluster, or what --from names. It fails only if there is no snapshot, or the checks
 * were given bad input. Clear 'review' whatever the result. */
int uf_review_take(struct uf_cli *cli, struct uf_review *review);
void uf_review_clear(struct uf_review *review);

/* Returns the text of 'cli->err', and empties that. */
const char *uf_review_excuse(struct uf_cli *cli);
