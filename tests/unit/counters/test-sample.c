#include "tests/unit/unit.h"

#include <math.h>

#include "common/base/text.h"
#include "common/host/inventory.h"
#include "lldpd-hook/layout.h"
#include "lldpd-hook/series.h"
#include "tests/unit/counters/driver.h"
#include "tests/unit/ethernet/tree.h"

#define IB "class/infiniband/"
#define UID "1f0e4c1a-77b2-4c0e-9d55-0123456789ab"
#define IB_GUID "0x0002c90300000001"
#define ENS1                                                                                     \
	"nic=\"ens1\",rdma_device=\"mlx5_0\",role=\"compute\",switch=\"leaf-ens1\",switch_port=" \
	"\"e1\""

static struct uf_sample_order order;
static struct uf_sample sample;
static struct uf_layout layout;
static struct uf_host_facts stored;
static char *page;

static int64_t clock_ms(void)
{
	return 1234;
}

static void forget(void)
{
	uf_arena_free(&order.roster.arena);
	uf_arena_free(&sample.arena);
	uf_arena_free(&layout.arena);
	free(page);
	page = NULL;
}

static int set_up(void **state)
{
	int rc = make_root(state);

	driver = (struct driver){ 0 };
	stored = (struct uf_host_facts){ 0 };
	order = (struct uf_sample_order){ .sysfs_root = root,
					  .proc_root = uf_sprintf(&arena, "%s/proc", root),
					  .detail = UF_DETAIL_PORTS,
					  .clock = clock_ms };
	return rc;
}

static int clean_up(void **state)
{
	forget();
	return remove_root(state);
}

/* Each Ethernet NIC is up, and hears a leaf of its own. */
static void take(const char *settings)
{
	struct uf_host_facts own = { 0 };
	struct uf_report *report = NULL;
	struct uf_config *config = NULL;
	struct uf_error err;
	size_t size;

	forget();
	require(!uf_config_parse("test", settings, &config, &err));
	require(!uf_inventory_read(order.sysfs_root, &report, &err));
	UF_EACH (nic, report->nics)
		UF_APPEND(&arena, &own.compute,
			  { .name = nic->name,
			    .rdma_device = nic->rdma_device,
			    .state = UF_UP,
			    .neighbor = { .hostname = uf_sprintf(&arena, "leaf-%s", nic->name),
					  .switch_id = nic->name,
					  .port = "e1" } });
	order.roster = uf_roster_draw(report, config, &own, &stored);
	uf_report_free(report);
	uf_config_free(config);
	sample = uf_sample_take(&order);
	layout = uf_host_layout("gpu-1", &order.roster, &sample);

	FILE *out = open_memstream(&page, &size);

	require(out);
	assert_int_equal(uf_series_write(out, &order.roster, &sample, order.detail), 0);
	assert_int_equal(fclose(out), 0);
}

static size_t count(const char *part)
{
	size_t n = 0;

	for (const char *at = page; (at = strstr(at, part)); at++)
		n++;
	return n;
}

static struct uf_reading reading_of(const char *name)
{
	const struct uf_nic_sample *nic = uf_sample_nic(&sample, name);

	require(nic);
	return nic->reading;
}

static void add_roce(const char *device, const char *nic)
{
	put(IB "%s/ports/1/link_layer=Ethernet", device);
	put(IB "%s/ports/1/counters/port_xmit_data=1000", device);
	put(IB "%s/device/net/%s/", device, nic);
	put("class/net/%s/speed=200000", nic);
	put("class/net/%s/statistics/tx_bytes=7", nic);
	put("class/net/%s/statistics/rx_errors=3", nic);
}

static void add_mlx5_statistics(void)
{
	static struct uf_statistic statistics[] = {
		{ "tx_bytes", 7 },
		{ "tx_bytes_phy", 5000 },
		{ "rx_bytes_phy", 6000 },
		{ "rx_crc_errors_phy", 9 },
		{ "rx_pause_ctrl_phy", 40 },
		{ "rx_prio0_bytes", 6000 },
		{ "rx_prio1_bytes", 0 },
		{ "rx_prio3_discards", 0 },
		{ "rx_prio3_pause", 40 },
		{ "rx_prio3_pause_duration", 1500000 },
		{ "rx_prio3_pause_transition", 20 },
		{ "rx_prio8_pause", 1 },
		{ "tx_global_pause", 2 },
		{ "tx_pause_storm_error_events", 1 },
	};

	driver.statistics =
		(struct uf_statistics){ .items = statistics, .n = UF_COUNT(statistics) };
	driver.queues = 5000;
}

TEST(a_nic_is_counted_at_the_wire_and_by_priority)
{
	add_roce("mlx5_0", "ens1");
	add_mlx5_statistics();
	take("");

	struct uf_reading reading = reading_of("ens1");

	assert_int_equal(reading.at_ms, 1234);
	assert_int_equal(reading.values[UF_TX_BYTES], 5000);
	assert_int_equal(reading.values[UF_RX_ERRORS], 9);
	assert_int_equal(reading.values[UF_RX_PAUSES], 40);
	assert_int_equal(reading.values[UF_RX_PAUSED_US], 1500000);
	assert_contains(page, "unifabric_rdma_transmit_bytes_total{" ENS1 "} 4000\n");
	assert_contains(page, "_receive_pause_frames_total{" ENS1 ",priority=\"3\"} 40\n");
	assert_contains(page, "_receive_pause_seconds_total{" ENS1 ",priority=\"3\"} 1.5\n");
	assert_contains(page, "_transmit_pause_frames_total{" ENS1 ",priority=\"all\"} 2\n");
	assert_contains(page, "_receive_discards_total{" ENS1 ",priority=\"3\"} 0\n");
	assert_contains(page, "_pause_storms_total{" ENS1 "} 1\n");
	assert_int_equal(count("priority=\""), 5);

	require(layout.ports.n == 1 && layout.devices.n == 2);
	assert_int_equal(layout.ports.items[0].megabits, 200000);
	assert_string_equal(layout.devices.items[layout.ports.items[0].peer_device].name,
			    "leaf-ens1");

	order.detail = UF_DETAIL_FULL;
	take("");
	assert_int_equal(count("priority=\""), 6);
	order.detail = UF_DETAIL_DEVICES;
	take("");
	assert_int_equal(count("\nunifabric_"), 2);
	order.detail = UF_DETAIL_SUMMARY;
	take("");
	assert_int_equal(count("\nunifabric_"), 1);
	assert_int_equal(reading_of("ens1").values[UF_RX_ERRORS], 9);
}

TEST(without_wire_counters_rdma_is_added_to_the_kernels)
{
	add_roce("mlx5_0", "ens1");
	take("");
	assert_int_equal(reading_of("ens1").values[UF_TX_BYTES], 4007);
	assert_int_equal(reading_of("ens1").values[UF_RX_ERRORS], 3);

	put(IB "mlx5_0/ports/1/counters/port_xmit_data=N/A (no PMA)");
	take("");
	assert_int_equal(reading_of("ens1").given, UF_COUNTER_BIT(UF_RX_ERRORS));
	assert_null(sample.problem);

	driver.ethtool_errno = EIO;
	take("");
	assert_int_equal(reading_of("ens1").given, 0);
	assert_contains(sample.problem, "statistics of ens1: Input/output error");
}

TEST(a_bond_counts_once)
{
	add_roce("mlx5_bond_0", "ens1");
	put("class/net/bond0/bonding/slaves=ens1 ens2");
	put("class/net/ens1/master>class/net/bond0");
	put("class/net/ens2/master>class/net/bond0");
	add_mlx5_statistics();
	take("");
	assert_int_equal(count("\nunifabric_rdma_transmit_bytes_total"), 1);
	assert_contains(page, "{nic=\"ens1,ens2\",rdma_device=\"mlx5_bond_0\",role=\"compute\","
			      "switch=\"leaf-ens1,leaf-ens2\",switch_port=\"e1,e1\"} 4000\n");
	assert_int_equal(layout.ports.n, 2);
	assert_int_equal(reading_of("ens1").values[UF_TX_BYTES], 5000);
	assert_int_equal(reading_of("ens2").values[UF_TX_BYTES], 10000);
}

TEST(an_infiniband_port)
{
	put(IB "mlx4_0/ports/2/link_layer=InfiniBand");
	put(IB "mlx4_0/ports/2/gids/0=fe80:0000:0000:0000:0002:c903:0000:0001");
	put(IB "mlx4_0/ports/2/state=4: ACTIVE");
	put(IB "mlx4_0/ports/2/rate=40 Gb/sec (4X QDR)");
	put(IB "mlx4_0/ports/2/counters/symbol_error=65535");
	put(IB "mlx4_0/ports/2/counters/port_rcv_errors=255");
	put(IB "mlx4_0/ports/2/counters/link_downed/");
	put(IB "mlx4_0/ports/2/hw_counters/lifespan=10");
	put(IB "mlx4_0/ports/2/hw_counters/negative=-1");
	put(IB "mlx4_0/ports/2/hw_counters/huge=18446744073709551616");
	put(IB "mlx4_0/ports/2/hw_counters/a\"b=18446744073709551615");
	take("");
	assert_int_equal(reading_of("mlx4_0:2").saturated, UF_COUNTER_BIT(UF_SYMBOL_ERRORS));
	assert_contains(sample.problem, "link_downed: Is a directory");
	assert_contains(page, "saturated{nic=\"mlx4_0:2\",rdma_device=\"mlx4_0\",role=\"compute\","
			      "counter=\"symbol_error\"} 1\n");
	assert_int_equal(count("\nunifabric_rdma_driver_events_total"), 1);
	assert_contains(page, "counter=\"a\\\"b\"} 18446744073709551615\n");
	require(layout.ports.n == 1);
	assert_true(layout.ports.items[0].up && layout.ports.items[0].unlisted);
	assert_int_equal(layout.ports.items[0].megabits, 32000);
	assert_int_equal(layout.ports.items[0].lanes, 4);

	/* As its switch's port has it, without the bits of the line's code. */
	put(IB "mlx4_0/ports/2/rate=56 Gb/sec (4X FDR)");
	take("");
	assert_int_equal(layout.ports.items[0].megabits, 54544);
	put(IB "mlx4_0/ports/2/rate=1600 Gb/sec (4X GDR)");
	take("");
	assert_int_equal(layout.ports.items[0].megabits, 1600000);

	take("rdmaNeighbor: {gpuRdmaNicFilter: device=mlx5_9}");
	assert_string_equal(page, "");

	UF_APPEND(&arena, &stored.storage,
		  { .name = "mlx4_0:2",
		    .fabric = "ib1",
		    .guid = IB_GUID,
		    .neighbor = { .hostname = "leaf-9", .switch_id = "0x9", .port = "17" } });
	take("rdmaNeighbor: {gpuRdmaNicFilter: device=mlx5_9}");
	assert_contains(page, "role=\"storage\",switch=\"leaf-9\",switch_port=\"17\"");
}

static void add_process(uint32_t pid, const char *command, const char *cgroup, uint64_t queue_pairs)
{
	put("proc/%u/comm=%s", pid, command);
	put("proc/%u/cgroup=0::%s", pid, cgroup);
	UF_APPEND(&arena, &driver.claims, { NULL, pid, queue_pairs });
}

TEST(a_pods_virtual_function)
{
	add_roce("mlx5_0", "ens1");
	for (uint32_t i = 1; i <= 2; i++) {
		put("devices/0000:17:00.%u/physfn/net/ens1/", i);
		put(IB "mlx5_%u/device>devices/0000:17:00.%u", i, i);
		put(IB "mlx5_%u/ports/1/counters/port_rcv_data=25", i);
		UF_APPEND(&arena, &driver.uses, { uf_sprintf(&arena, "mlx5_%u", i), i, 9, i == 2 });
	}
	put("var/log/containers/train-0_ml_c-1.log>var/log/pods/ml_train-0_" UID "/c/0.log");
	add_process(100, "python", "/kubepods/pod" UID "/c", 3);
	add_process(101, "python", "/kubepods/pod" UID "/c", 4);
	UF_APPEND(&arena, &driver.claims, { "ib_core", 0, 1 });
	UF_APPEND(&arena, &driver.claims, { NULL, 0, 2 });
	UF_APPEND(&arena, &driver.claims, { NULL, 999, 3 });
	take("");
	assert_contains(page, "unifabric_vf_receive_bytes_total{" ENS1 ",vf=\"mlx5_1\",pci_address="
			      "\"0000:17:00.1\",pod_uid=\"" UID
			      "\",pod_namespace=\"ml\",pod_name=\"train-0\"} 100\n");
	assert_contains(page, "holder=\"process\",command=\"python\",pod_uid=\"" UID
			      "\",pod_namespace=\"ml\",pod_name=\"train-0\"} 7\n");
	assert_contains(page, "holder=\"kernel\",command=\"ib_core\"} 1\n");
	assert_contains(page, "holder=\"hidden\"} 5\n");
	assert_int_equal(count("mlx5_2"), 0);

	add_process(102, "python", "/kubepods/pod0123456789abcdef0123456789abcdef/c", 1);
	take("");
	assert_contains(page, "pci_address=\"0000:17:00.1\"} 100\n");
}

TEST(holders_are_bounded_and_add_up)
{
	add_roce("mlx5_0", "ens1");
	UF_APPEND(&arena, &driver.uses, { "mlx5_0", 0, 10100, false });
	for (uint32_t pid = 1; pid <= 100; pid++)
		add_process(pid, "rank", uf_sprintf(&arena, "/slurm/uid_1/job_%u", pid), 1);
	add_process(101, "greedy", "/", 10000);
	take("");
	assert_int_equal(count("\nunifabric_rdma_queue_pairs"), UF_HOLDER_LIMIT + 1);
	assert_contains(page, "command=\"rank\",slurm_job=\"1\"} 1\n");
	assert_contains(page, "command=\"greedy\"} 3996\n");
	assert_contains(page, "holder=\"other\"} 6073\n");
}

TEST(modules)
{
	add_roce("mlx5_0", "ens1");
	order.subject = UF_SAMPLE_MODULES;
	driver.module[0] = 0x11;
	driver.module[22] = 47;
	memcpy(driver.module + 196, "MT2243", 7);
	take("");
	require(sample.modules.n == 1);
	assert_true(sample.modules.items[0].reading.celsius == 47);
	require(sample.plugs.n == 1);
	assert_string_equal(sample.plugs.items[0].interface, "ens1");
	assert_string_equal(sample.plugs.items[0].serial, "MT2243");

	driver.module_errno = EIO;
	take("");
	require(sample.modules.n == 1);
	assert_true(isnan(sample.modules.items[0].reading.celsius) && !sample.modules_denied);
	assert_int_equal(sample.plugs.n, 0);

	driver.module_errno = EPERM;
	take("");
	assert_true(sample.modules_denied);
}

TEST(the_tree_of_a_real_host)
{
	const char *corpus = getenv("UNIFABRIC_CORPUS");

	if (!uf_or(corpus, NULL))
		skip();
	order.sysfs_root = uf_sprintf(&arena, "%s/sysfs/h100-host", corpus);
	take("");
	assert_null(sample.problem);
	assert_int_equal(count("\nunifabric_rdma_transmit_bytes_total"), 9);
	assert_int_equal(count("\nunifabric_rdma_port_events_total{nic=\"mlx5_0\""), 17);
	assert_int_equal(count("\nunifabric_rdma_driver_events_total{nic=\"mlx5_0\""), 25);
	assert_int_equal(count("lifespan"), 0);
	assert_int_equal(reading_of("mlx5_0").values[UF_TX_BYTES], 4 * 230442669431839);
	assert_int_equal(reading_of("mlx5_0").saturated, UF_COUNTER_BIT(UF_BUFFER_OVERRUNS));
	require(layout.ports.n == 8);
	assert_int_equal(layout.ports.items[0].megabits, 400000);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_nic_is_counted_at_the_wire_and_by_priority),
		CASE(without_wire_counters_rdma_is_added_to_the_kernels),
		CASE(a_bond_counts_once),
		CASE(an_infiniband_port),
		CASE(a_pods_virtual_function),
		CASE(holders_are_bounded_and_add_up),
		CASE(modules),
		CASE(the_tree_of_a_real_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
