#include "contrib/cli/host/discover.h"

#include <infiniband/ibnetdisc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* Values in PortInfo, which libibmad's public header does not name. */
enum {
	STATE_ACTIVE = 4,
	PHYSICAL_LINK_UP = 5,
	IS_MANAGER = 1 << 1,
	HAS_EXTENDED_SPEEDS = 1 << 14,
	HAS_CAPABILITY_MASK_2 = 1 << 15,
	HAS_EXTENDED_SPEEDS_2 = 1 << 11,
	MELLANOX_FDR10 = 1,
};

/* A switch has its capabilities on port 0. */
static struct uf_ib_rate_fields rate_of(ibnd_port_t *port)
{
	ibnd_port_t *capable = port->node->ports[0] ?: port;
	uint32_t mask = mad_get_field(capable->info, 0, IB_PORT_CAPMASK_F);
	uint32_t mask2 = mad_get_field(capable->info, 0, IB_PORT_CAPMASK2_F);
	struct uf_ib_rate_fields fields = {
		.width = mad_get_field(port->info, 0, IB_PORT_LINK_WIDTH_ACTIVE_F),
		.speed = mad_get_field(port->info, 0, IB_PORT_LINK_SPEED_ACTIVE_F),
		.fdr10 = mad_get_field(port->ext_info, 0, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) &
			 MELLANOX_FDR10,
	};

	if (mask & HAS_EXTENDED_SPEEDS)
		fields.speed_ext = mad_get_field(port->info, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F);
	/* LinkSpeedExtActive2 is bits 449 and 450. Older versions of libibmad do not know it. */
	if (mask & HAS_CAPABILITY_MASK_2 && mask2 & HAS_EXTENDED_SPEEDS_2)
		fields.speed_ext2 = port->info[56] >> 5 & 3;
	return fields;
}

/* The library goes on after a query fails, and leaves a hole. */
static bool was_missed(const ibnd_node_t *node, ibnd_port_t *port)
{
	if (!port)
		return node->type == IB_NODE_SWITCH;

	uint32_t physical = mad_get_field(port->info, 0, IB_PORT_PHYS_STATE_F);

	return !physical || (physical == PHYSICAL_LINK_UP && !port->remoteport);
}

static void copy_node(struct uf_subnet *subnet, ibnd_node_t *from)
{
	struct uf_ib_node *node = &subnet->nodes[subnet->n_nodes];
	bool is_switch = from->type == IB_NODE_SWITCH;

	*node = (struct uf_ib_node){
		.guid = from->guid,
		.system_guid = mad_get_field64(from->info, 0, IB_NODE_SYSTEM_GUID_F),
		.first_port = subnet->n_ports,
		.device_id = mad_get_field(from->info, 0, IB_NODE_DEVID_F),
		.lid = from->smalid,
		.kind = is_switch		       ? UF_IB_SWITCH
			: from->type == IB_NODE_ROUTER ? UF_IB_ROUTER
						       : UF_IB_ADAPTER,
		.by_nvidia =
			mad_get_field(from->info, 0, IB_NODE_VENDORID_F) == UF_NVIDIA_VENDOR_ID,
	};
	memcpy(node->description, from->nodedesc, UF_DESCRIPTION_SIZE);
	for (int number = 1; number <= from->numports; number++) {
		ibnd_port_t *found = from->ports[number];

		if (was_missed(from, found) && !*subnet->partial)
			snprintf(subnet->partial, sizeof(subnet->partial),
				 "no answer came through port %d of %s", number,
				 uf_guid_text(from->guid).text);
		if (!found || !found->remoteport)
			continue;

		struct uf_ib_port *port = &subnet->ports[subnet->n_ports++];

		*port = (struct uf_ib_port){
			.guid = is_switch ? 0 : found->guid,
			.node = subnet->n_nodes,
			.lid = is_switch ? 0 : found->base_lid,
			.number = number,
			.inactive = mad_get_field(found->info, 0, IB_PORT_STATE_F) < STATE_ACTIVE,
		};
		uf_ib_port_set_rate(port, rate_of(found));
		node->runs_manager |=
			mad_get_field((from->ports[0] ?: found)->info, 0, IB_PORT_CAPMASK_F) &
			IS_MANAGER;
		node->lid = node->lid ?: port->lid;
		node->n_ports++;
	}
	subnet->n_nodes++;
}

static int compare_nodes(const void *a, const void *b)
{
	return UF_ORDER((*(ibnd_node_t *const *)a)->guid, (*(ibnd_node_t *const *)b)->guid);
}

/* 'nodes' is sorted, and in step with those of 'subnet'. */
static void join_ports(struct uf_subnet *subnet, ibnd_node_t **nodes)
{
	for (size_t i = 0; i < subnet->n_ports; i++) {
		struct uf_ib_port *port = &subnet->ports[i];
		const ibnd_port_t *remote = nodes[port->node]->ports[port->number]->remoteport;
		ibnd_node_t **node = bsearch(&remote->node, nodes, subnet->n_nodes, sizeof(*nodes),
					     compare_nodes);
		const struct uf_ib_port *peer =
			node ? uf_subnet_port(subnet, &subnet->nodes[node - nodes], remote->portnum)
			     : NULL;

		port->peer = peer ? (uint32_t)(peer - subnet->ports) : UF_NO_PEER;
	}
}

static struct uf_subnet *copy_fabric(const ibnd_fabric_t *fabric)
{
	size_t n_nodes = 0, n_ports = 0;

	for (const ibnd_node_t *node = fabric->nodes; node; node = node->next, n_nodes++)
		n_ports += node->numports;

	ibnd_node_t **nodes = calloc(n_nodes + 1, sizeof(*nodes)), **next = nodes;
	struct uf_subnet *subnet = nodes ? uf_subnet_new(n_nodes, n_ports) : NULL;

	if (subnet) {
		for (ibnd_node_t *node = fabric->nodes; node; node = node->next)
			*next++ = node;
		qsort(nodes, n_nodes, sizeof(*nodes), compare_nodes);
		for (size_t i = 0; i < n_nodes; i++)
			copy_node(subnet, nodes[i]);
		join_ports(subnet, nodes);
	}
	free(nodes);
	return subnet;
}

int uf_discover(char *adapter, int port, struct uf_subnet **subnet, struct uf_error *err)
{
	/* Only Mellanox's own attribute tells FDR10 from QDR. */
	struct ibnd_config config = { .flags = IBND_CONFIG_MLX_EPI };
	ibnd_fabric_t *fabric = ibnd_discover_fabric(adapter, port, NULL, &config);

	if (!fabric)
		return uf_fail(err, -EIO,
			       "cannot open an InfiniBand port: that takes an adapter, the ib_umad "
			       "module, and access to /dev/infiniband/umad*");

	bool answered = fabric->nodes;

	*subnet = answered ? copy_fabric(fabric) : NULL;
	ibnd_destroy_fabric(fabric);
	if (!answered)
		return uf_fail(err, -EIO, "this host's own adapter does not answer");
	return *subnet ? 0 : uf_no_memory(err);
}
