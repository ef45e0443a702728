#include "tests/unit/doctor/rig.h"

TEST(a_healthy_host_gets_two_lines)
{
	rig_add_roce(8);
	assert_verdict("gpu-distance", "info mlx5_0:1, mlx5_1:1, mlx5_2:1, mlx5_3:1, mlx5_4:1, "
				       "mlx5_5:1, mlx5_6:1, mlx5_7:1");
	assert_contains(said.evidence, "; mlx5_1:1: NIC 0000:10:00.0, GPU 0000:11:00.0; ");
	assert_verdict("adaptive-routing", "info eth0, eth1, eth2, eth3, eth4, eth5, eth6, eth7");
	assert_null(strstr(said.evidence, "eth0"));
	assert_int_equal(exam.diagnoses.n, 2);
}

TEST(a_partial_sysfs_gives_only_unknowns)
{
	rig_add_infiniband(9);
	machine.gpus.n = 0;
	UF_EACH (port, machine.ports)
		*port = (struct uf_rdma_port){ port->device, 1, port == PORT(8),
					       .role = port->role };
	assert_verdict("neighbor", "unknown mlx5_8:1");
	UF_EACH (one, exam.diagnoses)
		assert_true(one->unknown);
	assert_in_range(exam.diagnoses.n, 1, 10);
}

TEST(what_the_filters_leave_out_is_not_judged)
{
	rig_add_roce(1);
	rig_add_infiniband(1);
	rig_pull(0);
	PORT(1)->state = "INIT";
	NIC(0)->role = PORT(0)->role = PORT(1)->role = UF_NIC_IGNORED;
	assert_verdict("link", "");
	assert_int_equal(exam.diagnoses.n, 0);
}

TEST(link_on_ethernet)
{
	rig_add_roce(2);
	assert_verdict("link", "");
	PORT(0)->state = NULL;
	assert_verdict("link", "unknown eth0");
	PORT(0)->state = "DOWN";
	assert_verdict("link", "minor eth0");
	assert_contains(said.message, "mlx5_0 is not active");
	rig_pull(0);
	assert_verdict("link", "minor eth0");
	assert_contains(said.remedy, "ip link set dev eth0 up");
	assert_verdict("neighbor", "");
	assert_verdict("mtu", "");
	rig_netdev("eth0")->addresses.n = 0;
	assert_verdict("link", "info eth0");
	NIC(0)->seen.bond = "bond0";
	assert_verdict("link", "minor eth0");
}

TEST(link_on_infiniband)
{
	rig_add_infiniband(3);
	rig_stack(0, "ib0", 2044, "10.1.0.1");
	assert_verdict("link", "");
	assert_verdict("neighbor", "");
	assert_verdict("roce-gid", "");
	PORT(0)->state = "INIT";
	assert_verdict("link", "minor mlx5_0:1");
	assert_contains(said.message, "no subnet manager");
	assert_contains(said.remedy, "sminfo -C mlx5_0 -P 1");
	for (size_t i = 0; i < 3; i++)
		rig_pull(i);
	assert_verdict("link", "minor mlx5_0:1; info mlx5_1:1, mlx5_2:1");
}

TEST(neighbor)
{
	rig_add_roce(2);
	assert_verdict("neighbor", "");
	NIC(0)->seen.neighbor = NIC(1)->seen.neighbor = (struct uf_neighbor){ 0 };
	assert_verdict("neighbor", "warning eth0; warning eth1");
	assert_contains(said.message, "hears no switch");
	NIC(0)->watched = UF_FALSE;
	assert_verdict("neighbor", "warning eth0; warning eth1");
	assert_contains(said.remedy, "interface pattern PATTERN,eth0");
	machine.lldpd_problem = "lldpd is not running";
	assert_verdict("neighbor", "unknown eth0, eth1");
	assert_string_equal(said.evidence, "lldpd is not running");
	assert_verdict("mtu", "unknown eth0, eth1");
	assert_verdict("pfc", "unknown eth0, eth1");
	assert_verdict("dscp", "unknown eth0, eth1");
}

TEST(speed_is_compared_among_like_nics)
{
	rig_add_roce(2);
	rig_add_infiniband(2);
	PORT(2)->rate_mbps = PORT(3)->rate_mbps = 200000;
	assert_verdict("speed", "");
	NIC(0)->speed_mbps = 100000;
	PORT(3)->rate_mbps = 2500;
	assert_verdict("speed", "warning eth0; warning mlx5_3:1");
	assert_string_equal(said.message, "eth0 runs at 100 Gb/s, slower than its peers");
	assert_string_equal(said.evidence, "eth1 runs at 400 Gb/s");
	PORT(3)->role = UF_NIC_STORAGE;
	PORT(0)->board_id = "MT_0000000001";
	assert_verdict("speed", "info eth0");
	NIC(0)->speed_mbps = 0;
	assert_verdict("speed", "unknown eth0");
}

TEST(a_pulled_cable_changes_no_verdict_on_speed)
{
	for (size_t n = 2; n <= 5; n++)
		for (size_t slow = 1; slow <= n; slow++)
			for (size_t pulled = 1; pulled < n; pulled++) {
				rig_clear(NULL);
				rig_add_infiniband(n);
				for (size_t i = 0; i < slow; i++)
					PORT(i)->rate_mbps = 100000;
				rig_verdict("speed");

				struct uf_diagnosis before = said;

				assert_int_equal(before.severity == UF_WARNING, 2 * slow <= n);
				rig_pull(pulled);
				rig_verdict("speed");
				if (said.severity == UF_WARNING)
					assert_string_equal(said.message, before.message);
				else if (before.severity == UF_WARNING)
					assert_true(said.unknown &&
						    uf_after(said.subject, "mlx5_0:1"));
			}
}

TEST(spare_ports_do_not_hide_a_slow_one)
{
	rig_add_infiniband(8);
	for (size_t i = 4; i < 8; i++)
		rig_pull(i);
	assert_verdict("speed", "");
	PORT(0)->rate_mbps = 200000;
	assert_verdict("speed", "warning mlx5_0:1");
}

static void add_bond(void)
{
	rig_add_roce(2);
	for (size_t i = 0; i < 2; i++) {
		machine.netdevs.items[i].addresses.n = 0;
		NIC(i)->seen.bond = "bond0";
		rig_stack(i, "bond0", 9000, i ? "10.1.0.1" : NULL);
	}
}

TEST(bond_switch)
{
	add_bond();

	struct uf_neighbor *first = &NIC(0)->seen.neighbor, *second = &NIC(1)->seen.neighbor;

	assert_verdict("bond-switch", "");
	second->hostname = first->hostname;
	assert_verdict("bond-switch", "");
	second->mgmt_ip = first->mgmt_ip = "10.9.0.1";
	assert_verdict("bond-switch", "warning bond0");
	second->mgmt_ip = NULL;
	second->switch_id = first->switch_id;
	assert_verdict("bond-switch", "warning bond0");
	assert_contains(said.evidence, "eth1 is on port swp1 of leaf0");
	rig_pull(1);
	assert_verdict("bond-switch", "unknown bond0");
}

TEST(roce_gid)
{
	rig_add_roce(1);
	rig_stack(0, "v;7", 9000, "fd00::1");
	assert_verdict("roce-gid", "");
	PORT(0)->gids.items[1].type = "RoCE v1";
	assert_verdict("roce-gid", "warning v;7");
	assert_contains(said.remedy, "ip address add fd00::1/24 dev 'v;7'");
	PORT(0)->gids.n = 0;
	assert_verdict("roce-gid", "warning eth0; warning v;7");
	assert_contains(said.remedy, "devlink dev param show pci/0000:00:00.0");
	PORT(0)->gids_read = false;
	assert_verdict("roce-gid", "unknown eth0, v;7");
	rig_netdev("eth0")->addresses.n = rig_netdev("v;7")->addresses.n = 0;
	assert_verdict("roce-gid", "info eth0");
}

TEST(a_standby_member_and_iwarp_need_no_gid)
{
	add_bond();
	rig_add_roce(1);
	*PORT(2)->gids.items = (struct uf_gid){ .gid = "0007:4312:3456:0000:0000:0000:0000:0000" };
	assert_verdict("roce-gid", "");
}

TEST(mtu_by_what_the_switch_counts)
{
	static const struct {
		const char *description;
		int64_t frame_size, mtu;
		bool vlan;
		const char *verdict, *remedy;
	} rows[] = {
		{ "Cumulus Linux", 9216, 9216, true, "", NULL },
		{ "Cumulus Linux", 1500, 9000, false, "warning eth0", "dev eth0 mtu 1500" },
		{ "SONiC HwSku: Arista-7060", 9100, 9100, false, "", NULL },
		{ "Arista Networks EOS", 9236, 9214, true, "", NULL },
		{ "Juniper Networks", 1514, 1500, true, "", NULL },
		{ "Juniper Networks", 1514, 9000, false, "warning eth0", "dev eth0 mtu 1500" },
		{ "Juniper Networks", 9000, 9000, true, "warning eth0", "dev eth0.7 mtu 8978" },
		{ NULL, 9000, 9000, false, "unknown eth0", "ping -M do -s 8972" },
		{ NULL, 9014, 9000, false, "", NULL },
		{ NULL, 9014, 9000, true, "unknown eth0", "ping" },
		{ NULL, 1500, 1500, false, "", NULL },
		{ NULL, 9216, 1500, false, "info eth0", "4200" },
		{ NULL, 0, 9000, false, "unknown eth0", "Maximum Frame Size" },
		{ NULL, 9216, 0, false, "unknown eth0", "ip link show" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		rig_clear(NULL);
		rig_add_roce(1);
		NIC(0)->seen.neighbor.description = rows[i].description;
		NIC(0)->neighbor_frame_size = rows[i].frame_size;
		rig_netdev("eth0")->mtu = rows[i].mtu;
		if (rows[i].vlan)
			rig_stack(0, "eth0.7", rows[i].mtu, "10.7.0.1");
		assert_verdict("mtu", rows[i].verdict);
		if (rows[i].remedy)
			assert_contains(said.remedy, rows[i].remedy);
	}
}

TEST(mtu_is_that_of_the_interfaces_that_send)
{
	add_bond();
	NIC(0)->neighbor_frame_size = NIC(1)->neighbor_frame_size = 1500;
	assert_verdict("mtu", "warning eth0; warning eth1");
	assert_contains(said.remedy, "ip link set dev bond0 mtu 1500");
	rig_netdev("bond0")->addresses.n = 0;
	rig_stack(0, "bond0.7", 1500, "10.7.0.1");
	rig_stack(1, "bond0.7", 1500, NULL);
	assert_verdict("mtu", "");
}

TEST(pfc)
{
	rig_add_roce(1);

	struct uf_dcb *ours = &NIC(0)->dcb, *theirs = &NIC(0)->neighbor_dcb;

	assert_verdict("pfc", "");
	theirs->pfc_enabled = 1 << 3 | 1 << 4;
	assert_verdict("pfc", "info eth0");
	rig_add_app(theirs, 3, 4791, 4);
	assert_verdict("pfc", "warning eth0");
	assert_contains(said.remedy, "dcb pfc set dev eth0 prio-pfc all:off 3:on 4:on");
	theirs->apps.n = ours->pfc_enabled = 0;
	assert_verdict("pfc", "warning eth0");
	assert_contains(said.message, "are 3 4, and the NIC's are none");
	theirs->pfc_enabled = 0;
	assert_verdict("pfc", "");
	theirs->pfc_known = false;
	assert_verdict("pfc", "unknown eth0");
	theirs->pfc_known = true;
	ours->pfc_known = false;
	assert_verdict("pfc", "unknown eth0");
}

TEST(dscp_against_the_values_of_the_switch)
{
	rig_add_roce(1);
	rig_add_app(&NIC(0)->neighbor_dcb, 5, 48, 6);
	assert_verdict("dscp", "");
	rig_add_app(&NIC(0)->neighbor_dcb, 5, 46, 1);
	assert_verdict("dscp", "info eth0");
	NIC(0)->dcb.apps.items->priority = 0;
	assert_verdict("dscp", "warning eth0");
	assert_string_equal(said.remedy, "dcb app replace dev eth0 dscp-prio 26:3 46:1");
	NIC(0)->dcb.apps.n = 0;
	assert_verdict("dscp", "warning eth0");
	assert_contains(said.evidence, "does not trust DSCP");
	NIC(0)->dcb.apps_known = false;
	assert_verdict("dscp", "unknown eth0");
}

TEST(dscp_when_the_switch_names_only_the_priority_of_roce)
{
	rig_add_roce(1);
	*NIC(0)->neighbor_dcb.apps.items = (struct uf_dcb_app){ 3, 4791, 3 };
	assert_verdict("dscp", "unknown eth0");
	NIC(0)->dcb.apps.n = 0;
	assert_verdict("dscp", "warning eth0");
	assert_contains(said.remedy, "dcb app replace dev eth0 dscp-prio 26:3");
	rig_stack(0, "eth0.7", 9000, "10.7.0.1");
	assert_verdict("dscp", "unknown eth0");
}

TEST(gpu_distance)
{
	rig_add_infiniband(2);
	machine.gpus.n = 1;
	PORT(1)->pci.numa_node = 1;
	assert_verdict("gpu-distance", "info mlx5_0:1; info mlx5_1:1");
	rig_pull(0);
	assert_verdict("gpu-distance", "info mlx5_1:1");
	assert_contains(said.message, "SYS");
	PORT(0)->role = UF_NIC_STORAGE;
	assert_verdict("gpu-distance", "warning mlx5_1:1");
	PORT(1)->pci.numa_node = -1;
	assert_verdict("gpu-distance", "unknown mlx5_1:1");
	machine.gpus.n = 0;
	assert_verdict("gpu-distance", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_healthy_host_gets_two_lines),
		CASE(a_partial_sysfs_gives_only_unknowns),
		CASE(what_the_filters_leave_out_is_not_judged),
		CASE(link_on_ethernet),
		CASE(link_on_infiniband),
		CASE(neighbor),
		CASE(speed_is_compared_among_like_nics),
		CASE(a_pulled_cable_changes_no_verdict_on_speed),
		CASE(spare_ports_do_not_hide_a_slow_one),
		CASE(bond_switch),
		CASE(roce_gid),
		CASE(a_standby_member_and_iwarp_need_no_gid),
		CASE(mtu_by_what_the_switch_counts),
		CASE(mtu_is_that_of_the_interfaces_that_send),
		CASE(pfc),
		CASE(dscp_against_the_values_of_the_switch),
		CASE(dscp_when_the_switch_names_only_the_priority_of_roce),
		CASE(gpu_distance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
