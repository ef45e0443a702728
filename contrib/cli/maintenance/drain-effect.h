/* What a drain would do, before it begins. */
#pragma once

#include "contrib/cli/maintenance/drains.h"

/* Fails if a subnet manager that is in reach would refuse it. */
int uf_drain_check_routes(struct uf_cli *cli, const struct uf_maintenance_status *outlook);

/* Prints what a preview, and the subnet managers, say of 'wish'. A refusal is UF_EXIT_FINDINGS. */
int uf_drain_print_effect(struct uf_cli *cli, const struct uf_maintenance *wish,
			  struct uf_strings to_cordon);
