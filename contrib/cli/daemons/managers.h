/* What the subnet managers say of themselves. */
#pragma once

#include "common/infiniband/manager.h"
#include "contrib/cli/cluster/inventory.h"

/* Appends what each fabric's OpenSM says of itself. For one that cannot be asked, 'gaps' gains a
 * sentence that says why. With --from and no --endpoint it asks nobody, and adds to neither. */
int uf_managers_read(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_manager_reports *reports, struct uf_strings *gaps);
