#include "k8s-sync/subnet/shelf.h"

#include <stdlib.h>

#include "common/infiniband/guid-index.h"
#include "common/inventory/nodes.h"

struct uf_shelf *uf_shelf_new(void)
{
	struct uf_shelf *shelf = malloc(sizeof(*shelf));

	if (shelf)
		*shelf = (struct uf_shelf){ .lock = PTHREAD_MUTEX_INITIALIZER };
	return shelf;
}

void uf_shelf_free(struct uf_shelf *shelf)
{
	if (!shelf)
		return;
	uf_shelf_offer(shelf, NULL);
	pthread_mutex_destroy(&shelf->lock);
	free(shelf);
}

void uf_shelf_offer(struct uf_shelf *shelf, struct uf_subnet *subnet)
{
	pthread_mutex_lock(&shelf->lock);

	struct uf_subnet *old = shelf->subnet;

	shelf->subnet = uf_subnet_share(subnet);
	if (subnet)
		uf_stock_keep(&shelf->stock, subnet);
	else
		uf_stock_clear(&shelf->stock);
	pthread_mutex_unlock(&shelf->lock);
	uf_subnet_free(old);
}

void uf_shelf_note_module(struct uf_shelf *shelf, struct uf_port_key key,
			  const struct uf_module_identity *identity)
{
	pthread_mutex_lock(&shelf->lock);
	uf_stock_note_module(&shelf->stock, key, identity);
	pthread_mutex_unlock(&shelf->lock);
}

void uf_shelf_note_visit(struct uf_shelf *shelf, const struct uf_node_visit *visit, int64_t now_ms)
{
	pthread_mutex_lock(&shelf->lock);
	uf_stock_note_visit(&shelf->stock, visit, now_ms);
	pthread_mutex_unlock(&shelf->lock);
}

bool uf_shelf_spares(struct uf_shelf *shelf, const struct uf_ib_node *node, int64_t now_ms)
{
	pthread_mutex_lock(&shelf->lock);

	bool spares = uf_stock_spares(&shelf->stock, node, now_ms);

	pthread_mutex_unlock(&shelf->lock);
	return spares;
}

static void tell(struct uf_shelf *shelf, const struct uf_ib_node *node, struct uf_arena *arena,
		 struct uf_device_details *device)
{
	pthread_mutex_lock(&shelf->lock);
	uf_stock_tell(&shelf->stock, node, arena, device);
	if (device->unread == UF_UNREAD_PENDING && !shelf->reads)
		device->unread = UF_UNREAD_OFF;
	pthread_mutex_unlock(&shelf->lock);
}

bool uf_shelf_read(struct uf_shelf *shelf, const char *fabric, uint64_t after,
		   struct uf_arena *arena, struct uf_details *page)
{
	struct uf_guid_index nodes = { 0 };
	size_t size = 0;

	shelf->requests += !after;
	pthread_mutex_lock(&shelf->lock);

	struct uf_subnet *subnet = uf_subnet_share(shelf->subnet);

	pthread_mutex_unlock(&shelf->lock);
	if (subnet)
		UF_RESERVE(arena, &nodes, subnet->n_nodes);
	for (size_t i = 0; subnet && i < subnet->n_nodes; i++)
		if (subnet->nodes[i].guid > after)
			uf_guid_index_add(arena, &nodes, subnet->nodes[i].guid, &subnet->nodes[i]);
	uf_guid_index_sort(&nodes);
	for (size_t i = 0; i < nodes.n && size < UF_SHELF_PAGE_SIZE; i++) {
		const struct uf_ib_node *node = nodes.items[i].value;
		struct uf_device_details device = uf_node_details(arena, fabric, subnet, node);

		tell(shelf, node, arena, &device);
		UF_APPEND(arena, &page->devices, device);
		size += 1 + device.ports.n;
	}
	uf_subnet_free(subnet);
	return page->devices.n < nodes.n;
}
