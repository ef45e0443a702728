/* Taking snapshots. snapshot-file.h reads and writes them. */
#pragma once

#include "common/snapshot/snapshot.h"
#include "contrib/cli/cluster/inventory.h"

/* Takes a snapshot of the cluster, or of what --from names. It fills the empty 'inventory' as
 * uf_inventory_load_cabling() does, and the snapshot lends from that and from 'cli->arena'. What
 * only a daemon has and none gave is warned of and listed in 'missing', and is no failure. The
 * command should take UF_TAKES(FROM) and UF_TAKES_DAEMONS. */
int uf_capture(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_snapshot *snapshot);

/* The same for one [NAME=]FILE, which is a snapshot or a saved scan. */
int uf_capture_file(struct uf_cli *cli, const char *argument, struct uf_inventory *inventory,
		    struct uf_snapshot *snapshot);

/* Reads the config as a snapshot has it, with no secret. Returns 0 or a negative errno. */
int uf_settings_read(struct uf_cli *cli, struct uf_pairs *settings);
