/* The rules on counters and sensors, with their defaults. */
#include "tests/unit/telemetry/pod.h"

#include "common/base/text.h"

#define assert_symptoms(count) assert_int_equal(pod.review.symptoms.n, count)

static const struct uf_symptom *only_symptom(const char *rule, const char *device)
{
	require(pod.review.symptoms.n == 1);

	const struct uf_symptom *symptom = &pod.review.symptoms.items[0].symptom;

	assert_string_equal(symptom->rule, rule);
	assert_string_equal(symptom->at.device, device);
	return symptom;
}

static void keep_adding(int port, enum uf_counter counter, uint64_t amount, int passes)
{
	while (passes-- > 0) {
		pod.hardware[port][counter] += amount;
		pod_pass();
	}
}

TEST(a_burst_names_the_cable_and_the_end_and_clears)
{
	pod_start();
	keep_adding(GPU_1, UF_SYMBOL_ERRORS, 50, 1);
	pod_wait(5 * UF_SECOND);

	const struct uf_symptom *symptom = only_symptom("linkErrors", "gpu-1");

	assert_string_equal(symptom->message, "gpu-1 port mlx5_0 counts symbol_errors on the cable "
					      "to leaf port 1: 50 or more in 10 min");
	assert_string_equal(symptom->peer.id, "aa:01");
	assert_int_equal(symptom->since_ms, EPOCH_MS + pod.now_ms);
	keep_adding(GPU_1, UF_RX_ERRORS, 900, 2);
	pod_passes(19);
	assert_ptr_equal(only_symptom("linkErrors", "gpu-1"), symptom);
	pod_pass();
	assert_symptoms(0);
	pod_pass();
	assert_int_equal(pod.review.due_ms, UF_NEVER);
}

TEST(below_the_threshold_nothing_is_raised)
{
	pod_start();
	for (int i = 0; i < 63; i++) {
		pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] += i % 21 ? 0 : 49;
		pod.hardware[LEAF_2][UF_TX_DISCARDS] += 1000;
		pod.hardware[LEAF_3][UF_LINK_DOWNS] += i % 11 == 0;
		pod.hardware[SPINE_2][UF_TX_WAIT_TICKS] += (i % 20 ? 30 : 7) * TICKS_A_SECOND;
		pod_pass();
		assert_symptoms(0);
	}
}

TEST(a_trickle_holds_what_it_would_not_raise)
{
	pod_start();
	keep_adding(LEAF_1, UF_SYMBOL_ERRORS, 2, 40);
	assert_symptoms(0);
	keep_adding(LEAF_1, UF_SYMBOL_ERRORS, 20, 1);
	keep_adding(LEAF_1, UF_SYMBOL_ERRORS, 2, 100);
	only_symptom("linkErrors", "leaf");
	keep_adding(LEAF_1, UF_SYMBOL_ERRORS, 1, 40);
	assert_symptoms(0);
}

TEST(a_reboot_raises_nothing)
{
	pod_start();
	/* The host's end is read first, and only the switch counts the link down. */
	pod.hardware[GPU_1][UF_SYMBOL_ERRORS] = pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] = 60000;
	pod.hardware[LEAF_1][UF_LINK_DOWNS]++;
	pod_pass();
	keep_adding(GPU_1, UF_LINK_RECOVERIES, 100, 1);
	pod_passes(2);
	assert_symptoms(0);

	/* No counter sees this one. */
	keep_adding(LEAF_2, UF_SYMBOL_ERRORS, 500, 1);
	pod_wait(UF_SECOND);
	pod_set_link(LEAF_2, false);
	keep_adding(LEAF_2, UF_SYMBOL_ERRORS, 500, 5);
	pod_wait(10 * UF_SECOND);
	pod_set_link(LEAF_2, true);
	keep_adding(LEAF_2, UF_SYMBOL_ERRORS, 500, 1);
	pod_pass();
	assert_symptoms(0);

	keep_adding(LEAF_2, UF_SYMBOL_ERRORS, 500, 2);
	only_symptom("linkErrors", "leaf");
}

TEST(a_counter_that_fills_up_stays_raised_until_it_is_cleared)
{
	pod_start();
	pod.saturated[LEAF_1] = UF_COUNTER_BIT(UF_INTEGRITY_ERRORS);
	keep_adding(LEAF_1, UF_INTEGRITY_ERRORS, 15, 1);
	pod_passes(50);
	assert_contains(only_symptom("linkErrors", "leaf")->message,
			"saturated its integrity_errors");
	pod.hardware[LEAF_1][UF_INTEGRITY_ERRORS] = pod.saturated[LEAF_1] = 0;
	pod_passes(20);
	assert_symptoms(0);
}

TEST(a_flapping_cable_is_one_symptom)
{
	pod_start();
	for (int i = 0; i < 3; i++) {
		assert_symptoms(0);
		pod.hardware[GPU_1][UF_LINK_DOWNS]++;
		pod.hardware[LEAF_1][UF_LINK_DOWNS]++;
		pod_set_link(LEAF_1, false);
		pod_set_link(LEAF_1, true);
		pod_pass();
	}
	only_symptom("linkFlaps", "leaf");
	pod_set_link(LEAF_1, false);
	pod_wait(10 * UF_MINUTE);
	assert_symptoms(0);
}

TEST(congestion_must_last)
{
	pod_start();
	keep_adding(LEAF_3, UF_TX_WAIT_TICKS, 30 * TICKS_A_SECOND / 4, 19);
	assert_symptoms(0);
	keep_adding(LEAF_3, UF_TX_WAIT_TICKS, 30 * TICKS_A_SECOND / 4, 1);
	assert_contains(only_symptom("congestion", "leaf")->message, "to spine port 1 for 25%");
	keep_adding(LEAF_3, UF_TX_WAIT_TICKS, 4 * TICKS_A_SECOND, 40);
	assert_symptoms(1);
	keep_adding(LEAF_3, UF_TX_WAIT_TICKS, 3 * TICKS_A_SECOND, 20);
	assert_symptoms(0);
}

TEST(a_pause_storm_names_the_sender)
{
	pod_open(UF_MONITOR_SWITCHES);
	pod.given = UF_ALL_COUNTERS;
	pod.absent[GPU_1] = true;
	pod_lay_out();
	pod_pass();
	for (int i = 0; i < 4; i++) {
		assert_symptoms(0);
		pod.hardware[LEAF_1][UF_RX_PAUSES] += 60000;
		pod.hardware[LEAF_3][UF_RX_PAUSES] = pod.hardware[SPINE_1][UF_TX_PAUSES] += 60000;
		pod_pass();
	}
	require(pod.review.symptoms.n == 2);
	assert_string_equal(pod.review.symptoms.items[0].object, "leaf-object");
	assert_contains(pod.review.symptoms.items[0].symptom.message,
			"gpu-1 port mlx5_0 sent leaf port 1 2000");
	assert_contains(pod.review.symptoms.items[1].symptom.message,
			"spine port 1 sent leaf port 3");
	pod_passes(4);
	assert_symptoms(0);
}

static void read_fan(bool faulty, int times)
{
	struct uf_sensor fan = { "Fan\n1", UF_SENSOR_FAN, faulty, 30 };

	while (times-- > 0) {
		pod_wait(INTERVAL_MS);
		uf_ledger_feed_sensors(pod.ledger, "leaf-object", (struct uf_sensors){ &fan, 1, 1 },
				       pod.now_ms);
		pod_wait(0);
	}
}

TEST(a_sensor_must_repeat_its_fault)
{
	pod_start();
	read_fan(true, 1);
	read_fan(false, 1);
	read_fan(true, 1);
	assert_symptoms(0);
	read_fan(true, 1);
	assert_string_equal(only_symptom("fanFault", "leaf")->at.port, "Fan 1");
	assert_near(pod_metric("device_sensor_faulty", "sensor=\"Fan 1\",type=\"fan\""), 1);
	read_fan(false, 9);
	assert_symptoms(1);
	read_fan(false, 1);
	assert_symptoms(0);
}

TEST(silence_clears_nothing_for_an_hour_and_off_clears_at_once)
{
	pod_start();
	keep_adding(LEAF_1, UF_SYMBOL_ERRORS, 100, 1);
	pod_wait(59 * UF_MINUTE);
	assert_symptoms(1);
	pod_wait(UF_MINUTE);
	assert_symptoms(0);

	pod_pass();
	keep_adding(LEAF_1, UF_SYMBOL_ERRORS, 100, 2);
	assert_symptoms(1);
	pod.settings.alarms.rules[UF_RULE_LINK_ERRORS].severity = 0;
	uf_ledger_configure(pod.ledger, &pod.settings);
	pod_wait(0);
	assert_symptoms(0);
}

TEST(stored_symptoms_stay_for_a_watched_window)
{
	struct uf_owned_symptom items[] = {
		{ NULL,
		  { "congestion",
		    { "leaf", "aa:01", "3" },
		    { "spine", "aa:02", "1" },
		    "goes on",
		    1000 } },
		{ NULL, { "linkErrors", { "gone", NULL, "1" }, { 0 }, "no such port", 1000 } },
		{ NULL,
		  { "linkErrors",
		    { "leaf", "aa:01", "1" },
		    { "gpu-1", NULL, "mlx5_0" },
		    "is over",
		    1000 } },
	};
	struct uf_owned_symptoms stored = { items, 3, 3 };

	pod_open(UF_MONITOR_SUBNET);
	assert_int_equal(uf_ledger_restore(pod.ledger, stored), 0);
	pod_wait(UF_HOUR);
	pod_lay_out();
	pod_wait(3 * UF_MINUTE);
	require(pod.review.symptoms.n == 3);
	for (int i = 0; i < 3; i++)
		assert_true(uf_equal(&uf_symptom_schema, &pod.review.symptoms.items[i].symptom,
				     &items[i].symptom));
	keep_adding(LEAF_3, UF_TX_WAIT_TICKS, 20 * TICKS_A_SECOND, 20);
	assert_symptoms(2);
	keep_adding(LEAF_3, UF_TX_WAIT_TICKS, 20 * TICKS_A_SECOND, 1);
	assert_string_equal(only_symptom("congestion", "leaf")->message, "goes on");

	/* What has been watched for a window does not come back. */
	assert_int_equal(
		uf_ledger_restore(pod.ledger, (struct uf_owned_symptoms){ &items[2], 1, 1 }), 0);
	pod_wait(0);
	assert_int_equal(only_symptom("congestion", "leaf")->since_ms, 1000);
}

/* As when OpenSM is standby for a while, or a reload closes the monitor of the switches. */
TEST(stored_symptoms_outlive_a_second_handover)
{
	static const int64_t pauses_ms[] = { UF_MINUTE, UF_HOUR };
	struct uf_owned_symptom stored = { .symptom = { "linkErrors",
							{ "leaf", "aa:01", "1" },
							{ "gpu-1", NULL, "mlx5_0" },
							"old",
							1000 } };

	pod_start();
	for (size_t i = 0; i <= UF_COUNT(pauses_ms); i++) {
		stored.symptom.since_ms += 1000;
		require(!uf_ledger_restore(pod.ledger,
					   (struct uf_owned_symptoms){ &stored, 1, 1 }));
		pod_lay_out();
		pod_passes(2);
		assert_int_equal(only_symptom("linkErrors", "leaf")->since_ms,
				 stored.symptom.since_ms);
		if (i == UF_COUNT(pauses_ms))
			break;
		require(!uf_ledger_set_layout(pod.ledger, &(struct uf_layout){ 0 }, pod.now_ms));
		pod_wait(pauses_ms[i]);
	}
	pod_passes(20);
	assert_symptoms(0);
}

TEST(the_worst_are_kept)
{
	enum { MANY = UF_SYMPTOM_LIMIT + 50 };

	pod_open(UF_MONITOR_SUBNET);

	struct uf_layout layout = { .fabric = "ib0", .devices = { pod.devices, N_DEVICES } };

	for (int i = 0; i < MANY; i++)
		UF_APPEND(&layout.arena, &layout.ports,
			  (struct uf_layout_port){ .key = { 9, i },
						   .name = uf_sprintf(&layout.arena, "%d", i),
						   .device = 2,
						   .peer_device = UF_NO_DEVICE,
						   .up = true });
	assert_int_equal(uf_ledger_set_layout(pod.ledger, &layout, pod.now_ms), 0);
	uf_arena_free(&layout.arena);
	for (int i = 0; i < 2 * MANY; i++) {
		struct uf_reading reading = { .key = { 9, i / 2 }, .at_ms = pod.now_ms + i % 2 };

		uf_reading_set(&reading, UF_SYMBOL_ERRORS, i % 2 ? 100 + i : 0);
		uf_ledger_feed(pod.ledger, &reading);
	}
	pod_wait(10 * UF_SECOND);
	require(pod.review.symptoms.n == UF_SYMPTOM_LIMIT);
	assert_string_equal(pod.review.symptoms.items[0].symptom.at.port, "50");
	assert_near(pod_metric("telemetry_symptoms", ""), MANY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pod_test(a_burst_names_the_cable_and_the_end_and_clears),
		pod_test(below_the_threshold_nothing_is_raised),
		pod_test(a_trickle_holds_what_it_would_not_raise),
		pod_test(a_reboot_raises_nothing),
		pod_test(a_counter_that_fills_up_stays_raised_until_it_is_cleared),
		pod_test(a_flapping_cable_is_one_symptom),
		pod_test(congestion_must_last),
		pod_test(a_pause_storm_names_the_sender),
		pod_test(a_sensor_must_repeat_its_fault),
		pod_test(silence_clears_nothing_for_an_hour_and_off_clears_at_once),
		pod_test(stored_symptoms_stay_for_a_watched_window),
		pod_test(stored_symptoms_outlive_a_second_handover),
		pod_test(the_worst_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
