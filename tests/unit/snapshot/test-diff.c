#include "tests/unit/snapshot/moment.h"

#include "common/base/text.h"
#include "common/snapshot/diff.h"

static struct site *site;
static struct uf_snapshot *before;

static int start(void **state UF_UNUSED)
{
	site = site_new(3, 3);
	before = moment_of_scan(site);
	return 0;
}

static int stop(void **state UF_UNUSED)
{
	site_free(site);
	return 0;
}

static void assert_changes(const struct uf_snapshot *after, const char *wanted)
{
	struct uf_diff diff = uf_diff(&site->arena, before, after);
	const char *text = "";

	UF_EACH (change, diff.changes)
		text = uf_sprintf(&site->arena, "%s%s %s %s: %s > %s\n", text,
				  uf_change_kind_name(change->kind), change->type, change->subject,
				  uf_or(change->before, "-"), uf_or(change->after, "-"));
	UF_EACH (note, diff.notes)
		text = uf_sprintf(&site->arena, "%s(%s)\n", text, *note);
	assert_string_equal(text, wanted);
	assert_int_equal(uf_diff(&site->arena, after, after).changes.n, 0);
}

/* Each cable of 'old' goes to the same port of a new node. */
static void replace(uint64_t old, uint64_t new, const char *description)
{
	site_add(site, site_node(site, old)->node.kind, new, description);
	for (int port = 1; port <= SITE_PORTS; port++) {
		struct site_end peer = site_node(site, old)->peers[port];

		if (!peer.node)
			continue;
		site_pull(site, old, port);
		site_plug(site, new, port, peer.node, peer.port);
	}
}

TEST(new_names_change_no_cable)
{
	site_describe(site, SPINE, "core");
	for (unsigned rail = 0; rail < 3; rail++) {
		/* These two even exchange theirs. */
		site_describe(site, ADAPTER_GUID(1, rail),
			      uf_sprintf(&site->arena, "gpu-2 mlx5_%u", rail));
		site_describe(site, ADAPTER_GUID(2, rail),
			      uf_sprintf(&site->arena, "gpu-1 mlx5_%u", rail));
	}
	site_describe(site, ADAPTER_GUID(3, 0), "gpu-3 mlx5_9");
	site_describe(site, ADAPTER_GUID(3, 1), FACTORY_ADAPTER);
	assert_changes(moment_of_scan(site),
		       "renamed adapter 0x0000000000010310/1: gpu-3/mlx5_1 > 0x0000000000010310/1\n"
		       "renamed adapter gpu-3/mlx5_9: gpu-3/mlx5_0 > gpu-3/mlx5_9\n"
		       "renamed host gpu-1: gpu-2 > gpu-1\n"
		       "renamed host gpu-2: gpu-1 > gpu-2\n"
		       "renamed switch core: spine > core\n");
}

TEST(swapped_cables_are_moved_and_not_replaced)
{
	site_swap(site, LEAF_GUID(0), 1, LEAF_GUID(1), 1);
	site_swap(site, SPINE, 1, SPINE, 2);
	site_pull(site, LEAF_GUID(2), SITE_PORTS);
	site_plug(site, LEAF_GUID(2), 30, SPINE, 3);

	const char *wanted = "moved cable gpu-1/mlx5_0: leaf-0/1 > leaf-1/1\n"
			     "moved cable gpu-1/mlx5_1: leaf-1/1 > leaf-0/1\n"
			     "moved cable leaf-0/40: spine/1 > spine/2\n"
			     "moved cable leaf-1/40: spine/2 > spine/1\n"
			     "moved cable spine/3: leaf-2/40 > leaf-2/30\n";

	assert_changes(moment_of_cluster(site), wanted);
	assert_changes(moment_of_scan(site), wanted);
}

TEST(new_parts_in_old_places_are_replaced)
{
	replace(ADAPTER_GUID(2, 0), 0x900, "gpu-2 mlx5_0");
	replace(LEAF_GUID(1), 0x910, "Quantum Mellanox Technologies");

	const char *wanted =
		"replaced adapter gpu-2/mlx5_0: 0x0000000000010200 > 0x0000000000000900\n"
		"replaced switch 0x0000000000000910: 0x0000000000000210 (leaf-1) > "
		"0x0000000000000910\n";

	assert_changes(moment_of_cluster(site), wanted);
	assert_changes(moment_of_scan(site), wanted);
}

TEST(a_spine_is_known_by_leaves_that_were_replaced_too)
{
	replace(SPINE, 0x900, "a");
	replace(LEAF_GUID(0), 0x910, "b");
	replace(LEAF_GUID(1), 0x920, "c");
	assert_changes(moment_of_scan(site),
		       "replaced switch a: 0x0000000000000100 (spine) > 0x0000000000000900\n"
		       "replaced switch b: 0x0000000000000200 (leaf-0) > 0x0000000000000910\n"
		       "replaced switch c: 0x0000000000000210 (leaf-1) > 0x0000000000000920\n");
}

TEST(what_a_scan_lacks_a_cluster_has_as_down)
{
	for (unsigned rail = 0; rail < 3; rail++)
		site_pull(site, ADAPTER_GUID(1, rail), 1);
	site_pull(site, ADAPTER_GUID(2, 0), 1);

	struct uf_snapshot *whole = before, *broken = moment_of_cluster(site);

	assert_changes(broken, "degraded cable leaf-0/2 to gpu-2/mlx5_0: 4x NDR > down\n"
			       "degraded host gpu-1: up > down\n");
	assert_changes(moment_of_scan(site), "removed cable leaf-0/2 to gpu-2/mlx5_0: 4x NDR > -\n"
					     "removed host gpu-1: 3 cables > -\n");
	before = broken;
	assert_changes(whole, "recovered cable leaf-0/2 to gpu-2/mlx5_0: down > 4x NDR\n"
			      "recovered host gpu-1: down > up\n");
}

TEST(a_switch_stands_for_its_uplinks)
{
	site_add(site, UF_IB_SWITCH, 0x900, "spine-2");
	for (unsigned rail = 0; rail < 3; rail++)
		site_plug(site, LEAF_GUID(rail), 39, 0x900, rail + 1);

	struct uf_snapshot *after = moment_of_cluster(site);

	assert_changes(after, "added switch spine-2: - > 0x0000000000000900\n");
	before = after;
	site_pull_all(site, 0x900);
	assert_changes(moment_of_cluster(site), "degraded switch spine-2: up > down\n");
	assert_changes(moment_of_scan(site), "removed switch spine-2: 0x0000000000000900 > -\n");
}

TEST(a_slower_or_narrower_link_is_degraded)
{
	struct uf_snapshot *after = moment_of_scan(site);
	struct uf_port *ports = after->switches.items[1].status.ports.items;

	ports[0].speed = "EDR";
	ports[1].width = "2x";
	ports[2].width = "2x";
	ports[2].speed = "XDR";
	assert_changes(after, "degraded cable leaf-0/1 to gpu-1/mlx5_0: 4x NDR > 4x EDR\n"
			      "degraded cable leaf-0/2 to gpu-2/mlx5_0: 4x NDR > 2x NDR\n"
			      "changed cable leaf-0/3 to gpu-3/mlx5_0: 4x NDR > 2x XDR\n");
}

TEST(ethernet_adapters_are_known_by_what_the_hook_reports)
{
	struct uf_snapshot after = { .origin = UF_FROM_CLUSTER };

	*before = after;
	moment_add_roce(site, before, "a", "0xa", "leaf", "E1");
	moment_add_roce(site, before, "b", "0xb", "leaf", "E2");
	moment_add_roce(site, before, "c", "0xc", "leaf", "E3");
	moment_add_roce(site, before, "d", "0xd", "leaf", "E4");
	moment_add_roce(site, &after, "a", "0xa", "leaf", "E9");
	moment_add_roce(site, &after, "b", "0xf", "leaf", "E2");
	moment_add_roce(site, &after, "c", "0xc", "leaf", "E3")->facts.compute.items->name = "eth0";
	moment_add_roce(site, &after, "e", "0xd", "leaf", "E4");
	assert_changes(&after, "moved cable a/ens1: leaf/E1 > leaf/E9\n"
			       "replaced adapter b/ens1: 0xb > 0xf\n"
			       "renamed adapter c/eth0: c/ens1 > c/eth0\n"
			       "renamed host e: d > e\n");
}

TEST(a_scan_says_nothing_of_other_fabrics_whatever_it_is_called)
{
	struct uf_snapshot *after = moment_of_scan(site);

	before->origin = UF_FROM_CLUSTER;
	uf_snapshot_name_fabric(before, "compute");
	moment_add_roce(site, before, "roce-1", "0xa", "leaf", "E1");
	assert_changes(after,
		       "(fabric ethernet is not compared, since only the older side has it)\n");
	after->origin = UF_FROM_CLUSTER;
	assert_changes(after, "removed host roce-1: 1 cable > -\n"
			      "removed switch leaf: id-leaf > -\n");
}

static void describe_site(struct uf_snapshot *snapshot, const char *version, const char *engine)
{
	struct uf_arena *arena = &site->arena;
	struct uf_manager_report manager = { .fabric = "ib0" };
	struct uf_partition partition = { "jobs", .pkey = "0x0012" };
	struct uf_device_details device = { "ib0", "0x1", .name = "spine", .firmware = version };

	snapshot->origin = UF_FROM_CLUSTER;
	uf_strings_add(arena, &snapshot->parts, UF_PART_SETTINGS);
	UF_APPEND(arena, &snapshot->settings, { "health.restoreDelay", version });
	UF_APPEND(arena, &manager.options, { "routing_engine", engine });
	uf_strings_add(arena, uf_same(engine, "updn") ? &partition.full : &partition.limited,
		       "0x7");
	UF_APPEND(arena, &manager.partitions, partition);
	UF_APPEND(arena, &snapshot->managers, manager);
	UF_APPEND(arena, &device.ports, { .name = "1", .plug.serial = version });
	UF_APPEND(arena, &snapshot->details.devices, device);
}

TEST(settings_are_compared_where_both_sides_have_them)
{
	struct uf_snapshot *after = moment_of_scan(site);
	struct uf_arena *arena = &site->arena;

	describe_site(before, "1", "updn");
	describe_site(after, "2", "ftree");
	uf_strings_add(arena, &after->hosts.items[0].spec.accepted_leaves, "0x200");
	UF_APPEND(arena, &after->maintenances, { .meta.name = "fans", .spec.host = "gpu-1" });
	UF_APPEND(arena, &after->device_groups, { .meta.name = "unread" });
	uf_strings_add(arena, &before->parts, UF_PART_MAINTENANCES);
	uf_strings_add(arena, &after->parts, UF_PART_MAINTENANCES);
	uf_strings_add(arena, &after->parts, UF_PART_DEVICE_GROUPS);
	assert_changes(after, "replaced module spine/1: 1 > 2\n"
			      "added fabricmaintenance fans: - > host=gpu-1\n"
			      "changed fabricnode gpu-1 acceptedLeaves: - > 0x200\n"
			      "changed firmware spine: 1 > 2\n"
			      "changed opensm ib0 routing_engine: updn > ftree\n"
			      "changed partition ib0 0x0012 0x7: full > limited\n"
			      "changed setting config health.restoreDelay: 1 > 2\n");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(new_names_change_no_cable),
		CASE(swapped_cables_are_moved_and_not_replaced),
		CASE(new_parts_in_old_places_are_replaced),
		CASE(a_spine_is_known_by_leaves_that_were_replaced_too),
		CASE(what_a_scan_lacks_a_cluster_has_as_down),
		CASE(a_switch_stands_for_its_uplinks),
		CASE(a_slower_or_narrower_link_is_degraded),
		CASE(ethernet_adapters_are_known_by_what_the_hook_reports),
		CASE(a_scan_says_nothing_of_other_fabrics_whatever_it_is_called),
		CASE(settings_are_compared_where_both_sides_have_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
