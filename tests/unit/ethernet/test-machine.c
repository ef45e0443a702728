#include "tests/unit/unit.h"

#include <libmnl/libmnl.h>
#include <linux/dcbnl.h>

#include "common/base/text.h"
#include "common/host/dcb.h"
#include "common/host/machine.h"
#include "common/machine/hearing.h"
#include "common/machine/queries.h"
#include "tests/unit/ethernet/tree.h"

#define IB "class/infiniband/"
#define UNUSED_GID "0000:0000:0000:0000:0000:0000:0000:0000"
#define LEFT "devices/pci0000:00/0000:00:01.0/0000:01:00.0/"

static struct uf_machine machine;

static int clean_up(void **state)
{
	uf_arena_free(&machine.arena);
	machine = (struct uf_machine){ 0 };
	return remove_root(state);
}

static void read_machine(const char *settings)
{
	struct uf_config *config = NULL;
	struct uf_error err;
	const char *text = uf_sprintf(&arena, "sysfsRoot: %s\n%s", root, settings);

	if (uf_config_parse("test", text, &config, &err) || uf_machine_read(config, &machine, &err))
		fail_msg("%s", err.text);
	uf_config_free(config);
}

static void gid(const char *device, int index, const char *text, const char *type)
{
	put(IB "%s/ports/1/gids/%d=%s", device, index, text);
	if (!type)
		return;
	put(IB "%s/ports/1/gid_attrs/types/%d=%s", device, index, type);
	put(IB "%s/ports/1/gid_attrs/ndevs/%d=lo", device, index);
}

static void pci(const char *path, unsigned vendor, unsigned class, int numa_node)
{
	put("%s/vendor=%#06x", path, vendor);
	put("%s/class=%#08x", path, class);
	put("%s/numa_node=%d", path, numa_node);
	put("bus/pci/devices/%s>%s", basename(path), path);
}

/* Every machine has the interface "lo", so it plays the NIC. */
static void roce(void)
{
	put(IB "mlx5_0/ports/1/link_layer=Ethernet");
	put(IB "mlx5_0/parent=lo");
	put("class/net/lo/speed=100000");
}

TEST(a_port_is_read_with_the_gids_that_are_in_use)
{
	roce();
	put(IB "mlx5_0/ports/1/state=4: ACTIVE");
	put(IB "mlx5_0/ports/1/rate=2.5 Gb/sec (1X SDR)");
	gid("mlx5_0", 0, UNUSED_GID, NULL);
	gid("mlx5_0", 2, "0000:0000:0000:0000:0000:ffff:0a01:000b", "IB/RoCE v1");
	gid("mlx5_0", 3, "0000:0000:0000:0000:0000:ffff:0a01:000b", "RoCE v2");
	gid("mlx5_0", 10, "fd00:0001:0000:0000:0000:0000:0000:0000", "RoCE v2");
	put(IB "mlx5_1/ports/1/link_layer=InfiniBand");
	gid("mlx5_1", 0, "fe80:0000:0000:0000:0002:c903:0000:0001", NULL);
	gid("mlx5_1", 1, "fe80:0000:0000:0000:0000:0000:0000:0000", NULL);
	put(IB "mlx5_2/ports/1/link_layer=InfiniBand");
	read_machine("rdmaNeighbor: {storageRdmaNicFilter: 'interface=lo;device=mlx5_2:1'}");
	require(machine.ports.n == 3 && machine.nics.n == 1 && machine.netdevs.n == 1);

	const struct uf_rdma_port *ports = machine.ports.items;

	assert_string_equal(ports[0].state, "ACTIVE");
	assert_int_equal(ports[0].rate_mbps, 2500);
	assert_int_equal(machine.nics.items[0].speed_mbps, 100000);
	assert_true(machine.netdevs.items[0].mtu > 0);
	assert_false(machine.nics.items[0].dcb.pfc_known);

	require(ports[0].gids.n == 3);
	assert_string_equal(ports[0].gids.items[0].type, "RoCE v1");
	assert_ptr_equal(uf_port_gid(ports, "lo", "10.1.0.11/24"), &ports[0].gids.items[1]);
	assert_ptr_equal(uf_port_gid(ports, "lo", "fd00:1::"), &ports[0].gids.items[2]);
	assert_null(uf_port_gid(ports, "lo", "10.1.0.110/24"));
	assert_null(uf_port_gid(ports, "eth0", "10.1.0.11/24"));

	require(ports[1].gids.n == 1);
	assert_string_equal(ports[1].gids.items[0].type, "InfiniBand");
	assert_true(ports[1].gids_read && !ports[2].gids_read && !ports[2].state);
	assert_int_equal(ports[0].role, UF_NIC_STORAGE);
	assert_int_equal(ports[1].role, UF_NIC_COMPUTE);
	assert_int_equal(ports[2].role, UF_NIC_STORAGE);
}

TEST(gpus_are_found_and_measured_from_a_nic)
{
	static const enum uf_pci_distance expected[] = { UF_PCI_SWITCHES, UF_PCI_ONE_SWITCH,
							 UF_PCI_ONE_CPU, UF_PCI_TWO_CPUS,
							 UF_PCI_UNKNOWN };

	roce();
	pci(LEFT "0000:02:00.0/0000:03:00.0", 0x15b3, 0x020000, 0);
	put(IB "mlx5_0/device>" LEFT "0000:02:00.0/0000:03:00.0");
	pci(LEFT "0000:02:01.0/0000:04:00.0/0000:05:00.0/0000:06:00.0", 0x10de, 0x030200, 0);
	pci(LEFT "0000:02:02.0/0000:07:00.0", 0x10de, 0x030200, 0);
	pci("devices/pci0000:20/0000:20:01.0/0000:21:00.0", 0x1002, 0x120000, 0);
	pci("devices/pci0000:80/0000:80:01.0/0000:81:00.0", 0x10de, 0x030000, 1);
	pci("devices/vmbus/pci0001:00/0001:00:00.0", 0x10de, 0x030200, -1);
	pci("devices/pci0000:00/0000:00:1c.0", 0x1a03, 0x030000, 0);
	pci("devices/pci0000:00/0000:00:1d.0", 0x10de, 0x068000, 0);
	read_machine("");
	require(machine.ports.n == 1 && machine.gpus.n == UF_COUNT(expected));

	const struct uf_pci *nic = &machine.ports.items[0].pci;

	assert_string_equal(nic->address, "0000:03:00.0");
	assert_int_equal(nic->vendor, 0x15b3);
	for (size_t i = 0; i < UF_COUNT(expected); i++)
		assert_int_equal(uf_pci_distance(nic, &machine.gpus.items[i]), expected[i]);
	assert_ptr_equal(uf_machine_nearest_gpu(&machine, nic), &machine.gpus.items[1]);
	assert_null(uf_machine_nearest_gpu(&machine, &(struct uf_pci){ .numa_node = -1 }));
}

TEST(the_chosen_switch_gives_the_frame_size_and_dcbx)
{
	struct uf_heard heard[] = {
		{ .chassis_id = "firmware", .ttl_s = 120, .frame_size = 1522 },
		{ "02:00:00:00:00:AA", "leaf", .ttl_s = 120, .frame_size = 9216 },
	};
	struct uf_listed_port port = { "ens1", { heard, UF_COUNT(heard), 0 } };
	struct uf_dcb *dcb = &heard[1].dcb;

	uf_dcb_take_tlv(&arena, dcb, 11, (uint8_t[]){ 0x08 }, 1);
	uf_dcb_take_tlv(&arena, dcb, 12, (uint8_t[]){ 0x00, 0x63, 0x12 }, 3);
	assert_false(dcb->pfc_known || dcb->apps_known);
	uf_dcb_take_tlv(&arena, dcb, 11, (uint8_t[]){ 0x08, 0x28 }, 2);
	uf_dcb_take_tlv(&arena, dcb, 12, (uint8_t[]){ 0x00, 0x63, 0x12, 0xb7 }, 4);

	UF_APPEND(&machine.arena, &machine.nics, { .seen = { .name = "ens1", .carrier = true } });
	UF_APPEND(&machine.arena, &machine.nics, { .seen = { .name = "ens2", .carrier = true } });
	uf_machine_hear(&machine, &(struct uf_listing){ .ports = { &port, 1, 0 } }, NULL);

	const struct uf_machine_nic *nics = machine.nics.items;

	require(nics && nics[0].neighbor_dcb.apps.n == 1);
	assert_string_equal(nics[0].seen.neighbor.hostname, "leaf");
	assert_int_equal(nics[0].neighbor_frame_size, 9216);
	assert_int_equal(nics[0].neighbor_dcb.pfc_enabled, 1 << 3 | 1 << 5);
	assert_memory_equal(nics[0].neighbor_dcb.apps.items, (&(struct uf_dcb_app){ 3, 4791, 3 }),
			    sizeof(struct uf_dcb_app));
	assert_true(nics[0].watched == UF_TRUE && nics[1].watched == UF_FALSE);
}

TEST(a_drivers_dcb_settings_are_told_from_its_peers)
{
	_Alignas(struct nlmsghdr) char buffer[1024];
	struct nlmsghdr *answer = mnl_nlmsg_put_header(buffer);
	struct dcb_app app = { IEEE_8021QAZ_APP_SEL_DSCP, .priority = 3, .protocol = 26 };

	mnl_nlmsg_put_extra_header(answer, sizeof(struct dcbmsg));
	mnl_attr_put_strz(answer, DCB_ATTR_IFNAME, "ens1");
	assert_false(uf_dcb_decode(&arena, answer).pfc_known);

	struct nlattr *ieee = mnl_attr_nest_start(answer, DCB_ATTR_IEEE);

	mnl_attr_put(answer, DCB_ATTR_IEEE_PFC, sizeof(struct ieee_pfc),
		     &(struct ieee_pfc){ .pfc_cap = 8, .pfc_en = 1 << 3 });

	struct nlattr *table = mnl_attr_nest_start(answer, DCB_ATTR_IEEE_APP_TABLE);

	mnl_attr_put(answer, DCB_ATTR_IEEE_APP, sizeof(app), &app);
	mnl_attr_nest_end(answer, table);
	mnl_attr_put(answer, DCB_ATTR_IEEE_PEER_PFC, sizeof(struct ieee_pfc),
		     &(struct ieee_pfc){ .pfc_en = 1 << 4 });
	mnl_attr_nest_end(answer, ieee);

	struct uf_dcb dcb = uf_dcb_decode(&arena, answer);

	require(dcb.pfc_known && dcb.apps_known && dcb.apps.n == 1);
	assert_int_equal(dcb.pfc_enabled, 1 << 3);
	assert_memory_equal(dcb.apps.items, (&(struct uf_dcb_app){ 5, 26, 3 }),
			    sizeof(struct uf_dcb_app));
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, make_root, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_port_is_read_with_the_gids_that_are_in_use),
		CASE(gpus_are_found_and_measured_from_a_nic),
		CASE(the_chosen_switch_gives_the_frame_size_and_dcbx),
		CASE(a_drivers_dcb_settings_are_told_from_its_peers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
