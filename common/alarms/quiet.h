/* The hosts, switches and links that FabricMaintenances keep alarms away from, as a set. */
#pragma once

#include "common/base/map.h"
#include "common/model/maintenance.h"

/* Returns 0 or -ENOMEM. */
int uf_quiet_add(struct uf_map *quiet, const struct uf_scope *scope);

/* With no port, 'end' is a whole device. */
bool uf_quiet_has(const struct uf_map *quiet, struct uf_end end);
