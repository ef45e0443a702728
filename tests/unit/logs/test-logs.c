#include "tests/unit/unit.h"

#include <cJSON.h>
#include <pthread.h>
#include <time.h>

#include "common/base/text.h"
#include "common/logs/opensm.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/http/api.h"
#include "k8s-sync/http/logbook.h"

#define NEW_YEAR_MS INT64_C(1798761600000) /* 2027, in UTC */

static char body[256 << 10];

/* Asks as in "level=error text=x". */
static unsigned int ask(const char *arguments, bool from_loopback)
{
	struct uf_arena arena = { 0 };
	struct uf_strings words = uf_strings_split(&arena, arguments, " =");
	struct uf_http_request request = { "/api/v1/log", .from_loopback = from_loopback };
	struct uf_http_reply reply = { .body = fmemopen(body, sizeof(body), "w") };
	struct uf_http_api api = { .names = { "a test", "ib0" } };

	require(reply.body);
	for (size_t i = 0; i + 1 < words.n; i += 2)
		UF_APPEND(&arena, &request.query, { words.items[i], words.items[i + 1] });

	unsigned int status = uf_http_serve_api(&api, &request, &reply);

	assert_int_equal(fclose(reply.body), 0);
	uf_arena_free(&arena);
	return status;
}

static void discard(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED,
		    const char *message UF_UNUSED)
{
}

TEST(our_own_lines_are_chosen_by_level_and_text)
{
	assert_int_equal(ask("", true), 200);
	assert_string_equal(body, "{\"items\":[{\"fabric\":\"ib0\",\"daemon\":\"a test\","
				  "\"of\":\"unifabric\",\"lines\":[]}]}\n");
	uf_log(UF_LOG_ERROR, "1 \"Leaf\" is down");
	uf_log(UF_LOG_WARNING, "spine is slow");
	uf_log(UF_LOG_INFO, "leaf wants --token=hunter22");

	ask("level=warning text=LEAF", true);
	assert_contains(body, "Z\",\"level\":\"error\",\"text\":\"1 \\\"Leaf\\\" is down\"}]}");
	ask("limit=2", true);
	assert_null(strstr(body, "is down"));
	assert_contains(body, "spine is slow\"},");
	assert_contains(body, "--token=(removed)\"}]}");
	ask("text=hunter", true);
	assert_contains(body, "\"lines\":[]");
}

TEST(what_a_daemon_lacks_is_no_item_and_nonsense_is_refused)
{
	assert_int_equal(ask("of=opensm", true), 200);
	assert_string_equal(body, "{\"items\":[]}\n");
	ask("fabric=ib1", true);
	assert_string_equal(body, "{\"items\":[]}\n");
	assert_int_equal(ask("", false), 403);
	assert_int_equal(ask("of=\"", true), 400);
	assert_int_equal(ask("level=loud", true), 400);
	assert_int_equal(ask("limit=1001", true), 400);
	assert_contains(body, "limit: expected a number from 1 to 1000");
}

enum { N_LINES = 20000 };

static void *chatter(void *done)
{
	for (int i = 1; i <= N_LINES; i++)
		uf_log(UF_LOG_INFO, "line %d of many %0*d.", i, i % 90, 0);
	*(_Atomic bool *)done = true;
	return NULL;
}

/* Returns the number of the last. */
static long check_lines_are_whole_and_in_order(void)
{
	cJSON *json = (ask("text=many limit=1000", true), cJSON_Parse(body)), *line;
	cJSON *item = cJSON_GetArrayItem(cJSON_GetObjectItem(json, "items"), 0);
	long last = 0;

	require(item);
	cJSON_ArrayForEach (line, cJSON_GetObjectItem(item, "lines")) {
		const char *text = uf_json_string(line, "text");
		long number = strtol(uf_after(text, "line ") ?: "", NULL, 10);
		char wanted[128];

		last = last ? last + 1 : number;
		snprintf(wanted, sizeof(wanted), "line %ld of many %0*d.", last, (int)(last % 90),
			 0);
		assert_string_equal(text, wanted);
	}
	cJSON_Delete(json);
	return last;
}

TEST(a_reader_sees_no_line_that_is_being_overwritten)
{
	_Atomic bool done = false;
	pthread_t thread;

	require(!pthread_create(&thread, NULL, chatter, &done));
	while (!done)
		check_lines_are_whole_and_in_order();
	pthread_join(thread, NULL);
	assert_int_equal(check_lines_are_whole_and_in_order(), N_LINES);
	assert_in_range(strlen(body), 32 << 10, 64 << 10);
}

TEST(opensm_gives_local_times_and_bits)
{
	char text[] = "-----\n"
		      "Dec 31 23:59:59 999999 [9A7FC640] 0x03 -> OpenSM 3.3.23\n"
		      "Jan 01 02:00:01 002500 [07C0] 0x01 -> drop: ERR 0108: Unknown\n"
		      "\t\t\tbase_ver....0x1\n"
		      "Jan 01 02:00:02 000000 [07C0] 0x01 -> unifabric: warning: slow\n"
		      "Jan 01 02:00:02 000000 [07C0] 0x80 -> Entering MASTER state\n"
		      "Jan 01 02:00:02 000000 [07C0] 0x04 ->\n"
		      "Foo 01 02:00:02 000000 [07C0] 0x08 -> odd\n"
		      "Jan 01 02:00:02 000000 [07C0] 0x";
	static const struct uf_log_line wanted[] = {
		{ 0, UF_LOG_INFO, "-----" },
		{ NEW_YEAR_MS - 7200001, UF_LOG_INFO, "OpenSM 3.3.23" },
		{ NEW_YEAR_MS + 1002, UF_LOG_ERROR, "drop: ERR 0108: Unknown" },
		{ NEW_YEAR_MS + 1002, UF_LOG_ERROR, "base_ver....0x1" },
		{ NEW_YEAR_MS + 2000, UF_LOG_WARNING, "unifabric: warning: slow" },
		{ NEW_YEAR_MS + 2000, UF_LOG_INFO, "Entering MASTER state" },
		{ 0, UF_LOG_DEBUG, "odd" },
		{ 0, UF_LOG_DEBUG, "Jan 01 02:00:02 000000 [07C0] 0x" },
	};
	struct uf_arena arena = { 0 };

	setenv("TZ", "EET-2", true);
	tzset();

	struct uf_log_lines lines = uf_opensm_log_parse(&arena, text, NEW_YEAR_MS + 5000);

	require(lines.n == UF_COUNT(wanted));
	for (size_t i = 0; i < lines.n; i++) {
		assert_contains(lines.items[i].text, wanted[i].text);
		assert_int_equal(lines.items[i].time_ms, wanted[i].time_ms);
		assert_int_equal(lines.items[i].level, wanted[i].level);
	}
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(our_own_lines_are_chosen_by_level_and_text),
		cmocka_unit_test(what_a_daemon_lacks_is_no_item_and_nonsense_is_refused),
		cmocka_unit_test(a_reader_sees_no_line_that_is_being_overwritten),
		cmocka_unit_test(opensm_gives_local_times_and_bits),
	};

	uf_log_setup(discard, NULL, UF_LOG_DEBUG);
	uf_logbook_open();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
