#include "common/maintenance/automatic.h"
#include "common/maintenance/target.h"
#include "common/schedule/drain.h"
#include "tests/unit/maintenance/floor.h"
#include "tests/unit/memory/shortage.h"

static struct floor the_floor, *const f = &the_floor;

#define assert_stands(drain, wanted_phase, wanted_reason)                               \
	do {                                                                            \
		assert_string_equal(uf_or((drain)->status.reason, ""), wanted_reason);  \
		assert_int_equal((drain)->status.phase, UF_MAINTENANCE_##wanted_phase); \
	} while (0)

static int tear_down(void **state)
{
	uf_arena_free(&f->arena);
	return shortage_report(state);
}

TEST(a_target_means_its_switches_links_and_hosts)
{
	static const struct {
		struct uf_maintenance_spec spec;
		const char *scope;
	} rows[] = {
		{ { .link = { "leaf-2", "11" } }, "leaf-2:11 |" },
		{ { .link = { "id-spine-1", "2" } }, "leaf-2:11 |" },
		{ { .link = { "H03", "nic" } }, "leaf-2:1 | h03" },
		{ { .link = { "leaf-2", "1" } }, "leaf-2:1 | h03" },
		{ { .switch_name = "SPINE-2" }, "spine-2 |" },
		{ { .switch_name = "endpoint-leaf-1" }, "leaf-1 | h01 h02" },
		{ { .host = "h04.example.com" }, "leaf-2:2 | h04" },
		{ { .domain = "group-2" }, "leaf-2 | h03 h04" },
		{ { .domain = "pod" }, "leaf-1 leaf-2 spine-1 spine-2 | h01 h02 h03 h04" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		floor_lay(f, "ib0", 2, 2);

		const struct uf_maintenance *drain = floor_add(f, rows[i].spec);

		floor_decide(f);
		assert_string_equal(floor_scope(f, drain), rows[i].scope);
		assert_stands(drain, ISOLATING, "MovingRoutes");
	}
}

TEST(a_domain_leaves_a_leaf_that_serves_others)
{
	floor_lay(f, "ib0", 2, 2);
	floor_host(f, 4)->verdict.tiers.n = 0;

	const struct uf_maintenance *drain = DRAIN(f, .domain = "group-2");

	floor_decide(f);
	assert_string_equal(floor_scope(f, drain), "leaf-2:1 | h03");
}

TEST(a_device_group_is_taken_whole_or_not_at_all)
{
	static const struct {
		const char *devices, *ports;
		struct uf_device_selector selector;
		const char *result;
	} rows[] = {
		{ "h[01,04] id-spine-1", "", .result = "spine-1 leaf-1:1 leaf-2:2 | h01 h04" },
		{ "", "leaf-*:12 h03:n*", .result = "leaf-1:12 leaf-2:1 leaf-2:12 | h03" },
		{ "", "leaf-1:[1-2]", .result = "leaf-1:1 leaf-1:2 | h01 h02" },
		{ "", "", { .tier = 1 }, "leaf-1 leaf-2 | h01 h02 h03 h04" },
		{ "h[04-05]", "", .result = "in the DeviceGroup g, nothing matches h05" },
		{ "h01", "leaf-1:7", .result = "in the DeviceGroup g, nothing matches leaf-1:7" },
		{ "", "", { .tier = 3 }, "in the DeviceGroup g, nothing matches its selector" },
		{ "", "", .result = "the DeviceGroup g is empty" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		floor_lay(f, "ib0", 2, 2);
		UF_APPEND(
			&f->arena, &f->groups,
			{ { .name = "g" },
			  { uf_strings_split(&f->arena, rows[i].devices, " "),
			    uf_strings_split(&f->arena, rows[i].ports, " "), rows[i].selector } });

		const struct uf_maintenance *drain = DRAIN(f, .device_group = "g");

		floor_decide(f);
		assert_string_equal(drain->status.phase == UF_MAINTENANCE_REFUSED
					    ? drain->status.message
					    : floor_scope(f, drain),
				    rows[i].result);
	}
}

TEST(only_an_unknown_target_is_tried_again)
{
	floor_lay(f, "ib0", 2, 2);
	floor_switch(f, "leaf-2")->status.name = "leaf-1";
	DRAIN(f, .switch_name = "leaf-1");
	DRAIN(f, .switch_name = "late");
	floor_decide(f);
	assert_stands(&f->all.items[0], REFUSED, "Ambiguous");
	assert_stands(&f->all.items[1], REFUSED, "NotFound");
	floor_switch(f, "leaf-1")->status.name = "late";
	floor_decide(f);
	assert_stands(&f->all.items[0], REFUSED, "Ambiguous");
	assert_stands(&f->all.items[1], ISOLATING, "MovingRoutes");
	f->all.items[0].spec.reason = "once more";
	floor_decide(f);
	assert_stands(&f->all.items[0], ISOLATING, "MovingRoutes");
}

TEST(a_drain_that_cuts_others_is_refused_even_by_force)
{
	floor_lay(f, "ib0", 3, 2);
	DRAIN(f, .link = { "leaf-1", "11" });
	DRAIN(f, .switch_name = "spine-2", .force = true);
	/* leaf-1 could still reach leaf-2, but only down through leaf-3 and up again. */
	DRAIN(f, .link = { "leaf-2", "12" });
	DRAIN(f, .switch_name = "spine-1");
	floor_decide(f);
	assert_stands(&f->all.items[1], REFUSED, "WouldCut");
	assert_contains(f->all.items[1].status.message,
			"it would cut h01 nic on leaf-1 from h03 nic on leaf-2, with m1");
	assert_stands(&f->all.items[2], REFUSED, "WouldCut");
	assert_contains(f->all.items[2].status.message, "but for paths that go down and up");
	assert_stands(&f->all.items[3], ISOLATING, "MovingRoutes");
	assert_int_equal(f->all.items[1].status.hosts.n + f->all.items[1].status.scope.switches.n,
			 0);
}

TEST(the_hosts_of_a_drain_that_waits_must_not_be_cut)
{
	floor_lay(f, "ib0", 2, 1);
	f->pods[1] = (struct uf_pods){ UF_PODS_SOME, "has a pod" };
	DRAIN(f, .host = "h01");
	DRAIN(f, .host = "h02");
	floor_decide(f);
	DRAIN(f, .link = { "leaf-1", "11" });
	floor_decide(f);
	assert_stands(&f->all.items[2], WAITING, "WouldCut");
	f->pods[1].state = UF_PODS_NONE;
	floor_decide(f);
	assert_stands(&f->all.items[2], ISOLATING, "MovingRoutes");
}

static bool share_spine(unsigned lost, int a, int b)
{
	return (~lost >> 3 * a & ~lost >> 3 * b & 7) != 0;
}

/* Each of nine trunks is up, down or asked to be drained. */
TEST(no_mix_of_faults_and_drains_parts_two_leaves)
{
	unsigned seed = 1, refusals = 0;

	for (int round = 0; round < 300; round++) {
		unsigned bits = rand_r(&seed), down = bits & bits >> 9 & 0777, lost = down;

		floor_lay(f, "ib0", 3, 3);
		for (int i = 0; i < 9; i++)
			if (down >> i & 1)
				floor_pull(f, i / 3 + 1, i % 3 + 1);
		for (int n = 0; n < 4; n++) {
			int i = rand_r(&seed) % 9;
			const struct uf_maintenance *drain =
				DRAIN(f, .link = { uf_sprintf(&f->arena, "leaf-%d", i / 3 + 1),
						   uf_sprintf(&f->arena, "%d", i % 3 + 11) });
			struct uf_grounds grounds =
				uf_grounds_build(&f->arena, &f->stored, f->groups);
			struct uf_maintenance_status status =
				uf_course_admit(&f->arena, &grounds, f->all, drain);
			bool parts = false;

			uf_grounds_clear(&grounds);
			f->all.items[n].status = status;
			for (int a = 0; a < 3; a++)
				parts |= share_spine(lost, a, (a + 1) % 3) &&
					 !share_spine(lost | 1U << i, a, (a + 1) % 3);
			assert_int_equal(status.phase == UF_MAINTENANCE_REFUSED, parts);
			lost |= parts ? 0 : 1U << i;
			refusals += parts;
		}
	}
	assert_in_range(refusals, 100, 1000);
}

TEST(not_knowing_is_not_idle)
{
	static const struct {
		bool node, has_slurm;
		enum uf_pods_state pods;
		enum uf_slurm_state slurm;
		const char *reason;
	} rows[] = {
		{ true, false, UF_PODS_NONE, 0, "MovingRoutes" },
		{ true, false, UF_PODS_UNSEEN, 0, "Checking" },
		{ true, false, UF_PODS_NONE_SO_FAR, 0, "Checking" },
		{ true, false, UF_PODS_SOME, UF_SLURM_IDLE, "HostsBusy" },
		{ true, false, UF_PODS_UNKNOWN, UF_SLURM_IDLE, "JobsUnknown" },
		{ true, false, UF_PODS_NONE, UF_SLURM_BUSY, "HostsBusy" },
		{ true, true, UF_PODS_NONE, 0, "JobsUnknown" },
		{ true, true, UF_PODS_NONE, UF_SLURM_ABSENT, "MovingRoutes" },
		{ false, false, UF_PODS_NONE, 0, "JobsUnknown" },
		{ false, true, UF_PODS_NONE, UF_SLURM_ABSENT, "JobsUnknown" },
		{ false, true, UF_PODS_UNSEEN, UF_SLURM_IDLE, "MovingRoutes" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		floor_lay(f, "ib0", 2, 1);
		f->pods[1].state = UF_PODS_UNSEEN;

		struct uf_maintenance *drain = DRAIN(f, .host = "h01");

		/* What Slurm said to an earlier request counts for nothing. */
		UF_APPEND(&f->arena, &drain->answers.slurm.hosts,
			  { "h01", .state = UF_SLURM_IDLE });
		floor_host(f, 1)->verdict.node_name = rows[i].node ? "h01" : NULL;
		floor_decide(f);
		assert_int_equal(drain->status.phase, UF_MAINTENANCE_WAITING);
		drain->answers.slurm.request = rows[i].slurm ? drain->status.request : "old";
		drain->answers.slurm.hosts.items[0].state = rows[i].slurm ?: UF_SLURM_IDLE;
		f->has_slurm = rows[i].has_slurm;
		f->pods[1] = (struct uf_pods){ rows[i].pods, "has a pod" };
		floor_decide(f);
		assert_string_equal(drain->status.reason, rows[i].reason);
	}
}

static void set_link_of_h01(enum uf_link_state state)
{
	floor_host(f, 1)->facts.compute.items[0].state = state;
	floor_switch(f, "leaf-1")->status.ports.items[0].state = state;
}

TEST(a_link_that_is_known_to_be_down_is_taken_from_nobody)
{
	for (int stale = 0; stale < 2; stale++) {
		floor_lay(f, "ib0", 2, 1);
		f->pods[1] = (struct uf_pods){ UF_PODS_SOME, "has a pod" };
		set_link_of_h01(UF_DOWN);
		if (stale)
			uf_strings_add(&f->arena, &f->stored.stale_fabrics, "ib0");

		const struct uf_maintenance *drain = DRAIN(f, .switch_name = "leaf-1");

		floor_decide(f);
		assert_string_equal(drain->status.reason, stale ? "HostsBusy" : "MovingRoutes");
	}
}

TEST(a_flap_does_not_take_a_link_from_a_job)
{
	for (int force = 0; force < 2; force++) {
		floor_lay(f, "ib0", 2, 1);
		f->pods[1] = (struct uf_pods){ UF_PODS_SOME, "has a pod" };

		struct uf_maintenance *drain = DRAIN(f, .link = { "h01", "nic" });

		floor_decide(f);
		set_link_of_h01(UF_DOWN);
		floor_decide(f);
		floor_answer(f, drain, UF_ISOLATION_DONE);
		uf_strings_add(&f->arena, &f->stored.stale_fabrics, "ib0");
		floor_decide(f);
		assert_stands(drain, DRAINED, "Isolated");
		f->stored.stale_fabrics.n = 0;
		set_link_of_h01(UF_UP);
		floor_decide(f);
		assert_string_equal(drain->status.message, "a link has come up, and h01 has a pod");
		set_link_of_h01(UF_DOWN);
		floor_decide(f);
		assert_stands(drain, ISOLATING, "Lifted");

		/* As a new leader sees it. */
		f->pods[1].state = UF_PODS_UNSEEN;
		floor_decide(f);
		assert_int_equal(drain->status.busy.n, 1);

		f->pods[1].state = force ? UF_PODS_SOME : UF_PODS_NONE;
		drain->spec.force = force;
		floor_decide(f);
		assert_stands(drain, DRAINED, "Isolated");
		assert_int_equal(drain->status.forced, force);
		assert_int_equal(drain->status.unchecked.n, 0);
	}
}

TEST(a_busy_host_that_is_cabled_to_it_later_lifts_it)
{
	floor_lay(f, UF_ETHERNET, 2, 1);
	f->pods[4] = (struct uf_pods){ UF_PODS_SOME, "has a pod" };
	f->stored.hosts.n--;
	floor_switch(f, "leaf-2")->status.ports.items[1].state = UF_DOWN;

	const struct uf_maintenance *drain = DRAIN(f, .switch_name = "leaf-2");

	floor_decide(f);
	assert_stands(drain, DRAINED, "TrafficNotMoved");
	f->stored.hosts.n++;
	floor_switch(f, "leaf-2")->status.ports.items[1].state = UF_UP;
	floor_decide(f);
	assert_stands(drain, ISOLATING, "Lifted");
	assert_string_equal(floor_scope(f, drain), "leaf-2 | h03 h04");
}

TEST(a_host_that_was_not_waited_for_must_not_be_cut)
{
	floor_lay(f, "ib0", 2, 1);
	UF_APPEND(&f->arena, &floor_host(f, 1)->facts.compute,
		  { "dead", "ib0", .state = UF_DOWN,
		    .neighbor = { "leaf-2", .port = "3", .switch_id = "id-leaf-2" } });
	DRAIN(f, .link = { "h01", "dead" });
	DRAIN(f, .host = "h02");
	DRAIN(f, .link = { "leaf-1", "11" });
	floor_decide(f);
	assert_stands(&f->all.items[0], ISOLATING, "MovingRoutes");
	assert_stands(&f->all.items[2], REFUSED, "WouldCut");
}

TEST(an_adapter_with_no_host_takes_force_which_can_be_taken_back)
{
	floor_lay(f, "ib0", 2, 1);
	f->stored.hosts.n--;

	struct uf_maintenance *drain = DRAIN(f, .switch_name = "leaf-2");

	floor_decide(f);
	assert_stands(drain, WAITING, "JobsUnknown");
	assert_contains(drain->status.message, "is on leaf-2 port 2 and has no FabricNode");
	drain->spec.force = true;
	floor_decide(f);
	floor_answer(f, drain, UF_ISOLATION_DONE);
	assert_stands(drain, DRAINED, "Isolated");
	assert_true(drain->status.forced);
	drain->spec.force = false;
	floor_decide(f);
	assert_stands(drain, WAITING, "JobsUnknown");
	assert_null(uf_maintenance_isolation(drain, "ib0"));
}

TEST(a_fault_while_it_waits_holds_it_back)
{
	floor_lay(f, "ib0", 2, 2);
	UF_APPEND(&f->arena, &f->groups,
		  { { .name = "g" },
		    .spec.devices = uf_strings_split(&f->arena, "h01 spine-1", " ") });
	f->pods[1] = (struct uf_pods){ UF_PODS_SOME, "has a pod" };

	const struct uf_maintenance *drain = DRAIN(f, .device_group = "g");

	floor_decide(f);
	floor_pull(f, 2, 2);
	f->groups.n = 0;
	f->pods[1].state = UF_PODS_NONE;
	floor_decide(f);
	assert_stands(drain, WAITING, "WouldCut");
	assert_string_equal(floor_scope(f, drain), "spine-1 leaf-1:1 | h01");
}

TEST(the_publishers_answer_decides)
{
	static const struct {
		enum uf_isolation_state first, second;
		enum uf_maintenance_phase phase;
		const char *reason;
	} rows[] = {
		{ UF_ISOLATION_WORKING, UF_ISOLATION_WORKING, UF_MAINTENANCE_ISOLATING,
		  "MovingRoutes" },
		{ UF_ISOLATION_WORKING, UF_ISOLATION_DONE, UF_MAINTENANCE_DRAINED, "Isolated" },
		{ UF_ISOLATION_WORKING, UF_ISOLATION_OFF, UF_MAINTENANCE_DRAINED,
		  "TrafficNotMoved" },
		{ UF_ISOLATION_REFUSED, UF_ISOLATION_DONE, UF_MAINTENANCE_REFUSED,
		  "RoutesRefused" },
		{ UF_ISOLATION_WORKING, UF_ISOLATION_ROLLED_BACK, UF_MAINTENANCE_REFUSED,
		  "RolledBack" },
		{ UF_ISOLATION_DONE, UF_ISOLATION_REFUSED, UF_MAINTENANCE_ISOLATING, "Lifted" },
		{ UF_ISOLATION_LIFTED, UF_ISOLATION_DONE, UF_MAINTENANCE_DRAINED, "Isolated" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		floor_lay(f, "ib0", 2, 2);

		struct uf_maintenance *drain = DRAIN(f, .switch_name = "spine-1");

		floor_decide(f);
		floor_answer(f, drain, rows[i].first);
		floor_answer(f, drain, rows[i].second);
		assert_string_equal(drain->status.reason, rows[i].reason);
		assert_int_equal(drain->status.phase, rows[i].phase);
	}
}

TEST(ethernet_moves_nothing_and_tells_when_the_part_is_needed)
{
	floor_lay(f, UF_ETHERNET, 2, 2);
	DRAIN(f, .host = "h01");

	struct uf_maintenance *drain = DRAIN(f, .switch_name = "spine-1", .until_ms = 2000000);

	floor_decide(f);
	assert_stands(&f->all.items[0], DRAINED, "HostsIdle");
	assert_stands(drain, DRAINED, "TrafficNotMoved");
	assert_string_equal(drain->status.message, "on Ethernet a drain moves no traffic");
	floor_pull(f, 1, 2);
	floor_decide(f);
	assert_stands(drain, ISOLATING, "Lifted");
	assert_int_equal(uf_course_next_end(f->all), 2000000);
	f->wall_ms = 2000000;
	floor_decide(f);
	assert_stands(drain, ENDED, "Expired");
	assert_string_equal(floor_scope(f, drain), "|");
	assert_int_equal(uf_course_next_end(f->all), UF_NEVER);
}

static struct uf_alarm alarm_at(const char *leaf, const char *port, int64_t created_ms)
{
	return (struct uf_alarm){
		{ "a", .created_ms = created_ms },
		.status = { "linkErrors",
			    UF_MINOR,
			    UF_ALARM_ACTIVE,
			    f->fabric,
			    { leaf, uf_sprintf(&f->arena, "id-%s", leaf), port },
			    .peer.id = "far" },
	};
}

static const char *choose(struct uf_alarms ripe)
{
	struct uf_grounds grounds = uf_grounds_build(&f->arena, &f->stored, f->groups);
	struct uf_maintenance draft;
	bool found = uf_automatic_choose(&f->arena, &grounds, f->all, ripe, &draft);

	uf_grounds_clear(&grounds);
	if (!found)
		return "";

	struct uf_meta *meta = &floor_add(f, draft.spec)->meta;

	meta->name = draft.meta.name;
	meta->labels = draft.meta.labels;
	floor_decide(f);
	return uf_target_words(&f->arena, &draft.spec);
}

TEST(automatic_drains_are_few_and_safe)
{
	const struct uf_maintenance_config config = { .automatic_limit = 2,
						      .automatic_after_ms = 500 };
	struct uf_alarms ripe = { 0 };

	floor_lay(f, "ib0", 2, 2);

	struct uf_alarm alarm = alarm_at("leaf-1", "11", 1000);

	assert_int_equal(uf_alarm_ripe_ms(&alarm, &config), 1500);
	assert_int_equal(uf_alarm_ripe_ms(&alarm, &(struct uf_maintenance_config){ 0 }), UF_NEVER);
	alarm.status.fabric = UF_ETHERNET;
	assert_int_equal(uf_alarm_ripe_ms(&alarm, &config), UF_NEVER);
	alarm.status.fabric = "ib0";
	alarm.spec.acknowledged = true;
	assert_int_equal(uf_alarm_ripe_ms(&alarm, &config), UF_NEVER);

	UF_APPEND(&f->arena, &ripe, alarm_at("leaf-2", "11", 4));
	UF_APPEND(&f->arena, &ripe, alarm_at("leaf-1", "12", 3)); /* The last uplink. */
	UF_APPEND(&f->arena, &ripe, alarm_at("spine-1", "1", 2)); /* The same cable as the next. */
	UF_APPEND(&f->arena, &ripe, alarm_at("leaf-1", "11", 1));
	assert_string_equal(choose(ripe), "link id-leaf-1 port 11");
	assert_true(uf_automatic_has_room(f->all, &config));
	assert_string_equal(choose(ripe), "link id-leaf-2 port 11");
	assert_false(uf_automatic_has_room(f->all, &config));
	floor_answer(f, &f->all.items[1], UF_ISOLATION_OFF);
	assert_stands(&f->all.items[1], REFUSED, "TrafficNotMoved");
	assert_false(uf_automatic_has_room(f->all, &config));
	assert_string_equal(choose(ripe), "");
}

TEST(slurm_is_idle_only_with_no_job_and_none_to_come)
{
	static const char *const idle[] = { "IDLE+DRAIN", "IDLE+DRAIN+POWERED_DOWN",
					    "DOWN+NOT_RESPONDING" };
	static const char *const busy[] = { "IDLE",
					    "IDLE+POWERED_DOWN",
					    "MIXED+DRAIN",
					    "ALLOCATED+DRAIN",
					    "IDLE+COMPLETING+DRAIN",
					    "NOVEL+DRAIN" };

	for (size_t i = 0; i < UF_COUNT(idle); i++)
		assert_null(uf_slurm_node_occupation(&(struct uf_slurm_node){ .state = idle[i] }));
	for (size_t i = 0; i < UF_COUNT(busy); i++)
		assert_non_null(
			uf_slurm_node_occupation(&(struct uf_slurm_node){ .state = busy[i] }));
}

static void decide_short(void *context UF_UNUSED)
{
	struct uf_maintenance all[] = { f->all.items[0], f->all.items[1] };
	struct uf_arena arena = { 0 };

	shortage_begin();

	struct uf_grounds grounds = uf_grounds_build(&arena, &f->stored, f->groups);

	uf_course_decide(&arena, &(struct uf_course){ .grounds = &grounds },
			 (struct uf_maintenances){ all, .n = 2 });
	shortage_end();
	if (!arena.failed) {
		assert_stands(&all[0], WAITING, "Checking");
		assert_stands(&all[1], REFUSED, "WouldCut");
	}
	uf_grounds_clear(&grounds);
	uf_arena_free(&arena);
}

TEST(a_shortage_shows)
{
	floor_lay(f, "ib0", 8, 2);
	UF_APPEND(&f->arena, &f->groups,
		  { { .name = "g" },
		    { uf_strings_split(&f->arena, "h[01-08] spine-1", " "),
		      .ports = uf_strings_split(&f->arena, "leaf-*:1", " ") } });
	DRAIN(f, .device_group = "g");
	DRAIN(f, .switch_name = "spine-2");
	shortage_try_each(decide_short, NULL);
}

#define CASE(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_target_means_its_switches_links_and_hosts),
		CASE(a_domain_leaves_a_leaf_that_serves_others),
		CASE(a_device_group_is_taken_whole_or_not_at_all),
		CASE(only_an_unknown_target_is_tried_again),
		CASE(a_drain_that_cuts_others_is_refused_even_by_force),
		CASE(the_hosts_of_a_drain_that_waits_must_not_be_cut),
		CASE(no_mix_of_faults_and_drains_parts_two_leaves),
		CASE(not_knowing_is_not_idle),
		CASE(a_link_that_is_known_to_be_down_is_taken_from_nobody),
		CASE(a_flap_does_not_take_a_link_from_a_job),
		CASE(a_busy_host_that_is_cabled_to_it_later_lifts_it),
		CASE(a_host_that_was_not_waited_for_must_not_be_cut),
		CASE(an_adapter_with_no_host_takes_force_which_can_be_taken_back),
		CASE(a_fault_while_it_waits_holds_it_back),
		CASE(the_publishers_answer_decides),
		CASE(ethernet_moves_nothing_and_tells_when_the_part_is_needed),
		CASE(automatic_drains_are_few_and_safe),
		CASE(slurm_is_idle_only_with_no_job_and_none_to_come),
		CASE(a_shortage_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
