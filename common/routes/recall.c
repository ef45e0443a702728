#include "common/routes/recall.h"

#include <bsd/stdlib.h>

#include "common/base/text.h"
#include "common/infiniband/guid-index.h"

struct recaller {
	struct uf_subnet *subnet;
	struct uf_arena arena;
	struct uf_guid_index switches;	/* Their nodes. */
	const struct uf_port **sources; /* Of each switch's port in the subnet. */
};

/* 0 if it is none. */
static unsigned number_of(const char *port)
{
	return strtonum(uf_or(port, ""), 1, UF_LAST_PORT, NULL);
}

static struct uf_ib_node *add_node(struct uf_subnet *subnet, uint64_t guid, enum uf_ib_kind kind)
{
	struct uf_ib_node *node = &subnet->nodes[subnet->n_nodes++];

	*node = (struct uf_ib_node){ guid, .first_port = subnet->n_ports, .kind = kind };
	return node;
}

static struct uf_ib_port *add_port(struct uf_subnet *subnet, struct uf_ib_node *node,
				   unsigned number)
{
	struct uf_ib_port *port = &subnet->ports[subnet->n_ports++];

	node->n_ports++;
	*port = (struct uf_ib_port){ .node = node - subnet->nodes,
				     .peer = UF_NO_PEER,
				     .number = number };
	return port;
}

static void add_switch(struct recaller *recaller, const struct uf_switch_status *status)
{
	const struct uf_port *ports[UF_LAST_PORT + 1] = { 0 };
	uint64_t guid;

	if (status->down_since_ms || !uf_guid_parse(status->switch_id, &guid))
		return;

	struct uf_ib_node *node = add_node(recaller->subnet, guid, UF_IB_SWITCH);

	uf_guid_index_add(&recaller->arena, &recaller->switches, guid, node);
	UF_EACH (port, status->ports)
		if (port->state == UF_UP)
			ports[number_of(port->name)] = port;
	for (unsigned number = 1; number <= UF_LAST_PORT; number++)
		if (ports[number]) {
			recaller->sources[recaller->subnet->n_ports] = ports[number];
			add_port(recaller->subnet, node, number);
		}
}

static struct uf_ib_port *far_port(struct recaller *recaller, const struct uf_peer *peer)
{
	struct uf_subnet *subnet = recaller->subnet;
	uint64_t guid;

	if (peer->kind == UF_PEER_SWITCH) {
		const struct uf_ib_node *node =
			uf_guid_index_get_text(recaller->switches, peer->id);

		return node ? uf_subnet_port(subnet, node, number_of(peer->port_id)) : NULL;
	}
	if (!uf_guid_parse(peer->id, &guid))
		return NULL;

	struct uf_ib_node *node =
		add_node(subnet, guid, peer->kind == UF_PEER_HOST ? UF_IB_ADAPTER : UF_IB_ROUTER);
	struct uf_ib_port *port = add_port(subnet, node, number_of(peer->port_name) ?: 1);

	if (!uf_after(peer->port_id, "0x") || !uf_guid_parse(peer->port_id, &port->guid))
		port->guid = guid;
	return port;
}

struct uf_subnet *uf_subnet_recall(const char *fabric, struct uf_switches switches)
{
	struct recaller recaller = { 0 };
	size_t n_ports = 0;

	UF_EACH (each, switches)
		n_ports += uf_same(each->status.fabric, fabric) ? each->status.ports.n : 0;

	struct uf_subnet *subnet = uf_subnet_new(switches.n + n_ports, 2 * n_ports);

	recaller.subnet = subnet;
	recaller.sources = UF_NEW(&recaller.arena, const struct uf_port *, n_ports);
	UF_EACH (each, switches)
		if (subnet && recaller.sources && uf_same(each->status.fabric, fabric))
			add_switch(&recaller, &each->status);
	uf_guid_index_sort(&recaller.switches);
	for (size_t i = 0, n = subnet ? subnet->n_ports : 0; i < n; i++) {
		struct uf_ib_port *near = &subnet->ports[i];
		struct uf_ib_port *far = near->peer == UF_NO_PEER
						 ? far_port(&recaller, &recaller.sources[i]->peer)
						 : NULL;

		if (far && far->peer == UF_NO_PEER) {
			near->peer = far - subnet->ports;
			far->peer = i;
		}
	}
	if (recaller.arena.failed) {
		uf_subnet_free(subnet);
		subnet = NULL;
	}
	uf_arena_free(&recaller.arena);
	return subnet;
}
