/* What commands get of forwarding tables, and of the subnet managers that made them. */
#pragma once

#include "common/routes/audit.h"
#include "common/routes/manager.h"
#include "contrib/cli/daemons.h"
#include "contrib/cli/inventory.h"

/* Appends the flaws of each InfiniBand fabric's tables, which are from --routes or else from its
 * daemon. So the command should have UF_TAKES(ROUTES) and UF_TAKES_DAEMONS. A fabric whose tables
 * cannot be had gets a flaw that is 'unknown'. Only a bad file or flag is a failure. */
int uf_forwarding_check(struct uf_cli *cli, const struct uf_inventory *inventory,
			const struct uf_cabling *cabling, struct uf_flaws *flaws);

/* Appends what each fabric's OpenSM says of itself. For one that cannot be asked, 'gaps' gains a
 * sentence that says why. With --from and no --endpoint it asks nobody, and adds to neither. */
int uf_managers_read(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_manager_reports *reports, struct uf_strings *gaps);
