/* Each rule of grouping, on the smallest fabric that needs it. */

#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/text.h"
#include "tests/unit/derive/world.h"

/* printf A,B,C,D | sha256sum */
#define ABCD "17f5f129f4c76996"
#define AB "b17c8419f544abd0"

static struct world *world;

static int set_up(void **state UF_UNUSED)
{
	world = world_new();
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	world_free(world);
	return 0;
}

static void assert_groups(size_t count)
{
	world_derive(world);
	assert_int_equal(world->grouping->groups.n, count);
}

static void assert_host(const struct world_host *host, const char *group, const char *reason)
{
	assert_string_equal(uf_or(host->verdict.group, "none"), group);
	assert_string_equal(world_reason(host), reason);
	assert_string_equal(world_label(host), uf_same(reason, "Healthy") ? group : "");
}

static void rename_switch(char which, const char *name)
{
	snprintf(world->switches[which - 'A'].name, sizeof(world->switches[0].name), "%s", name);
}

TEST(the_name_is_a_hash_of_the_switch_names)
{
	struct world_host *host = world_add(world, 4, "CADB");

	rename_switch('A', "LEAF01");
	rename_switch('B', "LEAF02");
	rename_switch('C', "LEAF03");
	rename_switch('D', "LEAF04");
	assert_groups(1);
	assert_host(host, "409bf491f7136a8a", "Healthy");

	const struct uf_group_status *status = &world->grouping->groups.items[0].status;

	assert_true(status->healthy);
	assert_int_equal(status->healthy_nodes, 4);
	assert_string_equal(status->switches.items[2], "LEAF03");
	assert_string_equal(status->switch_ids.items[2], world->switches[2].id);
}

TEST(switches_with_one_name_stay_apart)
{
	struct world_host *first = world_add(world, 2, "A"), *second = world_add(world, 2, "B");

	for (const char *const *name = (const char *const[]){ "sonic", "leaf", NULL }; *name;
	     name++) {
		rename_switch('A', *name);
		rename_switch('B', *name);
		assert_groups(2);
		assert_string_not_equal(world_label(first), world_label(second));
		assert_string_not_equal(world->grouping->groups.items[0].status.switches.items[0],
					world->grouping->groups.items[1].status.switches.items[0]);
	}
}

TEST(factory_names_are_not_joined_even_at_one_address)
{
	world_add(world, 2, "A");
	world_add(world, 2, "B");
	world->switches[0] = (struct world_switch){ "02:01", "sonic", "240.127.1.1", false };
	world->switches[1] = (struct world_switch){ "02:02", "sonic", "240.127.1.1", false };
	assert_groups(2);
}

TEST(chassis_ids_per_port_are_joined_and_stay_so_through_a_rename)
{
	struct world_host *hosts = world_add(world, 4, "AB");

	world->switches[0].id_per_port = true;
	assert_groups(1);
	for (int i = 0; i < 4; i++) {
		hosts[i].nics[0].heard_name = "renamed";
		assert_groups(1);
		for (int j = 0; j < 4; j++)
			assert_host(&hosts[j], AB, "Healthy");
	}

	/* The ID that stood for the switch goes with this host. */
	hosts[0].n_nics = 0;
	assert_groups(1);
	assert_host(&hosts[1], AB, "Healthy");
}

TEST(a_subset_lacks_a_rail_and_a_stray_cable_is_miscabled)
{
	struct world_host *good = world_add(world, 5, "ABCD"), *subset = world_add(world, 2, "ABC");
	struct world_host *stray = world_add(world, 1, "ABCE"), *half = world_add(world, 1, "AB");

	world_add(world, 5, "EFGH");
	assert_groups(2);
	assert_host(good, ABCD, "Healthy");
	assert_host(subset, ABCD, "MissingRail");
	assert_host(half, ABCD, "MissingRail");
	assert_host(stray, ABCD, "Miscabled");
	assert_string_equal(world_condition(half, UF_READY)->message, "no cable to C, D");
	assert_string_equal(world_condition(stray, UF_READY)->message,
			    "ens3 is on E port swp8, outside its group; no cable to D");
}

TEST(accepted_leaves_hold_only_while_they_are_exact)
{
	world_add(world, 5, "ABCD");

	struct world_host *odd = world_add(world, 1, "AB");

	odd->accepted = "BA";
	assert_groups(1);
	assert_host(odd, ABCD, "Healthy");
	world_recable(odd, "AC");
	assert_groups(1);
	assert_host(odd, ABCD, "MissingRail");
}

TEST(an_extra_leaf_is_no_fault_unless_it_serves_a_group)
{
	world_add(world, 4, "ABCD");

	struct world_host *extra = world_add(world, 1, "ABCDE");

	assert_groups(1);
	assert_host(extra, ABCD, "Healthy");
	world_add(world, 4, "EF");
	assert_groups(2);
	assert_host(extra, ABCD, "Miscabled");
}

TEST(a_group_is_not_condemned_because_one_host_left_it)
{
	struct world_host *hosts = world_add(world, 2, "AB");

	world_add(world, 2, "BC");
	assert_groups(2);
	for (const char *const *to = (const char *const[]){ "AD", "BC", "AB", NULL }; *to; to++) {
		world_recable(&hosts[0], *to);
		assert_groups(2);
		assert_host(&hosts[1], AB, "Healthy");
	}
}

TEST(one_more_extra_cable_does_not_condemn_the_rest)
{
	struct world_host *plain = world_add(world, 3, "AB"), *extra = world_add(world, 2, "ABC");

	assert_groups(1);
	world_recable(plain, "ABC");
	assert_groups(1);
	assert_host(&plain[1], AB, "Healthy");
	assert_host(extra, AB, "Healthy");
}

TEST(hosts_seen_first_do_not_outweigh_those_that_come_later)
{
	struct world_host *service = world_add(world, 1, "AB");

	assert_groups(1);

	struct world_host *gpus = world_add(world, 14, "ABCD");

	assert_groups(1);
	assert_string_equal(world_reason(gpus), "Healthy");
	assert_string_equal(world_reason(service), "MissingRail");
}

TEST(a_new_switch_takes_the_place_of_a_dead_one)
{
	struct world_host *hosts = world_add(world, 4, "ABCD");

	assert_groups(1);
	for (int i = 0; i < 4; i++)
		hosts[i].nics[3].up = false;
	for (int moved = 0; moved < 4; moved++) {
		world_recable(&hosts[moved], "ABCE");
		assert_groups(1);
		for (int i = 0; i < 4; i++)
			assert_host(&hosts[i], ABCD, i <= moved ? "Healthy" : "LinkDown");
		assert_string_equal(world->grouping->groups.items[0].status.switches.items[3], "E");
	}
}

TEST(a_live_switch_can_be_replaced_too_and_the_name_stays)
{
	struct world_host *hosts = world_add(world, 4, "ABCD");

	assert_groups(1);
	for (int moved = 0; moved < 4; moved++) {
		world_recable(&hosts[moved], "ABCE");
		assert_groups(1);
	}
	for (int i = 0; i < 4; i++)
		assert_host(&hosts[i], ABCD, "Healthy");
}

TEST(a_taken_name_is_hashed_again)
{
	struct world_host *old = world_add(world, 2, "AB");

	assert_groups(1);
	rename_switch('A', "X");
	rename_switch('B', "Y");
	rename_switch('C', "A");
	rename_switch('D', "B");

	struct world_host *new = world_add(world, 2, "CD");

	assert_groups(2);
	assert_host(old, AB, "Healthy");
	assert_host(new, "0ab12c28f1fa5fcf", "Healthy");
}

TEST(hosts_remember_a_group_whose_object_is_lost)
{
	struct world_host *hosts = world_add(world, 2, "AB");

	assert_groups(1);
	rename_switch('A', "renamed");
	world->grouping->groups.n = 0;
	assert_groups(1);
	assert_host(hosts, AB, "Healthy");
}

TEST(a_stored_group_that_is_no_name_is_not_inherited)
{
	struct world_host *host = world_add(world, 1, "AB");

	host->verdict.group = "not a/label";
	assert_groups(1);
	assert_host(host, AB, "Healthy");
}

TEST(storage_switches_shape_no_group)
{
	struct world_host *hosts = world_add(world, 3, "AS");

	world_add(world, 3, "BS");
	for (int i = 0; i < 6; i++)
		hosts[i].nics[1].storage = true;
	assert_groups(2);
	assert_int_equal(world->grouping->groups.items[0].status.switches.n, 1);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_name_is_a_hash_of_the_switch_names),
		CASE(switches_with_one_name_stay_apart),
		CASE(factory_names_are_not_joined_even_at_one_address),
		CASE(chassis_ids_per_port_are_joined_and_stay_so_through_a_rename),
		CASE(a_subset_lacks_a_rail_and_a_stray_cable_is_miscabled),
		CASE(accepted_leaves_hold_only_while_they_are_exact),
		CASE(an_extra_leaf_is_no_fault_unless_it_serves_a_group),
		CASE(a_group_is_not_condemned_because_one_host_left_it),
		CASE(one_more_extra_cable_does_not_condemn_the_rest),
		CASE(hosts_seen_first_do_not_outweigh_those_that_come_later),
		CASE(a_new_switch_takes_the_place_of_a_dead_one),
		CASE(a_live_switch_can_be_replaced_too_and_the_name_stays),
		CASE(a_taken_name_is_hashed_again),
		CASE(hosts_remember_a_group_whose_object_is_lost),
		CASE(a_stored_group_that_is_no_name_is_not_inherited),
		CASE(storage_switches_shape_no_group),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
