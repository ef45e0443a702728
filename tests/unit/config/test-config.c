#include "tests/unit/unit.h"

#include <stdio.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/keys.h"
#include "common/config/yaml.h"

static struct uf_config *parse(const char *text)
{
	struct uf_config *config;
	struct uf_error err;

	if (uf_config_parse("f", text, &config, &err) < 0)
		fail_msg("%s", err.text);
	require(config);
	return config;
}

static void refused(const char *text, const char *message)
{
	struct uf_config *config;
	struct uf_error err;

	if (!uf_config_parse("f", text, &config, &err))
		fail_msg("accepted: %s", text);
	assert_null(config);
	assert_contains(err.text, message);
}

static void assert_defaults(struct uf_config *c)
{
	assert_null(c->node_name);
	assert_false(c->in_storage_node);
	assert_string_equal(c->sysfs_root, "/sys");
	assert_string_equal(c->state_dir, "/var/lib/unifabric");
	assert_int_equal(c->clusters.n, 1);
	assert_null(c->clusters.items[0].name);
	assert_null(c->clusters.items[0].kubeconfig);
	assert_string_equal(c->clusters.items[0].namespace, "unifabric");
	assert_int_equal(c->eligible, UF_ELIGIBLE_AUTO);
	assert_int_equal(c->metrics.port, 5025);
	assert_null(c->metrics.address);
	assert_true(c->enabled && c->derive.enable_groups && !c->derive.dry_run);
	assert_string_equal(c->derive.label_key, "dce.unifabric.io/scaleout-group");
	assert_int_equal(c->derive.restore_delay_ms, 10000);
	assert_int_equal(c->discovery_ms, 60000);
	assert_int_equal(c->forget_after_ms, 168 * 3600000);
	assert_true(!c->gpu_filter.n && !c->storage_filter.n);
	assert_true(!c->lldpd.socket && !c->lldpd.tx_interval_s && !c->lldpd.management_pattern &&
		    !c->lldpd.interfaces);
	assert_string_equal(c->infiniband.fabric, "ib0");
	assert_int_equal(c->infiniband.metrics.port, 5026);
	assert_string_equal(c->infiniband.metrics.address, "127.0.0.1");
	assert_true(!c->infiniband.kubeconfig && !c->infiniband.node_name_map &&
		    !c->infiniband.host_map && !c->infiniband.host_pattern);
	assert_int_equal(c->infiniband.hosts.patterns.n, 1);
	assert_string_equal(c->infiniband.hosts.patterns.items[0], "*");
	uf_config_free(c);
}

TEST(nothing_means_the_defaults)
{
	assert_defaults(parse(""));
	assert_defaults(parse("# only a comment\n---\n"));
	assert_defaults(parse("health:\nleader: {dryRun: ~}\nclusters:\nsysfsRoot: ''\n"));
}

TEST(the_example_has_every_key_at_its_default)
{
	struct uf_arena arena = { 0 };
	const char *path = uf_sprintf(&arena, "%s/conf/unifabric.yaml",
				      uf_or(getenv("UNIFABRIC_SOURCE"), "."));
	const struct uf_yaml *root;
	struct uf_config *config;
	struct uf_error err;
	char *text;

	require(!uf_config_load(path, &config, &err));
	assert_defaults(config);
	require(!uf_file_read(path, UF_YAML_SIZE_LIMIT, &text, &err));
	require(!uf_yaml_parse(&arena, path, text, &root, &err));
	for (const struct uf_key *key = uf_config_keys; key->path; key++) {
		struct uf_strings names = uf_strings_split(&arena, key->path, ".");
		const struct uf_yaml *node = root;

		UF_EACH (name, names) {
			const struct uf_yaml *child = NULL;

			UF_EACH (entry, node->entries)
				if (uf_same(entry->key, *name))
					child = entry->value;
			if (!child)
				fail_msg("the example lacks %s", key->path);
			require(node = child);
		}
	}
	free(text);
	uf_arena_free(&arena);
}

TEST(every_key_reaches_its_field)
{
	struct uf_config *c = parse(
		"nodeName: GPU_01\ninStorageNode: Yes\nsysfsRoot: /a\nstateDir: /b\n"
		"kubernetes: {kubeconfig: /c, namespace: ns}\n"
		"leader: {eligible: false, dryRun: TRUE}\nmetrics: {port: 0, address: '::1'}\n"
		"rdmaNeighbor:\n  enabled: false\n  enableScaleOutLeafGroup: 'off'\n"
		"  nodeTopoZoneLabelKey: topology.kubernetes.io/zone\n"
		"  timeToWaitSyncLLDPToFabricNode: 1m30s\n"
		"  gpuRdmaNicFilter: [interface=ens*, device=mlx5_0]\n"
		"  storageRdmaNicFilter: fabric=storage\n"
		"  lldpd: {socket: /d, txInterval: 2m, managementIPPattern: 10.*,\n"
		"          interfaces: [ens*, ' !ens2, eth0']}\n"
		"infiniband:\n  fabric: ib1\n  kubeconfig: /e\n  metrics: {port: 1, address: ''}\n"
		"  nodeNameMap: /f\n  hostMap: /g\n  hostPattern: ^(.*)-ib\n  hosts: [a*, b c]\n"
		"health: {restoreDelay: 0, forgetAfter: 1.5h}\n");

	assert_string_equal(c->node_name, "gpu-01");
	assert_true(c->in_storage_node && c->derive.dry_run);
	assert_false(c->enabled || c->derive.enable_groups);
	assert_string_equal(c->sysfs_root, "/a");
	assert_string_equal(c->state_dir, "/b");
	assert_string_equal(c->clusters.items[0].kubeconfig, "/c");
	assert_string_equal(c->clusters.items[0].namespace, "ns");
	assert_int_equal(c->eligible, UF_ELIGIBLE_NO);
	assert_int_equal(c->metrics.port, 0);
	assert_string_equal(c->metrics.address, "::1");
	assert_string_equal(c->derive.label_key, "topology.kubernetes.io/zone");
	assert_int_equal(c->discovery_ms, 90000);
	assert_int_equal(c->gpu_filter.n, 2);
	assert_int_equal(c->storage_filter.n, 1);
	assert_string_equal(c->lldpd.socket, "/d");
	assert_int_equal(c->lldpd.tx_interval_s, 120);
	assert_string_equal(c->lldpd.management_pattern, "10.*");
	assert_string_equal(c->lldpd.interfaces, "ens*,!ens2,eth0");
	assert_string_equal(c->infiniband.fabric, "ib1");
	assert_string_equal(c->infiniband.kubeconfig, "/e");
	assert_int_equal(c->infiniband.metrics.port, 1);
	assert_null(c->infiniband.metrics.address);
	assert_string_equal(c->infiniband.node_name_map, "/f");
	assert_string_equal(c->infiniband.host_map, "/g");
	assert_int_equal(c->infiniband.host_pattern->re_nsub, 1);
	assert_int_equal(c->infiniband.hosts.patterns.n, 3);
	assert_int_equal(c->derive.restore_delay_ms, 0);
	assert_int_equal(c->forget_after_ms, 5400000);
	uf_config_free(c);
}

TEST(rdma_neighbor_is_read_in_three_places)
{
	struct uf_config *c = parse(
		"features: {rdmaNeighbor: {enabled: no, timeToWaitSyncLLDPToFabricNode: 2m}}\n"
		"agent: {config: {rdmaNeighbor: {lldpd: {txInterval: 5, socket: /s}}}}\n"
		"agent.config: {rdmaNeighbor: {lldpd: {socket: /s}}}\n"
		"rdmaNeighbor: {enabled: false, timeToWaitSyncLLDPToFabricNode: 120s}\n");

	assert_false(c->enabled);
	assert_int_equal(c->discovery_ms, 120000);
	assert_int_equal(c->lldpd.tx_interval_s, 5);
	uf_config_free(c);
	refused("features:\n  rdmaNeighbor:\n    enabled: true\nrdmaNeighbor:\n  enabled: false\n",
		"f:5: rdmaNeighbor.enabled: \"false\" differs from \"true\" on line 3");
	refused("features:\n  health: {}\n", "\"health\" at the top level");
}

TEST(an_unknown_key_names_the_nearest)
{
	refused("\nhealth:\n  restorDelay: 1s\n",
		"f:3: unknown key \"restorDelay\" under health: the nearest known key is "
		"\"restoreDelay\"");
	refused("nodename: a", "is \"nodeName\"");
	refused("InfiniBand: {}", "is \"infiniband\"");
	refused("dryRun: true", "is \"dryRun\" under leader");
	refused("leader: {nodeName: a}", "is \"nodeName\" at the top level");
	refused("rdmaNeighbor: {txInterval: 1}", "is \"txInterval\" under rdmaNeighbor.lldpd");
	refused("rdmaNeighbor: {timeToWait: 1s}", "is \"timeToWaitSyncLLDPToFabricNode\"");
	refused("features: {rdmaNeighbour: {}}", "is \"rdmaNeighbor\"");
	refused("clusters:\n- {name: a, kubeConfig: b}", "f:2: unknown key \"kubeConfig\"");
}

TEST(a_bad_value_names_line_key_and_cause)
{
	refused("health:\n  restoreDelay: 10\n", "f:2: health.restoreDelay: 10 has no unit");
	refused("health: 10s", "f:1: health: expected lines of \"key: value\"");
	refused("- a", "but found a list");
	refused("nodeName: [a]", "nodeName: expected a single value");
	refused("nodeName: a b", "cannot name a Node");
	refused("leader: {dryRun: 1}", "neither true nor false");
	refused("leader: {eligible: maybe}", "not auto, true or false");
	refused("metrics: {port: 65536}", "from 0 to 65535");
	refused("metrics: {address: 'host:80'}", "not an IPv4 or IPv6 address");
	refused("kubernetes: {namespace: a.b}", "not a valid name");
	refused("kubernetes: {kubeconfig: ~/.kube/config}", "~ is not expanded");
	refused("infiniband: {fabric: ethernet}", "choose another name");
	refused("infiniband: {fabric: IB_0}", "not a valid name");
	refused("infiniband: {hostPattern: 'gpu.*'}", "there is no group");
	refused("infiniband: {hosts: \u201cgpu*\u201d}", "curly quote");
	refused("infiniband: {hosts: 'gpu[01-16]'}", "brackets match one character");
	refused("rdmaNeighbor: {nodeTopoZoneLabelKey: a/b/c}", "not a label key");
	refused("rdmaNeighbor: {nodeTopoZoneLabelKey: A.io/b}", "not a label key");
	refused("rdmaNeighbor: {nodeTopoZoneLabelKey: kubernetes.io/hostname}", "another use");
	refused("rdmaNeighbor: {nodeTopoZoneLabelKey: unifabric.io/deploy}", "another use");
	refused("rdmaNeighbor: {gpuRdmaNicFilter: ens*}", "does not start with interface=");
	refused("rdmaNeighbor: {lldpd: {txInterval: 1500ms}}", "whole number of seconds");
	refused("rdmaNeighbor: {lldpd: {txInterval: 0}}", "whole number of seconds");
}

TEST(clusters_are_named_and_stand_alone)
{
	struct uf_config *c = parse("kubernetes: {namespace: ns}\nclusters:\n"
				    "- {name: a, kubeconfig: /a}\n- {name: b, namespace: own}\n");

	assert_int_equal(c->clusters.n, 2);
	assert_string_equal(c->clusters.items[0].namespace, "ns");
	assert_string_equal(c->clusters.items[1].namespace, "own");
	uf_config_free(c);
	refused("clusters:\n- name: a\n- name: a\n", "f:3: clusters: two clusters are named a");
	refused("clusters:\n- kubeconfig: /a\n", "f:2: clusters: this cluster has no name");
	refused("clusters: {name: a}", "expected a list");
	refused("clusters: [{name: a}]\nkubernetes: {kubeconfig: /a}",
		"f:2: kubernetes.kubeconfig: cannot be set together with clusters");
	refused("clusters: [{name: a}]\ninfiniband: {kubeconfig: /a}", "together with clusters");
}

TEST(paths_start_from_the_file)
{
	static const char text[] = "\xef\xbb\xbfinfiniband:\r\n  hostMap: maps/hosts\r\n"
				   "  nodeNameMap: /names\r\n";
	char path[] = "/tmp/unifabric-test-XXXXXX";
	int fd = mkstemp(path);
	struct uf_config *config;
	struct uf_error err;

	require(write(fd, text, strlen(text)) == (ssize_t)strlen(text));
	close(fd);
	require(!uf_config_load(path, &config, &err));
	unlink(path);
	assert_string_equal(config->infiniband.host_map, "/tmp/maps/hosts");
	assert_string_equal(config->infiniband.node_name_map, "/names");
	uf_config_free(config);
	assert_int_equal(uf_config_load(path, &config, &err), -ENOENT);
	assert_contains(err.text, path);
}

TEST(an_override_changes_only_what_it_gives)
{
	struct uf_derive_config settings = { .dry_run = true,
					     .label_key = "a",
					     .restore_delay_ms = 5 };
	struct uf_arena arena = { 0 };
	struct uf_error err;

	assert_int_equal(uf_config_override_derive(&arena, "map", "leader: {dryRun: no}\nx: 1",
						   &settings, &err),
			 -EINVAL);
	assert_contains(err.text, "map:2:");
	require(!uf_config_override_derive(&arena, "map",
					   "nodeName: n\nrdmaNeighbor: {nodeTopoZoneLabelKey: b}",
					   &settings, &err));
	assert_true(settings.dry_run && !settings.enable_groups);
	assert_string_equal(settings.label_key, "b");
	assert_int_equal(settings.restore_delay_ms, 5);
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_means_the_defaults),
		cmocka_unit_test(the_example_has_every_key_at_its_default),
		cmocka_unit_test(every_key_reaches_its_field),
		cmocka_unit_test(rdma_neighbor_is_read_in_three_places),
		cmocka_unit_test(an_unknown_key_names_the_nearest),
		cmocka_unit_test(a_bad_value_names_line_key_and_cause),
		cmocka_unit_test(clusters_are_named_and_stand_alone),
		cmocka_unit_test(paths_start_from_the_file),
		cmocka_unit_test(an_override_changes_only_what_it_gives),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
