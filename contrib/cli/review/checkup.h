/* What `check` finds, for every command that shows it. */
#pragma once

#include "common/check/check.h"
#include "contrib/cli/cluster/inventory.h"

/* Gathers what else the checks want, from the cluster and its daemons or from --from, and runs them
 * on what uf_inventory_load_cabling() read. A daemon that is out of reach is no failure. The flaws
 * live in 'cli->arena'. It heeds the config, and the flags of `check` that the command takes. */
int uf_checkup_run(struct uf_cli *cli, struct uf_inventory *inventory,
		   const struct uf_cabling *cabling, struct uf_flaws *flaws);

/* The same in two steps, so that a mistyped name can be refused before anything is read. */
int uf_checkup_choose(struct uf_cli *cli, struct uf_check_choice *choice);
int uf_checkup_run_chosen(struct uf_cli *cli, struct uf_inventory *inventory,
			  const struct uf_cabling *cabling, struct uf_check_choice choice,
			  struct uf_flaws *flaws);
