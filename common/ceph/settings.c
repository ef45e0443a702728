#include "common/ceph/settings.h"

#include "common/base/text.h"
#include "common/ceph/rack.h"
#include "common/machine/addresses.h"

/* One GID cannot serve several networks, but the connection manager picks one for each peer. */
static void add_rdma_port(struct uf_arena *arena, const struct uf_machine *machine,
			  const struct uf_rdma_port *port, struct uf_ceph_settings *settings)
{
	struct uf_gids gids = uf_port_addresses(arena, machine, port, NULL);

	UF_APPEND(arena, settings, { "ms_async_rdma_device_name", port->device, true });
	UF_APPEND(arena, settings,
		  { "ms_async_rdma_port_num", uf_sprintf(arena, "%d", port->number), true });
	if (!port->ethernet)
		return;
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
	const char *type = stack == UF_STACK_UCX ? UF_CEPH_UCX : UF_CEPH_RDMA;
	const struct uf_rdma_port *chosen = NULL;
	struct uf_strings names = { 0 };
	bool any_storage = false;

	UF_EACH (port, machine->ports) {
		any_storage |= port->role == UF_NIC_STORAGE;
		/* Ceph needs an IP address also on InfiniBand. */
		if (port->role != UF_NIC_STORAGE ||
		    !uf_port_addresses(arena, machine, port, NULL).n)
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
		add_rdma_port(arena, machine, chosen, settings);
	}
	return arena->failed ? uf_no_memory(err) : 0;
}
