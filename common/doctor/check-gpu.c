/* How far a compute NIC is from the nearest GPU. */
#include "common/doctor/nic-visit.h"

static const char *const distances[] = {
	[UF_PCI_ONE_SWITCH] = "The nearest GPU is on the same PCIe switch (PIX)",
	[UF_PCI_SWITCHES] = "The nearest GPU is reached through several PCIe switches (PXB)",
	[UF_PCI_ONE_CPU] = "The nearest GPU is reached through a CPU (PHB)",
	[UF_PCI_TWO_CPUS] = "The nearest GPU is on another CPU (SYS)",
};

static enum uf_pci_distance distance_of(const struct uf_machine *machine, const struct uf_pci *nic)
{
	const struct uf_pci *gpu = nic->address ? uf_machine_nearest_gpu(machine, nic) : NULL;

	return gpu ? uf_pci_distance(nic, gpu) : UF_PCI_UNKNOWN;
}

/* One far NIC among near ones is likely meant for something else, and NCCL passes it over. */
static bool are_all_far(const struct uf_nic_visit *v)
{
	UF_EACH (end, v->ends)
		if (end->role == UF_NIC_COMPUTE &&
		    distance_of(v->machine, &end->port->pci) != UF_PCI_TWO_CPUS)
			return false;
	return true;
}

void uf_check_gpu(struct uf_nic_visit *v)
{
	const struct uf_pci *pci = &v->end->port->pci;

	if (v->end->role != UF_NIC_COMPUTE || (pci->address && !v->machine->gpus.n))
		return;

	enum uf_pci_distance distance = distance_of(v->machine, pci);
	const char *name = uf_nic_port_name(v, v->end->port);

	if (distance == UF_PCI_UNKNOWN) {
		UF_NIC_CANNOT_TELL(v, .subject = name, .message = "The nearest GPU is not known",
				   .evidence = "sysfs does not place both in the PCIe tree",
				   .remedy = "lspci -tv");
		return;
	}

	const char *evidence = uf_sprintf(v->arena, "NIC %s, GPU %s", pci->address,
					  uf_machine_nearest_gpu(v->machine, pci)->address);

	if (are_all_far(v))
		UF_NIC_SAY(v, UF_WARNING, .subject = name,
			   .message = uf_sprintf(v->arena,
						 "No GPU shares a CPU with %s or with another "
						 "compute NIC, which slows GPUDirect RDMA",
						 name),
			   .evidence = evidence,
			   .remedy = "Move the card to a slot near a GPU; 'lspci -tv' shows them");
	else
		UF_NIC_SAY(v, UF_INFO, .subject = name, .message = distances[distance],
			   .evidence = evidence,
			   .remedy = distance == UF_PCI_TWO_CPUS
					     ? "If it is not meant for GPUs, leave it out of the "
					       "GPU filter"
					     : NULL);
}
