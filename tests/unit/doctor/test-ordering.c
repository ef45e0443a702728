#include "tests/unit/doctor/rig.h"

#include "common/doctor/makers.h"
#include "contrib/cli/host/firmware.h"

#define CHECK "adaptive-routing"

/* Tests run at the top of the build tree. */
#define STAND_IN "tests/unit/doctor/.libs/" UF_MLX5_LIBRARY

TEST(a_switch_is_known_by_its_description)
{
	static const char *const rows[][2] = {
		{ "Cumulus Linux version 5.9 running on Nvidia SN5600", UF_SPECTRUM },
		{ "SONiC Software Version: SONiC.202305 - HwSku: ACS-MSN4700", UF_SPECTRUM },
		{ "Cumulus Linux version 3.7 running on Dell S4048", "Dell" },
		{ "Cisco Nexus Operating System (NX-OS) Software", "Cisco" },
		{ "Cumulus Linux version 5.9 running on QEMU", "" },
		{ "Ubuntu 24.04 Linux 6.8.0-1000-nvidia", "" },
		{ NULL, "" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++)
		assert_string_equal(uf_or(uf_switch_maker(rows[i][0]), ""), rows[i][1]);
}

TEST(a_connectx5_behind_another_makers_switch_gets_a_plain_no)
{
	rig_add_roce(2);
	for (size_t i = 0; i < 2; i++) {
		PORT(i)->pci.vendor = 0x15b3;
		PORT(i)->pci.device = 0x1017;
		NIC(i)->seen.neighbor.description = "Arista Networks EOS version 4.30";
	}
	assert_verdict(CHECK, "info eth0, eth1");
	assert_contains(said.message, "Adaptive routing is not supported: the ConnectX-5");
	assert_contains(said.message, "Arista");
	assert_contains(said.remedy, "NCCL_IB_ADAPTIVE_ROUTING=0");
}

TEST(a_spectrum_may_route_adaptively)
{
	rig_add_roce(1);
	assert_verdict(CHECK, "info eth0");
	assert_contains(said.message, "The ConnectX-7 can");
	assert_contains(said.remedy, "NCCL_IB_ADAPTIVE_ROUTING=1");
	assert_null(strstr(said.remedy, "NCCL_IB_OOO_RQ=1"));
	PORT(0)->ordering.placement = UF_PLACES_ALL;
	assert_verdict(CHECK, "info eth0");
	assert_contains(said.remedy, "NCCL_IB_OOO_RQ=1");
}

TEST(the_firmware_counts_for_more_than_the_model)
{
	rig_add_roce(1);
	PORT(0)->ordering.placement = UF_PLACES_IN_ORDER;
	assert_verdict(CHECK, "info eth0");
	assert_contains(said.message, "ConnectX-7 needs its packets in order");
	PORT(0)->ordering.placement = 0;
	PORT(0)->hca_type = "MT4117";
	assert_verdict(CHECK, "info eth0");
	assert_contains(said.message, "ConnectX-4 Lx needs its packets in order");
}

TEST(a_strange_nic_or_switch_is_unknown)
{
	rig_add_roce(2);
	PORT(0)->hca_type = NULL;
	NIC(1)->seen.neighbor.description = "Debian GNU/Linux 12";
	assert_verdict(CHECK, "unknown eth0; unknown eth1");
}

TEST(on_infiniband_only_the_firmware_can_tell)
{
	rig_add_infiniband(1);
	assert_verdict(CHECK, "unknown mlx5_0:1");
	PORT(0)->ordering.levels_known = true;
	assert_verdict(CHECK, "info mlx5_0:1");
	assert_contains(said.message, "no service level");
	uf_firmware_ask(&machine, STAND_IN);
	assert_verdict(CHECK, "info mlx5_0:1");
	assert_contains(said.remedy, "NCCL_IB_SL=1 ");
}

TEST(each_adapter_answers_for_itself)
{
	rig_add_infiniband(6);
	uf_firmware_ask(&machine, STAND_IN);
	assert_int_equal(PORT(0)->ordering.placement, UF_PLACES_ALL);
	assert_int_equal(PORT(0)->ordering.adaptive_levels, 1 << 1 | 1 << 8);
	assert_null(PORT(0)->ordering.problem);
	assert_int_equal(PORT(1)->ordering.placement, UF_PLACES_READS_WRITES);
	assert_false(PORT(1)->ordering.levels_known);
	assert_int_equal(PORT(2)->ordering.placement, UF_PLACES_IN_ORDER);
	assert_contains(PORT(3)->ordering.problem, "Permission denied");
	assert_contains(PORT(4)->ordering.problem, "Invalid argument");
	assert_contains(PORT(5)->ordering.problem, "No such device");
	for (size_t i = 3; i < 6; i++)
		assert_int_equal(PORT(i)->ordering.placement, 0);
}

TEST(a_refused_second_query_leaves_the_levels_unknown)
{
	rig_add_infiniband(1);
	PORT(0)->number = 2;
	uf_firmware_ask(&machine, STAND_IN);
	assert_int_equal(PORT(0)->ordering.placement, UF_PLACES_ALL);
	assert_false(PORT(0)->ordering.levels_known);
}

TEST(without_rdma_core_the_model_decides)
{
	rig_add_roce(3);
	PORT(1)->role = UF_NIC_IGNORED;
	PORT(2)->hca_type = NULL;
	uf_firmware_ask(&machine, "libabsent.so.1");
	assert_null(PORT(1)->ordering.problem);
	assert_null(PORT(2)->ordering.problem);
	assert_verdict(CHECK, "info eth0, eth1; unknown eth2");
	assert_contains(said.evidence, "libabsent.so.1");
	uf_firmware_ask(&machine, "libc.so.6");
	assert_contains(PORT(0)->ordering.problem, "ibv_close_device");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_switch_is_known_by_its_description),
		CASE(a_connectx5_behind_another_makers_switch_gets_a_plain_no),
		CASE(a_spectrum_may_route_adaptively),
		CASE(the_firmware_counts_for_more_than_the_model),
		CASE(a_strange_nic_or_switch_is_unknown),
		CASE(on_infiniband_only_the_firmware_can_tell),
		CASE(each_adapter_answers_for_itself),
		CASE(a_refused_second_query_leaves_the_levels_unknown),
		CASE(without_rdma_core_the_model_decides),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
