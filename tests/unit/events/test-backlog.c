#include "tests/unit/unit.h"

#include "k8s-sync/events/channel.h"

#define START (10 * UF_MINUTE)

/* An event's time serves as its number. */
static void add(struct uf_backlog *backlog, enum uf_severity severity, int number, int64_t now_ms)
{
	struct uf_notice *notice =
		uf_notice_new(&(struct uf_event){ .severity = severity, .at_ms = number });

	require(notice);
	uf_backlog_add(backlog, notice, now_ms);
	uf_notice_release(notice);
}

static int64_t take(struct uf_backlog *backlog, int64_t now_ms)
{
	const struct uf_event *event = uf_backlog_take(backlog, now_ms);

	return event ? event->at_ms : -1;
}

static int64_t send_one(struct uf_backlog *backlog, int64_t now_ms)
{
	int64_t number = take(backlog, now_ms);

	if (number >= 0)
		uf_backlog_sent(backlog);
	return number;
}

TEST(events_go_in_order_whatever_their_severity)
{
	struct uf_backlog backlog = { 0 };

	assert_int_equal(uf_backlog_due(&backlog), UF_NEVER);
	for (int i = 0; i < 500; i++)
		add(&backlog, UF_INFO + i * 7 % 4, i, START);
	for (int i = 0; i < 500; i++)
		assert_int_equal(send_one(&backlog, START), i);
	assert_int_equal(take(&backlog, START), -1);
	assert_int_equal(backlog.sent, 500);
}

TEST(a_full_backlog_drops_the_oldest_of_the_least_severe)
{
	struct uf_backlog backlog = { 0 };

	add(&backlog, UF_INFO, 0, START);
	assert_int_equal(take(&backlog, START), 0); /* It is being sent, and so is safe. */
	add(&backlog, UF_CRITICAL, 1, START);
	add(&backlog, UF_INFO, 2, START);
	for (int i = 3; i < UF_BACKLOG_LIMIT + 2; i++)
		add(&backlog, UF_WARNING, i, START);
	add(&backlog, UF_INFO, 5000, START);
	assert_int_equal(backlog.dropped, 3);
	assert_int_equal(uf_backlog_length(&backlog), UF_BACKLOG_LIMIT);

	assert_int_equal(send_one(&backlog, START), 0);
	assert_int_equal(send_one(&backlog, START), 1);
	for (int i = 4; i < UF_BACKLOG_LIMIT + 2; i++)
		assert_int_equal(send_one(&backlog, START), i);
	assert_int_equal(uf_backlog_length(&backlog), 0);
}

TEST(retries_back_off_and_nothing_overtakes)
{
	struct uf_backlog backlog = { 0 };
	int64_t now = START;

	add(&backlog, UF_INFO, 0, now);
	for (int64_t delay = 100; now < START + 10 * UF_MINUTE; delay = MIN(delay * 2, 30000)) {
		assert_int_equal(take(&backlog, now), 0);
		uf_backlog_failed(&backlog, 0, now);
		add(&backlog, UF_CRITICAL, 1, now);
		now += delay;
		assert_int_equal(uf_backlog_due(&backlog), now);
		assert_int_equal(take(&backlog, now - 1), -1);
	}
	assert_int_equal(send_one(&backlog, now), 0);
	assert_int_equal(take(&backlog, now), 1);
	uf_backlog_failed(&backlog, 0, now);
	assert_int_equal(uf_backlog_due(&backlog), now + 100);
	uf_backlog_failed(&backlog, 45000, now);
	assert_int_equal(uf_backlog_due(&backlog), now + 45000);
	uf_backlog_hurry(&backlog);
	assert_int_equal(take(&backlog, now), 1);
	assert_int_equal(backlog.dropped, 0);
	uf_backlog_clear(&backlog);
}

TEST(an_event_that_cannot_be_sent_makes_way)
{
	struct uf_backlog backlog = { 0 };
	int64_t now = START;

	for (int i = 0; i < 3; i++)
		add(&backlog, UF_CRITICAL, i, now);
	assert_int_equal(take(&backlog, now), 0);
	uf_backlog_refused(&backlog);
	for (; take(&backlog, now) == 1; now = uf_backlog_due(&backlog))
		uf_backlog_failed(&backlog, 0, now);
	assert_in_range(now - START, UF_HOUR, UF_HOUR + UF_MINUTE);
	assert_int_equal(send_one(&backlog, now), 2);
	assert_int_equal(backlog.dropped, 2);
}

TEST(kubernetes_waits_for_a_pause_but_not_for_ever)
{
	struct uf_backlog backlog = { .pace = uf_kubernetes_channel.pace };

	add(&backlog, UF_CRITICAL, 0, START);
	assert_int_equal(take(&backlog, START + 999), -1);
	assert_int_equal(send_one(&backlog, START + 1000), 0);

	int64_t start = START + UF_MINUTE;

	for (int i = 0; i < 10; i++) {
		add(&backlog, UF_INFO, i, start + i * INT64_C(500));
		assert_int_equal(take(&backlog, start + i * INT64_C(500) + 499), -1);
	}
	assert_int_equal(send_one(&backlog, start + 5000), 0);
	assert_int_equal(take(&backlog, start + 5000), -1);
	uf_backlog_hurry(&backlog);
	assert_int_equal(send_one(&backlog, start + 5000), 1);
	uf_backlog_clear(&backlog);
}

TEST(kubernetes_gets_a_burst_and_then_two_a_second_worst_first)
{
	struct uf_backlog backlog = { .pace = uf_kubernetes_channel.pace };
	int64_t now = START + UF_SECOND;

	for (int i = 0; i < 200; i++)
		add(&backlog, UF_INFO, i, START);
	add(&backlog, UF_WARNING, 200, START);
	add(&backlog, UF_CRITICAL, 201, START);
	assert_int_equal(send_one(&backlog, now), 201);
	assert_int_equal(send_one(&backlog, now), 200);
	for (int i = 0; i < 98; i++)
		assert_int_equal(send_one(&backlog, now), i);
	for (int i = 98; i < 200; i++) {
		assert_int_equal(take(&backlog, now + 499), -1);
		assert_int_equal(send_one(&backlog, now += 500), i);
	}

	/* Once the rate has recovered, there is no cause to reorder. */
	now += UF_MINUTE;
	add(&backlog, UF_INFO, 0, now);
	add(&backlog, UF_CRITICAL, 1, now);
	assert_int_equal(send_one(&backlog, now + UF_SECOND), 0);
	assert_int_equal(send_one(&backlog, now + UF_SECOND), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_go_in_order_whatever_their_severity),
		cmocka_unit_test(a_full_backlog_drops_the_oldest_of_the_least_severe),
		cmocka_unit_test(retries_back_off_and_nothing_overtakes),
		cmocka_unit_test(an_event_that_cannot_be_sent_makes_way),
		cmocka_unit_test(kubernetes_waits_for_a_pause_but_not_for_ever),
		cmocka_unit_test(kubernetes_gets_a_burst_and_then_two_a_second_worst_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
