#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "tests/unit/derive/tree.h"

#define assert_tiers(tree, names, tiers) assert_string_equal(tree_tiers(tree, names), tiers)
#define assert_shape(tree, shape) assert_string_equal(tree_shape(tree), shape)

enum { HOSTS = 8, POD_B = 2 * HOSTS };

/* Two pods, each of two groups on two rails, under two planes of cores. */
static struct tree two_pods(void)
{
	struct tree tree = { 0 };

	tree_add_hosts(&tree, HOSTS, "a1 a2");
	tree_add_hosts(&tree, HOSTS, "a3 a4");
	tree_add_hosts(&tree, HOSTS, "b1 b2");
	tree_add_hosts(&tree, HOSTS, "b3 b4");
	tree_cable(&tree, "a1 a2 a3 a4", "A1 A2");
	tree_cable(&tree, "b1 b2 b3 b4", "B1 B2");
	tree_cable(&tree, "A1 B1", "C1");
	tree_cable(&tree, "A2 B2", "C2");
	tree_derive(&tree);
	return tree;
}

static struct uf_strings paths(struct tree *tree)
{
	struct uf_strings all = { 0 };

	for (size_t i = 0; i < tree->hosts.n; i++)
		uf_strings_add(&tree->arena, &all, tree_path(tree, i));
	return all;
}

/* Derives, and checks the hosts that were there before, but for 'moved'. */
static void assert_paths_stay(struct tree *tree, struct uf_strings before, size_t moved)
{
	tree_derive(tree);
	tree_shape(tree);
	for (size_t i = 0; i < before.n; i++)
		if (i != moved)
			assert_string_equal(tree_path(tree, i), before.items[i]);
}

static const char *domain(const struct tree *tree, size_t host, size_t tier)
{
	return tree->hosts.items[host].verdict.tiers.items[tier - 1];
}

TEST(domains_are_the_groups_that_share_switches)
{
	struct tree tree = two_pods();

	assert_tiers(&tree, "a1 b4 A1 B2 C1 C2", "1 1 2 2 3 3");
	assert_shape(&tree, "4 2 1");
	assert_string_equal(domain(&tree, 0, 2), domain(&tree, HOSTS, 2));
	assert_true(uf_is_group_name(domain(&tree, 0, 3)));
	tree_free(&tree);
}

TEST(a_tier_that_is_lacking_repeats_the_one_below_or_is_the_fabric)
{
	struct tree tree = { 0 };

	tree_add_hosts(&tree, 2, "a");
	tree_add_hosts(&tree, 2, "b");
	tree_cable(&tree, "a", "a b");
	tree_derive(&tree);
	assert_tiers(&tree, "a b", "1 1");
	assert_string_equal(strchr(tree_path(&tree, 0), '/'), "/ib0/ib0");

	tree_cable(&tree, "a b", "A");
	tree_derive(&tree);
	assert_shape(&tree, "2 1 1");
	assert_true(uf_is_group_name(domain(&tree, 0, 2)));
	assert_string_equal(domain(&tree, 0, 3), domain(&tree, 0, 2));
	tree_free(&tree);
}

TEST(a_fabric_name_that_is_no_label_is_not_used)
{
	struct uf_nic nic = { .fabric = "a b\n" };
	struct uf_host_facts facts = { .compute = { &nic, .n = 1 } };

	assert_string_equal(uf_tier_label(&facts, &(struct uf_host_verdict){ 0 }, 1), UF_ETHERNET);
}

TEST(hosts_on_a_spine_or_a_core_are_placed_and_make_no_leaf)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);
	size_t on_spine = tree_add_hosts(&tree, 3, "B1"), on_core = tree_add_hosts(&tree, 2, "C1");

	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "b1 B1 C1", "1 2 3");
	assert_string_equal(domain(&tree, on_spine, 2), domain(&tree, POD_B, 2));
	assert_string_equal(domain(&tree, on_core, 2), domain(&tree, on_core, 1));
	assert_string_equal(domain(&tree, on_core, 3), domain(&tree, 0, 3));
	tree_free(&tree);
}

TEST(leaves_with_few_hosts_or_none_are_leaves)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	tree_cable(&tree, "few none", "A1 A2");
	tree_cable(&tree, "stub", "B1");
	tree_cable(&tree, "chained", "b1");

	size_t few = tree_add_hosts(&tree, 1, "few"), chained = tree_add_hosts(&tree, 2, "chained");

	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "few none stub chained", "1 1 1 1");
	assert_string_equal(domain(&tree, few, 2), domain(&tree, 0, 2));
	assert_string_equal(domain(&tree, chained, 2), domain(&tree, POD_B, 2));
	tree_free(&tree);
}

TEST(an_island_folds_back_down_with_hosts_or_without)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	tree_cable(&tree, "m1 m2", "M");
	tree_cable(&tree, "M", "C1 C2");
	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "C1 M m1 m2", "3 2 1 1");

	tree_add_hosts(&tree, 2, "m1");
	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "C1 M m1 m2", "3 2 1 1");
	assert_shape(&tree, "5 3 1");
	tree_free(&tree);
}

TEST(a_border_leaf_on_the_cores_makes_them_no_spines)
{
	for (size_t hosts = 1; hosts <= (size_t)2 * HOSTS; hosts *= 2) {
		struct tree tree = two_pods();
		struct uf_strings before = paths(&tree);
		size_t border = tree_add_hosts(&tree, hosts, "border");

		tree_cable(&tree, "border", "C1 C2");
		assert_paths_stay(&tree, before, SIZE_MAX);
		assert_tiers(&tree, "border a1 A1 C1 C2", "1 1 2 3 3");
		assert_string_equal(domain(&tree, border, 3), domain(&tree, 0, 3));
		tree_free(&tree);
	}
}

TEST(a_fourth_tier_is_one_that_joins_cores)
{
	struct tree tree = two_pods();

	tree_add_hosts(&tree, HOSTS, "x1");
	tree_add_hosts(&tree, HOSTS, "y1");
	tree_cable(&tree, "x1", "X");
	tree_cable(&tree, "y1", "Y");
	tree_cable(&tree, "X Y", "D");
	tree_cable(&tree, "C1 C2 D", "top");
	tree_derive(&tree);
	assert_tiers(&tree, "D C1 top", "3 3 4");
	assert_shape(&tree, "6 4 2 1");
	tree_free(&tree);
}

TEST(one_host_merges_no_domains_and_changes_no_other_label)
{
	static const char *const places[] = { "a1 b1", "spare-a spare-b", "A1 B1",
					      "C1",    "A1 a2",		  "spare-b",
					      "b1 b2", "C2 a1",		  "a1 a2" };
	struct tree tree = two_pods();

	tree_cable(&tree, "spare-a", "A1 A2");
	tree_cable(&tree, "spare-b", "B1 B2");

	struct uf_strings before = paths(&tree);

	for (size_t i = 0; i < UF_COUNT(places); i++) {
		tree_recable(&tree, 0, places[i]);
		assert_paths_stay(&tree, before, 0);
		assert_tiers(&tree, "a1 spare-a A1 B1 C1 C2", "1 1 2 2 3 3");
	}
	assert_string_equal(tree_path(&tree, 0), before.items[0]);
	tree_free(&tree);
}

TEST(a_pair_of_service_hosts_merges_no_pods)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	tree_cable(&tree, "spare-a", "A1 A2");
	tree_cable(&tree, "spare-b", "B1 B2");
	tree_add_hosts(&tree, 2, "spare-a spare-b");
	tree_add_hosts(&tree, 2, "A1 B1");
	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_shape(&tree, "6 2 1");
	tree_free(&tree);
}

TEST(a_host_counts_once_however_many_ports_it_has)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	tree_add_hosts(&tree, 1, "C1 C1 C1 C1 C1 C1 C1 C1");
	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "C1 C2", "3 3");
	tree_free(&tree);
}

TEST(a_few_full_leaves_make_no_cores_of_the_rest)
{
	struct tree tree = { 0 };

	tree_add_hosts(&tree, HOSTS, "a b");
	tree_add_hosts(&tree, HOSTS, "c d");
	tree_add_hosts(&tree, (size_t)2 * HOSTS, "full1");
	tree_add_hosts(&tree, (size_t)2 * HOSTS, "full2");
	tree_cable(&tree, "a b c d full1", "A");
	tree_cable(&tree, "a b c d full2", "B");
	tree_derive(&tree);
	assert_tiers(&tree, "a d full1 A B", "1 1 1 2 2");
	assert_shape(&tree, "4 1 1");
	tree_free(&tree);
}

TEST(a_link_that_only_its_dead_end_remembers_is_gone)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	tree_cable(&tree, "a1", "B1");
	tree_derive(&tree);
	assert_shape(&tree, "4 1 1");

	struct uf_ports *ports = &tree_switch(&tree, "B1")->status.ports;

	ports->items[ports->n - 1].state = UF_DOWN;
	tree_switch(&tree, "a1")->status.ports.n--;
	tree_derive(&tree);
	assert_shape(&tree, "4 2 1");
	assert_string_equal(tree_path(&tree, 0), before.items[0]);
	assert_string_equal(tree_path(&tree, POD_B), before.items[POD_B]);
	tree_free(&tree);
}

TEST(names_outlast_the_switches_that_gave_them)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	UF_EACH (port, tree_switch(&tree, "A1")->status.ports)
		port->state = UF_DOWN;
	tree_switch(&tree, "B1")->status.name = "renamed";
	tree_cable(&tree, "a1 a2 a3 a4 C1", "A3");
	tree_cable(&tree, "A2 B2", "C3");
	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "A3 C3", "2 3");
	tree_free(&tree);
}

TEST(an_incomplete_fabric_keeps_its_tiers)
{
	struct tree tree = two_pods();
	struct uf_strings before = paths(&tree);

	UF_EACH (device, tree.switches)
		device->status.ports.n = 0;
	uf_strings_add(&tree.arena, &tree.incomplete, "ib0");
	assert_paths_stay(&tree, before, SIZE_MAX);
	assert_tiers(&tree, "a1 A1 C1", "1 2 3");

	tree.incomplete.n = 0;
	tree_derive(&tree);
	assert_shape(&tree, "4 1 1");
	tree_free(&tree);
}

TEST(an_ethernet_switch_with_an_id_for_each_port_is_known_by_name)
{
	struct tree tree = two_pods();

	UF_EACH (device, tree.switches) {
		device->status.fabric = UF_ETHERNET;
		UF_EACH (port, device->status.ports) {
			port->peer.sys_name = port->peer.id;
			port->peer.id =
				uf_sprintf(&tree.arena, "%s:%s", port->peer.id, device->meta.name);
		}
	}
	tree_derive(&tree);
	assert_tiers(&tree, "a1 A1 C1", "1 2 3");
	assert_shape(&tree, "4 2 1");
	tree_free(&tree);
}

TEST(only_cables_between_switches_call_for_new_tiers)
{
	struct uf_port was[] = { { .peer = { .id = "A", .kind = UF_PEER_SWITCH } },
				 { .peer = { .id = "h1", .kind = UF_PEER_HOST } },
				 { .peer = { .id = "h2", .kind = UF_PEER_HOST } } };
	struct uf_port is[] = { was[0], was[1] };
	struct uf_switch before = { .status.ports = { was, .n = 3 }, .verdict.tier = 1 };
	struct uf_switch after = { .status.ports = { is, .n = 2 }, .verdict.tier = 1 };

	is[0].state = UF_DOWN;
	assert_false(uf_switch_recabled(&before, &after));
	after.verdict.tier = 2;
	assert_true(uf_switch_recabled(&before, &after));
	after.verdict.tier = 1;
	is[0].peer.id = "B";
	assert_true(uf_switch_recabled(&before, &after));
}

/* Random fat trees, whose answers are known by construction. */

static unsigned seed;

static size_t pick(size_t least, size_t most)
{
	return least + rand_r(&seed) % (most - least + 1);
}

static const char *some(struct tree *tree, const char *kind, size_t a, size_t b, size_t count)
{
	struct uf_strings names = { 0 };

	for (size_t i = 0; i < count; i++)
		uf_strings_add(&tree->arena, &names,
			       uf_sprintf(&tree->arena, "%s-%zu-%zu-%zu", kind, a, b, i));
	return uf_strings_join(&tree->arena, names, " ");
}

/* Returns how many groups it has. Rails have spines of their own, or share them. */
static size_t grow(struct tree *tree, size_t pods)
{
	size_t rails = pick(1, 4), spines = pick(1, 3), sets = pick(0, 1) ? rails : 1, groups = 0;

	for (size_t pod = 0; pod < pods; pod++) {
		for (size_t unit = pick(2, 4); unit > 0; unit--, groups++) {
			const char *leaves = some(tree, "1", pod, unit, rails);
			struct uf_strings each = uf_strings_split(&tree->arena, leaves, " ");

			tree_add_hosts(tree, pick(1, pick(0, 1) ? 4 : 16), leaves);
			for (size_t rail = 0; rail < rails; rail++)
				tree_cable(tree, each.items[rail],
					   some(tree, "2", pod, rail % sets, spines));
		}
		for (size_t set = 0; pods > 1 && set < sets; set++)
			tree_cable(tree, some(tree, "2", pod, set, spines),
				   some(tree, "3", 0, 0, 2));
	}
	return groups;
}

TEST(fat_trees_get_their_known_tiers_in_any_order)
{
	for (unsigned round = 1; round <= 200; round++) {
		struct tree tree = { 0 }, twin = { .reversed = true };
		size_t pods = 1 + round % 4;

		seed = round;

		size_t groups = grow(&tree, pods);

		seed = round;
		grow(&twin, pods);
		tree_derive(&tree);
		UF_EACH (device, tree.switches)
			if (device->verdict.tier != device->meta.name[0] - '0')
				fail_msg("round %u: %s is tier %d", round, device->meta.name,
					 (int)device->verdict.tier);
		assert_shape(&tree, uf_sprintf(&tree.arena, "%zu %zu 1", groups, pods));
		assert_paths_stay(&twin, paths(&tree), SIZE_MAX);
		tree_free(&tree);
		tree_free(&twin);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(domains_are_the_groups_that_share_switches),
		cmocka_unit_test(a_tier_that_is_lacking_repeats_the_one_below_or_is_the_fabric),
		cmocka_unit_test(a_fabric_name_that_is_no_label_is_not_used),
		cmocka_unit_test(hosts_on_a_spine_or_a_core_are_placed_and_make_no_leaf),
		cmocka_unit_test(leaves_with_few_hosts_or_none_are_leaves),
		cmocka_unit_test(an_island_folds_back_down_with_hosts_or_without),
		cmocka_unit_test(a_border_leaf_on_the_cores_makes_them_no_spines),
		cmocka_unit_test(a_fourth_tier_is_one_that_joins_cores),
		cmocka_unit_test(one_host_merges_no_domains_and_changes_no_other_label),
		cmocka_unit_test(a_pair_of_service_hosts_merges_no_pods),
		cmocka_unit_test(a_host_counts_once_however_many_ports_it_has),
		cmocka_unit_test(a_few_full_leaves_make_no_cores_of_the_rest),
		cmocka_unit_test(a_link_that_only_its_dead_end_remembers_is_gone),
		cmocka_unit_test(names_outlast_the_switches_that_gave_them),
		cmocka_unit_test(an_incomplete_fabric_keeps_its_tiers),
		cmocka_unit_test(an_ethernet_switch_with_an_id_for_each_port_is_known_by_name),
		cmocka_unit_test(only_cables_between_switches_call_for_new_tiers),
		cmocka_unit_test(fat_trees_get_their_known_tiers_in_any_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
