/* The variables for NCCL and UCX. */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/machine/environment.h"

static struct uf_machine machine;
static struct uf_arena *const arena = &machine.arena;
static struct uf_config config;
static struct uf_error err;

static int forget(void **state UF_UNUSED)
{
	uf_arena_free(arena);
	machine = (struct uf_machine){ 0 };
	config = (struct uf_config){ 0 };
	return 0;
}

/* The result lasts until the next port is added. */
static struct uf_rdma_port *add_port(const char *device, bool ethernet)
{
	struct uf_rdma_port *port = UF_PUSH(arena, &machine.ports);

	require(port);
	*port = (struct uf_rdma_port){ .device = device,
				       .number = 1,
				       .ethernet = ethernet,
				       .role = UF_NIC_COMPUTE,
				       .state = "ACTIVE",
				       .gids_read = true };
	if (ethernet)
		UF_APPEND(arena, &port->gids, { 1, "gid", UF_ROCE_V2, "fe80::1", "ens" });
	return port;
}

static struct uf_netdev *netdev_named(const char *name)
{
	UF_EACH (netdev, machine.netdevs)
		if (uf_same(netdev->name, name))
			return netdev;

	struct uf_netdev *netdev = UF_PUSH(arena, &machine.netdevs);

	require(netdev);
	netdev->name = name;
	return netdev;
}

/* As on mlx5, the slot before 'index' has the same address in RoCE v1. */
static void add_address(struct uf_rdma_port *port, const char *interface, const char *address,
			int index)
{
	uf_strings_add(arena, &port->interfaces, interface);
	uf_strings_add(arena, &netdev_named(interface)->addresses,
		       uf_sprintf(arena, "%s/24", address));
	if (!port->ethernet)
		return;
	UF_APPEND(arena, &port->gids, { index - 1, "gid", "RoCE v1", address, interface });
	UF_APPEND(arena, &port->gids, { index, "gid", UF_ROCE_V2, address, interface });
}

static void set_filter(struct uf_filter *filter, const char *text)
{
	require(!uf_filter_parse(arena, text, filter, &err));
}

/* With no 'variables', the choice must fail. With no 'warning', there must be none. */
static void expect(enum uf_library library, const char *variables, const char *warning)
{
	struct uf_environment chosen;
	struct uf_strings words = { 0 };

	assert_int_equal(uf_environment_choose(arena, &config, &machine, library, &chosen, &err),
			 variables ? 0 : -ENODEV);
	UF_EACH (pair, chosen.variables)
		uf_strings_add(arena, &words, uf_sprintf(arena, "%s=%s", pair->key, pair->value));
	assert_string_equal(uf_or(uf_strings_join(arena, words, " "), ""), uf_or(variables, ""));
	if (warning)
		assert_contains(uf_strings_join(arena, chosen.warnings, "\n"), warning);
	else
		assert_int_equal(chosen.warnings.n, 0);
}

TEST(rails_share_an_index)
{
	add_address(add_port("mlx5_1", true), "ens1", "10.1.0.5", 3);
	add_address(add_port("mlx5_10", true), "ens2", "10.2.0.5", 3);
	expect(UF_NCCL,
	       "NCCL_IB_HCA==mlx5_1:1,mlx5_10:1 NCCL_IB_GID_INDEX=3 NCCL_SOCKET_IFNAME==ens1,ens2",
	       NULL);
	expect(UF_UCX, "UCX_NET_DEVICES=mlx5_1:1,mlx5_10:1 UCX_IB_GID_INDEX=3", NULL);
}

TEST(ports_that_disagree_get_no_index)
{
	add_address(add_port("a", true), "ens1", "10.1.0.5", 3);
	add_address(add_port("b", true), "ens2", "10.2.0.5", 5);
	expect(UF_UCX, "UCX_NET_DEVICES=a:1,b:1", "a:1 needs 3, but b:1 needs 5");
}

TEST(a_filter_chooses_among_networks)
{
	struct uf_rdma_port *port = add_port("a", true);

	add_address(port, "bond0", "10.1.0.5", 3);
	add_address(port, "bond0.7", "fd00::5", 5);
	add_address(port, "bond0.7", "10.7.0.5", 9);
	expect(UF_NCCL, "NCCL_IB_HCA==a:1", "several networks (10.1.0.5 at 3, 10.7.0.5 at 9)");
	set_filter(&config.gpu_filter, "device=a");
	expect(UF_NCCL, "NCCL_IB_HCA==a:1", "cidr= in rdmaNeighbor.gpuRdmaNicFilter");
	set_filter(&config.gpu_filter, "interface=bond0.*");
	expect(UF_NCCL, "NCCL_IB_HCA==a:1 NCCL_IB_GID_INDEX=9 NCCL_SOCKET_IFNAME==bond0.7", NULL);
	set_filter(&config.gpu_filter, "cidr=10.1.0.0/16");
	expect(UF_NCCL, "NCCL_IB_HCA==a:1 NCCL_IB_GID_INDEX=3 NCCL_SOCKET_IFNAME==bond0", NULL);
	set_filter(&config.gpu_filter, "cidr=fd00::/8");
	expect(UF_UCX, "UCX_NET_DEVICES=a:1 UCX_IB_GID_INDEX=5", NULL);
}

TEST(a_second_address_matters_only_in_another_network)
{
	struct uf_rdma_port *port = add_port("a", true);

	add_address(port, "ens1", "10.1.0.5", 3);
	add_address(port, "ens1", "10.1.0.6", 5);
	expect(UF_UCX, "UCX_NET_DEVICES=a:1 UCX_IB_GID_INDEX=3", NULL);
	add_address(port, "ens1", "10.2.0.5", 7);
	expect(UF_UCX, "UCX_NET_DEVICES=a:1", "several networks");
}

TEST(a_port_with_no_gid_gives_way_to_one_that_has)
{
	add_port("a", true);
	expect(UF_UCX, "UCX_NET_DEVICES=a:1", "a:1 has no IP address with a RoCE v2 GID");
	add_address(add_port("b", true), "ens2", "10.2.0.5", 3);
	expect(UF_UCX, "UCX_NET_DEVICES=b:1 UCX_IB_GID_INDEX=3", "a:1 is left out: no IP address");
	machine.ports.items->gids_read = false;
	expect(UF_UCX, "UCX_NET_DEVICES=a:1,b:1", "a:1 has a GID table that cannot be read");
}

TEST(infiniband_needs_no_index_and_no_address)
{
	add_port("a", false);
	expect(UF_NCCL, "NCCL_IB_HCA==a:1", NULL);
	add_address(add_port("b", false), "ib1", "10.2.0.5", 0);
	expect(UF_NCCL, "NCCL_IB_HCA==a:1,b:1 NCCL_SOCKET_IFNAME==ib1", NULL);
}

TEST(the_link_layer_with_more_ports_wins)
{
	add_port("a", false);
	add_address(add_port("b", true), "ens1", "10.1.0.5", 3);
	expect(UF_NCCL, "NCCL_IB_HCA==a:1", "b:1 is left out: InfiniBand and RoCE do not mix");
	add_address(add_port("c", true), "ens2", "10.2.0.5", 3);
	expect(UF_UCX, "UCX_NET_DEVICES=b:1,c:1 UCX_IB_GID_INDEX=3", "a:1 is left out");
}

TEST(only_ucx_falls_back_on_storage_and_only_with_no_compute_nic)
{
	expect(UF_UCX, NULL, NULL);
	assert_contains(err.text, "no RDMA device");
	add_port("ignored", false)->role = UF_NIC_IGNORED;
	expect(UF_UCX, NULL, NULL);
	add_port("storage", false)->role = UF_NIC_STORAGE;
	expect(UF_UCX, "UCX_NET_DEVICES=storage:1", NULL);
	expect(UF_NCCL, NULL, NULL);
	assert_contains(err.text, "no compute NIC");
	add_port("down", false)->state = "DOWN";
	expect(UF_UCX, NULL, "down:1 is left out: its state is DOWN");
	add_port("unknown", false)->state = NULL;
	expect(UF_UCX, "UCX_NET_DEVICES=unknown:1", "down:1 is left out");
}

TEST(a_name_that_would_change_the_list_is_left_out)
{
	add_port("^a", true);
	add_port("a,b", true);
	add_address(add_port("c", true), "ens1,eth0", "10.1.0.5", 3);
	expect(UF_NCCL, "NCCL_IB_HCA==c:1 NCCL_IB_GID_INDEX=3", "a,b:1 is left out");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(rails_share_an_index, forget),
		cmocka_unit_test_teardown(ports_that_disagree_get_no_index, forget),
		cmocka_unit_test_teardown(a_filter_chooses_among_networks, forget),
		cmocka_unit_test_teardown(a_second_address_matters_only_in_another_network, forget),
		cmocka_unit_test_teardown(a_port_with_no_gid_gives_way_to_one_that_has, forget),
		cmocka_unit_test_teardown(infiniband_needs_no_index_and_no_address, forget),
		cmocka_unit_test_teardown(the_link_layer_with_more_ports_wins, forget),
		cmocka_unit_test_teardown(
			only_ucx_falls_back_on_storage_and_only_with_no_compute_nic, forget),
		cmocka_unit_test_teardown(a_name_that_would_change_the_list_is_left_out, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
