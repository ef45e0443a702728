#include "common/ceph/settings.h"

#include <string.h>

#include "common/base/text.h"
#include "common/ceph/rack.h"

/* The RoCE v2 GIDs of a port's addresses, less the link-local ones. With IPv4 among them, only
 * those, since Ceph binds to IPv4 unless told otherwise. */
static struct uf_gids routable_gids(struct uf_arena *arena, const struct uf_rdma_port *port)
{
	struct uf_gids ipv4 = { 0 }, ipv6 = { 0 };

	UF_EACH (gid, port->gids)
		if (uf_same(gid->type, UF_ROCE_V2) && gid->address &&
		    !uf_after(gid->address, "fe80:"))
			UF_APPEND(arena, strchr(gid->address, ':') ? &ipv6 : &ipv4, *gid);
	return ipv4.n ? ipv4 : ipv6;
}

/* Ceph needs an IP address also on InfiniBand. */
static bool has_address(struct uf_arena *arena, const struct uf_machine *machine,
			const struct uf_rdma_port *port)
{
	if (port->ethernet)
		return routable_gids(arena, port).n;
	UF_EACH (netdev, machine->netdevs)
		if (netdev->addresses.n && uf_strings_have(port->interfaces, netdev->name))
			return true;
	return false;
}

/* One GID cannot serve several networks, but the connection manager picks one for each peer. */
static void add_rdma_port(struct uf_arena *arena, const struct uf_rdma_port *port,
			  struct uf_ceph_settings *settings)
{
	struct uf_gids gids = routable_gids(arena, port);

	UF_APPEND(arena, settings, { "ms_async_rdma_device_name", port->device, true });
	UF_APPEND(arena, settings,
		  { "ms_async_rdma_port_num", uf_sprintf(arena, "%d", port->number), true });
	if (gids.n > 1)
		UF_APPEND(arena, settings, { "ms_async_rdma_cm", "true", false });
	else if (gids.n)
		UF_APPEND(arena, settings,
			  { "ms_async_rdma_gid_idx", uf_sprintf(arena, "%d", gids.items->index),
			    true });
}

int uf_ceph_settings(struct uf_arena *arena, const struct uf_machine *machine,
		     enum uf_ceph_stack stack, struct uf_ceph_settings *settings,
		     struct uf_error *err)
{
	const char *type = stack == UF_STACK_UCX ? "async+ucx" : "async+rdma";
	const struct uf_rdma_port *chosen = NULL;
	struct uf_strings names = { 0 };
	bool any_storage = false;

	UF_EACH (port, machine->ports) {
		any_storage |= port->role == UF_NIC_STORAGE;
		if (port->role != UF_NIC_STORAGE || !has_address(arena, machine, port))
			continue;
		if (!uf_is_crush_name(port->device))
			return uf_fail(
				err, -EINVAL,
				"Ceph cannot be given the device name \"%s\": rename it with "
				"'rdma dev set'",
				port->device);
		uf_strings_add(arena, &names,
			       uf_sprintf(arena, "%s:%d", port->device, port->number));
		chosen = port;
	}

	const char *list = uf_strings_join(arena, names, ",");

	if (arena->failed)
		return uf_no_memory(err);
	if (!chosen)
		return uf_fail(err, -ENODEV, "%s",
			       any_storage
				       ? "no storage NIC has an IP address (on RoCE, with a v2 GID)"
				       : "this host has no storage NIC: set inStorageNode or "
					 "rdmaNeighbor.storageRdmaNicFilter");
	if (stack == UF_STACK_RDMA && names.n > 1)
		return uf_fail(
			err, -EINVAL,
			"async+rdma takes one port, but the storage NICs are %s: bond them, or "
			"narrow rdmaNeighbor.storageRdmaNicFilter",
			list);
	*settings = (struct uf_ceph_settings){ 0 };
	UF_APPEND(arena, settings, { "ms_type", type, false });
	UF_APPEND(arena, settings, { "ms_public_type", type, false });
	UF_APPEND(arena, settings, { "ms_cluster_type", type, false });
	if (stack == UF_STACK_UCX) {
		UF_APPEND(arena, settings, { "ms_async_ucx_tls", "rc_verbs,self", false });
		UF_APPEND(arena, settings, { "ms_async_ucx_device", list, true });
	} else {
		add_rdma_port(arena, chosen, settings);
	}
	return arena->failed ? uf_no_memory(err) : 0;
}
