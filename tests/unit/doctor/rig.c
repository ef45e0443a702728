#include "tests/unit/doctor/rig.h"

#include "common/machine/queries.h"

#define ARENA (&machine.arena)

static struct uf_arena results;
struct uf_machine machine;
struct uf_exam exam;
struct uf_diagnosis said;

static struct uf_pci place(size_t n, int slot)
{
	const char *above = uf_sprintf(ARENA, "pci%zu root%zu up%zu down%zu-%d", n, n, n, n, slot);

	return (struct uf_pci){ .address = uf_sprintf(ARENA, "0000:%zu%d:00.0", n, slot),
				.above = uf_strings_split(ARENA, above, " ") };
}

static struct uf_rdma_port *add_port(bool ethernet)
{
	size_t n = machine.ports.n;

	UF_APPEND(ARENA, &machine.gpus, place(n, 1));
	UF_APPEND(ARENA, &machine.ports,
		  { .device = uf_sprintf(ARENA, "mlx5_%zu", n),
		    .number = 1,
		    .ethernet = ethernet,
		    .role = UF_NIC_COMPUTE,
		    .state = "ACTIVE",
		    .physical_state = "LinkUp",
		    .rate_mbps = 400000,
		    .hca_type = "MT4129",
		    .pci = place(n, 0),
		    .gids_read = true });
	return PORT(n);
}

void rig_add_infiniband(size_t n)
{
	while (n--)
		add_port(false);
}

static struct uf_dcb lossless(void)
{
	struct uf_dcb dcb = { .pfc_known = true, .apps_known = true, .pfc_enabled = 1 << 3 };

	rig_add_app(&dcb, 5, 26, 3);
	return dcb;
}

void rig_add_roce(size_t n)
{
	while (n--) {
		size_t i = machine.nics.n;
		const char *name = uf_sprintf(ARENA, "eth%zu", i);
		struct uf_neighbor leaf = {
			.hostname = uf_sprintf(ARENA, "leaf%zu", i),
			.port = "swp1",
			.description = "Cumulus Linux version 5.9 running on Nvidia SN5600",
			.switch_id = uf_sprintf(ARENA, "02:00:00:00:00:%02zx", i),
		};

		UF_APPEND(ARENA, &machine.nics,
			  { .seen = { name, add_port(true)->device, .carrier = true,
				      .neighbor = leaf },
			    .role = UF_NIC_COMPUTE,
			    .speed_mbps = 400000,
			    .watched = UF_TRUE,
			    .dcb = lossless(),
			    .neighbor_dcb = lossless(),
			    .neighbor_frame_size = 9216 });
		rig_stack(i, name, 9000, uf_sprintf(ARENA, "10.0.%zu.1", i));
	}
}

struct uf_netdev *rig_netdev(const char *name)
{
	return (struct uf_netdev *)uf_machine_netdev(&machine, name);
}

void rig_stack(size_t n, const char *interface, int64_t mtu, const char *address)
{
	uf_strings_add(ARENA, &PORT(n)->interfaces, interface);
	if (n < machine.nics.n)
		uf_strings_add(ARENA, &NIC(n)->seen.interfaces, interface);
	if (!rig_netdev(interface))
		UF_APPEND(ARENA, &machine.netdevs, { .name = interface, .mtu = mtu });
	if (!address)
		return;
	uf_strings_add(ARENA, &rig_netdev(interface)->addresses,
		       uf_sprintf(ARENA, "%s/24", address));
	UF_APPEND(ARENA, &PORT(n)->gids,
		  { .type = UF_ROCE_V2, .address = address, .interface = interface });
}

void rig_add_app(struct uf_dcb *dcb, int selector, int protocol, int priority)
{
	UF_APPEND(ARENA, &dcb->apps, { selector, protocol, priority });
}

void rig_pull(size_t n)
{
	PORT(n)->state = "DOWN";
	PORT(n)->physical_state = "Polling";
	PORT(n)->rate_mbps = 10000;
	if (n < machine.nics.n) {
		NIC(n)->seen.carrier = false;
		NIC(n)->seen.neighbor = (struct uf_neighbor){ 0 };
	}
}

const char *rig_verdict(const char *check)
{
	static const char *const words[] = { "unknown", "info", "warning", "minor", "critical" };
	struct uf_strings parts = { 0 };

	exam = (struct uf_exam){ .arena = &results };
	said = (struct uf_diagnosis){ 0 };
	uf_examine_machine(&exam, &machine);
	UF_EACH (one, exam.diagnoses) {
		assert_true(one->message && one->evidence);
		assert_true(one->remedy || (one->severity == UF_INFO && !one->unknown));
		if (!uf_same(one->check, check))
			continue;
		if (!parts.n)
			said = *one;
		uf_strings_add(&results, &parts,
			       uf_sprintf(&results, "%s %s",
					  words[one->unknown ? 0 : one->severity], one->subject));
	}
	return uf_or(uf_strings_join(&results, parts, "; "), "");
}

int rig_clear(void **state UF_UNUSED)
{
	uf_arena_free(&results);
	uf_arena_free(&machine.arena);
	machine = (struct uf_machine){ 0 };
	return 0;
}
