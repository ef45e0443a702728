/* The traffic map, groups, and the API's arguments. */
#include "tests/unit/telemetry/pod.h"

#include <math.h>

TEST(a_hot_spot_leads_its_tier_and_the_top_lists)
{
	static const char *const tiers[] = { "server_to_leaf", "leaf_to_spine", "spine_to_core",
					     "core_to_spine",  "spine_to_leaf", "leaf_to_server" };
	struct uf_alarm_counts counts = { 0 };

	pod_start();
	UF_APPEND(&counts.arena, &counts.devices, (struct uf_alarm_count){ "core", 2 });
	UF_APPEND(&counts.arena, &counts.devices, (struct uf_alarm_count){ "spine", 1 });
	uf_ledger_set_alarms(pod.ledger, &counts);
	pod.hardware[GPU_1][UF_TX_BYTES] = 3 * GB;
	pod.hardware[GPU_2][UF_TX_BYTES] = 27 * GB;
	pod.hardware[SPINE_1][UF_TX_WAIT_TICKS] = 12 * TICKS_A_SECOND;
	pod_pass();
	pod_lay_out();

	assert_int_equal(pod_ask("traffic top=1"), 200);
	for (int i = 0; i < 6; i++)
		assert_string_equal(
			cJSON_GetStringValue(cJSON_GetObjectItem(
				cJSON_GetArrayItem(pod_at("items.0.tiers"), i), "tier")),
			tiers[i]);
	assert_near(pod_number("items.0.tiers.0.load.min"), 0.1);
	assert_near(pod_number("items.0.tiers.0.load.avg"), 0.5);
	assert_near(pod_number("items.0.tiers.0.load.max"), 0.9);
	assert_near(pod_number("items.0.tiers.4.congestion.max"), 0.4);
	assert_string_equal(pod_string("items.0.tiers.0.busiest.device"), "gpu-2");
	assert_string_equal(pod_string("items.0.servers.bandwidth.0.device"), "gpu-2");
	assert_null(pod_at("items.0.servers.bandwidth.1"));
	assert_string_equal(pod_string("items.0.switches.congestion.0.device"), "spine");
	assert_string_equal(pod_string("items.0.switches.alarms.0.device"), "core");
	assert_near(pod_metric("tier_congestion_ratio", "\"spine_to_leaf\",stat=\"max\""), 0.4);
}

TEST(a_host_is_known_from_its_switch)
{
	pod_open(UF_MONITOR_SWITCHES);
	pod.given = UF_ALL_COUNTERS & ~UF_COUNTER_BIT(UF_RX_PAUSED_US);
	pod.absent[GPU_1] = pod.absent[GPU_2] = true;
	pod.ports[LEAF_1].peer_port = NULL;
	pod_lay_out();
	pod_pass();
	pod.hardware[LEAF_1][UF_RX_BYTES] = 15 * GB;
	pod.hardware[LEAF_1][UF_TX_PAUSES] = 3000;
	pod_pass();
	pod_ask("traffic");
	assert_near(pod_number("items.0.tiers.0.load.max"), 0.5);
	assert_near(pod_number("items.0.servers.congestion.0.congestion.max"),
		    100 * 65535 * 32 / 1e9);
	assert_near(pod_metric("device_transmit_bytes_total", "gpu-1"), 15e9);
	assert_near(pod_metric("port_up", ",device=\"gpu-1\""), NAN);
	pod_ask("ports device=gpu-1");
	assert_true(cJSON_IsTrue(pod_at("items.0.mirrored")));
}

TEST(groups_find_their_members_and_tell_which_are_missing)
{
	struct uf_group_input input = { 0 };
	struct uf_pair rack = { "rack", "r7" };

	pod_start();
	pod_add_group(&input, "a", "gpu-[1-3] aa:03 nfs-*", "");
	pod_add_group(&input, "b", "", "leaf:[1-2] aa:02:2 gpu-*:mlx5_? leaf:9 odd");
	pod_add_group(&input, "c", "", "")->spec.selector =
		(struct uf_device_selector){ { &rack, 1, 1 }, UF_PEER_SWITCH, 0 };
	pod_add_group(&input, "d", "", "")->spec.selector.tier = 1;
	pod_add_group(&input, "e", "", "");
	UF_APPEND(&input.arena, &input.labelled,
		  (struct uf_labelled){ UF_PEER_SWITCH, "spine-object", { &rack, 1, 1 } });
	UF_APPEND(&input.arena, &input.labelled,
		  (struct uf_labelled){ UF_PEER_HOST, "gpu-1", { &rack, 1, 1 } });
	uf_ledger_set_groups(pod.ledger, &input);
	pod.hardware[GPU_1][UF_TX_BYTES] = pod.hardware[GPU_2][UF_TX_BYTES] = 3 * GB;
	pod_pass();

	pod_ask("groups");
	assert_near(pod_number("items.0.devices"), 3);
	assert_near(pod_number("items.0.transmitBytesPerSecond"), 2e8);
	assert_contains(pod.text, "\"notFound\":[\"gpu-3\",\"nfs-*\"]");
	assert_near(pod_number("items.1.ports"), 5);
	assert_contains(pod.text, "\"notFound\":[\"leaf:9\",\"odd\"]");
	assert_near(pod_number("items.2.ports"), 2);
	assert_near(pod_number("items.3.ports"), 3);
	assert_near(pod_number("items.4.ports"), 0);
	pod_ask("history counter=transmit_bytes group=a");
	assert_within(pod_number("items.0.values.58"), 2e8, 0.002);

	/* A member that leaves takes nothing from the total. */
	pod.absent[GPU_2] = pod.absent[LEAF_2] = true;
	pod_lay_out();
	assert_near(pod_metric("device_group_transmit_bytes_total", "group=\"a\""), 6e9);
	assert_near(pod_metric("device_group_members_not_found", "group=\"a\""), 3);
}

TEST(loads_has_a_row_for_each_port)
{
	pod_open(UF_MONITOR_SUBNET);
	pod.devices[0].name = "gpu \"1\"";
	pod_lay_out();
	pod_pass();
	pod.hardware[LEAF_1][UF_TX_BYTES] = 3 * GB;
	pod.hardware[LEAF_1][UF_TX_WAIT_TICKS] = 3 * TICKS_A_SECOND / 100;
	pod.hardware[LEAF_1][UF_SYMBOL_ERRORS] = 7;
	pod.hardware[LEAF_2][UF_TX_BYTES] = 30 * GB;
	pod_pass();
	pod_set_link(LEAF_3, false);

	assert_int_equal(pod_ask("loads"), 200);
	assert_int_equal(cJSON_GetArraySize(pod_at("items.0.devices")), N_DEVICES);
	assert_true(cJSON_IsFalse(pod_at("items.0.stale")));
	assert_contains(pod.text,
			"{\"device\":\"leaf\",\"ports\":[[\"1\",0.1000,0.0010,7,100000000,0],"
			"[\"2\",1,0,0,1000000000,0],[\"3\",null,null,0,null,null]]}");
	pod_ask("loads device=spine port=2");
	assert_int_equal(cJSON_GetArraySize(pod_at("items.0.devices.0.ports")), 1);
	pod_ask("loads tier=other");
	assert_contains(pod.text, "\"devices\":[]}");
	assert_int_equal(pod_ask("loads device=nobody"), 404);
}

TEST(ports_come_in_pages)
{
	pod_start();
	pod_ask("ports offset=3 limit=2");
	assert_near(pod_number("total"), N_PORTS);
	assert_string_equal(pod_string("items.1.device"), "leaf");
	assert_string_equal(pod_string("items.1.port"), "2");
	assert_null(pod_at("items.2"));
	pod_ask("ports source=host");
	assert_near(pod_number("total"), 0);
}

TEST(a_bad_argument_is_named)
{
	static const struct {
		const char *request, *error;
		unsigned int status;
	} cases[] = {
		{ "traffic top=101", "top: expected a number from 0 to 100", 400 },
		{ "ports limit=x", "limit: ", 400 },
		{ "ports sort=size", "sort: ", 400 },
		{ "ports tier=1", "tier: ", 400 },
		{ "ports port=1", "needs a device", 400 },
		{ "history", "counter: ", 400 },
		{ "history counter=load device=\"\xff", "no device here is called \"?", 404 },
		{ "ports device=leaf port=9", "leaf has no cabled port 9", 404 },
		{ "groups group=x", "no DeviceGroup is called x", 404 },
		{ "nothing", "no such route", 404 },
	};

	pod_start();
	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		assert_int_equal(pod_ask(cases[i].request), cases[i].status);
		assert_contains(pod_string("error"), cases[i].error);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pod_test(a_hot_spot_leads_its_tier_and_the_top_lists),
		pod_test(a_host_is_known_from_its_switch),
		pod_test(groups_find_their_members_and_tell_which_are_missing),
		pod_test(loads_has_a_row_for_each_port),
		pod_test(ports_come_in_pages),
		pod_test(a_bad_argument_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
