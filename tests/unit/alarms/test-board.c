/* The life of an alarm: silence, restarts, the limit, and the hosts that it makes unhealthy. */

#include "tests/unit/alarms/rig.h"

#include "common/base/text.h"

static void set_errors(struct rig *rig, bool erring)
{
	rig->fabric.symptoms.n = 0;
	if (erring)
		rig_symptom(rig, &rig->fabric, "linkErrors", "h1 nic0");
	rig_pass(rig, UF_SECOND);
}

static void assert_restart_is_quiet(struct rig *rig)
{
	size_t writes = rig->writes;

	rig_events(rig);
	rig_restart(rig);
	rig_pass(rig, 10 * UF_MINUTE);
	assert_int_equal(rig->writes, writes);
	assert_events(rig, "");
}

TEST(the_outputs_hear_once_of_each_end)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	set_errors(rig, true);
	assert_events(rig, "AlarmRaised");
	assert_string_equal(rig->events.items[0].alarm, rig_alarm(rig, "")->meta.name);
	assert_restart_is_quiet(rig);
	rig_delete(rig, rig_alarm(rig, "")->meta.name);
	rig_pass(rig, 0);
	assert_alarms(rig, "link-errors-h1-nic0");
	set_errors(rig, false);
	assert_events(rig, "AlarmCleared");
	assert_int_equal(rig->events.items[0].severity, UF_MINOR);
	rig_free(rig);
}

TEST(what_ended_between_two_leaders_is_cleared)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	set_errors(rig, true);
	rig_restart(rig);
	set_errors(rig, false);
	assert_events(rig, "AlarmRaised AlarmCleared");
	assert_int_equal(uf_map_count(&rig->stored), 0);
	rig_free(rig);
}

static void set_severity(struct rig *rig, enum uf_severity severity)
{
	rig->config.rules[UF_RULE_LINK_ERRORS].severity = severity;
	rig_restart(rig);
	rig_pass(rig, UF_SECOND);
}

TEST(every_output_keeps_up_with_a_new_severity)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	set_errors(rig, true);
	assert_events(rig, "AlarmRaised");
	set_severity(rig, UF_CRITICAL);
	assert_events(rig, "AlarmRaised");
	assert_int_equal(rig->events.items[0].severity, UF_CRITICAL);
	assert_restart_is_quiet(rig);
	rig_silence(rig, "", UF_HOUR);
	set_severity(rig, UF_WARNING);
	assert_events(rig, "");
	rig_pass(rig, UF_HOUR);
	assert_events(rig, "AlarmCleared AlarmRaised");
	assert_int_equal(rig->events.items[0].severity, UF_CRITICAL);
	assert_int_equal(rig->events.items[1].severity, UF_WARNING);
	rig_free(rig);
}

TEST(the_outputs_hear_when_worse_is_left_out)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	rig->config.limit = 2;
	rig_symptom(rig, &rig->fabric, "pauseStorm", "h0 nic0");
	rig_symptom(rig, &rig->fabric, "congestion", "h1 nic0");
	rig_symptom(rig, &rig->fabric, "congestion", "h2 nic0");
	rig_pass(rig, UF_SECOND);
	assert_events(rig, "AlarmRaised AlarmRaised");
	rig_symptom(rig, &rig->fabric, "pauseStorm", "h3 nic0");
	rig_pass(rig, UF_SECOND);
	assert_events(rig, "AlarmRaised");
	assert_string_equal(rig->events.items[0].alarm, UF_OVERFLOW_ALARM);
	assert_int_equal(rig->events.items[0].severity, UF_CRITICAL);
	rig_free(rig);
}

TEST(a_silence_outlasts_clearing_and_raising)
{
	for (int ends_raised = 0; ends_raised < 2; ends_raised++) {
		struct rig *rig = rig_new(INFINIBAND, 8);

		set_errors(rig, true);
		assert_events(rig, "AlarmRaised");
		rig_silence(rig, "", UF_HOUR);
		set_errors(rig, false);
		assert_int_equal(rig_alarm(rig, "")->status.state, UF_ALARM_CLEARED);
		assert_events(rig, "");
		assert_restart_is_quiet(rig);
		set_errors(rig, true);
		assert_alarms(rig, "link-errors-h1-nic0");
		set_errors(rig, ends_raised);
		assert_events(rig, "");
		rig_pass(rig, UF_HOUR);
		assert_events(rig, ends_raised ? "" : "AlarmCleared");
		assert_int_equal(uf_map_count(&rig->stored), ends_raised);
		rig_free(rig);
	}
}

TEST(a_silence_can_come_first)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	set_errors(rig, true);

	const char *name = uf_strdup(&rig->arena, rig_alarm(rig, "")->meta.name);

	set_errors(rig, false);
	rig_events(rig);
	rig_store(rig, (struct uf_alarm){ .meta.name = name });
	rig_silence(rig, name, UF_HOUR);
	rig_pass(rig, 10 * UF_MINUTE);
	set_errors(rig, true);
	assert_alarms(rig, "link-errors-h1-nic0");
	assert_events(rig, "");
	rig_pass(rig, UF_HOUR);
	assert_events(rig, "AlarmRaised");
	rig_free(rig);
}

TEST(rules_of_a_newer_version)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	rig_store(rig, (struct uf_alarm){ .meta.name = "newer",
					  .status = { "routeLoop", UF_MINOR, UF_ALARM_ACTIVE,
						      .notified = true } });
	rig_store(rig, (struct uf_alarm){ .meta.name = "stray" });
	rig_symptom(rig, &rig->fabric, "bitErrorRate", "L0 9");
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "bit-error-rate-l0-9 newer");
	assert_int_equal(uf_map_count(&rig->stored), 2);
	assert_int_equal(rig_alarm(rig, "bit")->status.severity, UF_WARNING);
	assert_restart_is_quiet(rig);
	set_errors(rig, false);
	assert_alarms(rig, "newer");
	rig_delete(rig, "newer");
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "");
	rig_free(rig);
}

TEST(the_limit_keeps_the_worst)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	rig->config.limit = 3;
	for (size_t i = 1; i < 4; i++)
		rig->hosts[i].cables[0].pulled = true;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "link-down-h1-nic0 link-down-h2-nic0 link-down-h3-nic0");
	rig->hosts[0].cables[0].pulled = rig->leaves[3].dead = true;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "alarm-limit link-down-h1-nic0 switch-down-l3");
	assert_string_equal(rig_alarm(rig, UF_OVERFLOW_ALARM)->status.message,
			    "3 more alarms are left out, since alarms.limit is 3");
	assert_null(strstr(rig_events(rig), "AlarmCleared"));
	assert_restart_is_quiet(rig);
	rig->leaves[3].dead = rig->hosts[1].cables[0].pulled = false;
	rig_pass(rig, UF_MINUTE);
	assert_alarms(rig, "link-down-h0-nic0 link-down-h2-nic0 link-down-h3-nic0");
	rig_free(rig);
}

static const char *condemned(struct rig *rig)
{
	struct uf_strings hosts = { 0 };

	rig_pass(rig, UF_SECOND);
	UF_MAP_EACH (each, &rig->board.condemned)
		uf_strings_add(&rig->arena, &hosts, each->key);
	uf_strings_make_set(&hosts);
	return rig_join(rig, hosts);
}

TEST(only_a_compute_nic_condemns_its_host)
{
	struct rig *rig = rig_new(GNMI, 16);

	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++)
		rig->config.rules[rule].unhealthy = rule != UF_RULE_CONGESTION;
	rig_symptom(rig, &rig->leaves[0], "linkErrors", "L0 9");
	rig_symptom(rig, &rig->leaves[0], "linkErrors", "L0 5");
	rig_symptom(rig, &rig->leaves[0], "linkErrors", "L0 77");
	rig_symptom(rig, &rig->leaves[0], "temperatureFault", "L0 10");
	rig_symptom(rig, &rig->leaves[0], "congestion", "L0 1");
	rig_symptom(rig, &rig->hosts[1], "pauseStorm", "h1 nic2");
	rig_symptom(rig, &rig->hosts[1], "pauseStorm", "h1 unlisted");
	rig_symptom(rig, &rig->spines[0], "fanFault", "S0 fan1");
	assert_string_equal(condemned(rig), "");
	assert_int_equal(uf_map_count(&rig->stored), 8);
	rig_symptom(rig, &rig->leaves[1], "linkErrors", "L1 3");
	assert_string_equal(condemned(rig), "h2");
	assert_string_equal(uf_board_condemner(&rig->board, "h2"),
			    rig_alarm(rig, "link-errors-h2")->meta.name);
	rig_symptom(rig, &rig->leaves[2], "fanFault", "L2 fan1");
	rig_silence(rig, "link-errors-h2", UF_HOUR);
	assert_string_equal(condemned(rig), "h2 h4 h5 h6 h7");
	rig->hosts[2].maintained = true;
	assert_string_equal(condemned(rig), "h4 h5 h6 h7");
	rig_free(rig);
}

TEST(an_alarm_that_was_cleared_by_hand_condemns_nobody)
{
	struct rig *rig = rig_new(INFINIBAND, 8);

	rig->config.rules[UF_RULE_LINK_ERRORS].unhealthy = true;
	set_errors(rig, true);

	struct uf_alarm alarm = *rig_alarm(rig, "");

	alarm.status.state = UF_ALARM_CLEARED;
	rig_restart(rig);
	rig_store(rig, alarm);
	set_errors(rig, false);
	assert_string_equal(condemned(rig), "");
	rig_symptom(rig, &rig->fabric, "linkErrors", "h2 nic0");
	assert_string_equal(condemned(rig), "h2");
	rig_free(rig);
}

TEST(the_brake_spares_a_majority)
{
	struct rig *rig = rig_new(GNMI, 8);

	rig->config.rules[UF_RULE_LINK_ERRORS].unhealthy = true;
	rig->config.rules[UF_RULE_PAUSE_STORM].unhealthy = true;
	rig_symptom(rig, &rig->hosts[0], "linkErrors", "h0 nic0");
	for (size_t i = 0; i < 4; i++)
		rig_symptom(rig, &rig->hosts[i], "pauseStorm", "h nic0");
	assert_string_equal(condemned(rig), "h0 h1 h2 h3");
	rig_symptom(rig, &rig->hosts[4], "pauseStorm", "h nic0");
	assert_string_equal(condemned(rig), "h0");
	assert_true(rig_alarm(rig, "pause-storm-h1")->status.braked);
	assert_restart_is_quiet(rig);
	rig->hosts[0].symptoms.n = 1; /* Neither rule has a majority, but both together do. */
	assert_string_equal(condemned(rig), "");
	rig->hosts[4].symptoms.n = 0;
	assert_string_equal(condemned(rig), "h0 h1 h2 h3");
	assert_false(rig_alarm(rig, "pause-storm-h1")->status.braked);
	rig->hosts[7].unheard = true;
	assert_string_equal(condemned(rig), "");
	rig_free(rig);
}

static size_t cost_of_a_link(size_t n_hosts)
{
	struct rig *rig = rig_new(INFINIBAND, n_hosts);

	for (size_t i = 8; i < n_hosts; i += 8)
		rig->hosts[i].cables[1].pulled = true;
	rig_pass(rig, UF_HOUR);
	rig->heard = 0;
	rig->hosts[1].cables[0].pulled = true;
	rig_pass(rig, UF_HOUR);

	size_t heard = rig->heard;

	rig_free(rig);
	return heard;
}

TEST(a_change_bears_only_on_its_neighbours)
{
	assert_int_equal(cost_of_a_link(400), cost_of_a_link(8));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_outputs_hear_once_of_each_end),
		cmocka_unit_test(what_ended_between_two_leaders_is_cleared),
		cmocka_unit_test(every_output_keeps_up_with_a_new_severity),
		cmocka_unit_test(the_outputs_hear_when_worse_is_left_out),
		cmocka_unit_test(a_silence_outlasts_clearing_and_raising),
		cmocka_unit_test(a_silence_can_come_first),
		cmocka_unit_test(rules_of_a_newer_version),
		cmocka_unit_test(the_limit_keeps_the_worst),
		cmocka_unit_test(only_a_compute_nic_condemns_its_host),
		cmocka_unit_test(an_alarm_that_was_cleared_by_hand_condemns_nobody),
		cmocka_unit_test(the_brake_spares_a_majority),
		cmocka_unit_test(a_change_bears_only_on_its_neighbours),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
