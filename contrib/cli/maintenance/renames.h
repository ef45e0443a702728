/* Giving a switch a name, and taking it back. */
#pragma once

#include "contrib/cli/maintenance/actions.h"

/* Gives an InfiniBand switch of 'inventory' a name, and waits until its SwitchEndpoint has that and
 * '*action' says whether the switch took it too. A bad or taken name is UF_EXIT_USAGE.
 * Neither this nor the next waits in a rehearsal. */
int uf_switch_rename(struct uf_cli *cli, const struct uf_inventory *inventory,
		     const struct uf_switch *device, const char *name, struct uf_action *action);

/* Deletes the switch's renames, and waits until '*device' is as it is without them. '*was_named'
 * says whether there was any. */
int uf_switch_unname(struct uf_cli *cli, struct uf_switch *device, bool *was_named);
