/* An inventory of --from or else of the cluster, with a warning of whatever is stale. */
#pragma once

#include "common/cabling/cables.h"
#include "contrib/cli/cluster/inventory.h"

/* Fills at least the list of 'kind'. 'keep_json' is as for uf_inventory_fetch(). */
int uf_inventory_load(struct uf_cli *cli, const struct uf_kind *kind, bool keep_json,
		      struct uf_inventory *inventory);

/* Fills all but the alarms, and the cables too. The caller clears 'cabling', which starts all zero.
 */
int uf_inventory_load_cabling(struct uf_cli *cli, struct uf_inventory *inventory,
			      struct uf_cabling *cabling);
