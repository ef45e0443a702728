/* Monitors, with their thread and the real clock. */
#include "tests/unit/telemetry/pod.h"

#include <poll.h>

#include "k8s-sync/clock.h"
#include "k8s-sync/monitor/liaison.h"
#include "k8s-sync/monitor/serve.h"

enum { PATIENCE_MS = 60000 };

static struct uf_monitors *monitors;
static struct uf_arena arena;
static struct uf_error err;

static int start(void **state UF_UNUSED)
{
	struct uf_config *config;

	pod_open(UF_MONITOR_SUBNET);
	require(uf_config_parse("test", "{}", &config, &err) == 0);
	require(uf_monitors_new(&monitors, &err) == 0);
	UF_APPEND(&config->arena, &config->clusters, config->clusters.items[0]);
	uf_monitors_configure(monitors, config);
	uf_config_free(config);
	return 0;
}

static int stop(void **state)
{
	uf_monitors_free(monitors);
	uf_arena_free(&arena);
	return pod_close(state);
}

static struct uf_monitor *open_monitor(enum uf_monitor_scope scope, const char *cluster)
{
	struct uf_layout layout = pod_layout();
	struct uf_monitor *monitor;

	require(uf_monitor_open(monitors, scope, cluster, &monitor, &err) == 0);
	uf_monitor_set_layout(monitor, &layout);
	return monitor;
}

static const char *scrape(void)
{
	struct uf_scrape *cursor = uf_scrape_open(monitors);
	char piece[37];
	size_t size;
	ssize_t n;

	free(pod.text);

	FILE *out = open_memstream(&pod.text, &size);

	while ((n = uf_scrape_read(cursor, piece, sizeof(piece))) > 0)
		fwrite(piece, 1, n, out);
	assert_int_equal(n, 0);
	fclose(out);
	uf_scrape_close(cursor);
	assert_no_repeats(pod.text);
	return pod.text;
}

static void await_metrics(const char *part, bool present)
{
	for (int64_t end_ms = uf_monotonic_ms() + PATIENCE_MS; !strstr(scrape(), part) == present;
	     poll(NULL, 0, 5))
		require(uf_monotonic_ms() < end_ms);
}

static struct uf_owned_symptoms await_symptoms(struct uf_liaison *liaison, size_t n)
{
	struct uf_owned_symptoms symptoms;

	for (int64_t end_ms = uf_monotonic_ms() + PATIENCE_MS;; poll(NULL, 0, 5)) {
		if (uf_liaison_has_news(liaison) && !uf_liaison_take(liaison, &arena, &symptoms) &&
		    symptoms.n == n)
			return symptoms;
		require(uf_monotonic_ms() < end_ms);
	}
}

TEST(a_burst_loses_nothing)
{
	struct uf_monitor *monitor = open_monitor(UF_MONITOR_SUBNET, NULL), *second;
	struct uf_reading reading = { .key = pod.ports[LEAF_1].key,
				      .at_ms = uf_monotonic_ms(),
				      .then_cleared = true };

	assert_int_equal(uf_monitor_open(monitors, UF_MONITOR_SUBNET, "other", &second, &err),
			 -EBUSY);
	uf_monitor_set_interval(monitor, UF_HOUR);
	uf_reading_set(&reading, UF_TX_BYTES, 0);
	uf_reading_set(&reading, UF_RX_BYTES, 3);
	for (int i = 0; i < 100000; i++)
		uf_monitor_feed(monitor, &reading);
	await_metrics("tier=\"leaf_to_server\"} 300000\n", true);
	uf_monitor_close(monitor);
	await_metrics("unifabric", false);
	uf_monitor_close(open_monitor(UF_MONITOR_SUBNET, NULL));
}

TEST(a_source_that_comes_back_finds_what_it_left)
{
	struct uf_reading reading = { .key = pod.ports[LEAF_1].key,
				      .at_ms = uf_monotonic_ms(),
				      .then_cleared = true };
	static const char *const totals[] = { "\"} 700001\n", "\"} 1400002\n" };

	uf_reading_set(&reading, UF_TX_BYTES, 0);
	uf_reading_set(&reading, UF_RX_BYTES, 700001);
	for (size_t i = 0; i < UF_COUNT(totals); i++) {
		struct uf_monitor *monitor = open_monitor(UF_MONITOR_SUBNET, NULL);

		uf_monitor_set_interval(monitor, UF_HOUR);
		uf_monitor_feed(monitor, &reading);
		await_metrics(totals[i], true);
		uf_monitor_leave(monitor, i ? 300 : UF_HOUR);
	}
	await_metrics("unifabric", false);
}

TEST(several_monitors_repeat_no_series)
{
	struct uf_monitor *east = open_monitor(UF_MONITOR_SWITCHES, "east");
	struct uf_monitor *west = open_monitor(UF_MONITOR_SWITCHES, "west");

	await_metrics("unifabric_port_up{fabric=\"ib0\",kube_cluster=\"east\",device=", true);
	await_metrics("unifabric_port_up{fabric=\"ib0\",kube_cluster=\"west\",device=", true);
	uf_monitor_close(east);
	uf_monitor_close(west);
}

TEST(every_agent_hears_of_symptoms)
{
	struct uf_owned_symptom stored = {
		"core-object",
		{ "linkFlaps", { "core", "aa:03", "1" }, { "spine", "aa:02", "2" }, "old", 1000 }
	};
	struct uf_sensor sensors[] = { { "psu", UF_SENSOR_POWER, false, 0 },
				       { "fan", UF_SENSOR_FAN, true, 0 } };
	struct uf_liaison *first, *second;
	struct uf_owned_symptoms symptoms;

	require(uf_liaison_open(monitors, UF_MONITOR_SWITCHES, NULL, &first, &err) == 0);
	require(uf_liaison_open(monitors, UF_MONITOR_SWITCHES, NULL, &second, &err) == 0);
	assert_int_equal(uf_liaison_restore(first, (struct uf_owned_symptoms){ &stored, 1, 1 }), 0);
	assert_int_equal(uf_liaison_take(first, &arena, &symptoms), -EAGAIN);
	assert_false(uf_liaison_has_news(first));

	struct uf_monitor *monitor = open_monitor(UF_MONITOR_SWITCHES, NULL);

	assert_string_equal(await_symptoms(first, 1).items[0].symptom.message, "old");
	for (int i = 0; i < 2; i++)
		uf_monitor_feed_sensors(monitor, "leaf-object",
					(struct uf_sensors){ sensors, 2, 2 });
	assert_string_equal(await_symptoms(first, 2).items[1].symptom.message,
			    "leaf reports a fan fault at fan");
	assert_string_equal(await_symptoms(second, 2).items[1].object, "leaf-object");

	/* News that found no memory is still news. */
	struct uf_arena spent = { .failed = true };

	assert_int_equal(uf_liaison_take(first, &spent, &symptoms), -ENOMEM);
	assert_true(uf_liaison_has_news(first));
	uf_arena_free(&spent);
	uf_monitor_close(monitor);
	assert_int_equal(uf_liaison_take(first, &arena, &symptoms), -EAGAIN);
	uf_liaison_close(first);
	uf_liaison_close(second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_burst_loses_nothing, start, stop),
		cmocka_unit_test_setup_teardown(a_source_that_comes_back_finds_what_it_left, start,
						stop),
		cmocka_unit_test_setup_teardown(several_monitors_repeat_no_series, start, stop),
		cmocka_unit_test_setup_teardown(every_agent_hears_of_symptoms, start, stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
