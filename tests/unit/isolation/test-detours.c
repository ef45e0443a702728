#include "common/isolation/closures.h"
#include "common/isolation/distances.h"
#include "common/isolation/proof.h"
#include "common/isolation/record.h"
#include "tests/unit/isolation/net.h"
#include "tests/unit/unit.h"

static int count_crossing(int lid_offset)
{
	int n = 0;

	UF_EACH (from, net.hosts)
		UF_EACH (to, net.hosts) {
			struct walk walk = net_walk(&net.tables, *from, *to, lid_offset);

			require(walk.hops >= 0);
			n += walk.crosses;
		}
	return n;
}

static void expect_refusal(const char *words)
{
	assert_int_equal(net_plan(), -EPERM);
	assert_contains(net.why.text, words);
}

TEST(a_spine_is_emptied_evenly_and_keeps_its_own_lid)
{
	int loads[NET_PORTS] = { 0 };

	net_tree(4, 13);
	net_drain(net_whole(0));

	int crossing = count_crossing(0);

	assert_int_equal(net_plan(), 0);
	assert_true(crossing > 0);
	assert_int_equal(net.detour.moved, crossing);
	assert_int_equal(net.detour.pairs, 13 * 12);
	assert_int_equal(count_crossing(0), 0);
	UF_EACH (host, net.hosts)
		loads[net.tables.ports[4][net.nodes[*host].lid]]++;
	assert_memory_equal(loads + 1, ((int[]){ 0, 4, 4, 4 }), sizeof(int[4]));
	assert_int_equal(net.tables.ports[4][net.nodes[0].lid], 1);
	assert_int_equal(net_plan(), 0);
	assert_int_equal(net.detour.moves.n, 0);
}

TEST(the_only_link_to_a_spine_is_avoided_by_every_leaf_and_every_lid)
{
	net_tree(2, 4);
	UF_EACH (host, net.hosts)
		net.ports[net.nodes[*host].first_port].lmc = 1;
	net_drain(net_link(0, 2));
	assert_true(count_crossing(0) && count_crossing(1));
	assert_int_equal(net_plan(), 0);
	assert_int_equal(count_crossing(0) + count_crossing(1), 0);

	net_drain(net_link(3, 1));
	expect_refusal("gpu-7 mlx5_0 on leaf-3 has no other path of the same length to gpu-6");
}

TEST(routes_move_to_the_lightest_link_and_never_to_an_unhealthy_one)
{
	static uint8_t penalties[UF_COUNT(net.ports)];

	net_tree(3, 2);
	net.routed.penalties = penalties;
	net.tables.ports[3][net.nodes[6].lid] = 1;
	penalties[net.nodes[1].first_port] = 9;
	net_drain(net_whole(0));
	assert_int_equal(net_plan(), 0);
	assert_int_equal(net.tables.ports[3][net.nodes[6].lid], 3);
	penalties[net.nodes[1].first_port] = UF_UNHEALTHY;
	net_drain(net_whole(2));
	expect_refusal("has no other path");
}

TEST(hosts_behind_a_part_keep_their_routes_and_bar_nothing)
{
	net_tree(2, 3);
	net_host("Mellanox Technologies Aggregation Node", 0);
	net_route(NULL);
	net_drain(net_link(2, 0));
	assert_int_equal(net_plan(), 0);
	net_drain(net_link(2, 1));
	expect_refusal("has no other path");
	net_drain(net_whole(2));
	assert_int_equal(net_plan(), 0);
	assert_int_equal(net.detour.adapters, 1);
	assert_int_equal(net.detour.pairs, 2);
	assert_int_equal(net_walk(&net.tables, 5, 6, 0).hops, 4);
	assert_int_equal(net_walk(&net.tables, 6, 5, 0).hops, 4);
}

TEST(the_managers_own_path_is_not_cut)
{
	const struct uf_part parts[] = { { 0x102, 0 }, { 0x102, 3 }, { 0x105, 1 } };

	for (size_t i = 0; i < UF_COUNT(parts); i++) {
		net_tree(2, 3);
		net.routed.manager_guid = 0x205;
		net_drain(parts[i]);
		expect_refusal("the subnet manager's own path, at leaf-2");
	}

	net_tree(2, 3);
	net.routed.manager_guid = net.nodes[0].guid;
	net_drain(net_link(0, 2));
	assert_int_equal(net_plan(), 0);
	net.routed.engine = "updn";
	expect_refusal("updn has no other route between spine-0, where that runs, and leaf-2");
	net.routed.engine = "minhop";
	net_drain(net_link(0, 3));
	net_drain(net_link(0, 4));
	expect_refusal("off from the subnet manager at spine-0");
}

TEST(another_engine_passes_only_what_moves_nothing)
{
	net_tree(2, 3);
	net.routed.engine = "lash";
	net_drain(net_whole(2));
	assert_int_equal(net_plan(), 0);
	assert_int_equal(net.detour.moves.n, 0);
	net_drain(net_whole(0));
	expect_refusal("cannot be moved under the engine lash");
}

/* Hosts on a ring of four, whose opposite switches are also joined through a hub. */
TEST(moves_that_close_a_credit_loop_are_refused)
{
	net_clear();
	for (int i = 0; i < 5; i++)
		net_switch("");
	for (int i = 0; i < 4; i++)
		net_cable(i, (i + 1) % 4);
	for (int i = 0; i < 4; i++) {
		net_cable(i, 4);
		net_host("", i);
	}
	net_route(NULL);
	for (int i = 0; i < 4; i++)
		net.tables.ports[i][net.nodes[5 + (i + 2) % 4].lid] =
			net_link(i, i ? (i + 1) % 4 : 4).port;
	net_drain(net_whole(4));
	expect_refusal("credit loop");

	/* A loop that the engine closed by itself bars nothing. */
	net.tables.ports[0][net.nodes[7].lid] = net_link(0, 1).port;
	net_host("", 2);
	net.tables.ports[2][net.nodes[9].lid] = net_link(2, 9).port;
	net.tables.ports[4][net.nodes[9].lid] = net_link(4, 2).port;
	net.tables.ports[1][net.nodes[9].lid] = net_link(1, 2).port;
	net.tables.ports[0][net.nodes[9].lid] = net_link(0, 4).port;
	assert_int_equal(net_plan(), 0);
	assert_true(net.detour.moves.n > 0);
}

static int make_random_net(unsigned *seed)
{
	int n = 4 + rand_r(seed) % 8, spines = 2 + rand_r(seed) % (n / 2);

	net_clear();
	for (int i = 0; i < n; i++)
		net_switch("");
	for (int leaf = spines; leaf < n; leaf++) {
		for (int spine = 0; spine < spines; spine++)
			if (!spine || rand_r(seed) % 6)
				net_cable(leaf, spine);
		net_host("", leaf);
	}
	for (int extra = rand_r(seed) % 3; extra; extra--)
		net_cable(rand_r(seed) % n, rand_r(seed) % n);
	if (!(rand_r(seed) % 4))
		net_host("", 0);
	net_route(seed);
	for (int parts = 1 + rand_r(seed) % 3; parts; parts--)
		net_drain((struct uf_part){ 0x100 + rand_r(seed) % n, rand_r(seed) % 4 });
	return n;
}

static bool is_behind_a_part(int host)
{
	const struct uf_ib_port *far = &net.ports[net.ports[net.nodes[host].first_port].peer];

	UF_EACH (part, net.parts)
		if (part->guid == net.nodes[far->node].guid &&
		    (!part->port || part->port == far->number))
			return true;
	return false;
}

TEST(no_pair_is_lost_or_lengthened_even_while_tables_are_sent)
{
	static struct net_tables old, mixed;
	int moved = 0, refused = 0;

	for (unsigned run = 1; run <= 1000; run++) {
		unsigned seed = run;
		int n = make_random_net(&seed);

		mixed = old = net.tables;
		if (net_plan() < 0) {
			refused++;
			continue;
		}
		moved += net.detour.moved > 0;
		for (int at = 0; at < n; at++)
			if (rand_r(&seed) % 2)
				memcpy(mixed.ports[at], net.tables.ports[at], NET_LIDS);
		UF_EACH (from, net.hosts)
			UF_EACH (to, net.hosts) {
				struct walk walk = net_walk(&net.tables, *from, *to, 0);

				assert_int_equal(walk.hops, net_walk(&old, *from, *to, 0).hops);
				assert_int_equal(walk.hops, net_walk(&mixed, *from, *to, 0).hops);
				require(!walk.crosses || is_behind_a_part(*from) ||
					is_behind_a_part(*to));
			}
		assert_int_equal(uf_proof_trace(&net.routed, net.lfts, net.parts, &net.why), 0);
	}
	assert_true(moved > 300 && refused > 100);
}

/* Builds a tree as OpenSM does. Each switch may be entered by one link only. */
static void branch(const struct uf_distances *distances, uint32_t root)
{
	const struct uf_exit *entered_by[NET_NODES] = { 0 };
	uint8_t row[NET_PORTS + 1];

	for (uint32_t member = 0; member < distances->mesh.switches.n; member++) {
		for (uint32_t at = root; at != member;) {
			uf_distances_fill(distances, at, member, row, sizeof(row));
			if (row[0] == UF_UNREACHED)
				break;

			const uint8_t *first = memchr(row + 1, row[0], NET_PORTS);

			require(first);

			const struct uf_exit *exit =
				uf_mesh_exit(&distances->mesh, at, first - row);

			require(exit && exit->to != root);
			require(!entered_by[exit->to] || entered_by[exit->to] == exit);
			entered_by[exit->to] = exit;
			at = exit->to;
		}
	}
}

TEST(multicast_gets_a_tree_from_any_root)
{
	int measured = 0;

	for (unsigned run = 1; run <= 300; run++) {
		struct uf_arena arena = { 0 };
		struct uf_distances distances;
		unsigned seed = run;
		int n = make_random_net(&seed);
		int rc = uf_distances_measure(&arena, &net.routed, net.parts, &distances);

		require(!rc || rc == -ENOENT);
		measured += !rc;
		for (int root = 0; !rc && root < n; root++)
			branch(&distances, root);
		uf_arena_free(&arena);
	}
	assert_true(measured > 200);
}

TEST(distances_that_do_not_fit_are_not_used)
{
	struct uf_arena arena = { 0 };
	struct uf_distances distances;

	net_clear();
	for (int i = 0; i < 10; i++) {
		net_drain(net_whole(net_switch("")));
		if (i)
			net_cable(i - 1, i);
	}
	assert_int_equal(uf_distances_measure(&arena, &net.routed, net.parts, &distances), -ERANGE);
	uf_arena_free(&arena);
}

TEST(the_trace_finds_holes_loops_and_routes_that_did_not_move)
{
	static struct net_tables actual;
	struct uf_lft lfts[NET_NODES];

	net_tree(2, 3);
	for (int i = 0; i < NET_NODES; i++)
		lfts[i] = (struct uf_lft){ actual.ports[i], NET_LIDS };
	actual = net.tables;
	net_drain(net_whole(0));
	assert_int_equal(net_plan(), 0);
	assert_int_equal(uf_proof_trace(&net.routed, lfts, net.parts, &net.why), -EIO);
	assert_contains(net.why.text, "2 of the routes between hosts still crossed");

	const uint8_t wrong[] = { 0, UF_NO_ROUTE, NET_PORTS, net_link(1, 3).port };

	for (size_t i = 0; i < UF_COUNT(wrong); i++) {
		actual = net.tables;
		actual.ports[1][net.nodes[5].lid] = wrong[i];
		assert_int_equal(uf_proof_trace(&net.routed, lfts, net.parts, &net.why), -EIO);
		assert_contains(net.why.text, "2 of the routes between hosts did not arrive");
		assert_contains(net.why.text, "to gpu-5 mlx5_0");
	}
	actual = net.tables;
	net.ports[net.nodes[1].first_port].inactive = true;
	assert_int_equal(uf_proof_trace(&net.routed, lfts, net.parts, &net.why), -EIO);
	assert_contains(net.why.text, "4 of the routes between hosts did not arrive");
}

static void order(struct uf_closures *closures, const char *name, struct uf_part part)
{
	struct uf_closure closure = { name, .request = name };

	UF_APPEND(&closures->arena, &closure.parts, part);
	UF_APPEND(&closures->arena, &closures->list, closure);
}

/* Returns a letter for each verdict: Working, Done, Refused, rolled Back or Lifted. */
static const char *sweep(struct uf_closures *closures, const char *fault, bool whole)
{
	static char letters[8];
	struct uf_arena arena = { 0 };
	struct uf_detour detour;

	net_route(NULL);
	require(!uf_closures_judge(closures, &arena, &net.routed, &detour));
	uf_closures_settle(closures, fault, whole);
	memset(letters, 0, sizeof(letters));
	for (size_t i = 0; i < closures->list.n; i++)
		letters[i] = "-WDRBL"[closures->list.items[i].state];
	uf_arena_free(&arena);
	return letters;
}

TEST(a_drain_that_is_held_gives_way_only_to_a_fault)
{
	struct uf_closures closures = { 0 };

	net_tree(3, 3);
	order(&closures, "a", net_whole(0));
	order(&closures, "b", net_whole(1));
	assert_string_equal(sweep(&closures, NULL, true), "DD");
	order(&closures, "c", net_link(3, 2));
	assert_string_equal(sweep(&closures, NULL, false), "DDW");
	assert_string_equal(sweep(&closures, NULL, true), "DDR");
	assert_string_equal(sweep(&closures, "lost", true), "WWR");

	closures.list.n = 2;
	net_uncable(3, 2);
	assert_string_equal(sweep(&closures, NULL, true), "DL");
	net_cable(3, 2);
	assert_string_equal(sweep(&closures, NULL, true), "DD");

	/* The older one does not push out the younger, which was admitted while it was lifted. */
	closures.list.items[0].held = false;
	order(&closures, "d", net_whole(2));
	closures.list.items[2].held = true;
	assert_string_equal(sweep(&closures, NULL, true), "LDD");
	uf_closures_clear(&closures);
}

TEST(a_new_drain_whose_trace_fails_is_rolled_back_for_good)
{
	struct uf_closures closures = { 0 };

	net_tree(3, 3);
	order(&closures, "a", net_whole(0));
	assert_string_equal(sweep(&closures, NULL, true), "D");
	order(&closures, "b", net_whole(1));
	assert_string_equal(sweep(&closures, "lost", false), "WW");
	assert_string_equal(sweep(&closures, NULL, true), "DB");
	assert_string_equal(sweep(&closures, NULL, true), "DB");
	assert_false(closures.list.items[1].in_force);
	assert_string_equal(closures.list.items[1].why.text, "lost");
	uf_closures_clear(&closures);
}

TEST(the_record_has_what_is_held_and_names_what_is_wrong)
{
	static const char *const bad[][2] = {
		{ "", "file: the file is damaged" },
		{ "{\"formatVersion\": 2}", "formatVersion 2 is a later release's" },
		{ "{\"formatVersion\": 1, \"drains\": [7]}", "drains[0]: expected a name" },
		{ "{\"formatVersion\": 1, \"drains\": [{\"name\": \"a\", \"request\": \"b\", "
		  "\"parts\": \"0x1/255\"}]}",
		  "drains[0]: parts: expected" },
	};
	struct uf_closures closures = { 0 }, read = { 0 };

	order(&closures, "a", (struct uf_part){ 0xabc, 7 });
	order(&closures, "b", (struct uf_part){ 0xdef, 0 });
	assert_null(uf_record_format(&closures.arena, &closures));
	closures.list.items[0].held = true;
	require(!uf_record_parse(&read, "file", uf_record_format(&closures.arena, &closures),
				 &net.why));
	closures.list.n = 1;
	assert_true(uf_closures_are_alike(&closures, &read) && read.list.items[0].proven);
	uf_closures_clear(&closures);
	uf_closures_clear(&read);
	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		assert_true(uf_record_parse(&read, "file", bad[i][0], &net.why) < 0);
		assert_contains(net.why.text, bad[i][1]);
		assert_int_equal(read.list.n, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_spine_is_emptied_evenly_and_keeps_its_own_lid),
		cmocka_unit_test(the_only_link_to_a_spine_is_avoided_by_every_leaf_and_every_lid),
		cmocka_unit_test(routes_move_to_the_lightest_link_and_never_to_an_unhealthy_one),
		cmocka_unit_test(hosts_behind_a_part_keep_their_routes_and_bar_nothing),
		cmocka_unit_test(the_managers_own_path_is_not_cut),
		cmocka_unit_test(another_engine_passes_only_what_moves_nothing),
		cmocka_unit_test(moves_that_close_a_credit_loop_are_refused),
		cmocka_unit_test(no_pair_is_lost_or_lengthened_even_while_tables_are_sent),
		cmocka_unit_test(multicast_gets_a_tree_from_any_root),
		cmocka_unit_test(distances_that_do_not_fit_are_not_used),
		cmocka_unit_test(the_trace_finds_holes_loops_and_routes_that_did_not_move),
		cmocka_unit_test(a_drain_that_is_held_gives_way_only_to_a_fault),
		cmocka_unit_test(a_new_drain_whose_trace_fails_is_rolled_back_for_good),
		cmocka_unit_test(the_record_has_what_is_held_and_names_what_is_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
