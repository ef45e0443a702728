#include "tests/unit/routes/routed.h"

struct site *site_with_two_spines(unsigned hosts, unsigned rails)
{
	struct site *site = site_new(hosts, rails);

	site_add(site, UF_IB_SWITCH, SECOND_SPINE, "spine-2");
	for (unsigned rail = 0; rail < rails; rail++)
		site_plug(site, LEAF_GUID(rail), SITE_PORTS - 1, SECOND_SPINE, rail + 1);
	return site;
}

static unsigned *distances_to(struct uf_arena *arena, const struct uf_subnet *subnet, size_t to)
{
	unsigned *distances = UF_NEW(arena, unsigned, subnet->n_nodes);

	require(distances);
	distances[to] = 1;
	for (unsigned distance = 1; distance < 6; distance++)
		for (size_t i = 0; i < subnet->n_ports; i++) {
			const struct uf_ib_port *port = &subnet->ports[i];

			if (port->peer != UF_NO_PEER && !distances[port->node] &&
			    distances[subnet->ports[port->peer].node] == distance)
				distances[port->node] = distance + 1;
		}
	return distances;
}

static uint8_t choose_port(const struct uf_subnet *subnet, const unsigned *distances, size_t at,
			   unsigned lid)
{
	const struct uf_ib_port *port = &subnet->ports[subnet->nodes[at].first_port];
	uint8_t choices[SITE_PORTS];
	size_t n = 0;

	for (size_t i = 0; i < subnet->nodes[at].n_ports; i++, port++)
		if (port->peer != UF_NO_PEER &&
		    distances[subnet->ports[port->peer].node] + 1 == distances[at])
			choices[n++] = port->number;
	return distances[at] == 1 ? 0 : n ? choices[lid % n] : UF_NO_ROUTE;
}

struct uf_routes *site_route(struct site *site, unsigned lmc)
{
	struct uf_routes *routes = uf_routes_new(site_subnet(site, false));

	require(routes);

	struct uf_subnet *subnet = routes->subnet;
	size_t size = (subnet->n_nodes + 1) << lmc;

	for (size_t i = 0; i < subnet->n_nodes; i++) {
		struct uf_ib_node *node = &subnet->nodes[i];
		uint8_t *ports = UF_NEW(&routes->arena, uint8_t, size);

		require(ports);
		node->lid = (i + 1) << lmc;
		if (node->kind == UF_IB_SWITCH) {
			routes->tables[i] =
				(struct uf_lft){ memset(ports, UF_NO_ROUTE, size), size };
			continue;
		}
		subnet->ports[node->first_port].lid = node->lid;
		subnet->ports[node->first_port].lmc = lmc;
	}
	for (size_t to = 0; to < subnet->n_nodes; to++) {
		const unsigned *distances = distances_to(&site->arena, subnet, to);
		unsigned first = subnet->nodes[to].lid;

		for (size_t at = 0; at < subnet->n_nodes; at++)
			for (unsigned lid = first;
			     routes->tables[at].ports && lid < first + (1U << lmc); lid++)
				((uint8_t *)routes->tables[at].ports)[lid] =
					choose_port(subnet, distances, at, lid);
	}
	return routes;
}

struct uf_cabling site_cabling(struct site *site)
{
	const struct uf_view *view = site_look(site);

	return uf_cabling_build(&site->arena, &(struct uf_cabling_input){
						      view->hosts, .switches = view->switches });
}

uint8_t *route_entry(struct uf_routes *routes, uint64_t at, uint64_t to)
{
	struct uf_endport device = uf_routes_find(routes, at), end = uf_routes_find(routes, to);

	require(device.node && end.node);
	return (uint8_t *)routes->tables[device.node - routes->subnet->nodes].ports +
	       uf_first_lid(end);
}
