#include "common/inventory/join.h"

#include <bsd/stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/cabling/cables.h"
#include "common/infiniband/description.h"
#include "common/inventory/nodes.h"
#include "common/model/names.h"

struct join {
	struct uf_arena *arena;
	struct uf_details *details;
	struct uf_hosts hosts;
	struct uf_switches switches;
	struct uf_device_details_list added; /* Not yet in their places. */
};

static bool is_infiniband(const char *fabric)
{
	return fabric && !uf_same(fabric, UF_ETHERNET);
}

static void take_added(struct join *join)
{
	if (!join->added.n)
		return;
	UF_RESERVE(join->arena, &join->details->devices, join->details->devices.n + join->added.n);
	UF_EACH (device, join->added)
		UF_APPEND(join->arena, &join->details->devices, *device);
	join->added.n = 0;
	uf_details_sort(join->details);
}

/* Keeps each device of a subnet once. The others come from the resources alone. */
static void keep_subnets(struct uf_device_details_list *devices)
{
	size_t kept = 0;

	UF_EACH (device, *devices) {
		const struct uf_device_details *last = kept ? &devices->items[kept - 1] : NULL;

		if (device->id && is_infiniband(device->fabric) &&
		    !(last && uf_same(last->id, device->id) &&
		      uf_same(last->fabric, device->fabric)))
			devices->items[kept++] = *device;
	}
	devices->n = kept;
}

/* InfiniBand */

static unsigned number_in(const char *text)
{
	return strtonum(uf_or(text, "0"), 0, UINT8_MAX, NULL);
}

/* An adapter's port is called by its number, or after its NIC, which adds any number but 1. */
static struct uf_port_details *port_of_peer(struct join *join, struct uf_device_details *device,
					    const struct uf_peer *peer)
{
	const char *name = uf_or(peer->port_name, ""), *colon = strrchr(name, ':');

	UF_EACH (port, device->ports)
		if (port->guid && uf_same(port->guid, peer->port_id) &&
		    (!port->name || uf_same(port->name, name)))
			return port;
	return uf_details_open_port(join->arena, device, number_in(colon ? colon + 1 : name) ?: 1);
}

static void name_peer(struct join *join, struct uf_device_details *device,
		      const struct uf_peer *peer)
{
	struct uf_port_details *port = port_of_peer(join, device, peer);

	device->kind = peer->kind;
	if (!device->name && uf_ib_peer_has_host(join->arena, peer))
		device->name = peer->sys_name;
	if (!device->name && !device->description)
		device->description = peer->sys_name;
	if (!port)
		return;
	port->name = peer->port_name;
	if (uf_after(peer->port_id, "0x"))
		port->guid = peer->port_id;
}

static bool is_leaf_end(const struct uf_port *port)
{
	return port->peer.id && port->peer.kind != UF_PEER_SWITCH;
}

static void add_if_new(struct join *join, const char *fabric, const char *id)
{
	if (id && !uf_details_find(join->details, fabric, id))
		UF_APPEND(join->arena, &join->added, { .fabric = fabric, .id = id });
}

static void add_cabled(struct join *join)
{
	UF_EACH (each, join->switches) {
		if (!is_infiniband(each->status.fabric))
			continue;
		add_if_new(join, each->status.fabric, each->status.switch_id);
		UF_EACH (port, each->status.ports)
			if (is_leaf_end(port))
				add_if_new(join, each->status.fabric, port->peer.id);
	}
	take_added(join);
	keep_subnets(&join->details->devices);
}

static void name_switch(struct join *join, const struct uf_switch_status *status)
{
	struct uf_device_details *device =
		uf_details_find(join->details, status->fabric, status->switch_id);

	if (!device)
		return;
	device->kind = UF_PEER_SWITCH;
	device->name = status->name;
	device->description = status->description ?: device->description;
	UF_EACH (port, status->ports) {
		struct uf_device_details *peer =
			is_leaf_end(port)
				? uf_details_find(join->details, status->fabric, port->peer.id)
				: NULL;

		if (peer)
			name_peer(join, peer, &port->peer);
	}
}

/* A port that has a GUID. */
struct socket {
	const char *guid;
	struct uf_device_details *device;
	struct uf_port_details *port;
};
struct sockets UF_LIST(struct socket);

static int compare_sockets(const void *a, const void *b)
{
	return strcmp(((const struct socket *)a)->guid, ((const struct socket *)b)->guid);
}

static void name_nics(struct sockets sockets, const struct uf_host *host, struct uf_nics nics)
{
	UF_EACH (nic, nics) {
		struct socket *socket =
			nic->guid ? UF_SEARCH(sockets, &(struct socket){ .guid = nic->guid },
					      compare_sockets)
				  : NULL;

		if (!socket || !uf_same(socket->device->fabric, nic->fabric))
			continue;
		socket->device->name = host->meta.name;
		socket->device->adapter = nic->rdma_device;
		socket->port->name = nic->name;
	}
}

static void name_adapters(struct join *join)
{
	struct sockets sockets = { 0 };

	UF_RESERVE(join->arena, &sockets, join->details->devices.n);
	UF_EACH (device, join->details->devices)
		UF_EACH (port, device->ports) {
			if (!port->name)
				port->name = uf_sprintf(join->arena, "%d", (int)port->number);
			if (port->guid)
				UF_APPEND(join->arena, &sockets, { port->guid, device, port });
		}
	UF_SORT(sockets, compare_sockets);
	UF_EACH (host, join->hosts) {
		name_nics(sockets, host, host->facts.compute);
		name_nics(sockets, host, host->facts.storage);
	}
}

/* Hooks */

/* A hook reads its firmware more often than the probe does, unless it has fallen silent. */
static void take_report(struct uf_device_details *device, const struct uf_host *host,
			const struct uf_adapter *adapter)
{
	device->adapter = adapter->device;
	device->model = device->model ?: uf_model_of_hca_type(adapter->model);
	if (!adapter->firmware ||
	    (device->firmware && uf_condition_holds(host->verdict.conditions, UF_STALE)))
		return;
	device->firmware = adapter->firmware;
	device->psid = adapter->psid ?: device->psid;
	device->unread = 0;
}

/* A host's ports are in order, so those of one device follow each other. */
static struct uf_device_details *add_adapter(struct join *join, const char *fabric,
					     const struct uf_host *host,
					     const struct uf_adapter *adapter)
{
	struct uf_device_details *device =
		join->added.n ? &join->added.items[join->added.n - 1] : NULL;

	if (device && device->name == host->meta.name && uf_same(device->fabric, fabric) &&
	    uf_same(device->adapter, adapter->device))
		return device;
	device = UF_PUSH(join->arena, &join->added);
	if (!device)
		return NULL;
	*device = (struct uf_device_details){ fabric, adapter->node_guid, UF_PEER_HOST,
					      .name = host->meta.name };
	take_report(device, host, adapter);
	return device;
}

static void add_ethernet_adapter(struct join *join, const struct uf_host *host,
				 const struct uf_adapter *adapter)
{
	struct uf_device_details *device = add_adapter(join, UF_ETHERNET, host, adapter);

	UF_EACH (name, adapter->interfaces) {
		struct uf_port_details port = { adapter->port, .name = *name };

		UF_EACH (plug, adapter->plugs)
			if (uf_same(plug->interface, *name))
				port.plug = *plug;
		port.plug.interface = NULL;
		if (device && uf_nic_find(&host->facts, UF_ETHERNET, *name))
			UF_APPEND(join->arena, &device->ports, port);
	}
}

/* A host is believed only about an adapter that its fabric's publisher gives to it. */
static void add_infiniband_adapter(struct join *join, const struct uf_host *host,
				   const struct uf_adapter *adapter)
{
	struct uf_device_details_list all = join->details->devices;
	struct uf_device_details *device = uf_details_find(join->details, NULL, adapter->node_guid);

	if (!device) {
		add_adapter(join, NULL, host, adapter);
		return;
	}
	for (; device < all.items + all.n && uf_same(device->id, adapter->node_guid); device++)
		if (device->kind == UF_PEER_HOST && uf_same(device->name, host->meta.name))
			take_report(device, host, adapter);
}

/* Most Ethernet switches have no SwitchEndpoint, and one may go by several chassis IDs. */
static void add_ethernet_switches(struct join *join)
{
	struct uf_cabling_input input = { 0 };
	struct uf_map descriptions = { 0 };

	UF_EACH (each, join->switches)
		if (!is_infiniband(each->status.fabric))
			UF_APPEND(join->arena, &input.switches, *each);
	UF_EACH (host, join->hosts) {
		struct uf_host part = { .meta = host->meta };

		if (!uf_source_find(&host->facts, UF_ETHERNET))
			continue;
		part.facts = uf_host_facts_of(join->arena, &host->facts, UF_ETHERNET);
		UF_APPEND(join->arena, &input.hosts, part);
		for (int i = 0; i < 2; i++)
			UF_EACH (nic, *(i ? &part.facts.storage : &part.facts.compute))
				uf_map_set(join->arena, &descriptions, nic->neighbor.switch_id,
					   nic->neighbor.description);
	}

	struct uf_cabling cabling = uf_cabling_build(join->arena, &input);

	UF_EACH (each, cabling.switches) {
		const struct uf_cabled_switch *box = *each;
		const char *own = box->endpoint ? box->endpoint->status.description : NULL;

		UF_APPEND(join->arena, &join->added,
			  { UF_ETHERNET, box->id, UF_PEER_SWITCH, box->name,
			    .description = own ?: uf_map_get(&descriptions, box->id) });
	}
	uf_cabling_clear(&cabling);
	uf_map_clear(&descriptions, NULL);
}

void uf_details_join(struct uf_arena *arena, struct uf_details *details, struct uf_hosts hosts,
		     struct uf_switches switches)
{
	struct join join = { arena, details, hosts, .switches = switches };

	uf_details_sort(details);
	add_cabled(&join);
	UF_EACH (each, switches)
		if (is_infiniband(each->status.fabric))
			name_switch(&join, &each->status);
	name_adapters(&join);
	UF_EACH (host, hosts)
		UF_EACH (adapter, host->facts.adapters) {
			if (uf_same(adapter->link_layer, "Ethernet"))
				add_ethernet_adapter(&join, host, adapter);
			else
				add_infiniband_adapter(&join, host, adapter);
		}
	add_ethernet_switches(&join);
	take_added(&join);
}
