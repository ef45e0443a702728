/* Which events are shown, and in what order. */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/daemons/feed.h"

#define NOW_MS INT64_C(1767225600000) /* 2026-01-01T00:00:00Z */

/* Returns 0 if it is refused. */
static int64_t since(const char *text)
{
	struct uf_cli cli = { .program = "unifabric", .flags[UF_FLAG_SINCE] = { &text, .n = 1 } };
	struct uf_sieve sieve;

	return uf_sieve_parse(&cli, NOW_MS, &sieve) ? 0 : sieve.since_ms;
}

TEST(times_are_durations_or_rfc_3339)
{
	static const char *const wrong[] = { "2026-02-30T00:00:00Z",
					     "2026-01-01T00:00:00",
					     "2026-01-01T00:00:00Zx",
					     "2026-01-01T25:00:00Z",
					     "2026-01-01",
					     "-1h",
					     "5" };

	assert_int_equal(since("1h30m"), NOW_MS - 90 * UF_MINUTE);
	assert_int_equal(since("0"), NOW_MS);
	assert_int_equal(since("2026-01-01T00:00:00Z"), NOW_MS);
	assert_int_equal(since("2026-01-01t00:00:00.25z"), NOW_MS + 250);
	assert_int_equal(since("2026-01-01 05:30:00+05:30"), NOW_MS);
	assert_int_equal(since("2025-12-31T16:00:00-08:00"), NOW_MS);
	for (size_t i = 0; i < UF_COUNT(wrong); i++)
		assert_int_equal(since(wrong[i]), 0);
}

static bool matches(const char *pattern)
{
	const char *host = "gpu-07.example.com";
	struct uf_event event = { .at = { "leaf[3]", "0x0002c90300000001", "7" },
				  .peer = { .device = "spine-1", "aa:bb:cc:00:00:01" },
				  .hosts = { &host, .n = 1 } };

	return uf_sieve_passes_event(&(struct uf_sieve){ .devices = { &pattern, .n = 1 } }, &event);
}

TEST(a_device_answers_to_names_ids_and_globs)
{
	static const char *const right[] = { "leaf[3]",
					     "SPINE-?",
					     "gpu-07",
					     "gpu-0[5-8]*",
					     "0002:c903:0000:0001",
					     "ib-0002c90300000001",
					     "AA:BB:CC:00:00:01" };
	static const char *const wrong[] = { "gpu-0", "leaf", "7", "example.com", "0x1" };

	for (size_t i = 0; i < UF_COUNT(right); i++)
		assert_true(matches(right[i]));
	for (size_t i = 0; i < UF_COUNT(wrong); i++)
		assert_false(matches(wrong[i]));
}

static void add(struct uf_feed *feed, const char *id, const char *time, const char *severity)
{
	cJSON *json = cJSON_CreateObject();

	cJSON_AddStringToObject(json, "id", id);
	cJSON_AddStringToObject(json, "time", time);
	cJSON_AddStringToObject(json, "severity", severity);
	uf_feed_add(feed, json);
	cJSON_Delete(json);
}

static void expect(struct uf_feed *feed, const char *ids)
{
	struct uf_arena arena;
	struct uf_events events = uf_feed_take(feed, &arena);
	struct uf_strings found = { 0 };

	UF_EACH (event, events)
		uf_strings_add(&arena, &found, event->id);
	assert_string_equal(uf_or(uf_strings_join(&arena, found, " "), ""), ids);
	uf_arena_free(&arena);
}

TEST(each_event_comes_once_in_order_of_time)
{
	struct uf_feed feed = { .sieve.least = UF_WARNING };

	add(&feed, "a-2", "2026-01-01T00:00:01.500000Z", "critical");
	add(&feed, "a-1", "2026-01-01T00:00:01.500000Z", "warning");
	add(&feed, "b-1", "2026-01-01T00:00:01.499000Z", "of-a-later-version");
	add(&feed, "a-2", "2026-01-01T00:00:01.500000Z", "critical");
	add(&feed, "b-2", "2026-01-01T00:00:02Z", "info");
	add(&feed, "", "2026-01-01T00:00:02Z", "minor");
	expect(&feed, "b-1 a-1 a-2");
	add(&feed, "a-1", "2026-01-01T00:00:01.500000Z", "warning");
	add(&feed, "c-1", "2026-01-01T00:00:00Z", "minor");
	expect(&feed, "c-1");
	uf_feed_clear(&feed);
}

TEST(only_the_oldest_ids_are_forgotten)
{
	struct uf_feed feed = { .sieve.least = UF_WARNING };
	struct uf_arena arena = { 0 };

	for (int i = 0; i <= UF_FEED_MEMORY; i++)
		add(&feed, uf_sprintf(&arena, "%d", i), "", "info");
	assert_int_equal(uf_map_count(&feed.seen), UF_FEED_MEMORY);
	add(&feed, "1", "", "minor");
	add(&feed, "0", "", "minor");
	expect(&feed, "0");
	uf_feed_clear(&feed);
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_are_durations_or_rfc_3339),
		cmocka_unit_test(a_device_answers_to_names_ids_and_globs),
		cmocka_unit_test(each_event_comes_once_in_order_of_time),
		cmocka_unit_test(only_the_oldest_ids_are_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
