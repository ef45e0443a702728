#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "lldpd-hook/gnmi/inquiry.h"
#include "tests/unit/gnmi/reply.h"

/* The places of SR Linux's topics. */
enum { COUNTERS = 1, PFC = 2, FANS = 8, MODULES = 32, ALL = 63 };
enum { EVERYTHING = UF_FOR_COUNTERS | UF_FOR_SENSORS | UF_FOR_MODULES };

#define OCTETS "{'interface': [{'name': 'ethernet-1/1', 'statistics': {'in-octets': '1'}}]}"

struct rig {
	struct uf_inquiry inquiry;
	int64_t now_ms;
	unsigned refuses;
	bool has_get;
	int calls; /* In the last round. */
	unsigned answered, served;
};

static struct rig start(void)
{
	return (struct rig){ { 30 * UF_SECOND, 10 * UF_MINUTE, .sample.dialect = &uf_srlinux },
			     UF_HOUR,
			     .has_get = true };
}

static void say(struct rig *rig, const char *json)
{
	struct frame frame = frame_of(json);

	uf_inquiry_receive(&rig->inquiry, frame.bytes, frame.size, rig->now_ms);
}

static void end_call(struct rig *rig, const char *reason, bool declined)
{
	uf_inquiry_end_call(&rig->inquiry, &(struct uf_fault){ reason, { "Why." } }, declined);
}

static void begin(struct rig *rig)
{
	rig->now_ms = MAX(rig->now_ms, uf_inquiry_due_ms(&rig->inquiry));
	rig->calls = 0;
	rig->answered = 0;
	uf_inquiry_begin(&rig->inquiry, rig->now_ms);
}

static void finish(struct rig *rig)
{
	struct uf_inquiry *inquiry = &rig->inquiry;

	for (; uf_inquiry_next_call(inquiry, rig->now_ms); rig->calls++) {
		if (inquiry->sample.asked & rig->refuses ||
		    (inquiry->way == UF_BY_GET && !rig->has_get)) {
			end_call(rig, UF_UNSUPPORTED, true);
		} else {
			say(rig, OCTETS);
			uf_inquiry_receive(inquiry, SYNC_RESPONSE, 7, rig->now_ms);
			rig->answered |= inquiry->sample.asked;
		}
		require(!uf_inquiry_check_call(inquiry, rig->now_ms));
	}
	rig->served = uf_inquiry_served(inquiry);
	uf_inquiry_end(inquiry);
}

static void run_round(struct rig *rig)
{
	begin(rig);
	finish(rig);
}

TEST(each_interval_is_kept_with_one_call_a_round)
{
	struct rig rig = start();

	for (int i = 0; i <= 40; i++) {
		run_round(&rig);
		assert_int_equal(rig.now_ms, UF_HOUR + 30 * UF_SECOND * i);
		assert_int_equal(rig.calls, 1);
		assert_int_equal(rig.answered, i % 20 ? ALL & ~MODULES : ALL);
	}
	rig.inquiry.interval_ms = 0;
	run_round(&rig);
	assert_int_equal(rig.answered, MODULES);
	rig.inquiry.cable_interval_ms = 0;
	assert_int_equal(uf_inquiry_due_ms(&rig.inquiry), UF_NEVER);
}

TEST(a_refused_topic_is_found_left_out_and_tried_again_later)
{
	struct rig rig = start();

	rig.refuses = PFC;
	run_round(&rig);
	assert_int_equal(rig.answered, ALL & ~PFC);
	assert_int_equal(rig.served, EVERYTHING);
	rig.refuses = 0;
	while (uf_inquiry_due_ms(&rig.inquiry) < UF_HOUR + UF_LACK_RETRY_MS) {
		run_round(&rig);
		assert_int_equal(rig.calls, 1);
		assert_false(rig.answered & PFC);
	}
	run_round(&rig);
	assert_int_equal(rig.answered, ALL);
}

TEST(a_switch_without_get_is_sampled_in_one_call_too)
{
	struct rig rig = start();

	rig.has_get = false;
	run_round(&rig);
	assert_int_equal(rig.answered, ALL);
	run_round(&rig);
	assert_int_equal(rig.calls, 1);
}

TEST(what_is_answered_with_nothing_is_lacking_too)
{
	struct rig rig = start();
	struct uf_arena arena = { 0 };

	assert_null(uf_inquiry_lacks(&arena, &rig.inquiry));
	rig.refuses = PFC;
	run_round(&rig);
	assert_string_equal(uf_inquiry_lacks(&arena, &rig.inquiry),
			    "PFC counters, power supplies, fans, temperatures, modules");
	uf_arena_free(&arena);
}

TEST(a_passing_refusal_costs_one_round_and_no_sensor_seems_gone)
{
	struct rig rig = start();

	run_round(&rig);
	rig.refuses = FANS;
	run_round(&rig);
	assert_int_equal(rig.served, UF_FOR_COUNTERS);
	rig.refuses = 0;
	run_round(&rig);
	assert_int_equal(rig.served, UF_FOR_COUNTERS | UF_FOR_SENSORS);
	run_round(&rig);
	assert_int_equal(rig.calls, 1);
}

TEST(half_a_reply_is_not_used_and_the_modules_are_soon_asked_again)
{
	struct rig rig = start();

	rig.inquiry.streamed = ALL;
	begin(&rig);
	require(uf_inquiry_next_call(&rig.inquiry, rig.now_ms));
	say(&rig, OCTETS);
	end_call(&rig, UF_UNREACHABLE, false);
	finish(&rig);
	assert_int_equal(rig.calls + rig.served, 0);
	run_round(&rig);
	assert_int_equal(rig.now_ms, UF_HOUR + 30 * UF_SECOND);
	assert_int_equal(rig.served, EVERYTHING);
}

TEST(a_rejected_login_waits_a_minute)
{
	struct rig rig = start();

	rig.inquiry.cable_interval_ms = UF_SECOND;
	begin(&rig);
	require(uf_inquiry_next_call(&rig.inquiry, rig.now_ms));
	end_call(&rig, UF_UNAUTHENTICATED, false);
	finish(&rig);
	assert_int_equal(rig.calls, 0);
	assert_int_equal(uf_inquiry_due_ms(&rig.inquiry), UF_HOUR + UF_MINUTE);
}

TEST(a_pause_ends_a_sample_and_silence_declines_it)
{
	struct rig rig = start();
	struct uf_inquiry *inquiry = &rig.inquiry;

	inquiry->streamed = ALL;
	begin(&rig);
	require(uf_inquiry_next_call(inquiry, rig.now_ms));
	rig.now_ms = uf_inquiry_check_call(inquiry, rig.now_ms);
	assert_int_equal(rig.now_ms, UF_HOUR + 10 * UF_SECOND);
	assert_int_equal(uf_inquiry_check_call(inquiry, rig.now_ms), 0);
	require(uf_inquiry_next_call(inquiry, rig.now_ms));
	assert_int_equal(inquiry->sample.asked, COUNTERS);
	say(&rig, OCTETS);
	rig.now_ms = uf_inquiry_check_call(inquiry, rig.now_ms);
	assert_int_equal(uf_inquiry_check_call(inquiry, rig.now_ms), 0);
	assert_int_equal(inquiry->outcome, UF_CALL_ANSWERED);
	finish(&rig);
	assert_int_equal(rig.served, EVERYTHING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_interval_is_kept_with_one_call_a_round),
		cmocka_unit_test(a_refused_topic_is_found_left_out_and_tried_again_later),
		cmocka_unit_test(a_switch_without_get_is_sampled_in_one_call_too),
		cmocka_unit_test(what_is_answered_with_nothing_is_lacking_too),
		cmocka_unit_test(a_passing_refusal_costs_one_round_and_no_sensor_seems_gone),
		cmocka_unit_test(half_a_reply_is_not_used_and_the_modules_are_soon_asked_again),
		cmocka_unit_test(a_rejected_login_waits_a_minute),
		cmocka_unit_test(a_pause_ends_a_sample_and_silence_declines_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
