/* Asking for FabricActions, and following them. Results live in 'cli->arena'. */
#pragma once

#include "common/base/timing.h"
#include "common/model/action.h"
#include "contrib/cli/cluster/inventory.h"

/* Is shown each new status. */
typedef void uf_action_watcher(void *context, const struct uf_action *action);

/* Creates a firmware action, and waits until it is over. 'watcher' may be NULL. One that no
 * publisher takes up is deleted again, so that it cannot run later, and is UF_EXIT_UNREACHABLE. */
int uf_action_perform(struct uf_cli *cli, const struct uf_action_spec *spec,
		      uf_action_watcher *watcher, void *context, struct uf_action *action);

/* Time for a standby to take over, or for a sweep of a large subnet to end. */
#define UF_ACTION_PATIENCE_MS UF_MINUTE

/* Creates the FabricAction or, if it 'exists', changes it. */
int uf_action_store(struct uf_cli *cli, const char *name, const struct uf_action_spec *spec,
		    bool exists);
