/* Who holds the Leases that say whether a cluster's data is current. They are asked for in rounds,
 * by name, since an operator may not watch Leases, and each host has one. */
#pragma once

#include "contrib/cli/ui/sheet.h"
#include "k8s-sync/cache.h"

/* It must not move. */
struct uf_lease_poll {
	/* The owner sets these and the listing's client and namespace, and zeroes the rest. */
	const struct uf_cache *fabrics;
	struct uf_listing listing;

	bool tried;		 /* A round has ended. */
	bool changed;		 /* Set when a holder or 'problem' does. The owner clears it. */
	struct uf_error problem; /* Why the last round failed, or empty. */

	struct uf_lease_round {
		struct uf_arena arena;
		struct UF_LIST(struct uf_lease_reading) readings;
	} known, running;
	size_t next;
	int64_t due_ms;
};

struct uf_lease_reading {
	const char *name;
	struct uf_lease lease; /* All zero if there is none. */
	const char *holder;    /* NULL unless it was alive when it was read. */
};

/* Returns when to be called again at the latest. */
int64_t uf_lease_poll_run(struct uf_lease_poll *poll, int64_t now_ms);

/* Fills an empty map as uf_inventory_check_holders() wants it. Returns 0 or -ENOMEM. */
int uf_lease_poll_holders(const struct uf_lease_poll *poll, struct uf_map *holders);

/* Adds an item to the open list for each Lease that exists or should. */
void uf_lease_poll_write(const struct uf_lease_poll *poll, struct uf_sheet *sheet);

void uf_lease_poll_close(struct uf_lease_poll *poll);
