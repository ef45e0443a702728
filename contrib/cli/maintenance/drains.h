/* Beginning, following and ending a FabricMaintenance. Results live in 'cli->arena'. */
#pragma once

#include "common/maintenance/grounds.h"
#include "contrib/cli/cluster/inventory.h"

/* Connects to the cluster, and sorts them by name. One without the CRD has none. */
int uf_drains_fetch(struct uf_cli *cli, struct uf_maintenances *maintenances);

/* Reads those, the hosts, switches and fabrics and, unless it is NULL, 'groups': from --from or the
 * cluster. It warns of what is stale. */
int uf_drains_read(struct uf_cli *cli, struct uf_inventory *inventory,
		   struct uf_device_groups *groups, struct uf_maintenances *maintenances);

/* As uf_grounds_build(). */
struct uf_grounds uf_inventory_grounds(struct uf_arena *arena, const struct uf_inventory *inventory,
				       struct uf_device_groups groups);

/* An unknown name is UF_EXIT_USAGE. */
int uf_device_group_find(struct uf_cli *cli, struct uf_device_groups groups, const char *name,
			 const struct uf_device_group **found);

/* The name that a maintenance of this target gets unless another is chosen, such as
 * "switch-leaf-01". Returns NULL if memory ran out. */
const char *uf_drain_name(struct uf_arena *arena, const struct uf_maintenance_spec *spec);

/* Sets the status of 'wish', of which the name and the spec count, to what the leader would first
 * make of it beside 'others': Refused, or else Waiting with its scope and hosts. It asks nothing of
 * the cluster. 'inventory' must have the hosts and switches. */
int uf_drain_preview(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_device_groups groups, struct uf_maintenances others,
		     struct uf_maintenance *wish);

static inline bool uf_drain_is_over(const struct uf_maintenance *maintenance)
{
	return maintenance->status.phase && !uf_maintenance_is_active(&maintenance->status);
}

/* UF_EXIT_USAGE if 'stored' is of another target. */
int uf_drain_check_target(struct uf_cli *cli, const struct uf_maintenance *stored,
			  const struct uf_maintenance_spec *spec);

/* Creates it, in place of one of that name that is refused or has ended. One that is in force for
 * the same target only gets the spec, and then '*existed' is set. One for another target is
 * UF_EXIT_USAGE. */
int uf_drain_begin(struct uf_cli *cli, const char *name, const struct uf_maintenance_spec *spec,
		   bool *existed);

/* Is shown each new status, and returns false to wait no longer: as when 'status.busy' has a host.
 */
typedef bool uf_drain_watcher(void *context, const struct uf_maintenance *maintenance);

/* Waits until it is drained, refused or has ended, until 'watcher', which may be NULL, says so, or
 * until the monotonic 'deadline_ms'. All of those return 0, with '*maintenance' as it then stood.
 * One that was deleted meanwhile is UF_EXIT_FINDINGS. */
int uf_drain_await(struct uf_cli *cli, const char *name, int64_t deadline_ms,
		   uf_drain_watcher *watcher, void *context, struct uf_maintenance *maintenance);

/* Deletes it, which undoes all but a cordon. One that is gone already is no fault. */
int uf_drain_end(struct uf_cli *cli, const char *name);
