#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/host/inventory.h"
#include "tests/unit/ethernet/tree.h"

#define IB "class/infiniband/"
#define NET "class/net/"

static struct uf_report *inventory;

static int clean_up(void **state)
{
	uf_report_free(inventory);
	inventory = NULL;
	return remove_root(state);
}

static void netdev(const char *name, const char *pci)
{
	put("pci/%s/net/%s/device>pci/%s", pci, name, pci);
	put(NET "%s>pci/%s/net/%s", name, pci, name);
}

static void device(const char *name, const char *pci, const char *link_layer)
{
	put(IB "%s/ports/1/link_layer=%s", name, link_layer);
	if (pci)
		put(IB "%s/device>pci/%s", name, pci);
}

static void roce(const char *name, const char *interface, const char *pci)
{
	netdev(interface, pci);
	device(name, pci, "Ethernet");
}

static void stack(const char *upper, const char *lower)
{
	put(NET "%s/lower_%s>" NET "%s", upper, lower, lower);
	put(NET "%s/upper_%s>" NET "%s", lower, upper, upper);
}

static void bond(const char *name, const char *first, const char *second)
{
	put(NET "%s/bonding/slaves=%s %s", name, first, second);
	put(NET "%s/master>" NET "%s", first, name);
	put(NET "%s/master>" NET "%s", second, name);
	stack(name, first);
	stack(name, second);
}

static void read_inventory(const char *path)
{
	struct uf_error err;

	if (uf_inventory_read(path, &inventory, &err))
		fail_msg("%s", err.text);
}

/* A NIC is spelt DEVICE/BOND=INTERFACES, and an adapter DEVICE:PORT=INTERFACES. */
static void expect(const char *nics, const char *adapters)
{
	struct uf_strings found_nics = { 0 }, found_adapters = { 0 };

	read_inventory(root);
	UF_EACH (nic, inventory->nics) {
		assert_string_equal(nic->name, nic->interfaces.items[0]);
		uf_strings_add(&arena, &found_nics,
			       uf_sprintf(&arena, "%s/%s=%s", nic->rdma_device,
					  uf_or(nic->bond, ""),
					  uf_strings_join(&arena, nic->interfaces, ",")));
	}
	UF_EACH (adapter, inventory->adapters)
		uf_strings_add(&arena, &found_adapters,
			       uf_sprintf(&arena, "%s:%d=%s", adapter->device, (int)adapter->port,
					  uf_strings_join(&arena, adapter->interfaces, ",")));
	assert_string_equal(uf_strings_join(&arena, found_nics, " "), nics);
	assert_string_equal(uf_strings_join(&arena, found_adapters, " "), adapters);
}

TEST(physical_functions)
{
	roce("mlx5_10", "ens10", "0000:01:00.0");
	roce("rocep2s0f1", "ens2", "0000:02:00.1");
	put(NET "ens2/dev_port=1");
	put(IB "rocep2s0f1/node_guid=B8CE:f603:00a1:0002");
	netdev("eno1", "0000:03:00.0");
	expect("rocep2s0f1/=ens2 mlx5_10/=ens10", "mlx5_10:1=ens10 rocep2s0f1:1=ens2");
	assert_string_equal(inventory->nics.items->guid, "0xb8cef60300a10002");
}

TEST(a_card_with_one_infiniband_port_and_one_ethernet_port)
{
	device("mlx4_0", "0000:01:00.0", "InfiniBand");
	put(IB "mlx4_0/node_guid=0002:c903:0000:0010");
	put(IB "mlx4_0/ports/1/gids/0=fe80:0000:0000:0000:0002:c903:0000:0011");
	put(IB "mlx4_0/ports/2/link_layer=Ethernet");
	netdev("ib0", "0000:01:00.0");
	netdev("ib0.8001", "0000:01:00.0");
	netdev("ens1d1", "0000:01:00.0");
	put(NET "ens1d1/dev_port=1");
	expect("mlx4_0/=ens1d1", "mlx4_0:1=ib0,ib0.8001 mlx4_0:2=ens1d1");
	assert_string_equal(inventory->adapters.items->guid, "0x0002c90300000011");
	assert_string_equal(inventory->adapters.items->node_guid, "0x0002c90300000010");
}

TEST(dual_port_roce)
{
	roce("mlx5_0", "ens1f0", "0000:01:00.0");
	netdev("ens1f1", "0000:01:00.1");
	put(IB "mlx5_0/ports/2/link_layer=Ethernet");
	put(IB "mlx5_0/ports/2/gid_attrs/ndevs/0=ens1f1");
	expect("mlx5_0/=ens1f0 mlx5_0/=ens1f1", "mlx5_0:1=ens1f0 mlx5_0:2=ens1f1");
}

TEST(lag_under_a_vlan)
{
	roce("rocep1s0f0", "a", "0000:01:00.0");
	netdev("b", "0000:01:00.1");
	bond("bond3", "a", "b");
	stack("vlan7", "bond3");
	expect("rocep1s0f0/bond3=a,bond3,vlan7 rocep1s0f0/bond3=b,bond3,vlan7",
	       "rocep1s0f0:1=a,bond3,vlan7,b");
}

TEST(a_bond_without_lag)
{
	roce("mlx5_0", "a", "0000:01:00.0");
	roce("mlx5_1", "b", "0000:01:00.1");
	bond("bond0", "a", "b");
	expect("mlx5_0/bond0=a,bond0 mlx5_1/bond0=b,bond0", "mlx5_0:1=a,bond0 mlx5_1:1=b,bond0");
}

TEST(a_bond_with_a_member_that_has_no_rdma)
{
	roce("mlx5_0", "a", "0000:01:00.0");
	netdev("eno1", "0000:02:00.0");
	bond("bond0", "a", "eno1");
	expect("mlx5_0/bond0=a,bond0", "mlx5_0:1=a,bond0");
}

TEST(a_bridge_is_no_bond)
{
	roce("mlx5_0", "a", "0000:01:00.0");
	put(NET "br0/bridge/");
	put(NET "a/master>" NET "br0");
	expect("mlx5_0/=a,br0", "mlx5_0:1=a,br0");
}

TEST(soft_roce_on_a_bond)
{
	netdev("a", "0000:01:00.0");
	netdev("b", "0000:02:00.0");
	bond("bond0", "a", "b");
	device("rxe0", NULL, "Ethernet");
	put(IB "rxe0/parent=bond0");
	expect("rxe0/bond0=a,bond0 rxe0/bond0=b,bond0", "rxe0:1=a,bond0,b");
}

TEST(functions_and_representors_are_left_out)
{
	static const char *const ports[] = { "pf0", "pf0vf3", "pf0sf1", "c1pf0vf0" };

	roce("mlx5_0", "uplink", "0000:01:00.0");
	put(NET "uplink/phys_port_name=p0");
	for (size_t i = 0; i < UF_COUNT(ports); i++) {
		netdev(ports[i], "0000:01:00.0");
		put(NET "%s/phys_port_name=%s", ports[i], ports[i]);
		put(IB "mlx5_0/ports/%zu/link_layer=Ethernet", i + 2);
		put(IB "mlx5_0/ports/%zu/gid_attrs/ndevs/0=%s", i + 2, ports[i]);
	}
	roce("mlx5_1", "vf", "0000:01:00.2");
	put("pci/0000:01:00.2/physfn>pci/0000:01:00.0");
	roce("mlx5_2", "sf", "mlx5_core.sf.2");
	put("pci/mlx5_core.sf.2/sfnum=1");
	expect("mlx5_0/=uplink", "mlx5_0:1=uplink");
}

TEST(a_loop_in_the_stack_ends)
{
	roce("mlx5_0", "a", "0000:01:00.0");
	stack("b", "a");
	stack("a", "b");
	expect("mlx5_0/=a,b", "mlx5_0:1=a,b");
}

TEST(only_hardware_and_what_sits_on_ours_is_worth_a_rescan)
{
	roce("mlx5_0", "a", "0000:01:00.0");
	read_inventory(root);
	netdev("new", "0000:02:00.0");
	stack("vlan7", "a");
	put(NET "veth1/");
	stack("cni0", "veth1");
	assert_true(uf_inventory_may_gain(root, inventory, "new"));
	assert_true(uf_inventory_may_gain(root, inventory, "vlan7"));
	assert_false(uf_inventory_may_gain(root, inventory, "veth1"));
	assert_false(uf_inventory_may_gain(root, inventory, "cni0"));
}

TEST(a_host_without_the_driver_has_no_nics)
{
	netdev("eno1", "0000:01:00.0");
	expect("", "");
}

TEST(a_tree_that_cannot_be_read_is_not_an_empty_one)
{
	struct uf_error err;

	assert_int_equal(uf_inventory_read(root, &inventory, &err), -ENOENT);
	assert_contains(err.text, "sysfsRoot");
	put(IB "mlx5_0/ports/1/link_layer/");
	assert_int_equal(uf_inventory_read(root, &inventory, &err), -EISDIR);
	assert_contains(err.text, "mlx5_0/ports/1/link_layer");
}

TEST(the_tree_of_a_real_host)
{
	const char *corpus = getenv("UNIFABRIC_CORPUS");
	size_t infiniband = 0;

	if (!uf_or(corpus, NULL))
		skip();
	read_inventory(uf_sprintf(&arena, "%s/sysfs/h100-host", corpus));
	UF_EACH (adapter, inventory->adapters) {
		infiniband += uf_same(adapter->link_layer, "InfiniBand");
		assert_null(adapter->guid);
	}
	assert_int_equal(infiniband, 8);
	assert_int_equal(inventory->adapters.n, 9);
	assert_int_equal(inventory->nics.n, 0);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, make_root, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(physical_functions),
		CASE(a_card_with_one_infiniband_port_and_one_ethernet_port),
		CASE(dual_port_roce),
		CASE(lag_under_a_vlan),
		CASE(a_bond_without_lag),
		CASE(a_bond_with_a_member_that_has_no_rdma),
		CASE(a_bridge_is_no_bond),
		CASE(soft_roce_on_a_bond),
		CASE(functions_and_representors_are_left_out),
		CASE(a_loop_in_the_stack_ends),
		CASE(only_hardware_and_what_sits_on_ours_is_worth_a_rescan),
		CASE(a_host_without_the_driver_has_no_nics),
		CASE(a_tree_that_cannot_be_read_is_not_an_empty_one),
		CASE(the_tree_of_a_real_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
