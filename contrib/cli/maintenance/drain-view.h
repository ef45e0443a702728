/* How drain and undrain read a target, and show maintenances. */
#pragma once

#include "contrib/cli/maintenance/drains.h"

#define UF_MAINTENANCE_SUBJECT "fabricmaintenance"

/* Sets the target of 'spec' from the arguments. */
int uf_drain_read_target(struct uf_cli *cli, struct uf_maintenance_spec *spec);

int uf_drain_print_list(struct uf_cli *cli, struct uf_maintenances maintenances);
