/* Saved scans and snapshots, in place of a cluster. */
#pragma once

#include "contrib/cli/cluster/inventory.h"

struct uf_saved_scan {
	const char *fabric; /* NULL if it is not given. */
	const char *path;
};

/* Splits [NAME=]FILE. A file whose own name has '=' in it is taken whole. */
int uf_saved_scan_split(struct uf_cli *cli, const char *argument, struct uf_saved_scan *scan);

/* The caller owns '*subnet'. */
int uf_saved_scan_load(struct uf_cli *cli, const char *path, struct uf_subnet **subnet);

/* Returns the path of the node name map: the flag's, the config's or the default. May be NULL. */
const char *uf_saved_name_map(const struct uf_cli *cli);

/* Fills an empty inventory with what publishing each --from file, and a leader, would store.
 * A snapshot that is alone gives what it holds. Objects of kinds other than 'shown' may lack
 * detail. */
int uf_saved_scans_read(struct uf_cli *cli, const struct uf_kind *shown,
			struct uf_inventory *inventory);

/* The same for other arguments of the form [NAME=]FILE. */
int uf_saved_read(struct uf_cli *cli, struct uf_strings arguments, const struct uf_kind *shown,
		  struct uf_inventory *inventory);
