/* Totals, rates and history. */
#include "tests/unit/telemetry/pod.h"

#include <math.h>

#include "common/telemetry/series.h"

#define AT_LEAF_1 ",device=\"leaf\",port=\"1\""
#define AT_GPU_1 ",device=\"gpu-1\",port=\"mlx5_0\""

TEST(a_first_reading_gives_a_total_and_no_rate)
{
	pod_open(UF_MONITOR_SUBNET);
	pod.hardware[LEAF_1][UF_TX_BYTES] = (UINT64_C(1) << 53) + 1;
	pod_read(LEAF_1);
	pod_lay_out();
	assert_contains(pod_scrape(), "\nunifabric_port_transmit_bytes_total{fabric=\"ib0\",device="
				      "\"leaf\",port=\"1\",peer_device=\"gpu-1\",peer_port=\"mlx5_"
				      "0\",tier=\"leaf_to_server\"} 9007199254740993\n");
	assert_near(pod_metric("device_transmit_bytes_total", "\"leaf\""), 0);
	pod_ask("ports device=leaf port=1");
	assert_null(pod_at("items.0.load"));
	assert_string_equal(pod_string("items.0.counters.transmit_bytes"), "9007199254740993");

	pod.hardware[LEAF_1][UF_TX_BYTES] += 15 * GB;
	pod.hardware[LEAF_1][UF_TX_WAIT_TICKS] += 3 * TICKS_A_SECOND;
	pod_pass();
	pod_ask("ports device=aa:01 port=1");
	assert_near(pod_number("items.0.load"), 0.5);
	assert_near(pod_number("items.0.congestion"), 0.1);
	assert_near(pod_metric("port_transmit_wait_seconds_total", AT_LEAF_1), 3);
	assert_near(pod_metric("device_transmit_bytes_total", "\"leaf\""), 15e9);
}

TEST(errors_stay_at_their_end_and_their_sum_starts_at_zero)
{
	pod_start();
	assert_near(pod_metric("port_errors_total", AT_LEAF_1), 0);
	pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] = 7;
	pod.hardware[LEAF_1][UF_TX_DISCARDS] = 2;
	pod_pass();
	assert_near(pod_metric("port_errors_total", AT_LEAF_1), 7);
	assert_near(pod_metric("port_discards_total", AT_LEAF_1), 2);
	assert_near(pod_metric("port_errors_by_kind_total", "symbol_errors"), 7);
	assert_near(pod_metric("port_errors_total", AT_GPU_1), 0);
	pod_ask("ports sort=errors limit=1");
	assert_string_equal(pod_string("items.0.device"), "leaf");
	assert_near(pod_number("items.0.errorsLastHour"), 7);
}

TEST(a_saturated_counter_is_not_quiet)
{
	pod_start();
	pod.hardware[LEAF_1][UF_TX_WAIT_TICKS] = 3 * TICKS_A_SECOND;
	pod.saturated[LEAF_1] = UF_COUNTER_BIT(UF_TX_WAIT_TICKS);
	pod_passes(2);
	assert_near(pod_metric("port_saturated", "counter=\"transmit_wait_ticks\""), 1);
	pod_ask("ports device=leaf port=1");
	assert_string_equal(pod_string("items.0.saturated.0"), "transmit_wait_ticks");
	assert_null(pod_at("items.0.congestion"));

	pod.hardware[LEAF_1][UF_TX_WAIT_TICKS] = pod.saturated[LEAF_1] = 0;
	pod_pass();
	assert_near(pod_metric("port_saturated", ""), NAN);
}

TEST(a_clear_gives_no_negative_or_huge_rate)
{
	pod_open(UF_MONITOR_SUBNET);
	pod_lay_out();
	pod.hardware[LEAF_1][UF_TX_BYTES] = 9000 * GB;
	pod_pass();
	pod.hardware[LEAF_1][UF_TX_BYTES] = 8000 * GB;
	pod_pass();
	pod_ask("ports device=leaf port=1");
	assert_null(pod_at("items.0.transmitBytesPerSecond"));
	pod.hardware[LEAF_1][UF_TX_BYTES] = 3 * GB;
	pod_pass();
	pod_ask("ports device=leaf port=1");
	assert_near(pod_number("items.0.transmitBytesPerSecond"), 1e8);
	assert_near(pod_metric("port_transmit_bytes_total", AT_LEAF_1), 9003e9);
	pod.hardware[LEAF_1][UF_TX_BYTES] = 5000 * GB;
	pod_pass();
	pod_ask("ports device=leaf port=1");
	assert_near(pod_number("items.0.transmitBytesPerSecond"), 1e9);
}

TEST(announced_clears_add_up)
{
	pod_start();
	pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] = 5;
	for (int i = 0; i < 4; i++) {
		pod_wait(INTERVAL_MS);

		struct uf_reading reading = pod_reading(LEAF_1);

		reading.then_cleared = true;
		uf_ledger_feed(pod.ledger, &reading);
	}
	assert_near(pod_metric("port_errors_total", AT_LEAF_1), 20);
}

TEST(a_flap_counts_once_however_it_is_seen)
{
	uint64_t *counter = &pod.hardware[LEAF_1][UF_LINK_DOWNS];

	pod_start();
	++*counter; /* Between two polls. */
	pod_passes(10);
	assert_near(pod_metric("port_link_downs_total", AT_LEAF_1), 1);

	pod_set_link(LEAF_1, false); /* The layout is first. */
	assert_near(pod_metric("port_link_downs_total", AT_LEAF_1), 2);
	++*counter;
	pod_pass();
	pod_set_link(LEAF_1, true);
	pod_pass();
	assert_near(pod_metric("port_link_downs_total", AT_LEAF_1), 2);

	++*counter; /* The counter is first. */
	pod_pass();
	pod_wait(20 * UF_SECOND);
	pod_set_link(LEAF_1, false);
	pod_set_link(LEAF_1, true);
	pod_pass();
	assert_near(pod_metric("port_link_downs_total", AT_LEAF_1), 3);

	pod_set_link(LEAF_1, false); /* The counter misses one, and sees the next. */
	pod_set_link(LEAF_1, true);
	pod_pass();
	++*counter;
	pod_pass();
	assert_near(pod_metric("port_link_downs_total", AT_LEAF_1), 5);
	assert_near(pod_metric("device_link_downs_total", "\"leaf\""), 5);
}

TEST(a_port_that_is_never_read_counts_its_flaps)
{
	pod_open(UF_MONITOR_SUBNET);
	pod_lay_out();
	uf_ledger_feed_pauses(
		pod.ledger, &(struct uf_pause_reading){ .key = pod.ports[CORE_1].key }, pod.now_ms);
	pod_set_link(LEAF_1, false);
	assert_near(pod_metric("telemetry_ports", "\"up\""), N_PORTS - 2);
	pod_set_link(LEAF_1, true);
	pod_set_link(LEAF_1, false);
	assert_near(pod_metric("port_link_downs_total", AT_LEAF_1), 2);
	assert_int_equal(pod_ask("ports"), 200);
}

TEST(a_silent_source_is_stale)
{
	pod_start();
	pod.hardware[LEAF_1][UF_TX_BYTES] = GB;
	pod_pass();
	pod_wait(3 * INTERVAL_MS);
	assert_near(pod_metric("port_stale", ""), NAN);
	pod_wait(INTERVAL_MS);
	assert_near(pod_metric("port_stale", AT_LEAF_1), 1);
	assert_near(pod_metric("telemetry_ports", "stale"), N_PORTS);
	assert_null(strstr(pod_scrape(), "bytes_total"));
	assert_null(strstr(pod.text, "_ratio"));
	pod_ask("traffic");
	assert_true(cJSON_IsTrue(pod_at("items.0.stale")));
	assert_null(pod_at("items.0.switches.bandwidth.0"));
	assert_int_equal(pod.review.due_ms, UF_NEVER);
	pod_pass();
	assert_near(pod_metric("port_transmit_bytes_total", AT_LEAF_1), 1e9);
}

TEST(a_standby_says_nothing_and_starts_afresh)
{
	pod_start();
	pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] = 3;
	pod_pass();
	memset(pod.absent, true, sizeof(pod.absent));
	pod_lay_out();
	assert_false(pod.review.speaks);
	assert_string_equal(pod_scrape(), "");

	pod_wait(10 * UF_MINUTE);
	pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] = 5000;
	memset(pod.absent, false, sizeof(pod.absent));
	pod_lay_out();
	pod_passes(2);
	assert_near(pod_metric("port_errors_total", AT_LEAF_1), 5000);
	assert_int_equal(pod.review.symptoms.n, 0);
}

TEST(history_holds_an_hour)
{
	pod_start();
	for (int i = 0; i < 21; i++) {
		pod.hardware[LEAF_1][UF_TX_BYTES] += 3 * GB;
		pod.hardware[LEAF_2][UF_TX_BYTES] += 9 * GB;
		pod_pass();
	}
	pod_wait(5 * UF_SECOND);
	pod_ask("history counter=transmit_bytes device=leaf");
	assert_near(pod_number("items.0.start"), (double)EPOCH_MS / 1000 - 38 * 60);
	assert_true(cJSON_IsNull(pod_at("items.0.values.47")));
	assert_within(pod_number("items.0.values.48"), 4e8, 0.002); /* Half of it was read. */
	assert_within(pod_number("items.0.values.58"), 4e8, 0.002);
	assert_true(cJSON_IsNull(pod_at("items.0.values.59")));
	pod_ask("history counter=load tier=leaf_to_server");
	assert_within(pod_number("items.0.values.58"), 0.2, 0.002);
	assert_within(pod_number("items.0.max.58"), 0.3, 0.002);

	pod_passes(122);
	pod_ask("history counter=transmit_bytes");
	for (int i = 0; i < 60; i++)
		assert_near(cJSON_GetNumberValue(cJSON_GetArrayItem(pod_at("items.0.values"), i)),
			    0);
}

TEST(detail_cuts_the_series)
{
	static const char *const first_of[] = { "tier_load_ratio", "device_alarms", "port_up",
						"port_transmit_packets_total" };

	pod_start();
	pod_pass();
	for (enum uf_detail detail = 0; detail <= UF_DETAIL_FULL; detail++) {
		pod.settings.detail = detail;
		uf_ledger_configure(pod.ledger, &pod.settings);
		for (size_t i = 0; i < UF_COUNT(first_of); i++)
			assert_int_equal(strstr(pod_scrape(), first_of[i]) != NULL, i <= detail);
	}
}

TEST(names_stay_text_and_apart)
{
	pod_open(UF_MONITOR_SUBNET);
	pod.devices[2].name = pod.devices[3].name = "a\"} 1\\";
	pod.ports[GPU_2].unlisted = true;
	pod_lay_out();
	pod_pass();
	assert_contains(pod_scrape(), "device=\"a\\\"} 1\\\\ (aa:02)\",port=\"2\"");
	assert_null(strstr(pod.text, ",device=\"gpu-2\""));
	pod_ask("ports device=aa:01");
	assert_string_equal(pod_string("items.0.device"), "a\"} 1\\ (aa:01)");
}

/* Prometheus refuses a whole scrape for one label that is not UTF-8. */
TEST(long_namesakes_are_cut_between_characters)
{
	char name[UF_TEXT_LIMIT + 1] = "a", *end = name + 1;

	while (end < name + UF_TEXT_LIMIT)
		end = stpcpy(end, "\xc3\xa9");
	pod_open(UF_MONITOR_SUBNET);
	for (int i = 0; i < N_DEVICES; i++)
		pod.devices[i].name = name;
	pod_lay_out();
	pod_pass();
	assert_contains(pod_scrape(), " (aa:01)\"");
	for (const char *at = pod.text; (at = strchr(at, '\xc3')); at++)
		require(at[1] == '\xa9');
}

TEST(modules_last_until_a_slow_pass_returns)
{
	pod_start();

	struct uf_module_reading module = { pod.ports[LEAF_1].key, .celsius = 40 };

	for (int i = 0; i < 2; i++) {
		uf_ledger_feed_module(pod.ledger, &module, pod.now_ms);
		pod_wait(40 * UF_MINUTE);
	}
	assert_near(pod_metric("port_module_temperature_celsius", AT_LEAF_1), 40);
	pod_wait(81 * UF_MINUTE);
	assert_null(strstr(pod_scrape(), "_module_"));
}

TEST(modules_and_priorities_have_series)
{
	pod_start();

	struct uf_module_reading module = { pod.ports[LEAF_1].key,
					    -4.5F,
					    { 0.00125F, NAN, NAN, NAN, NAN, NAN, NAN, NAN },
					    { NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN } };
	struct uf_pause_reading pauses = { module.key, 1 << 3, .rx[3] = 10 };

	uf_ledger_feed_module(pod.ledger, &module, pod.now_ms);
	uf_ledger_feed_pauses(pod.ledger, &pauses, pod.now_ms);
	pauses.rx[3] = 4;
	uf_ledger_feed_pauses(pod.ledger, &pauses, pod.now_ms);
	assert_near(pod_metric("port_module_temperature_celsius", AT_LEAF_1), -4.5);
	assert_contains(pod.text, ",lane=\"1\"} 0.00125\n");
	assert_near(pod_metric("port_module_receive_power_watts", ""), NAN);
	assert_near(pod_metric("port_receive_pfc_frames_total", "priority=\"3\""), 14);
	pod_passes(62);
	assert_null(strstr(pod_scrape(), "_module_"));
	assert_null(strstr(pod.text, "_pfc_"));
}

static void lay_out_many(int first, int n)
{
	struct uf_layout layout = { .fabric = "ib0", .devices = { pod.devices, N_DEVICES } };

	for (int i = first; i < n; i++)
		UF_APPEND(&layout.arena, &layout.ports,
			  (struct uf_layout_port){ .key = { 9, i },
						   .name = uf_sprintf(&layout.arena, "%d", i),
						   .device = 2,
						   .peer_device = UF_NO_DEVICE,
						   .up = true });
	assert_int_equal(uf_ledger_set_layout(pod.ledger, &layout, pod.now_ms), 0);
	uf_arena_free(&layout.arena);
}

TEST(a_scrape_keeps_its_place_in_a_new_layout)
{
	struct uf_series_cursor cursor = { 0 };
	size_t size, pieces = 0;

	pod_open(UF_MONITOR_SUBNET);

	FILE *out = open_memstream(&pod.text, &size);

	while (!cursor.done) {
		lay_out_many(pieces++ % 2 ? 100 : 0, 2000);
		assert_int_equal(uf_series_next(&cursor, &pod.ledger, 1, pod.now_ms), 0);
		fwrite(cursor.text, 1, cursor.length, out);
	}
	fclose(out);
	uf_series_close(&cursor);
	assert_true(pieces > 4);
	assert_no_repeats(pod.text);
	for (int i = 0; i < 2000; i++) {
		char label[32];

		snprintf(label, sizeof(label), "port=\"%d\"", i);
		assert_contains(pod.text, label);
	}
}

TEST(history_is_bounded)
{
	struct uf_reading reading = { .then_cleared = true, .given = UF_ALL_COUNTERS };

	pod_open(UF_MONITOR_SUBNET);
	lay_out_many(0, 16385);
	for (int i = 0; i < UF_N_COUNTERS; i++)
		reading.values[i] = 30;
	for (int i = 0; i < 2 * 16385; i++) {
		reading.key = (struct uf_port_key){ 9, i / 2 };
		reading.at_ms = pod.now_ms + i % 2 * INTERVAL_MS;
		uf_ledger_feed(pod.ledger, &reading);
	}
	pod.now_ms += INTERVAL_MS;
	pod_ask("history counter=symbol_errors device=leaf port=0");
	assert_near(pod_number("items.0.stepSeconds"), 120);
	assert_near(pod_number("items.0.values.29"), 1);
	assert_null(pod_at("items.0.incomplete"));
	pod_ask("history counter=symbol_errors");
	assert_non_null(pod_at("items.0.incomplete"));
}

/* Whatever is cleared and however unevenly it is read, the total is what truly passed, and the
 * history shows the true rate. */
TEST(totals_and_history_follow_the_truth)
{
	for (unsigned int seed = 1; seed <= 20; seed++) {
		unsigned int random = seed;
		uint64_t each_ms = 1 + rand_r(&random) % 1000000, truth = 0;
		uint64_t *hardware = &pod.hardware[LEAF_1][UF_TX_BYTES];

		pod_start();
		for (int64_t end_ms = pod.now_ms + 2 * UF_HOUR; pod.now_ms < end_ms;) {
			int64_t gap_ms = 1 + rand_r(&random) % (seed % 2 ? 3000 : 200000);

			if (rand_r(&random) % 9 == 0 && *hardware > each_ms * gap_ms)
				*hardware = 0;
			if (rand_r(&random) % 50 == 0) {
				pod.absent[GPU_1] ^= true;
				pod_lay_out();
			}
			pod.now_ms += gap_ms;
			*hardware += each_ms * gap_ms;
			truth += each_ms * gap_ms;
			pod_read(LEAF_1);
		}
		assert_within(pod_metric("port_transmit_bytes_total", AT_LEAF_1), (double)truth, 0);
		assert_within(pod_metric("device_transmit_bytes_total", "\"leaf\""), (double)truth,
			      0);
		pod_ask("history counter=transmit_bytes device=leaf port=1");
		for (int i = 0; i < 59; i++)
			assert_within(cJSON_GetNumberValue(
					      cJSON_GetArrayItem(pod_at("items.0.values"), i)),
				      (double)each_ms * 1000, 0.01);
		pod_close(NULL);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pod_test(a_first_reading_gives_a_total_and_no_rate),
		pod_test(errors_stay_at_their_end_and_their_sum_starts_at_zero),
		pod_test(a_saturated_counter_is_not_quiet),
		pod_test(a_clear_gives_no_negative_or_huge_rate),
		pod_test(announced_clears_add_up),
		pod_test(a_flap_counts_once_however_it_is_seen),
		pod_test(a_port_that_is_never_read_counts_its_flaps),
		pod_test(a_silent_source_is_stale),
		pod_test(a_standby_says_nothing_and_starts_afresh),
		pod_test(history_holds_an_hour),
		pod_test(detail_cuts_the_series),
		pod_test(names_stay_text_and_apart),
		pod_test(long_namesakes_are_cut_between_characters),
		pod_test(modules_last_until_a_slow_pass_returns),
		pod_test(modules_and_priorities_have_series),
		pod_test(a_scrape_keeps_its_place_in_a_new_layout),
		pod_test(history_is_bounded),
		pod_test(totals_and_history_follow_the_truth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
