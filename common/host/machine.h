/* Reads this host's RDMA hardware from sysfs and netlink. */
#pragma once

#include "common/machine/machine.h"

/* How many slots of a GID table are read. */
enum { UF_GID_LIMIT = 4096 };

/* Fills the empty 'machine' with all but what LLDP tells. The caller frees its arena, also after a
 * failure. */
int uf_machine_read(const struct uf_config *config, struct uf_machine *machine,
		    struct uf_error *err);
