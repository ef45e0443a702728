/* Ceph's checks, on files in a scratch tree. Each test starts from a server with nothing wrong. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/stat.h>

#include "common/base/text.h"
#include "common/ceph/checks.h"
#include "common/host/ceph.h"
#include "tests/unit/scratch.h"

#define FSID "0b1c2d3e-1111-2222-3333-444455556666"
#define NETWORKS "public network = 10.1.0.0/24\ncluster network = 10.2.0.0/24, fd00::/64\n"
#define UCX                                                            \
	"[global]\nfsid = " FSID "\n" NETWORKS "ms_type = async+ucx\n" \
	"ms_async_ucx_device = mlx5_bond_0:1,mlx5_1:1 # both\nms_async_ucx_tls = rc_verbs,self\n"
#define RDMA                                                             \
	"[global]\npublic network = 10.1.0.0/24\nms type = async+rdma\n" \
	"ms async rdma device name = mlx5_bond_0\nms async rdma gid idx = 3\n"
#define UNIT "lib/systemd/system/ceph-osd@.service"
#define DROP_IN "etc/systemd/system/ceph-osd@.service.d/override.conf"
#define STOCK                                                                                  \
	"[Service]\nRestart=on-failure\nRestartSec=10\nStartLimitBurst=3\nStartLimitInterval=" \
	"30min\n"
#define MENDED "[Service]\nLimitMEMLOCK=infinity\nStartLimitBurst=20\n"
#define CEPHADM "var/lib/ceph/" FSID "/osd.7/"

static struct uf_arena arena;
static struct uf_machine machine;
static struct uf_ceph_config where;
static struct uf_ceph ceph;
static struct uf_exam exam;
static unsigned tree;

static const char *put(const char *name, const char *text)
{
	return uf_strdup(&arena, scratch_write(uf_sprintf(&arena, "%u/%s", tree, name), text));
}

static void new_tree(void)
{
	tree++;
	put("empty", "");
	where = (struct uf_ceph_config){
		.root = uf_strdup(&arena, scratch_path(uf_sprintf(&arena, "%u", tree)))
	};
}

static void add_port(const char *device, const char *interface, const char *address,
		     const char *gid)
{
	struct uf_rdma_port port = { .device = device,
				     .number = 1,
				     .ethernet = true,
				     .state = "ACTIVE",
				     .driver = "mlx5_core",
				     .gids_read = true };

	uf_strings_add(&arena, &port.interfaces, interface);
	UF_APPEND(&arena, &port.gids, { 0, "fe80::1", UF_ROCE_V2, "fe80::1", interface });
	UF_APPEND(&arena, &port.gids, { 2, gid, "RoCE v1", address, interface });
	UF_APPEND(&arena, &port.gids, { 3, gid, UF_ROCE_V2, address, interface });
	UF_APPEND(&arena, &machine.ports, port);
}

static int set_up(void **state UF_UNUSED)
{
	machine = (struct uf_machine){ 0 };
	add_port("mlx5_bond_0", "bond0", "10.1.0.5", "0000:0000:0000:0000:0000:ffff:0a01:0005");
	add_port("mlx5_1", "ens2", "10.2.0.5", "0000:0000:0000:0000:0000:ffff:0a02:0005");
	new_tree();
	put("var/lib/ceph/osd/ceph-0/whoami", "0\n");
	put("var/lib/ceph/osd/ceph-1/whoami", "1\n");
	put(UNIT, STOCK);
	put(DROP_IN, MENDED);
	where.dump = put("dump.json", "[]\n");
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	uf_arena_free(&ceph.arena);
	uf_arena_free(&arena);
	return 0;
}

/* Returns all that is said, a line each. With NULL, ceph.conf stays as it is. */
static const char *examine(const char *conf)
{
	struct uf_strings lines = { 0 };
	struct uf_error err;

	if (conf)
		put("etc/ceph/ceph.conf", conf);
	uf_arena_free(&ceph.arena);
	require(!uf_ceph_read(&where, &ceph, &err));
	exam = (struct uf_exam){ .arena = &arena };
	uf_examine_ceph(&exam, &ceph, &machine);
	UF_EACH (said, exam.diagnoses)
		uf_strings_add(&arena, &lines,
			       uf_sprintf(&arena, "%s%s %s: %s | %s | %s",
					  said->unknown ? "unknown " : "", said->check,
					  said->subject, said->message, said->evidence,
					  said->remedy));
	return uf_or(uf_strings_join(&arena, lines, "\n"), "");
}

#define assert_quiet(conf) assert_string_equal(examine(conf), "")

/* One thing is said, which starts with 'start' and holds 'part'. */
static void assert_says(const char *conf, const char *start, const char *part)
{
	const char *said = examine(conf);

	if (exam.diagnoses.n != 1 || !uf_after(said, start))
		fail_msg("expected only \"%s\", not: %s", start, said);
	assert_contains(said, part);
}

static void put_process(const char *arguments, size_t size, const char *limit)
{
	FILE *file = fopen(put("proc/42/cmdline", ""), "we");

	require(file && fwrite(arguments, size, 1, file) == 1 && !fclose(file));
	put("proc/42/comm", "ceph-osd\n");
	put("proc/42/limits",
	    uf_sprintf(&arena, "Limit  Soft  Hard\nMax locked memory    %s  %s  bytes\n", limit,
		       limit));
}

TEST(sound_servers_and_hosts_without_ceph_are_quiet)
{
	assert_quiet(UCX);
	assert_quiet(RDMA);
	put(DROP_IN, "");
	assert_quiet("[global]\nms_async_ucx_device = bond0\n");
	new_tree();
	assert_quiet(NULL);
	assert_null(uf_ceph_summarize(&arena, &ceph).fsid);
}

TEST(files_that_cannot_be_used)
{
	assert_says("[global]\nms_type = async+ucx", "ceph-config", "ceph.conf:2: the last line");
	assert_says(UCX "ms-Type = async+rdma\n", "ceph-config ms-Type", "Write ms_type");
	where.dump = NULL;
	assert_says(UCX, "unknown ceph-config monitors", "ms_cluster_type, ms_public_type");
	where.conf = where.root;
	assert_says(NULL, "unknown ceph-config", "Is a directory");
	where.conf = uf_sprintf(&arena, "%s/typo", where.root);
	assert_says(NULL, "unknown ceph-config", "typo: No such file");
}

TEST(a_named_pipe_is_not_waited_for)
{
	require(!remove(where.dump) && !mkfifo(where.dump, 0600));
	assert_contains(examine(UCX), "dump.json: this is a named pipe");
}

TEST(messenger_types_agree)
{
	assert_quiet(UCX "[osd.1]\nms_cluster_type = async+ucx\n");
	assert_quiet(UCX "[osd]\nms_cluster_type = async+posix\n");
	assert_says(UCX "[osd.1]\nms cluster type = async+posix\n",
		    "ceph-messenger ms_cluster_type", "between osd.1 and osd.0");
	assert_says(UCX "[osd.1]\nms_type = async\n", "ceph-messenger ms_type", "ceph.conf:9");
	assert_says(UCX "[mon]\nms_public_type = async+posix\n", "ceph-messenger ms_public_type",
		    "and mon,");
	assert_quiet(UCX "[mon]\nms_cluster_type = async+posix\n");
	assert_quiet(UCX "ms_public_type = async+ucx\n[client]\nms_type = async+posix\n"
			 "[mon]\nms_type = async+posix\n");
	assert_says(UCX "ms_public_type = async+ucx\n[osd.9]\nms_type = async+posix\n",
		    "ceph-messenger ms_type", "and osd.9,");
	assert_says("[global]\nms_type = ucx\n", "ceph-messenger ms_type", "names no messenger");
	put("dump.json", "[{\"section\": \"osd\", \"name\": \"ms_type\", \"value\": \"async+rdma\","
			 " \"mask\": \"host:some-other-host\"}]");
	assert_says("[global]\n", "ceph-messenger ms_type", "osd/host:some-other-host");
}

TEST(devices_exist_and_are_active)
{
	assert_says(UCX "[osd.1]\nms async ucx device = bond0 ; ours\n",
		    "ceph-device bond0: ms_async_ucx_device names bond0", "Write mlx5_bond_0:1 in");
	assert_says(UCX "ms_async_ucx_device = mlx5_9:1\n", "ceph-device mlx5_9:1",
		    "for osd.0, osd.1, client.admin");
	assert_says(UCX "ms_async_ucx_device = mlx5_1\n", "ceph-device", "needs DEVICE:PORT");
	assert_quiet(UCX "ms_async_ucx_device = all\n");
	assert_says(RDMA "ms_async_rdma_device_name = mlx5_1:1\n", "ceph-device",
		    "only one device");
	assert_says(RDMA "ms_async_rdma_port_num = 2\n", "ceph-device", "no port mlx5_bond_0:2");
	assert_says(RDMA "ms_async_rdma_device_name =\n", "ceph-device", "listed first");
	machine.ports.items[1].state = "DOWN";
	assert_says(UCX, "ceph-device mlx5_1:1", "not active");
	assert_quiet(RDMA);
	put(DROP_IN, MENDED "PrivateDevices=yes\n");
	assert_says(RDMA, "ceph-device ceph-osd@.service", "PrivateDevices=no");
	put(DROP_IN, MENDED);
	machine.ports.n = 0;
	assert_says("[global]\nms_type = async+rdma\n", "ceph-device", "no RDMA device");
}

TEST(sections_stand_in_for_daemons_that_have_no_folder)
{
	new_tree();
	assert_contains(examine("[osd.3]\nms_async_ucx_device = bond0\n"), "ceph-device bond0");
	assert_int_equal(uf_ceph_summarize(&arena, &ceph).devices.n, 0);
	assert_says("[osd.3]\nhost = some-other-host\nms_async_ucx_device = bond0\n",
		    "unknown ceph-config monitors", "ms_type");
}

TEST(rdma_for_replication_asks_nothing_of_the_public_network_or_of_clients)
{
	static const char conf[] = "[global]\n" NETWORKS "ms_async_rdma_device_name = mlx5_1\n"
				   "ms_async_rdma_cm = true\nms_cluster_type = async+rdma\n";

	where.dump = NULL;
	assert_says(conf, "unknown ceph-config monitors", "ms_public_type");
	new_tree();
	machine.ports.n = 1;
	assert_says(conf, "unknown ceph-config monitors", "ms_public_type");
}

TEST(devices_hold_the_addresses)
{
	assert_says(UCX "ms_async_ucx_device = mlx5_bond_0:1\n", "ceph-address cluster_network",
		    "Write mlx5_1:1");
	assert_says(UCX "ms_async_ucx_device = ^mlx5_bond_0:1\n", "ceph-address public_network",
		    "Write mlx5_bond_0:1");
	assert_quiet(UCX "ms_async_ucx_device = mlx5_bond_0:1\nms_cluster_type = async+posix\n");
	assert_quiet(UCX "[osd.0]\npublic addr = [v2:10.1.0.5:6800,v1:10.1.0.5:6801]\n");
	assert_says(UCX "[osd.0]\npublic addr = 10.1.0.6:6800\n", "ceph-address public_addr",
		    "for osd.0");
	assert_says(UCX "public network = front\n", "unknown ceph-address", "not made of IP");

	struct uf_netdev ipoib = { .name = "ens2" };

	machine.ports.items[1].ethernet = false;
	assert_says(UCX, "ceph-address cluster_network", "No device");
	uf_strings_add(&arena, &ipoib.addresses, "fd00::5/64");
	UF_APPEND(&arena, &machine.netdevs, ipoib);
	assert_quiet(UCX);
}

TEST(the_gid_is_that_of_the_address)
{
	assert_says(RDMA "ms_async_rdma_gid_idx = 0\n", "ceph-gid", "ms_async_rdma_gid_idx = 3");
	assert_says(RDMA "ms_async_rdma_gid_idx = 2\n", "ceph-gid", "has RoCE v1 10.1.0.5");
	assert_says(RDMA "ms_async_rdma_gid_idx = 9\n", "ceph-gid", "has no GID");
	assert_quiet(RDMA "ms_async_rdma_gid_idx = 0\nms_async_rdma_cm = true\n");
	assert_quiet(RDMA "ms_async_rdma_local_gid = 0000:0000:0000:0000:0000:FFFF:0A01:0005\n");
	assert_says(RDMA "ms_async_rdma_local_gid = 0000:0000:0000:0000:0000:ffff:0a01:0006\n",
		    "ceph-gid ms_async_rdma_local_gid", "ffff:0a01:0005");
}

TEST(the_transport_suits_the_devices)
{
	assert_says(UCX "ms_async_ucx_tls = tcp,self\n", "ceph-transport", "no RDMA transport");
	assert_says(UCX "ms_async_ucx_tls = ^ib\n", "ceph-transport", "no RDMA transport");
	assert_says(UCX "ms_async_ucx_tls = rc-verbs\n", "ceph-transport", "names rc-verbs");
	assert_quiet(UCX "ms_async_ucx_tls = ^tcp\n");
	assert_quiet(UCX "ms_async_ucx_tls = rc_x,ud_x:aux\n");
	machine.ports.items[1].driver = "hns3";
	assert_says(NULL, "ceph-transport", "the driver of mlx5_1 is hns3");
	assert_quiet(UCX);
	assert_says(RDMA "ms_async_rdma_type = iwarp\n", "ceph-transport", "speaks RoCE");
	assert_says(RDMA "ms_async_rdma_type = roce\n", "ceph-transport", "neither ib nor iwarp");
	assert_quiet(RDMA "ms_async_rdma_roce_ver = 2\n");
	assert_says(RDMA "ms_async_rdma_roce_ver = 2\nms_async_rdma_local_gid = ::ffff:10.1.0.5\n",
		    "ceph-transport", "roce_ver = 1");
}

TEST(locked_memory_is_not_capped)
{
	static const char arguments[] = "/usr/bin/ceph-osd\0-f\0--cluster\0ceph\0--id\0001";

	put(DROP_IN, "[Service]\nStartLimitBurst=20\n");
	assert_says(UCX, "ceph-memlock ceph-osd@.service", "systemd's default");
	put("etc/systemd/system.conf.d/rdma.conf", "[Manager]\nDefaultLimitMEMLOCK=infinity\n");
	assert_quiet(NULL);
	put("lib/systemd/system/ceph-osd@1.service.d/z.conf", "[Service]\nLimitMEMLOCK=64M:1G\n");
	assert_says(NULL, "ceph-memlock", "z.conf:2, for osd.1 |");
	assert_contains(exam.diagnoses.items->evidence, "65536 KiB");
	put("etc/systemd/system/ceph-osd@1.service.d/z.conf", "");
	assert_quiet(NULL);
	put_process(arguments, sizeof(arguments), "8388608");
	assert_says(NULL, "ceph-memlock",
		    "running process, for osd.1 | Run 'systemctl daemon-reload'");
	put_process(arguments, sizeof(arguments), "unlimited");
	assert_quiet(NULL);
}

TEST(units_outlast_a_slow_start)
{
	put(DROP_IN, "[Service]\nLimitMEMLOCK=infinity\n");
	assert_says(UCX, "ceph-restart ceph-osd@.service", "more than 30 s");
	put(DROP_IN, "[Service]\nLimitMEMLOCK=infinity\nStartLimitIntervalSec=0\n");
	assert_says(NULL, "ceph-restart", "StartLimitInterval=1800s");
	put(DROP_IN, "[Service]\nLimitMEMLOCK=infinity\n[Unit]\nStartLimitIntervalSec=0\n");
	assert_quiet(NULL);
	put(DROP_IN, "\xef\xbb\xbf[Service]\r\nLimitMEMLOCK = infinity\r\nRestartSec=1min 5s\r\n");
	assert_quiet(NULL);
	put(DROP_IN, MENDED "Restart=no\n");
	assert_says(NULL, "ceph-restart", "not started again");
	put(DROP_IN, MENDED "TimeoutStartSec=20\n");
	assert_says(NULL, "ceph-restart", "TimeoutStartSec=20s");
	require(!remove(put(UNIT, "")));
	assert_contains(examine(NULL), "unknown ceph-restart osd");
	assert_contains(examine(NULL), "unknown ceph-memlock osd");
}

TEST(polling_has_a_cost)
{
	assert_quiet(UCX "ms_async_ucx_event_polling = false\n");
	assert_says(UCX "ms_async_ucx_event_polling = True\nms_async_op_threads = 5\n",
		    "ceph-polling", "5 for each daemon");
	assert_int_equal(exam.diagnoses.items->severity, UF_INFO);
}

TEST(cephadm_has_files_for_each_daemon)
{
	static const char arguments[] = "/usr/bin/ceph-osd\0-n\0osd.7\0-f";

	new_tree();
	where.dump = put("dump.json", "[]");
	put(CEPHADM "config", UCX);
	put("etc/systemd/system/ceph-" FSID "@.service", STOCK MENDED);
	put(CEPHADM "unit.run", "podman run --ulimit memlock=-1:-1 activate\npodman run osd\n");
	assert_says(NULL, "unknown ceph-memlock", "extra_container_args");
	put_process(arguments, sizeof(arguments), "unlimited");
	assert_quiet(NULL);
	put(CEPHADM "unit.run", "podman run --ulimit=memlock=65536:65536 osd\n");
	assert_says(NULL, "ceph-memlock", "64 KiB");
	put(CEPHADM "unit.run", "podman run --ulimit nofile=9 --ulimit memlock=-1:-1 osd\n");
	assert_quiet(NULL);
	assert_false(uf_ceph_changed(&ceph));
	put("var/lib/ceph/" FSID "/mon.a/config", "[global]\n");
	assert_true(uf_ceph_changed(&ceph));
	assert_says(NULL, "ceph-messenger ms_type", "between osd.7 and mon.a");

	struct uf_ceph_devices summary = uf_ceph_summarize(&arena, &ceph);

	assert_string_equal(summary.fsid, FSID);
	assert_string_equal(uf_strings_join(&arena, summary.devices, " "), "mlx5_1 mlx5_bond_0");
	assert_string_equal(summary.messenger, "async+ucx");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(sound_servers_and_hosts_without_ceph_are_quiet),
		CASE(files_that_cannot_be_used),
		CASE(a_named_pipe_is_not_waited_for),
		CASE(messenger_types_agree),
		CASE(devices_exist_and_are_active),
		CASE(sections_stand_in_for_daemons_that_have_no_folder),
		CASE(rdma_for_replication_asks_nothing_of_the_public_network_or_of_clients),
		CASE(devices_hold_the_addresses),
		CASE(the_gid_is_that_of_the_address),
		CASE(the_transport_suits_the_devices),
		CASE(locked_memory_is_not_capped),
		CASE(units_outlast_a_slow_start),
		CASE(polling_has_a_cost),
		CASE(cephadm_has_files_for_each_daemon),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
