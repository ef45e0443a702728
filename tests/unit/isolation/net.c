#include "tests/unit/isolation/net.h"

#include <stdio.h>

#include "tests/unit/unit.h"

struct net net;

void net_clear(void)
{
	memset(&net, 0, sizeof(net));
	net.subnet.nodes = net.nodes;
	net.subnet.ports = net.ports;
	net.routed = (struct uf_routed){ &net.subnet, net.lfts, .engine = "minhop" };
	net.hosts.items = net.host_room;
	net.parts.items = net.part_room;
}

static int add_node(const char *name, enum uf_ib_kind kind)
{
	int n = (int)net.subnet.n_nodes++;

	require(n < NET_NODES);
	net.nodes[n] = (struct uf_ib_node){ 0x100 + n, .first_port = n * NET_PORTS,
					    .lid = 4 * (n + 1), .kind = kind };
	snprintf(net.nodes[n].description, sizeof(net.nodes[n].description), "%s", name);
	net.subnet.n_ports += NET_PORTS;
	return n;
}

int net_switch(const char *name)
{
	int n = add_node(name, UF_IB_SWITCH);

	net.lfts[n] = (struct uf_lft){ net.tables.ports[n], NET_LIDS };
	return n;
}

int net_host(const char *name, int at)
{
	int n = add_node(name, UF_IB_ADAPTER);

	net.host_room[net.hosts.n++] = n;
	net_cable(n, at);
	return n;
}

static uint32_t add_port(int n)
{
	struct uf_ib_node *node = &net.nodes[n];
	uint32_t index = node->first_port + node->n_ports++;

	require(node->n_ports <= NET_PORTS);
	net.ports[index] =
		(struct uf_ib_port){ node->kind == UF_IB_SWITCH ? 0 : 0x200 + n, .node = n,
				     .lid = node->lid, .number = node->n_ports };
	return index;
}

void net_cable(int a, int b)
{
	uint32_t near = add_port(a), far = add_port(b);

	net.ports[near].peer = far;
	net.ports[far].peer = near;
}

static struct uf_ib_port *port_at(int n, unsigned number)
{
	return &net.ports[net.nodes[n].first_port + number - 1];
}

static int behind(int n, unsigned number)
{
	if (number < 1 || number > net.nodes[n].n_ports || port_at(n, number)->peer == UF_NO_PEER)
		return -1;
	return (int)net.ports[port_at(n, number)->peer].node;
}

void net_uncable(int a, int b)
{
	struct uf_ib_port *near = port_at(a, net_link(a, b).port);

	net.ports[near->peer].peer = UF_NO_PEER;
	near->peer = UF_NO_PEER;
}

void net_tree(int spines, int leaves)
{
	char name[32];

	net_clear();
	for (int i = 0; i < spines + leaves; i++) {
		snprintf(name, sizeof(name), i < spines ? "spine-%d" : "leaf-%d", i);
		net_switch(name);
	}
	for (int leaf = spines; leaf < spines + leaves; leaf++) {
		for (int spine = 0; spine < spines; spine++)
			net_cable(leaf, spine);
		snprintf(name, sizeof(name), "gpu-%d mlx5_0", leaf + leaves);
		net_host(name, leaf);
	}
	net_route(NULL);
}

static void measure(int to, int *distance)
{
	int queue[NET_NODES] = { to }, n = 1;

	memset(distance, -1, NET_NODES * sizeof(*distance));
	distance[to] = 0;
	for (int i = 0; i < n; i++) {
		for (unsigned port = 1; port <= NET_PORTS; port++) {
			int next = behind(queue[i], port);

			if (next >= 0 && distance[next] < 0) {
				distance[next] = distance[queue[i]] + 1;
				queue[n++] = next;
			}
		}
	}
}

void net_route(unsigned *seed)
{
	int distance[NET_NODES];

	memset(&net.tables, UF_NO_ROUTE, sizeof(net.tables));
	for (int to = 0; to < (int)net.subnet.n_nodes; to++) {
		measure(to, distance);
		for (int at = 0; at < (int)net.subnet.n_nodes; at++) {
			uint8_t choices[NET_PORTS] = { at == to ? 0 : UF_NO_ROUTE };
			int n = 0;

			for (unsigned port = 1; port <= NET_PORTS; port++)
				if (behind(at, port) >= 0 &&
				    distance[behind(at, port)] == distance[at] - 1)
					choices[n++] = port;
			for (int offset = 0; offset < 4; offset++)
				net.tables.ports[at][net.nodes[to].lid + offset] =
					choices[(seed ? rand_r(seed) : to + offset) % MAX(n, 1)];
		}
	}
}

struct uf_part net_whole(int node)
{
	return (struct uf_part){ net.nodes[node].guid, 0 };
}

struct uf_part net_link(int a, int b)
{
	unsigned port = 1;

	while (behind(a, port) != b)
		require(++port <= NET_PORTS);
	return (struct uf_part){ net.nodes[a].guid, port };
}

void net_drain(struct uf_part part)
{
	require(net.parts.n < NET_NODES);
	net.part_room[net.parts.n++] = part;
}

int net_plan(void)
{
	struct uf_arena arena = { 0 };

	net.detour = (struct uf_detour){ 0 };

	int rc = uf_detour_plan(&arena, &net.routed, net.parts, &net.detour, &net.why);

	UF_EACH (move, net.detour.moves)
		net.tables.ports[move->node][move->lid] = move->port;
	net.detour.moves.items = NULL;
	uf_arena_free(&arena);
	return rc;
}

static bool is_drained(const struct uf_ib_port *port)
{
	UF_EACH (part, net.parts)
		if (part->guid == net.nodes[port->node].guid &&
		    (!part->port || part->port == port->number))
			return true;
	return false;
}

struct walk net_walk(const struct net_tables *tables, int from_host, int to_host, int lid_offset)
{
	struct walk walk = { 0 };

	for (int at = from_host; at != to_host; walk.hops++) {
		unsigned number =
			walk.hops ? tables->ports[at][net.nodes[to_host].lid + lid_offset] : 1;
		int next = behind(at, number);

		if (next < 0 || walk.hops > NET_NODES)
			return (struct walk){ .hops = -1 };
		walk.crosses |= is_drained(port_at(at, number)) ||
				is_drained(&net.ports[port_at(at, number)->peer]);
		at = next;
	}
	return walk;
}
