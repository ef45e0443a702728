/* Which events each change makes. */

#include "tests/unit/alarms/rig.h"

static struct rig *without_alarms(enum medium medium, size_t n_hosts)
{
	struct rig *rig = rig_new(medium, n_hosts);

	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++)
		rig->config.rules[rule].severity = 0;
	return rig;
}

static const char *events_after(struct rig *rig, int64_t ms)
{
	rig_pass(rig, ms);
	return rig_events(rig);
}
#define assert_told(rig, text) assert_string_equal(events_after(rig, 10 * UF_MINUTE), text)

TEST(a_link_is_told_once_for_both_ends)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = without_alarms(medium, 8);

		assert_told(rig, "");
		rig->hosts[5].cables[0].pulled = true;
		assert_told(rig, "LinkDown HostUnhealthy");
		assert_string_equal(rig->events.items[0].message,
				    "The link from h5 nic0 to L2 port 2 is down");
		rig_restart(rig);
		assert_told(rig, "");
		rig->hosts[5].cables[0].pulled = false;
		assert_told(rig, "LinkUp HostHealthy");
		rig->leaves[0].cables[0].pulled = true;
		assert_told(rig, medium == LLDP_ONLY ? "" : "LinkDown");
		rig->hosts[0].cables[2].shift = 20;
		assert_told(rig, "CableMoved");
		assert_contains(rig->events.items[0].message,
				"from h0 nic2 leads to L0 port 25, and led");
		assert_int_equal(uf_news_due(&rig->news), UF_NEVER);
		rig_free(rig);
	}
}

TEST(a_dead_switch_is_one_event)
{
	for (enum medium medium = 0; medium < N_MEDIA; medium++) {
		struct rig *rig = without_alarms(medium, 8);

		rig->leaves[2].dead = true;
		assert_told(rig, "SwitchDown");
		assert_string_equal(rig->events.items[0].message,
				    "Switch L2 is down, with 4 hosts on it: h4, h5, h6, h7");
		rig->leaves[2].dead = false;
		rig->hosts[7].cables[0].pulled = true;
		assert_string_equal(events_after(rig, UF_MINUTE), "SwitchUp");
		rig->hosts[7].cables[0].pulled = false;
		assert_told(rig, "");

		/* The new leader has had no look yet. */
		rig_restart(rig);
		rig->leaves[1].dead = true;
		assert_told(rig, "SwitchDown");
		rig_free(rig);
	}
}

TEST(a_switch_that_is_forgotten_is_not_up)
{
	struct rig *rig = without_alarms(INFINIBAND, 8);

	rig->leaves[2].dead = true;
	assert_told(rig, "SwitchDown");
	rig->leaves[2].unheard = true;
	assert_told(rig, "");
	rig_free(rig);
}

TEST(a_reboot_is_two_events)
{
	struct rig *rig = without_alarms(INFINIBAND, 8);

	rig->hosts[2].dead = true;
	assert_told(rig, "HostUnhealthy");
	rig->hosts[2].dead = false;
	assert_told(rig, "HostHealthy");
	rig->hosts[2].dead = rig->hosts[2].maintained = true;
	assert_told(rig, "HostUnhealthy");
	assert_int_equal(rig->events.items[0].severity, UF_INFO);
	rig_free(rig);
}

TEST(a_blink_is_told)
{
	struct rig *rig = without_alarms(GNMI, 8);

	rig->leaves[0].cables[0].pulled = true;
	rig_pass(rig, 100);
	rig->leaves[0].cables[0].pulled = false;
	assert_told(rig, "LinkDown LinkUp");
	rig_free(rig);
}

TEST(a_flapping_link_is_bounded_and_ends_with_the_truth)
{
	static const int64_t periods_ms[] = { 700, 3000, 25000 };

	for (size_t i = 0; i < 2 * UF_COUNT(periods_ms); i++) {
		struct rig *rig = without_alarms(GNMI, 4);
		bool *pulled = &rig->leaves[0].cables[0].pulled;

		for (int64_t ms = 0; ms < 20 * UF_MINUTE; ms += periods_ms[i / 2]) {
			*pulled = !*pulled;
			rig_pass(rig, periods_ms[i / 2]);
		}
		*pulled = i % 2;
		rig_pass(rig, UF_HOUR);
		assert_in_range(rig->events.n, 6, 6 + 20 + 2);
		assert_string_equal(rig->events.items[rig->events.n - 1].kind,
				    *pulled ? "LinkDown" : "LinkUp");
		rig_free(rig);
	}
}

TEST(a_mass_change_is_folded)
{
	struct rig *rig = without_alarms(INFINIBAND, 64);

	for (size_t i = 0; i < 64; i += 2)
		rig->hosts[i].cables[0].pulled = true;
	assert_told(rig, "LinkDown HostUnhealthy");
	assert_string_equal(
		rig->events.items[0].message,
		"32 links are down: h0 nic0, h2 nic0, h4 nic0, h6 nic0, h8 nic0 and 27 more");
	assert_int_equal(rig->events.items[1].hosts.n, 32);
	rig->publisher = "plugin@sm-2/12-ab";
	rig_pass(rig, UF_MINUTE);
	assert_int_equal(uf_map_count(&rig->news.subjects), 1);
	rig_free(rig);
}

TEST(a_publisher_that_restarts_is_the_same)
{
	struct rig *rig = without_alarms(INFINIBAND, 4);

	rig->publisher = "plugin@sm-1/99-cd";
	assert_told(rig, "");
	rig->publisher = "plugin@sm-2/99-cd";
	assert_told(rig, "PublisherChanged");
	assert_string_equal(rig->events.items[0].message,
			    "Fabric ib0 is published by plugin@sm-2, and was by plugin@sm-1");
	rig_free(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_link_is_told_once_for_both_ends),
		cmocka_unit_test(a_dead_switch_is_one_event),
		cmocka_unit_test(a_switch_that_is_forgotten_is_not_up),
		cmocka_unit_test(a_reboot_is_two_events),
		cmocka_unit_test(a_blink_is_told),
		cmocka_unit_test(a_flapping_link_is_bounded_and_ends_with_the_truth),
		cmocka_unit_test(a_mass_change_is_folded),
		cmocka_unit_test(a_publisher_that_restarts_is_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
