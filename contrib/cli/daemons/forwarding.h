/* What commands get of forwarding tables. */
#pragma once

#include "common/routes/audit.h"
#include "common/routes/dump.h"
#include "contrib/cli/cluster/inventory.h"
#include "contrib/cli/daemons/daemons.h"

/* Where a command finds tables: in the files of --routes, and else at the daemons. With --from it
 * asks only those of --endpoint. All zero is closed, and it must not move once it is open. */
struct uf_forwarding {
	struct uf_cli *cli;
	const struct uf_inventory *inventory;
	struct uf_routes_refs dumped; /* As the inventory's fabrics, or empty. */
	bool asks;
	struct uf_daemons daemons;
};

/* The inventory's fabrics and switches must have been read. Close it whatever the result. */
int uf_forwarding_open(struct uf_cli *cli, const struct uf_inventory *inventory,
		       struct uf_forwarding *forwarding);
void uf_forwarding_close(struct uf_forwarding *forwarding);

/* Lends the tables that --routes has of 'fabric', or returns NULL. */
const struct uf_routes *uf_forwarding_dumped(const struct uf_forwarding *forwarding,
					     const char *fabric);

/* As uf_daemons_consult(). */
const cJSON *uf_forwarding_ask(struct uf_forwarding *forwarding, const char *fabric,
			       const char *route, struct uf_error *why);

/* Appends the flaws of each InfiniBand fabric's tables, which are from --routes or else from its
 * daemon. So the command should have UF_TAKES(ROUTES) and UF_TAKES_DAEMONS. A fabric whose tables
 * cannot be had gets a flaw that is 'unknown'. Only a bad file or flag is a failure. */
int uf_forwarding_check(struct uf_cli *cli, const struct uf_inventory *inventory,
			const struct uf_cabling *cabling, struct uf_flaws *flaws);
