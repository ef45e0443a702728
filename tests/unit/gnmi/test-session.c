#include "tests/unit/unit.h"

#include <stdio.h>

#include "lldpd-hook/gnmi/session.h"
#include "tests/unit/gnmi/reply.h"

#define WHOLE_SWITCH                                                         \
	"{'LLDP_LOC_CHASSIS': {'lldp_loc_chassis_id': '02:00:00:00:00:01'}," \
	" 'PORT_TABLE': {'Ethernet0': {'oper_status': 'up'}}}"

#define PORTS_ALONE "{'PORT_TABLE': {'Ethernet0': {'oper_status': 'up'}}}"

struct rig {
	struct uf_session session;
	struct uf_sighting *seen;
	int64_t now_ms;
	int calls, reports;
};

/* Runs the session as its owner does, for so long. */
static void pass(struct rig *rig, int64_t duration_ms)
{
	for (int64_t end_ms = rig->now_ms + duration_ms;;) {
		struct uf_session_step step = uf_session_step(&rig->session, rig->now_ms);

		if (step.news) {
			uf_sighting_free(rig->seen);
			rig->seen = step.news;
			rig->reports++;
		}
		rig->calls += step.action == UF_SESSION_CALL;
		if (step.action != UF_SESSION_WAIT)
			continue;
		if (rig->now_ms == end_ms)
			return;
		require(step.wake_ms > rig->now_ms);
		rig->now_ms = MIN(step.wake_ms, end_ms);
	}
}

static struct rig start(const struct uf_dialect *dialect)
{
	struct rig rig = { .session.table.dialect = dialect, .now_ms = UF_HOUR };

	pass(&rig, 0);
	return rig;
}

static void stop(struct rig *rig)
{
	uf_session_close(&rig->session);
	uf_sighting_free(rig->seen);
}

static void say(struct rig *rig, const char *json)
{
	struct frame frame = frame_of(json);

	for (size_t i = 0; i < frame.size; i++)
		uf_session_receive(&rig->session, frame.bytes + i, 1, rig->now_ms);
}

static void say_all(struct rig *rig, const char *json)
{
	say(rig, json);
	uf_session_receive(&rig->session, SYNC_RESPONSE, 7, rig->now_ms);
	pass(rig, 0);
}

static void end(struct rig *rig, const char *reason, bool declined)
{
	uf_session_end(&rig->session, &(struct uf_fault){ reason, { "Why." } }, declined,
		       rig->now_ms);
	pass(rig, 0);
}

TEST(silence_is_a_fault_only_when_a_new_call_meets_it_too)
{
	struct rig rig = start(&uf_sonic);

	say_all(&rig, WHOLE_SWITCH);
	for (int beat = 0; beat < 1000; beat++) {
		pass(&rig, UF_BEAT_SECONDS * UF_SECOND);
		say(&rig, WHOLE_SWITCH);
	}
	assert_true(rig.calls == 1 && rig.reports == 1);
	pass(&rig, 15 * UF_SECOND);
	assert_true(rig.calls == 2 && rig.reports == 1);
	pass(&rig, 6 * UF_SECOND);
	assert_string_equal(rig.seen->fault.reason, UF_TIMED_OUT);
	pass(&rig, UF_HOUR);
	assert_int_equal(rig.reports, 2);
	assert_in_range(rig.calls, 150, 330);
	stop(&rig);
}

TEST(a_subscription_that_never_finishes_gives_way_to_polls_for_a_while)
{
	struct rig rig = start(&uf_sonic);

	for (int second = 0; second < UF_FIRST_ROUND_SECONDS; second++) {
		assert_null(rig.seen);
		say(&rig, PORTS_ALONE);
		pass(&rig, UF_SECOND);
	}
	while (rig.session.way == UF_BY_GET) {
		say(&rig, WHOLE_SWITCH);
		pass(&rig, UF_BEAT_SECONDS * UF_SECOND);
		require(rig.seen && rig.seen->polled && rig.calls < 1000);
	}
	assert_in_range(rig.calls, 120, 125);
	say_all(&rig, WHOLE_SWITCH);
	require(rig.seen && !rig.seen->polled);
	stop(&rig);
}

TEST(every_way_is_tried_and_the_most_telling_refusal_is_reported)
{
	struct rig rig = start(&uf_sonic);

	for (int call = 0; call < 5 * UF_N_WAYS - 2; call++) {
		assert_null(rig.seen);
		assert_int_equal(rig.session.way, "0001112221122"[call] - '0');
		end(&rig, call == 2 ? UF_REFUSED : UF_UNSUPPORTED, true);
	}
	require(rig.seen);
	assert_string_equal(rig.seen->fault.reason, UF_REFUSED);
	assert_int_equal(rig.session.way, UF_BY_CHANGES);
	stop(&rig);
}

TEST(a_wrong_password_is_tried_once_a_minute)
{
	struct rig rig = start(&uf_sonic);

	end(&rig, UF_UNAUTHENTICATED, false);
	pass(&rig, UF_MINUTE - 1);
	assert_int_equal(rig.calls, 1);
	pass(&rig, 1);
	assert_int_equal(rig.calls, 2);
	stop(&rig);
}

TEST(a_switch_that_ends_each_stream_is_not_hammered)
{
	struct rig rig = start(&uf_sonic);

	while (rig.now_ms < UF_HOUR + UF_MINUTE) {
		if (rig.session.state == UF_SESSION_ASKING) {
			say_all(&rig, WHOLE_SWITCH);
			end(&rig, UF_UNSUPPORTED, true);
			assert_null(rig.seen->fault.reason);
		}
		pass(&rig, 10);
	}
	assert_in_range(rig.calls, 6, 15);
	stop(&rig);
}

TEST(a_port_that_sonic_seems_to_delete_is_asked_about_again)
{
	struct rig rig = start(&uf_sonic);

	say_all(&rig, WHOLE_SWITCH);
	say(&rig, "{'PORT_TABLE': {'Ethernet0': {}}}");
	pass(&rig, UF_SECOND);
	assert_true(rig.calls == 2 && rig.reports == 1);
	stop(&rig);
}

TEST(a_change_that_names_no_port_leads_to_polls)
{
	struct rig rig = start(&uf_sonic);

	say_all(&rig, WHOLE_SWITCH);
	say(&rig, "{'PORT_TABLE': {'oper_status': 'down'}}");
	pass(&rig, UF_SECOND);
	assert_true(rig.calls == 2 && rig.session.way == UF_BY_GET && rig.reports == 1);
	stop(&rig);
}

TEST(ports_without_an_id_are_the_last_resort)
{
	struct rig rig = start(&uf_sonic);

	while (!rig.seen && rig.calls < 100)
		if (rig.session.scope == UF_ASK_PORTS_ONLY)
			say_all(&rig, PORTS_ALONE);
		else
			end(&rig, UF_UNSUPPORTED, true);
	require(rig.seen && rig.seen->ports.n == 1 && !rig.seen->id && !rig.seen->polled);
	assert_int_equal(rig.calls, 3 * UF_N_WAYS + 2);
	for (int second = 0; second < 60; second++) {
		assert_int_equal(rig.session.scope, UF_ASK_PORTS_ONLY);
		say(&rig, PORTS_ALONE);
		pass(&rig, UF_SECOND);
	}
	assert_int_equal(rig.session.scope, UF_ASK_ALL);
	stop(&rig);
}

TEST(an_empty_subscription_gives_way_to_polls)
{
	struct rig rig = start(&uf_sonic);

	while (rig.session.way == UF_BY_CHANGES && rig.calls < 100)
		say_all(&rig, "{}");
	assert_true(rig.session.way == UF_BY_GET && !rig.seen);
	stop(&rig);
}

TEST(a_mute_subscription_gives_way_to_polls_and_is_a_fault_only_once)
{
	struct rig rig = start(&uf_sonic);

	pass(&rig, UF_SILENCE_SECONDS * UF_SECOND);
	assert_int_equal(rig.session.way, UF_BY_GET);
	while (rig.now_ms < 2 * UF_HOUR) {
		if (rig.session.way == UF_BY_GET)
			say(&rig, WHOLE_SWITCH);
		pass(&rig, UF_SECOND);
		require(rig.seen && rig.seen->polled);
	}
	stop(&rig);
}

TEST(a_stream_that_began_well_is_renewed_without_a_gap)
{
	struct rig rig = start(&uf_sonic);

	for (int round = 0; round < 40; round++) {
		say_all(&rig, WHOLE_SWITCH);
		if (round >= 20)
			say(&rig, "{'PORT_TABLE': {'Ethernet0': {}}}");
		pass(&rig, (round >= 20 ? 1 : UF_SILENCE_SECONDS) * UF_SECOND - 1);
		assert_int_equal(rig.calls, round + 1);
		pass(&rig, 1);
		assert_int_equal(rig.calls, round + 2);
	}
	stop(&rig);
}

TEST(the_second_sample_stands_for_a_missing_sync)
{
	struct rig rig = start(&uf_sonic);

	say(&rig, WHOLE_SWITCH);
	say(&rig, WHOLE_SWITCH);
	pass(&rig, UF_BEAT_SECONDS * UF_SECOND);
	assert_null(rig.seen);
	say(&rig, WHOLE_SWITCH);
	pass(&rig, 0);
	require(rig.seen && rig.seen->ports.n == 1 && !rig.seen->polled);
	stop(&rig);
}

TEST(a_port_keeps_few_neighbors_and_prefers_one_with_a_name)
{
	struct rig rig = start(&uf_srlinux);
	char json[256];

	say_all(&rig, "{'system': {'lldp': {'chassis-id': 'x'}},"
		      " 'interface': [{'name': 'ethernet-1/1', 'oper-state': 'up'}]}");
	for (int i = 0; i <= UF_PORT_NEIGHBOR_LIMIT; i++) {
		snprintf(json, sizeof(json),
			 "{'system': {'lldp': {'interface': [{'name': 'ethernet-1/1', 'neighbor':"
			 " [{'id': '%d', 'chassis-id': 'id%d', 'system-name': '%s'}]}]}}}",
			 i, 9 - i, i == 3 || i == UF_PORT_NEIGHBOR_LIMIT ? "named" : "");
		say(&rig, json);
	}
	pass(&rig, UF_SECOND);
	assert_string_equal(rig.seen->ports.items[0].id, "id6");
	say(&rig, "{'system': {'lldp': {}}}");
	pass(&rig, UF_SECOND);
	assert_string_equal(rig.seen->ports.items[0].id, "id6"); /* Only SONiC deletes so. */
	stop(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(silence_is_a_fault_only_when_a_new_call_meets_it_too),
		cmocka_unit_test(a_subscription_that_never_finishes_gives_way_to_polls_for_a_while),
		cmocka_unit_test(every_way_is_tried_and_the_most_telling_refusal_is_reported),
		cmocka_unit_test(a_wrong_password_is_tried_once_a_minute),
		cmocka_unit_test(a_switch_that_ends_each_stream_is_not_hammered),
		cmocka_unit_test(a_port_that_sonic_seems_to_delete_is_asked_about_again),
		cmocka_unit_test(a_change_that_names_no_port_leads_to_polls),
		cmocka_unit_test(ports_without_an_id_are_the_last_resort),
		cmocka_unit_test(an_empty_subscription_gives_way_to_polls),
		cmocka_unit_test(a_mute_subscription_gives_way_to_polls_and_is_a_fault_only_once),
		cmocka_unit_test(a_stream_that_began_well_is_renewed_without_a_gap),
		cmocka_unit_test(the_second_sample_stands_for_a_missing_sync),
		cmocka_unit_test(a_port_keeps_few_neighbors_and_prefers_one_with_a_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
