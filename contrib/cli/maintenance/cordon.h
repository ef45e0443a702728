/* Cordons for a maintenance, with the user's own rights. A Node lists the maintenances that it is
 * cordoned for, so a cordon that anyone else set is never lifted. Nothing here reads a flag. */
#pragma once

#include "contrib/cli/cli.h"

/* Both append to 'changed': the Nodes that are newly cordoned for it, and those that are open
 * again. */
int uf_cordon(struct uf_cli *cli, const char *maintenance, struct uf_strings nodes,
	      struct uf_strings *changed);
int uf_uncordon(struct uf_cli *cli, const char *maintenance, struct uf_strings *changed);

/* Notes on the FabricMaintenance that it has cordons, by the same annotation. */
int uf_cordon_note(struct uf_cli *cli, const char *maintenance);
