/* Questions about a machine. What they return is lent from it, and NULL if there is none. */
#pragma once

#include "common/machine/machine.h"

const struct uf_netdev *uf_machine_netdev(const struct uf_machine *machine, const char *name);

/* Whether the traffic of 'port' leaves by 'nic'. A bond's port has several. */
bool uf_port_uses(const struct uf_rdma_port *port, const struct uf_machine_nic *nic);

/* Returns the RoCE v2 GID of 'address', which may have a prefix, on 'interface'. */
const struct uf_gid *uf_port_gid(const struct uf_rdma_port *port, const char *interface,
				 const char *address);

/* What lies between two PCI devices, nearest first. */
enum uf_pci_distance {
	UF_PCI_UNKNOWN,
	UF_PCI_ONE_SWITCH, /* NCCL's PIX. */
	UF_PCI_SWITCHES,   /* PXB. */
	UF_PCI_ONE_CPU,	   /* PHB. */
	UF_PCI_TWO_CPUS,   /* SYS. */
};

enum uf_pci_distance uf_pci_distance(const struct uf_pci *a, const struct uf_pci *b);

/* The first of the nearest. */
const struct uf_pci *uf_machine_nearest_gpu(const struct uf_machine *machine,
					    const struct uf_pci *device);
