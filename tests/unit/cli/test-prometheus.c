#include "tests/unit/unit.h"

#include <curl/curl.h>

#include "common/telemetry/counters.h"
#include "contrib/cli/ui/prometheus.h"

#define ASK(...) (&(struct uf_history_question){ .range_s = 7200, .now_s = 1000000, __VA_ARGS__ })
#define MATRIX(series) \
	"{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":[" series "]}}"

/* Returns the path with its escapes undone, or the error. It lasts until the next call. */
static const char *path_of(const struct uf_history_question *question)
{
	static char text[16 << 10];
	struct uf_arena arena = { 0 };
	struct uf_error err;
	const char *path;
	int rc = uf_prometheus_path(&arena, question, &path, &err);
	char *plain = rc ? NULL : curl_easy_unescape(NULL, path, 0, NULL);

	assert_true(rc == -EINVAL || !strpbrk(path, " \"#+{\\\n"));
	snprintf(text, sizeof(text), "%s", plain ?: err.text);
	curl_free(plain);
	uf_arena_free(&arena);
	return text;
}

static const char *history_of(const struct uf_history_question *question, const char *answer)
{
	static char text[4096];
	cJSON *json = cJSON_Parse(answer), *history = NULL;
	struct uf_error err;
	int rc = uf_prometheus_history(question, json, &history, &err);

	if (rc) {
		assert_int_equal(rc, -EPROTO);
		snprintf(text, sizeof(text), "%s", err.text);
	} else {
		assert_true(cJSON_PrintPreallocated(history, text, sizeof(text), false));
	}
	cJSON_Delete(history);
	cJSON_Delete(json);
	return text;
}

TEST(each_subject_is_read_from_its_own_series)
{
	assert_string_equal(path_of(ASK(.counter = "errors", .fabric = "ib0", .device = "leaf")),
			    "/api/v1/query_range?query=sum by (fabric, source, kube_cluster) (rate("
			    "unifabric_device_errors_total{fabric=\"ib0\",device=\"leaf\",}[240s]))"
			    "&start=992860&end=1000000&step=60");
	assert_contains(path_of(ASK(.counter = "load", .group = "storage", .device = "")),
			"unifabric_device_group_load_ratio{group=\"storage\",stat=\"max\"}");
	assert_contains(path_of(ASK(.counter = "congestion")),
			"unifabric_port_transmit_wait_seconds_total{}");
	assert_contains(path_of(ASK(.counter = "vl15_drops", .device = "leaf")),
			"0 * rate(unifabric_port_discards_total{device=\"leaf\",}");
	assert_contains(path_of(ASK(.counter = "transmit_pauses", .device = "gpu", .port = "eth0")),
			"receive_pause_frames_total{peer_device=\"gpu\",peer_port=\"eth0\",}");
}

TEST(every_counter_can_be_asked_for)
{
	UF_EACH_COUNTER (counter, UF_ALL_COUNTERS)
		assert_contains(path_of(ASK(.counter = uf_counter_name(counter))), "query=sum by");
}

TEST(a_long_range_has_long_steps)
{
	struct uf_history_question question = { "errors", .range_s = 604800, .now_s = 1000000 };

	assert_contains(path_of(&question), "[2580s]))&start=397720&end=1000000&step=2520");
}

TEST(a_name_stays_a_string)
{
	char name[1000];

	assert_contains(path_of(ASK(.counter = "errors", .device = "a\\\"} or up{\n&b=\xff#")),
			"{device=\"a\\\\\\\"} or up{ &b=?#\",}");
	memset(name, '\\', sizeof(name) - 1);
	name[sizeof(name) - 1] = '\0';

	const char *value = strchr(path_of(ASK(.counter = "errors", .device = name)), '"');

	require(value);
	assert_int_equal(strspn(value + 1, "\\"), 2 * 255);
}

TEST(a_bad_question_is_refused)
{
	assert_contains(path_of(ASK(.counter = NULL)), "counter: expected");
	assert_contains(path_of(ASK(.counter = "errors{}")), "counter: expected");
	assert_contains(path_of(ASK(.counter = "load", .port = "1")), "it needs a device");
	assert_contains(path_of(ASK(.counter = "load", .device = "a", .group = "b")), "not both");
	assert_contains(path_of(ASK(.counter = "symbol_errors", .group = "b")),
			"no symbol_errors of a DeviceGroup");
	assert_contains(path_of(&(struct uf_history_question){ .counter = "load" }),
			"range: expected");
	assert_contains(path_of(&(struct uf_history_question){ "load", .range_s = INT64_MAX }),
			"range: expected");
}

TEST(samples_fall_into_their_steps)
{
	struct uf_history_question question = { "load", .range_s = 240, .now_s = 1000 };

	assert_string_equal(
		history_of(&question,
			   MATRIX("{\"metric\":{\"fabric\":\"b\",\"stat\":\"max\"},"
				  "\"values\":[[1000,\"1\"]]},"
				  "{\"metric\":{\"fabric\":\"a\",\"source\":\"host\"},\"values\":"
				  "[[760,\"9\"],[820,\"0.5\"],[880,\"NaN\"],[940,\"x\"],[1e99,"
				  "\"9\"],7]},"
				  "{\"metric\":{\"fabric\":\"b\"},\"values\":[[1000,\"0.25\"]]}")),
		"{\"items\":[{\"fabric\":\"a\",\"source\":\"host\",\"counter\":\"load\",\"start\":"
		"760,"
		"\"stepSeconds\":60,\"values\":[0.5,null,null,null]},"
		"{\"fabric\":\"b\",\"source\":\"prometheus\",\"counter\":\"load\",\"start\":760,"
		"\"stepSeconds\":60,\"values\":[null,null,null,0.25],\"max\":[null,null,null,1]}]"
		"}");
}

TEST(no_data_says_why)
{
	assert_contains(history_of(ASK(.counter = "receive_packets"), MATRIX("")),
			"metrics.detail must be at least full");
	assert_contains(history_of(ASK(.counter = "load", .group = "a"), MATRIX("")),
			"it must scrape the daemons\"]");
	assert_string_equal(history_of(ASK(.counter = "load"),
				       "{\"status\":\"error\",\"error\":\"too many samples\"}"),
			    "Prometheus refused: too many samples");
	assert_contains(history_of(ASK(.counter = "load"), "<html>"), "not one of Prometheus");
	assert_contains(history_of(ASK(.counter = "load"), "[1]"), "not one of Prometheus");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_subject_is_read_from_its_own_series),
		cmocka_unit_test(every_counter_can_be_asked_for),
		cmocka_unit_test(a_long_range_has_long_steps),
		cmocka_unit_test(a_name_stays_a_string),
		cmocka_unit_test(a_bad_question_is_refused),
		cmocka_unit_test(samples_fall_into_their_steps),
		cmocka_unit_test(no_data_says_why),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
