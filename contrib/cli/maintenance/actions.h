/* Asking for FabricActions, and following them. Nothing here reads a flag or prints, so any front
 * end can use it. All that is returned lives in 'cli->arena'. */
#pragma once

#include "common/model/action.h"
#include "contrib/cli/cluster/inventory.h"

/* Is shown each new status. */
typedef void uf_action_watcher(void *context, const struct uf_action *action);

/* Creates a firmware action, and waits until it is over. 'watcher' may be NULL. One that no
 * publisher takes up is deleted again, so that it cannot run later, and is UF_EXIT_UNREACHABLE. */
int uf_action_perform(struct uf_cli *cli, const struct uf_action_spec *spec,
		      uf_action_watcher *watcher, void *context, struct uf_action *action);

/* Gives an InfiniBand switch of 'inventory' a name, and waits until its SwitchEndpoint has that and
 * '*action' says whether the switch took it too. A bad or taken name is UF_EXIT_USAGE.
 * Neither this nor the next waits in a rehearsal. */
int uf_switch_rename(struct uf_cli *cli, const struct uf_inventory *inventory,
		     const struct uf_switch *device, const char *name, struct uf_action *action);

/* Deletes the switch's renames, and waits until '*device' is as it is without them. '*was_named'
 * says whether there was any. */
int uf_switch_unname(struct uf_cli *cli, struct uf_switch *device, bool *was_named);
