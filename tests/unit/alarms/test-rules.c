/* Which alarms each fault raises. */

#include "tests/unit/alarms/rig.h"

#include "common/alarms/wording.h"
#include "common/derive/peers.h"
#include "common/model/names.h"

TEST(a_link_must_stay_down_for_the_window)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = rig_new(medium, 8);

		for (int i = 0; i < 3; i++) {
			rig->hosts[1].cables[1].pulled = true;
			rig_pass(rig, 29 * UF_SECOND);
			rig->hosts[1].cables[1].pulled = false;
			rig_pass(rig, UF_SECOND);
		}
		assert_int_equal(rig->writes, 0);
		rig->hosts[1].cables[1].pulled = true;
		rig_pass(rig, 30 * UF_SECOND);
		assert_alarms(rig, "link-down-h1-nic1");

		const struct uf_alarm_status *status = &rig_alarm(rig, "")->status;

		assert_string_equal(status->message, "The link from h1 nic1 to L1 port 2 is down");
		assert_int_equal(status->since_ms, rig->at.wall_ms - 30 * UF_SECOND);
		assert_string_equal(rig_join(rig, status->hosts), "h1");
		rig->hosts[1].cables[1].pulled = false;
		rig_pass(rig, 0);
		assert_int_equal(uf_map_count(&rig->stored), 0);
		assert_int_equal(uf_map_count(&rig->board.dockets), 0);
		assert_int_equal(rig->board.due_ms, UF_NEVER);
		rig_free(rig);
	}
}

TEST(both_ends_of_an_uplink_are_one_alarm)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = rig_new(medium, 8);

		rig->leaves[2].cables[1].pulled = true;
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, medium == LLDP_ONLY ? "" : "link-down-l2-10");
		rig_free(rig);
	}
}

TEST(the_count_is_of_faults_at_once)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	rig->config.rules[UF_RULE_LINK_DOWN].count = 2;
	rig->config.rules[UF_RULE_HOST_DOWN].severity = 0;
	rig->hosts[0].cables[0].pulled = rig->hosts[7].dead = true;
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "");
	rig->hosts[5].cables[0].pulled = true;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "link-down-h0-nic0 link-down-h5-nic0");
	rig->hosts[0].cables[0].pulled = false;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "link-down-h5-nic0");
	rig_free(rig);
}

TEST(a_dead_switch_is_one_alarm)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = rig_new(medium, 8);

		rig->leaves[2].dead = true;
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, "switch-down-l2");
		assert_string_equal(rig_join(rig, rig_alarm(rig, "")->status.hosts), "h4 h5 h6 h7");
		rig->leaves[3].dead = true;
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, "switch-down-l2 switch-down-l3");
		rig->leaves[2].dead = rig->leaves[3].dead = false;
		rig->spines[0].dead = true;
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, medium == LLDP_ONLY ? "" : "switch-down-s0");
		rig_free(rig);
	}
}

TEST(a_switch_with_an_id_for_each_port_is_one_switch)
{
	for (enum medium medium = LLDP_ONLY; medium < N_MEDIA; medium++) {
		struct rig *rig = rig_new(medium, 8);

		rig->id_per_port = rig->leaves[2].dead = true;
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, "switch-down-l2");
		assert_string_equal(rig_join(rig, rig_alarm(rig, "")->status.hosts), "h4 h5 h6 h7");
		rig->leaves[2].dead = false;
		rig->leaves[0].cables[1].pulled = true;
		rig_symptom(rig, &rig->hosts[2], "linkErrors", "h2 nic1");
		rig_symptom(rig, &rig->leaves[1], "linkErrors", "L1 3");
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, medium == LLDP_ONLY ? "link-errors-h2-nic1"
						       : "link-down-l0-10 link-errors-h2-nic1");
		rig_free(rig);
	}
}

TEST(of_two_endpoints_for_a_switch_the_one_that_is_read_speaks)
{
	struct rig *rig = rig_new(GNMI, 8);

	rig->leaves[1].silent = true;
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "source-stale-l1");

	struct box was = rig->leaves[1];

	rig->leaves[1].silent = false;
	rig_symptom(rig, &rig->leaves[1], "fanFault", "L1 fan1");

	struct uf_switch second = hall_switch(&rig->arena, rig, 1);

	rig->leaves[1] = was;
	second.meta.name = "switch-at-a-new-address";
	uf_roster_notice(&rig->roster, UF_WITNESS_SWITCH, NULL, &second);
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "fan-fault-l1-fan1");
	uf_roster_notice(&rig->roster, UF_WITNESS_SWITCH, &second, NULL);
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "fan-fault-l1-fan1 source-stale-l1");
	rig->leaves[1].silent = false;
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "");
	rig_free(rig);
}

TEST(a_switch_that_answers_is_not_dead)
{
	struct rig *rig = rig_new(GNMI, 4);

	for (size_t i = 0; i < 4; i++)
		rig->hosts[i].cables[1].pulled = rig->leaves[1].cables[i % 2].pulled = true;
	rig_pass(rig, UF_HOUR);
	assert_int_equal(uf_map_count(&rig->stored), 6);
	assert_null(strstr(rig_alarms(rig), "switch"));
	rig_free(rig);
}

TEST(a_dead_host_is_one_alarm_and_a_reboot_none)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = rig_new(medium, 8);

		rig->hosts[3].dead = true;
		rig_pass(rig, 4 * UF_MINUTE);
		assert_int_equal(rig->writes, 0);
		rig->hosts[3].silent = true;
		rig_pass(rig, UF_HOUR);
		/* Without its switches' word, a silent hook is all that is known. */
		assert_alarms(rig, medium == LLDP_ONLY ? "source-stale-h3" : "host-down-h3");
		rig_free(rig);
	}
}

TEST(a_link_is_compared_with_its_like)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = rig_new(medium, 8);

		for (size_t i = 0; i < 8; i++)
			rig->hosts[i].cables[2].slow = true;
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, "");
		rig->hosts[2].cables[0].slow = rig->leaves[3].cables[0].slow = true;
		rig_pass(rig, UF_MINUTE);
		assert_alarms(
			rig, medium == LLDP_ONLY ? "" : "link-degraded-h2-nic0 link-degraded-l3-9");
		if (medium == INFINIBAND)
			assert_string_equal(
				rig_alarm(rig, "link-degraded-h2")->status.message,
				"The link from h2 nic0 to L0 port 3 runs at 4x DDR, and its "
				"peers on L0 at 4x QDR");
		rig_free(rig);
	}
}

TEST(only_a_majority_of_peers_is_a_norm)
{
	struct uf_rate items[] = { { "1x", "HDR", 0 }, { "4x", "HDR", 0 }, { "4x", "HDR", 0 },
				   { "4x", "NDR", 0 }, { "4x", "EDR", 0 }, { NULL, NULL, 0 } };
	struct uf_rates links = { items, .n = 4 };
	const struct uf_rate *norm = uf_compare_with_peers(links, &items[0], 2);

	assert_true(norm == &items[1] || norm == &items[2]);
	assert_null(uf_compare_with_peers(links, &items[0], 3));
	assert_null(uf_compare_with_peers(links, &items[1], 1));
	assert_null(uf_compare_with_peers(links, &items[3], 1));
	links.n = 6;
	assert_null(uf_compare_with_peers(links, &items[0], 1));
	assert_null(uf_compare_with_peers(links, &items[5], 1));
}

TEST(symptoms_of_one_cable_are_one_alarm)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		if (medium == LLDP_ONLY)
			continue;

		struct rig *rig = rig_new(medium, 8);
		bool infiniband = medium == INFINIBAND;

		rig_symptom(rig, infiniband ? &rig->fabric : &rig->leaves[1], "linkErrors", "L1 3");
		rig_pass(rig, 0);
		assert_alarms(rig, "link-errors-h2-nic1");
		assert_string_equal(
			rig_alarm(rig, "")->status.message,
			"The cable from h2 nic1 to L1 port 3, counted at L1 port 3: too many");
		assert_string_equal(rig_alarm(rig, "")->status.at.id, "id-L1");
		rig_symptom(rig, &rig->hosts[2], "linkErrors", "h2 nic1");
		rig_pass(rig, 0);
		assert_contains(rig_alarm(rig, "")->status.message, "counted at both ends");
		assert_string_equal(rig_join(rig, rig_alarm(rig, "")->status.counted_by), "L1 h2");
		assert_events(rig, "AlarmRaised");

		rig_symptom(rig, infiniband ? &rig->fabric : &rig->spines[1], "linkFlaps", "S1 1");
		rig_symptom(rig, infiniband ? &rig->fabric : &rig->leaves[0], "linkFlaps", "L0 10");
		rig_pass(rig, 0);
		assert_alarms(rig, "link-errors-h2-nic1 link-flaps-l0-10");
		rig_free(rig);
	}
}

TEST(a_host_cannot_speak_for_another)
{
	struct rig *rig = rig_new(GNMI, 8);

	rig_symptom(rig, &rig->hosts[0], "linkErrors", "h5 nic0");
	rig_symptom(rig, &rig->hosts[0], "switchDown", "L0 1");
	rig_symptom(rig, &rig->hosts[0], UF_OVERFLOW_RULE, "h0 nic0");
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "link-errors-h0-nic0");
	rig_free(rig);
}

TEST(a_blind_source_neither_raises_nor_clears)
{
	for (int held = 0; held < 2; held++) {
		struct rig *rig = rig_new(INFINIBAND, 8);
		bool *cause = held ? &rig->held : &rig->fabric.silent;

		rig->hosts[0].cables[0].pulled = true;
		rig_symptom(rig, &rig->fabric, "congestion", "L2 9");
		rig_pass(rig, UF_MINUTE);
		rig->hosts[1].cables[0].pulled = true;
		rig_pass(rig, UF_SECOND);
		*cause = rig->fabric.silent = true;
		rig->fabric.symptoms.n = 0;
		rig_pass(rig, UF_HOUR);
		rig_restart(rig);
		rig_pass(rig, UF_HOUR);
		assert_alarms(rig, held ? "congestion-l2-9 fabric-held-ib0 link-down-h0-nic0"
					: "congestion-l2-9 link-down-h0-nic0 source-stale-ib0");
		*cause = rig->fabric.silent = rig->hosts[0].cables[0].pulled = false;
		rig_pass(rig, UF_MINUTE);
		assert_alarms(rig, "link-down-h1-nic0");
		rig_free(rig);
	}
}

TEST(an_end_in_sight_overrules_a_stale_one)
{
	struct rig *rig = rig_new(GNMI, 8);

	rig->hosts[0].cables[0].pulled = true;
	rig_pass(rig, UF_MINUTE);
	rig->hosts[0].silent = true;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "link-down-h0-nic0 source-stale-h0");
	rig->hosts[0].cables[0].pulled = false;
	rig_pass(rig, 0);
	assert_alarms(rig, "source-stale-h0");
	rig_free(rig);
}

TEST(many_stale_sources_fold)
{
	struct rig *rig = rig_new(GNMI, 8);

	rig->hosts[0].silent = rig->hosts[1].silent = rig->hosts[2].silent = true;
	rig->leaves[3].silent = true;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "source-stale-h0 source-stale-h1 source-stale-h2 source-stale-l3");
	rig->hosts[3].silent = true;
	rig_pass(rig, 0);
	assert_alarms(rig, "source-stale-hooks source-stale-l3");
	assert_string_equal(rig_alarm(rig, "source-stale-hooks")->status.message,
			    "4 hosts' hooks are silent: h0, h1, h2, h3");
	rig->hosts[0].silent = rig->hosts[1].silent = rig->hosts[3].silent = false;
	uf_roster_set_unfollowed(&rig->roster, true);
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "source-stale-h2 source-stale-switch-follower");
	rig_free(rig);
}

TEST(maintenance_keeps_alarms_away)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	rig->leaves[0].dead = rig->hosts[6].dead = rig->leaves[3].cables[0].pulled = true;
	rig_symptom(rig, &rig->fabric, "linkErrors", "L2 1");
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "host-down-h6 link-down-l3-9 link-errors-h4-nic0 switch-down-l0");
	rig->leaves[0].maintained = rig->hosts[6].maintained = true;
	rig->spines[0].maintained = rig->hosts[4].maintained = true;
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "");
	rig->leaves[0].maintained = rig->hosts[4].maintained = false;
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "link-errors-h4-nic0 switch-down-l0");
	rig->hosts[6].maintained = false;
	rig->fabric.maintained = rig->fabric.silent = true;
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "");
	rig_free(rig);
}

TEST(any_text_makes_a_name_of_its_own)
{
	static const struct uf_end ends[] = {
		{ "a-b", NULL, "c" },
		{ "a", NULL, "b-c" },
		{ "A_b", NULL, "c" },
		{ "--\xc3\xa9/..", NULL, NULL },
		{ "MF0;a-very-long-name-for-a-switch-in-a-director-chassis:MCS8500/L01/U1", "0x1",
		  "1" },
		{ "MF0;a-very-long-name-for-a-switch-in-a-director-chassis:MCS8500/L02/U1", "0x2",
		  "1" },
	};
	struct uf_arena arena = { 0 };
	struct uf_strings names = { 0 };

	for (size_t i = 0; i < UF_COUNT(ends); i++) {
		uf_strings_add(&arena, &names, uf_alarm_name(&arena, "linkDown", &ends[i]));
		assert_true(uf_is_dns_label(names.items[i]));
	}
	/* Silences are kept by name, so a release must not change it. */
	assert_string_equal(names.items[0], "link-down-a-b-c-994d8090");
	uf_strings_make_set(&names);
	assert_int_equal(names.n, UF_COUNT(ends));
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_link_must_stay_down_for_the_window),
		cmocka_unit_test(both_ends_of_an_uplink_are_one_alarm),
		cmocka_unit_test(the_count_is_of_faults_at_once),
		cmocka_unit_test(a_dead_switch_is_one_alarm),
		cmocka_unit_test(a_switch_with_an_id_for_each_port_is_one_switch),
		cmocka_unit_test(of_two_endpoints_for_a_switch_the_one_that_is_read_speaks),
		cmocka_unit_test(a_switch_that_answers_is_not_dead),
		cmocka_unit_test(a_dead_host_is_one_alarm_and_a_reboot_none),
		cmocka_unit_test(a_link_is_compared_with_its_like),
		cmocka_unit_test(only_a_majority_of_peers_is_a_norm),
		cmocka_unit_test(symptoms_of_one_cable_are_one_alarm),
		cmocka_unit_test(a_host_cannot_speak_for_another),
		cmocka_unit_test(a_blind_source_neither_raises_nor_clears),
		cmocka_unit_test(an_end_in_sight_overrules_a_stale_one),
		cmocka_unit_test(many_stale_sources_fold),
		cmocka_unit_test(maintenance_keeps_alarms_away),
		cmocka_unit_test(any_text_makes_a_name_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
