/* A ledger survives every failed allocation, and works once memory is back. */
#include "tests/unit/telemetry/pod.h"

#include "common/telemetry/api.h"
#include "common/telemetry/series.h"
#include "tests/unit/memory/shortage.h"

static void live_a_while(void)
{
	struct uf_owned_symptom stored = {
		NULL, { "linkFlaps", { "core", "aa:03", "1" }, { 0 }, "old", 1000 }
	};
	struct uf_sensor fan = { "fan", UF_SENSOR_FAN, true, 30 };
	struct uf_layout layout = pod_layout();

	uf_ledger_restore(pod.ledger, (struct uf_owned_symptoms){ &stored, 1, 1 });
	uf_ledger_set_layout(pod.ledger, &layout, pod.now_ms);
	for (int i = 0; i < 3; i++) {
		pod.now_ms += INTERVAL_MS;
		pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] += 100;
		pod_read(LEAF_1);
		uf_ledger_feed_pauses(pod.ledger,
				      &(struct uf_pause_reading){ .key = pod.ports[LEAF_1].key },
				      pod.now_ms);
		uf_ledger_feed_module(pod.ledger,
				      &(struct uf_module_reading){ .key = pod.ports[LEAF_1].key },
				      pod.now_ms);
		uf_ledger_feed_sensors(pod.ledger, "leaf-object", (struct uf_sensors){ &fan, 1, 1 },
				       pod.now_ms);
	}
	pod.review = uf_ledger_review(pod.ledger, pod.now_ms, EPOCH_MS);
}

static void open_with_group(void)
{
	struct uf_group_input input = { 0 };

	pod_open(UF_MONITOR_SUBNET);
	pod_add_group(&input, "a", "gpu-[1-3]", "leaf:1");
	uf_ledger_set_groups(pod.ledger, &input);
}

static void keep_books(void *context UF_UNUSED)
{
	open_with_group();
	shortage_begin();
	live_a_while();
	shortage_end();
	live_a_while();
	assert_int_equal(pod.review.symptoms.n, 3);
	assert_near(pod_metric("port_errors_total", ""), 600);
	assert_near(pod_metric("device_group_ports", ""), 3);
	pod_close(NULL);
}

static void serve(void *context UF_UNUSED)
{
	static const char *const routes[] = { "traffic", "ports", "history", "groups", "loads" };
	static char body[1 << 16], buffer[BUFSIZ];
	struct uf_pair query[] = { { "counter", "errors" }, { "device", "leaf" }, { "port", "1" } };
	struct uf_series_cursor cursor = { 0 };

	open_with_group();
	live_a_while();
	for (size_t i = 0; i < UF_COUNT(routes); i++) {
		struct uf_api_request request = {
			routes[i], { query, 3, 3 }, pod.now_ms, EPOCH_MS
		};
		FILE *out = fmemopen(body, sizeof(body), "w");

		require(out && setvbuf(out, buffer, _IOFBF, sizeof(buffer)) == 0);
		shortage_begin();

		unsigned int status = uf_api_answer(&request, &pod.ledger, 1, out);

		/* qsort() can do without. */
		assert_true(shortage_end() ? status == 500 || status == 200 : status == 200);
		fclose(out);

		cJSON *json = cJSON_Parse(body);

		assert_true(status == 500 ||
			    cJSON_GetArraySize(cJSON_GetObjectItem(json, "items")) == 1);
		cJSON_Delete(json);
	}
	shortage_begin();

	int rc = uf_series_next(&cursor, &pod.ledger, 1, pod.now_ms);

	assert_int_equal(rc, shortage_end() ? -ENOMEM : 0);
	uf_series_close(&cursor);
	pod_close(NULL);
}

TEST(keeping_books)
{
	shortage_try_each(keep_books, NULL);
}

TEST(serving)
{
	shortage_try_each(serve, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = { shortage_test(keeping_books), shortage_test(serving) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
