#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "tests/unit/derive/world.h"

static struct world *world;
static struct world_host *hosts; /* Four on ABCD, and all healthy. */

static int set_up(void **state UF_UNUSED)
{
	world = world_new();
	world->restore_delay_ms = 10 * UF_SECOND;
	hosts = world_add(world, 4, "ABCD");
	world_derive(world);
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	world_free(world);
	return 0;
}

static void assert_ready(const struct world_host *host, const char *reason, const char *message)
{
	world_derive(world);
	assert_string_equal(world_reason(host), reason);
	assert_string_equal(uf_or(world_condition(host, UF_READY)->message, ""), message);
}

static void set_link(bool up)
{
	hosts->nics[0].up = up;
	world_derive(world);
}

/* Flaps the first host's link, and returns how long the label then stays away. */
static int64_t flap(void)
{
	set_link(false);
	assert_int_equal(hosts->labelling, UF_LABELS_UNHEALTHY);
	set_link(true);

	int64_t delay_ms = hosts->verdict.hold_down.until_ms - world->now_ms;

	world->now_ms += delay_ms - 1;
	world_derive(world);
	assert_string_equal(world_reason(hosts), "Healthy");
	assert_int_equal(hosts->labelling, UF_LABELS_UNHEALTHY);
	world->now_ms++;
	world_derive(world);
	assert_int_equal(hosts->labelling, UF_LABELS_HEALTHY);
	return delay_ms;
}

TEST(a_link_down_names_the_switch_port_and_keeps_the_group)
{
	hosts[1].nics[2].up = false;
	assert_ready(&hosts[1], "LinkDown", "ens2 is down: check C port swp2");
	assert_string_equal(hosts[1].verdict.group, world_label(hosts));
	assert_false(hosts[1].verdict.rdma_healthy);
	assert_int_equal(world->grouping->groups.items[0].status.healthy_nodes, 3);
	assert_false(world->grouping->groups.items[0].status.healthy);
}

TEST(a_message_is_bounded)
{
	struct world_host *wide = world_add(world, 1, "EFGHIJKL");

	for (int i = 0; i < 8; i++)
		wide->nics[i].up = false;
	world_derive(world);
	assert_contains(world_condition(wide, UF_READY)->message, "check I port swp5; and 3 more");
}

TEST(a_storage_nic_counts_toward_rdma_health_only)
{
	hosts->nics[hosts->n_nics++] = (struct world_nic){ 'S' - 'A', false, .storage = true };
	assert_ready(hosts, "Healthy", "storage NIC ens4 is down: check S port swp1");
	assert_int_equal(hosts->labelling, UF_LABELS_HEALTHY);
	assert_false(hosts->verdict.rdma_healthy);
	assert_int_equal(hosts->verdict.total_nics, 5);
}

TEST(a_nic_that_never_had_a_link_is_a_fault_only_if_peers_use_theirs)
{
	for (int i = 0; i < 4; i++)
		hosts[i].nics[hosts[i].n_nics++] = (struct world_nic){ .on = NO_SWITCH };
	assert_ready(hosts, "Healthy", "");
	assert_true(hosts->verdict.rdma_healthy);
	for (int i = 1; i < 4; i++)
		hosts[i].nics[4] = (struct world_nic){ 0, .up = true };
	assert_ready(hosts, "LinkDown", "ens4 has never had a link");
}

TEST(a_new_host_is_left_alone_until_its_neighbours_are_heard_or_given_up)
{
	struct world_host *late = world_add(world, 1, "ABCD");

	late->nics[3] = (struct world_nic){ NO_SWITCH, true, .lldp = UF_LLDP_DISCOVERING };
	assert_ready(late, "Discovering", "ens3 is waiting to hear its switch");
	assert_null(late->verdict.group);
	assert_int_equal(late->labelling, UF_LABELS_UNKNOWN);

	late->nics[3].lldp = UF_LLDP_SILENT;
	assert_ready(late, "NoNeighbor",
		     "ens3 has a link, but no switch is heard on it; no cable to D");
	assert_string_equal(late->verdict.group, world_label(hosts));

	/* It never had the label, so this is no flap. */
	world_recable(late, "ABCD");
	assert_ready(late, "Healthy", "");
	assert_int_equal(late->labelling, UF_LABELS_HEALTHY);
}

TEST(a_silent_neighbour_is_stale_and_takes_no_label)
{
	hosts->nics[1].lldp = UF_LLDP_SILENT;
	assert_ready(hosts, "Healthy", "");
	assert_int_equal(hosts->labelling, UF_LABELS_HEALTHY);
	assert_string_equal(world_condition(hosts, UF_STALE)->message,
			    "ens1 no longer hears B port swp1");
	assert_int_equal(world_condition(&hosts[1], UF_STALE)->status, UF_FALSE);
}

TEST(a_host_with_no_compute_nics_has_no_labels)
{
	struct world_host *storage = world_add(world, 1, "S"), *bare = world_add(world, 1, "");

	storage->nics[0].storage = true;
	assert_ready(storage, "Healthy", "");
	assert_string_equal(world_reason(bare), "NoNics");
	assert_int_equal(storage->labelling, UF_LABELS_NONE);
	assert_int_equal(bare->labelling, UF_LABELS_NONE);
}

TEST(the_restore_delay_doubles_up_to_five_minutes_and_is_forgotten)
{
	static const int64_t seconds[] = { 10, 20, 40, 80, 160, 300, 300 };

	for (size_t i = 0; i < UF_COUNT(seconds); i++)
		assert_int_equal(flap(), seconds[i] * UF_SECOND);
	world->now_ms += 15 * UF_MINUTE;
	assert_int_equal(flap(), 10 * UF_SECOND);
}

TEST(a_reboot_is_one_flap)
{
	for (int bounce = 0; bounce < 3; bounce++) {
		set_link(false);
		set_link(true);
	}
	assert_int_equal(flap(), 10 * UF_SECOND);
}

TEST(a_hold_down_from_a_clock_that_runs_ahead_is_cut_short)
{
	set_link(false);
	set_link(true);
	hosts->verdict.hold_down.until_ms += UF_HOUR;
	world_derive(world);
	assert_int_equal(hosts->verdict.hold_down.until_ms, world->now_ms + 10 * UF_SECOND);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_link_down_names_the_switch_port_and_keeps_the_group),
		CASE(a_message_is_bounded),
		CASE(a_storage_nic_counts_toward_rdma_health_only),
		CASE(a_nic_that_never_had_a_link_is_a_fault_only_if_peers_use_theirs),
		CASE(a_new_host_is_left_alone_until_its_neighbours_are_heard_or_given_up),
		CASE(a_silent_neighbour_is_stale_and_takes_no_label),
		CASE(a_host_with_no_compute_nics_has_no_labels),
		CASE(the_restore_delay_doubles_up_to_five_minutes_and_is_forgotten),
		CASE(a_reboot_is_one_flap),
		CASE(a_hold_down_from_a_clock_that_runs_ahead_is_cut_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
