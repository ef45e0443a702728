/* What the probe has read of a subnet's nodes: firmware and modules. It is kept small, since it
 * lasts as long as its daemon. One thread uses it at a time. */
#pragma once

#include "common/inventory/details.h"
#include "common/inventory/registers.h"
#include "common/scan/subnet.h"

/* Modules that differ in more than their serial numbers. One of a further type stays unknown. */
enum { UF_MODULE_TYPE_LIMIT = 1024 };

/* How a visit to a node ended. */
struct uf_node_visit {
	uint64_t guid;
	int rc;				     /* 0, -ETIMEDOUT or -EOPNOTSUPP. */
	struct uf_running_firmware firmware; /* All zero if the node did not tell. */
	/* The ports that were to be read, and whose modules did not say what they are. */
	uint8_t blank[UF_IB_PORT_NUMBERS / NBBY];
};

/* All zero is empty. */
struct uf_stock {
	struct uf_stock_node *nodes; /* By GUID. */
	struct uf_module_identity *types;
	size_t n_nodes, room, n_types;
};

void uf_stock_clear(struct uf_stock *stock);

/* If memory runs out, what these two are given stays unknown until the next pass. */
void uf_stock_note_module(struct uf_stock *stock, struct uf_port_key key,
			  const struct uf_module_identity *identity);
void uf_stock_note_visit(struct uf_stock *stock, const struct uf_node_visit *visit, int64_t now_ms);

/* Forgets the nodes that 'subnet' lacks, since they may come back with other firmware. */
void uf_stock_keep(struct uf_stock *stock, const struct uf_subnet *subnet);

/* Whether a pass is to leave the node alone. */
bool uf_stock_spares(const struct uf_stock *stock, const struct uf_ib_node *node, int64_t now_ms);

/* Adds copies of what is known of 'node' to its details. */
void uf_stock_tell(const struct uf_stock *stock, const struct uf_ib_node *node,
		   struct uf_arena *arena, struct uf_device_details *device);
