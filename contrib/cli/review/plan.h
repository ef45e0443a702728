/* --plan */
#pragma once

#include "common/check/check.h"
#include "contrib/cli/cluster/inventory.h"

/* Appends how 'cabling' differs from the CSV file or the snapshot that --plan names, as flaws of
 * the checks in common/plan/plan.h. Without the flag it does nothing. */
int uf_plan_flaws(struct uf_cli *cli, const struct uf_inventory *inventory,
		  const struct uf_cabling *cabling, struct uf_flaws *flaws);
