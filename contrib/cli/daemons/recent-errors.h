/* Ports that have counted errors, but too few to break a rule. Only their daemon knows of them. */
#pragma once

#include "common/check/check.h"
#include "contrib/cli/cluster/inventory.h"

/* Appends an info for each, and for a fabric whose counters cannot be had a flaw that is 'unknown'.
 * The command should have UF_TAKES_DAEMONS. Only a bad flag is a failure. */
int uf_recent_errors(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_flaws *flaws);
