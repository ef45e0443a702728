#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

#include "common/base/text.h"
#include "lldpd-hook/gnmi/frames.h"
#include "lldpd-hook/gnmi/readings.h"
#include "tests/unit/gnmi/reply.h"

static void say(struct uf_sample *sample, const char *json)
{
	struct frame frame = frame_of(json);
	struct uf_error err;
	bool synced = false;

	sample->asked = ~0U;
	require(!uf_flatten((uint8_t *)frame.bytes + UF_FRAME_HEADER, frame.size - UF_FRAME_HEADER,
			    true, (struct uf_leaf_reader){ uf_sample_read, sample }, &synced,
			    &err));
}

static struct uf_switch_readings read_all(struct uf_sample *sample)
{
	return uf_sample_readings(sample, 1, UF_FOR_COUNTERS | UF_FOR_SENSORS | UF_FOR_MODULES);
}

TEST(a_count_is_exact_or_is_left_out)
{
	struct uf_sample sample = { .dialect = &uf_openconfig };

	say(&sample, "{'interfaces': {'interface': [{'description': 'a \\'1\\' \\\\', 'name': 'e1',"
		     " 'state': {'counters': {'in-octets':18446744073709551615,"
		     " 'out-octets': '18446744073709551616', 'in-errors': -1, 'out-errors': 1.5e3,"
		     " 'in-discards': '', 'out-discards': true, 'carrier-transitions': 5}}},"
		     " {'name': 'Management0', 'state': {'counters': {'in-octets': 1}}},"
		     " {'name': 'Vlan7', 'state': {'counters': {'in-octets': 1}}}]}}");

	struct uf_switch_readings all = read_all(&sample);

	require(all.counters.n == 1);
	assert_int_equal(all.counters.items->given,
			 UF_COUNTER_BIT(UF_RX_BYTES) | UF_COUNTER_BIT(UF_LINK_DOWNS));
	assert_int_equal(all.counters.items->values[UF_RX_BYTES], UINT64_MAX);
	assert_int_equal(all.counters.items->values[UF_LINK_DOWNS], 2);
	uf_sample_clear(&sample);
}

TEST(sonic_counts_by_alias_or_by_name_and_never_by_both)
{
	static const char *const keys[][2] = { { "Ethernet1", "Ethernet2" },
					       { "Ethernet0", "Ethernet1" } };

	for (size_t i = 0; i < UF_COUNT(keys); i++) {
		struct uf_sample sample = { .dialect = &uf_sonic };

		say(&sample,
		    "{'PORT_TABLE': {'Ethernet0': {'alias': 'Ethernet1'},"
		    " 'Ethernet1': {'alias': 'Ethernet2'}, 'PortInitDone': {'lanes': '0'}}}");
		say(&sample, uf_sprintf(&sample.arena,
					"{'COUNTERS': {'Ethernet*': {"
					"'%s': {'SAI_PORT_STAT_IF_IN_OCTETS': '10'},"
					"'%s': {'SAI_PORT_STAT_IF_IN_OCTETS': '11',"
					" 'SAI_PORT_STAT_PFC_8_RX_PKTS': '1'}}}}",
					keys[i][0], keys[i][1]));

		struct uf_switch_readings all = read_all(&sample);

		require(all.counters.n == 2);
		assert_int_equal(all.counters.items[0].key.port, uf_text_digest("Ethernet0"));
		assert_int_equal(all.counters.items[0].values[UF_RX_BYTES], 10);
		assert_int_equal(all.counters.items[1].values[UF_RX_BYTES], 11);
		assert_int_equal(all.pauses.n, 0);
		uf_sample_clear(&sample);
	}
}

TEST(what_sonic_cannot_measure_is_no_value_and_no_fault)
{
	struct uf_sample sample = { .dialect = &uf_sonic };

	say(&sample,
	    "{'TRANSCEIVER_DOM_SENSOR': {'Ethernet0': {'temperature': 'N/A',"
	    " 'rx1power': '-inf', 'rx2power': 'nan', 'rx8power': '10dBm', 'rx9power': '0'}},"
	    " 'FAN_INFO': {'a': {'presence': 'True', 'status': 'N/A'},"
	    " 'b': {'presence': 'False', 'status': 'False'}, 'c': {'status': 'False'}}}");

	struct uf_switch_readings all = read_all(&sample);
	const struct uf_module_reading *module = all.modules.items;

	require(all.modules.n == 1 && all.sensors.n == 1);
	assert_true(isnan(module->celsius) && isnan(module->rx_watts[1]));
	assert_true(module->rx_watts[0] == 0);
	assert_true(fabsf(module->rx_watts[7] - 0.01F) < 1e-6F);
	assert_string_equal(all.sensors.items->name, "c");
	assert_true(all.sensors.items->faulty);
	uf_sample_clear(&sample);
}

TEST(a_module_is_found_by_its_cage_and_is_no_sensor)
{
	struct uf_sample sample = { .dialect = &uf_arista };

	say(&sample, "{'interfaces': {'interface': [{'name': 'Ethernet12/3', 'state': {'counters':"
		     " {'in-octets': 1}}}]}, 'components': {'component': ["
		     "{'name': 'Ethernet1', 'state': {'temperature': {'instant': 1}}},"
		     "{'name': 'Ethernet12', 'state': {'temperature': {'instant': -4.5}}},"
		     "{'name': 'Fan 1', 'state': {'type': 'x:CPU', 'oper-status': 'x:DISABLED'}},"
		     "{'name': 'PSU1Temp1', 'state': {'temperature': {'alarm-status': true}}}]}}");

	struct uf_switch_readings all = read_all(&sample);

	require(all.modules.n == 1 && all.sensors.n == 1);
	assert_true(all.modules.items->celsius == -4.5F);
	assert_int_equal(all.sensors.items->kind, UF_SENSOR_TEMPERATURE);
	assert_true(all.sensors.items->faulty);
	uf_sample_clear(&sample);
}

TEST(a_flood_of_parts_is_cut_and_keeps_the_fans)
{
	struct uf_sample sample = { .dialect = &uf_sonic };
	char json[80];

	for (int i = 0; i < UF_SHELF_LIMIT + 10; i++) {
		snprintf(json, sizeof(json), "{'TEMPERATURE_INFO': {'t%d': {'temperature': 1}}}",
			 i);
		say(&sample, json);
	}
	say(&sample, "{'FAN_INFO': {'fan': {'status': 'True'}}}");

	struct uf_sensors sensors = read_all(&sample).sensors;

	assert_int_equal(uf_map_count(&sample.shelves[UF_OF_THERMOMETERS]), UF_SHELF_LIMIT);
	assert_int_equal(sensors.n, UF_SENSOR_LIMIT);
	assert_int_equal(sensors.items[0].kind, UF_SENSOR_FAN);
	uf_sample_clear(&sample);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_count_is_exact_or_is_left_out),
		cmocka_unit_test(sonic_counts_by_alias_or_by_name_and_never_by_both),
		cmocka_unit_test(what_sonic_cannot_measure_is_no_value_and_no_fault),
		cmocka_unit_test(a_module_is_found_by_its_cage_and_is_no_sensor),
		cmocka_unit_test(a_flood_of_parts_is_cut_and_keeps_the_fans),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
