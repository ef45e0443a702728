/* Gathers the details of devices for a command. */
#pragma once

#include "contrib/cli/cluster/inventory.h"
#include "contrib/cli/daemons/daemons.h"

/* Sets 'details' to every device of 'inventory', whose hosts, switches and fabrics must have been
 * read. With --from the details are those of the scans and of 'inventory->details'. Otherwise,
 * and with --endpoint, each InfiniBand fabric's daemon is asked, so the command should have
 * UF_TAKES_DAEMONS.
 *
 * A daemon that cannot be asked is no failure: its devices are listed with what the resources tell,
 * and 'gaps' gains a sentence that says what is missing and why. Nothing is logged. The result
 * lives in 'cli->arena', and lends from 'inventory'. A second call gives the same. */
int uf_details_read(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_details *details,
		    struct uf_strings *gaps);
