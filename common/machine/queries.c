#include "common/machine/queries.h"

#include <string.h>

#include "common/base/text.h"

const struct uf_netdev *uf_machine_netdev(const struct uf_machine *machine, const char *name)
{
	UF_EACH (netdev, machine->netdevs)
		if (uf_same(netdev->name, name))
			return netdev;
	return NULL;
}

bool uf_port_uses(const struct uf_rdma_port *port, const struct uf_machine_nic *nic)
{
	return uf_same(port->device, nic->seen.rdma_device) &&
	       uf_strings_have(port->interfaces, nic->seen.name);
}

/* Outside the interface's network namespace, a GID does not name it. */
const struct uf_gid *uf_port_gid(const struct uf_rdma_port *port, const char *interface,
				 const char *address)
{
	UF_EACH (gid, port->gids) {
		const char *rest = gid->address ? uf_after(address, gid->address) : NULL;

		if (rest && (!*rest || *rest == '/') && uf_same(gid->type, UF_ROCE_V2) &&
		    (!gid->interface || uf_same(gid->interface, interface)))
			return gid;
	}
	return NULL;
}

enum uf_pci_distance uf_pci_distance(const struct uf_pci *a, const struct uf_pci *b)
{
	size_t shared = 0;

	if (!a->address || !b->address)
		return UF_PCI_UNKNOWN;
	while (shared < MIN(a->above.n, b->above.n) &&
	       uf_same(a->above.items[shared], b->above.items[shared]))
		shared++;
	/* A switch is two levels of bridges, and its devices share the upper. */
	if (shared > 1)
		return MAX(a->above.n, b->above.n) <= shared + 1 ? UF_PCI_ONE_SWITCH
								 : UF_PCI_SWITCHES;
	if (a->numa_node >= 0 && b->numa_node >= 0)
		return a->numa_node == b->numa_node ? UF_PCI_ONE_CPU : UF_PCI_TWO_CPUS;
	return shared ? UF_PCI_ONE_CPU : UF_PCI_UNKNOWN;
}

const struct uf_pci *uf_machine_nearest_gpu(const struct uf_machine *machine,
					    const struct uf_pci *device)
{
	const struct uf_pci *nearest = NULL;

	UF_EACH (gpu, machine->gpus) {
		enum uf_pci_distance distance = uf_pci_distance(device, gpu);

		if (distance != UF_PCI_UNKNOWN &&
		    (!nearest || distance < uf_pci_distance(device, nearest)))
			nearest = gpu;
	}
	return nearest;
}
