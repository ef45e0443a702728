#include "common/inventory/stock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"

/* Firmware that lacks the registers may be upgraded, and a silent node may have been rebooting. */
#define SPARE_UNABLE_MS (24 * UF_HOUR)
#define SPARE_SILENT_MS UF_HOUR

struct plug {
	uint16_t type; /* Index in 'types'. */
	uint8_t port;
	char serial[17];
};

struct uf_stock_node {
	uint64_t guid;
	int64_t spared_until_ms;
	struct plug *plugs;
	struct uf_running_firmware firmware;
	uint16_t n_plugs;
	uint8_t unread; /* enum uf_unread */
	bool present;
};

void uf_stock_clear(struct uf_stock *stock)
{
	for (size_t i = 0; i < stock->n_nodes; i++)
		free(stock->nodes[i].plugs);
	free(stock->nodes);
	free(stock->types);
	*stock = (struct uf_stock){ 0 };
}

static int compare_guid(const void *guid, const void *node)
{
	return UF_ORDER(*(const uint64_t *)guid, ((const struct uf_stock_node *)node)->guid);
}

static struct uf_stock_node *find(const struct uf_stock *stock, uint64_t guid)
{
	return uf_list_search(stock->nodes, stock->n_nodes, sizeof(*stock->nodes), &guid,
			      compare_guid);
}

static struct uf_stock_node *find_or_add(struct uf_stock *stock, uint64_t guid)
{
	struct uf_stock_node *node = find(stock, guid);

	if (node)
		return node;
	if (stock->n_nodes == stock->room) {
		size_t room = stock->room + stock->room / 4 + 16;

		node = reallocarray(stock->nodes, room, sizeof(*node));
		if (!node)
			return NULL;
		stock->nodes = node;
		stock->room = room;
	}
	for (node = stock->nodes + stock->n_nodes++; node > stock->nodes && node[-1].guid > guid;
	     node--)
		*node = node[-1];
	*node = (struct uf_stock_node){ guid, .unread = UF_UNREAD_PENDING };
	return node;
}

/* Returns its index, or -1 if there is no room. */
static int find_or_add_type(struct uf_stock *stock, const struct uf_module_identity *identity)
{
	struct uf_module_identity *types = stock->types;

	for (size_t i = 0; i < stock->n_types; i++)
		if (types[i].kind == identity->kind && types[i].meters == identity->meters &&
		    uf_same(types[i].part, identity->part) &&
		    uf_same(types[i].vendor, identity->vendor) &&
		    uf_same(types[i].form, identity->form))
			return (int)i;
	if (stock->n_types == UF_MODULE_TYPE_LIMIT)
		return -1;
	types = reallocarray(types, stock->n_types + 1, sizeof(*types));
	if (!types)
		return -1;
	stock->types = types;
	types[stock->n_types] = *identity;
	return (int)stock->n_types++;
}

static void unplug(struct uf_stock_node *node, const uint8_t *ports)
{
	size_t kept = 0;

	for (size_t i = 0; i < node->n_plugs; i++)
		if (isclr(ports, node->plugs[i].port))
			node->plugs[kept++] = node->plugs[i];
	node->n_plugs = kept;
}

void uf_stock_note_module(struct uf_stock *stock, struct uf_port_key key,
			  const struct uf_module_identity *identity)
{
	struct uf_stock_node *node = find_or_add(stock, key.device);
	uint8_t ports[UF_IB_PORT_NUMBERS / NBBY] = { 0 }, port = key.port;

	if (!node)
		return;
	setbit(ports, port);
	unplug(node, ports);

	int type = find_or_add_type(stock, identity);
	struct plug *plugs =
		type < 0 ? NULL : reallocarray(node->plugs, node->n_plugs + 1, sizeof(*plugs));

	if (!plugs)
		return;
	node->plugs = plugs;
	plugs[node->n_plugs] = (struct plug){ .type = type, .port = port };
	memcpy(plugs[node->n_plugs++].serial, identity->serial, sizeof(plugs->serial));
}

void uf_stock_note_visit(struct uf_stock *stock, const struct uf_node_visit *visit, int64_t now_ms)
{
	struct uf_stock_node *node = find_or_add(stock, visit->guid);
	bool silent = visit->rc == -ETIMEDOUT;

	if (!node)
		return;
	node->firmware = visit->firmware;
	node->unread = silent ? UF_UNREAD_SILENT : UF_UNREAD_UNSUPPORTED;
	if (visit->rc)
		node->spared_until_ms = now_ms + (silent ? SPARE_SILENT_MS : SPARE_UNABLE_MS);
	unplug(node, visit->blank);
}

void uf_stock_keep(struct uf_stock *stock, const struct uf_subnet *subnet)
{
	size_t kept = 0;

	for (size_t i = 0; stock->n_nodes && i < subnet->n_nodes; i++) {
		struct uf_stock_node *node = find(stock, subnet->nodes[i].guid);

		if (node)
			node->present = true;
	}
	for (size_t i = 0; i < stock->n_nodes; i++) {
		struct uf_stock_node node = stock->nodes[i];

		if (!node.present) {
			free(node.plugs);
			continue;
		}
		node.present = false;
		stock->nodes[kept++] = node;
	}
	stock->n_nodes = kept;
}

/* Another vendor may mean something else by the same MAD. And under ibsim such a MAD is handed to
 * the node's subnet manager, and crashes it. */
static enum uf_unread never_asked(const struct uf_ib_node *node)
{
	if (!node->by_nvidia)
		return UF_UNREAD_UNSUPPORTED;
	return node->runs_manager ? UF_UNREAD_RUNS_MANAGER : 0;
}

bool uf_stock_spares(const struct uf_stock *stock, const struct uf_ib_node *node, int64_t now_ms)
{
	const struct uf_stock_node *known = find(stock, node->guid);

	return never_asked(node) || (known && now_ms < known->spared_until_ms);
}

void uf_stock_tell(const struct uf_stock *stock, const struct uf_ib_node *node,
		   struct uf_arena *arena, struct uf_device_details *device)
{
	const struct uf_stock_node *known = never_asked(node) ? NULL : find(stock, node->guid);

	if (!known) {
		device->unread = never_asked(node) ?: UF_UNREAD_PENDING;
		return;
	}

	const struct uf_running_firmware *firmware = &known->firmware;

	if (firmware->major)
		device->firmware = uf_sprintf(arena, "%u.%u.%04u", firmware->major, firmware->minor,
					      firmware->patch);
	else
		device->unread = known->unread;
	device->psid = uf_text_clean(arena, firmware->psid);
	for (size_t i = 0; i < known->n_plugs; i++) {
		const struct plug *plug = &known->plugs[i];
		struct uf_module_identity identity = stock->types[plug->type];
		struct uf_port_details *port = uf_details_open_port(arena, device, plug->port);

		memcpy(identity.serial, plug->serial, sizeof(identity.serial));
		if (port)
			port->plug = uf_module_plug(arena, &identity);
	}
}
