#include "common/routes/routes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *const uf_fate_names[] = {
	"",	   "delivered", "noEntry",  "deadPort", "wrongEnd", "loop",
	"noTable", "noLid",	"possible", "noWay",	NULL,
};

struct uf_routes *uf_routes_new(struct uf_subnet *subnet)
{
	struct uf_routes *routes = subnet ? calloc(1, sizeof(*routes)) : NULL;

	if (!routes) {
		uf_subnet_free(subnet);
		return NULL;
	}
	routes->subnet = subnet;
	routes->tables = UF_NEW(&routes->arena, struct uf_lft, subnet->n_nodes);
	if (routes->tables)
		return routes;
	uf_routes_free(routes);
	return NULL;
}

void uf_routes_free(struct uf_routes *routes)
{
	if (!routes)
		return;
	uf_subnet_free(routes->subnet);
	uf_arena_free(&routes->arena);
	free(routes);
}

/* In one block, which goes back to the system when it is freed. */
int uf_routes_adopt(struct uf_routes *routes)
{
	struct uf_lft *end = routes->tables + routes->subnet->n_nodes;
	size_t size = 1;

	for (const struct uf_lft *table = routes->tables; table < end; table++)
		size += table->size;

	uint8_t *copy = uf_alloc_raw(&routes->arena, size, 1);

	if (!copy)
		return -ENOMEM;
	for (struct uf_lft *table = routes->tables; table < end; table++) {
		if (table->ports)
			table->ports = memcpy(copy, table->ports, table->size);
		copy += table->size;
	}
	return 0;
}

static struct uf_endport endport_of(const struct uf_subnet *subnet, const struct uf_ib_node *node,
				    size_t index)
{
	if (node->kind == UF_IB_SWITCH)
		return (struct uf_endport){ node, NULL };
	return (struct uf_endport){ node, &subnet->ports[node->first_port + index] };
}

static size_t count_endports(const struct uf_ib_node *node)
{
	return node->kind == UF_IB_SWITCH ? 1 : node->n_ports;
}

struct uf_endport uf_routes_find(const struct uf_routes *routes, uint64_t guid)
{
	const struct uf_subnet *subnet = routes->subnet;
	struct uf_endport by_node = { 0 };

	for (const struct uf_ib_node *node = subnet->nodes; node < subnet->nodes + subnet->n_nodes;
	     node++)
		for (size_t i = 0; i < count_endports(node); i++) {
			struct uf_endport at = endport_of(subnet, node, i);

			if (uf_endport_guid(at) == guid)
				return at;
			if (node->guid == guid && !by_node.node)
				by_node = at;
		}
	return by_node;
}

struct uf_endport uf_routes_find_lid(const struct uf_routes *routes, unsigned lid)
{
	const struct uf_subnet *subnet = routes->subnet;

	for (const struct uf_ib_node *node = subnet->nodes; node < subnet->nodes + subnet->n_nodes;
	     node++)
		for (size_t i = 0; i < count_endports(node); i++) {
			struct uf_endport at = endport_of(subnet, node, i);

			if (lid - uf_first_lid(at) < uf_lid_count(at))
				return at;
		}
	return (struct uf_endport){ 0 };
}

uint64_t uf_endport_guid(struct uf_endport at)
{
	return at.port && at.port->guid ? at.port->guid : at.node->guid;
}

unsigned uf_first_lid(struct uf_endport at)
{
	unsigned lid = at.port ? at.port->lid : at.node->lid;

	return lid <= UF_LAST_UNICAST_LID ? lid : 0;
}

unsigned uf_lid_count(struct uf_endport at)
{
	if (!uf_first_lid(at))
		return 0;
	return at.port ? 1U << MIN(at.port->lmc, UF_LARGEST_LMC) : 1;
}

const struct uf_ib_port *uf_active_peer(const struct uf_subnet *subnet,
					const struct uf_ib_port *port)
{
	if (!port || port->peer == UF_NO_PEER || port->inactive)
		return NULL;
	return subnet->ports[port->peer].inactive ? NULL : &subnet->ports[port->peer];
}

static void stop(struct uf_trail *trail, enum uf_fate fate, const struct uf_ib_node *node,
		 unsigned port)
{
	trail->fate = fate;
	trail->stop = node;
	trail->stop_port = port;
}

/* Returns the port by which 'lid' leaves the switch, or ends the trail. */
static const struct uf_ib_port *look_up(const struct uf_routes *routes, struct uf_trail *trail,
					const struct uf_ib_node *at, struct uf_endport to,
					unsigned lid)
{
	const struct uf_lft *table = &routes->tables[at - routes->subnet->nodes];
	unsigned number = uf_lft_port(table, lid);
	const struct uf_ib_port *exit = uf_subnet_port(routes->subnet, at, number);

	if (at == to.node && (!number || !table->ports))
		trail->fate = UF_DELIVERED;
	else if (number == UF_NO_ROUTE)
		stop(trail, table->ports ? UF_NO_ENTRY : UF_NO_TABLE, at, 0);
	else if (!number)
		stop(trail, UF_WRONG_END, at, 0);
	else if (!exit)
		stop(trail, UF_DEAD_PORT, at, number);
	return trail->fate ? NULL : exit;
}

struct uf_trail uf_routes_trace(struct uf_arena *arena, const struct uf_routes *routes,
				struct uf_endport from, struct uf_endport to, unsigned lid)
{
	const struct uf_subnet *subnet = routes->subnet;
	const struct uf_ib_node *at = from.node;
	struct uf_trail trail = { 0 };

	if (!lid)
		stop(&trail, UF_NO_LID, to.node, to.port ? to.port->number : 0);
	else if (from.node == to.node && from.port == to.port)
		trail.fate = UF_DELIVERED;
	while (!trail.fate && !arena->failed) {
		const struct uf_ib_port *exit =
			at->kind == UF_IB_SWITCH ? look_up(routes, &trail, at, to, lid) : from.port;
		const struct uf_ib_port *entry = uf_active_peer(subnet, exit);

		if (exit && !entry)
			stop(&trail, UF_DEAD_PORT, at, exit->number);
		if (!entry)
			break;
		UF_APPEND(arena, &trail.exits, exit);
		if (entry == to.port)
			trail.fate = UF_DELIVERED;
		else if (subnet->nodes[entry->node].kind != UF_IB_SWITCH)
			stop(&trail, UF_WRONG_END, at, exit->number);
		UF_EACH (earlier, trail.exits)
			if (!trail.fate && (*earlier)->node == entry->node)
				stop(&trail, UF_LOOP, at, exit->number);
		at = &subnet->nodes[entry->node];
	}
	return trail;
}
