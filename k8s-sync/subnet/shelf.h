/* Where a subnet and its stock are kept for /api/v1/inventory. Its lock is never held for work on
 * more than one node, but by uf_shelf_offer(). */
#pragma once

#include <pthread.h>

#include "common/inventory/stock.h"

/* A page ends with the device that brings its devices and ports to so many. */
enum { UF_SHELF_PAGE_SIZE = 1024 };

struct uf_shelf {
	_Atomic bool reads;	   /* The owner sets this if the config allows passes. */
	_Atomic uint64_t requests; /* For the first page, so far. */

	pthread_mutex_t lock;
	struct uf_subnet *subnet;
	struct uf_stock stock;
};

/* Returns NULL if memory ran out. */
struct uf_shelf *uf_shelf_new(void);
void uf_shelf_free(struct uf_shelf *shelf); /* Accepts NULL. */

/* Shares 'subnet'. NULL empties the shelf. */
void uf_shelf_offer(struct uf_shelf *shelf, struct uf_subnet *subnet);

/* As in stock.h. */
void uf_shelf_note_module(struct uf_shelf *shelf, struct uf_port_key key,
			  const struct uf_module_identity *identity);
void uf_shelf_note_visit(struct uf_shelf *shelf, const struct uf_node_visit *visit, int64_t now_ms);
bool uf_shelf_spares(struct uf_shelf *shelf, const struct uf_ib_node *node, int64_t now_ms);

/* Sets 'page' to the devices whose GUIDs come next after 'after', and returns whether more follow.
 * It lends 'fabric', and the rest lives in 'arena', where a failure shows. */
bool uf_shelf_read(struct uf_shelf *shelf, const char *fabric, uint64_t after,
		   struct uf_arena *arena, struct uf_details *page);
