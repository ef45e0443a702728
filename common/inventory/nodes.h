/* The details that one look at a subnet gives. */
#pragma once

#include "common/inventory/details.h"
#include "common/scan/subnet.h"

/* All but its names. 'fabric' is lent, and the rest lives in 'arena'. */
struct uf_device_details uf_node_details(struct uf_arena *arena, const char *fabric,
					 const struct uf_subnet *subnet,
					 const struct uf_ib_node *node);

/* Returns "ConnectX-7" for the kernel's "MT4129", and 'type' itself for a chip that is not known.
 */
const char *uf_model_of_hca_type(const char *type);
