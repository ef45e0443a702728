/* Every metric of a ledger. docs/telemetry.md lists them. */
#include "common/telemetry/families.h"

#include <math.h>

enum { TRANSMIT, RECEIVE };
enum { LOAD, CONGESTION };

static struct uf_visit *with(struct uf_visit *visit, const char *name, const char *value)
{
	visit->labels[0] = (struct uf_metric_label){ name, value };
	return visit;
}

static void source_ports(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	const struct uf_census *census = &visit->ledger->census;

	uf_visit_count(with(visit, "state", "up"), census->up);
	uf_visit_count(with(visit, "state", "down"), census->down);
	uf_visit_count(with(visit, "state", "stale"), census->stale);
	uf_visit_count(with(visit, "state", "saturated"), census->saturated);
}

static void source_age(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	if (visit->ledger->read_ms != UF_LONG_AGO)
		uf_visit_real(visit,
			      (double)MAX(visit->now_ms - visit->ledger->read_ms, 0) / UF_SECOND);
}

static void source_problem(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	uf_visit_count(visit, visit->ledger->problem[0] != '\0');
}

static void source_symptoms(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	uf_visit_count(visit, visit->ledger->n_broken);
}

static void source_lost(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	uf_visit_count(visit, visit->ledger->lost);
}

static void tier_rate(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	if (visit->usage->read)
		uf_visit_real(visit, visit->usage->tx_rate);
}

static void average_and_most(struct uf_visit *visit, uint32_t which)
{
	const struct uf_spread *of =
		which == LOAD ? &visit->usage->load : &visit->usage->congestion;

	if (!of->n)
		return;
	uf_visit_real(with(visit, "stat", "avg"), of->sum / of->n);
	uf_visit_real(with(visit, "stat", "max"), of->most);
}

static void spread(struct uf_visit *visit, uint32_t which)
{
	const struct uf_spread *of =
		which == LOAD ? &visit->usage->load : &visit->usage->congestion;

	if (of->n)
		uf_visit_real(with(visit, "stat", "min"), of->least);
	average_and_most(visit, which);
}

/* With nothing read, a total that stands still would look like quiet. */
static void sum(struct uf_visit *visit, uint32_t which)
{
	if (visit->usage->current)
		uf_visit_count(visit, visit->sums[which]);
}

static void group_ports(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	uf_visit_count(visit, visit->group->n_ports);
}

static void group_not_found(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	uf_visit_count(visit, visit->group->n_not_found);
}

static void device_alarms(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	/* A hook's own monitor is not told of them. */
	if (visit->ledger->scope != UF_MONITOR_HOST)
		uf_visit_count(visit, visit->device->alarms);
}

static void sensors(struct uf_visit *visit, uint32_t celsius)
{
	const struct uf_sensor_set *set =
		uf_map_get(&visit->ledger->sensors, visit->device->object);

	for (size_t i = 0; set && i < set->n; i++) {
		const struct uf_sensor_state *state = &set->items[i];

		if (state->read_ms != set->read_ms ||
		    !uf_module_is_current(visit->ledger, set->read_ms, visit->now_ms))
			continue;
		visit->labels[1] =
			(struct uf_metric_label){ "type", uf_sensor_kind_name(state->kind) };
		uf_visit_real(with(visit, "sensor", state->name),
			      celsius ? state->celsius : (float)(state->faults > 0));
	}
}

/* NULL unless its counters are current. */
static const struct uf_account *account_of(const struct uf_visit *visit)
{
	const struct uf_account *account = visit->port->account;

	return uf_account_is_current(visit->ledger, account, visit->now_ms) ? account : NULL;
}

static void port_up(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	uf_visit_count(visit, visit->port->up);
}

static void port_speed(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	if (visit->port->megabits)
		uf_visit_real(visit, uf_bytes_per_second(visit->port->megabits));
}

static void port_lanes(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	if (visit->port->lanes)
		uf_visit_count(visit, visit->port->lanes);
}

static void port_stale(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	const struct uf_account *account = visit->port->account;

	if (visit->port->up && account && account->given && !account_of(visit))
		uf_visit_count(visit, 1);
}

static void port_saturated(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	const struct uf_account *account = account_of(visit);

	UF_EACH_COUNTER (counter, account ? account->saturated : 0)
		uf_visit_count(with(visit, "counter", uf_counter_name(counter)), 1);
}

static void port_total(struct uf_visit *visit, uint32_t counters)
{
	const struct uf_account *account = account_of(visit);

	if (account && account->given & counters)
		uf_visit_count(visit, uf_account_total(account, counters));
}

/* Layouts count these too, so there is a figure even where the counter is not read. */
static void port_downs(struct uf_visit *visit, uint32_t counters)
{
	const struct uf_account *account = visit->port->account;

	if (account && (account->given || account->moved))
		uf_visit_count(visit, uf_account_total(account, counters));
}

static void port_waited(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	const struct uf_account *account = account_of(visit);

	if (account && account->given & UF_WAIT_COUNTERS)
		uf_visit_real(visit, account->waited_s);
}

static void port_each_error(struct uf_visit *visit, uint32_t counters)
{
	const struct uf_account *account = account_of(visit);

	if (!account)
		return;
	counters &=
		visit->ledger->settings.detail == UF_DETAIL_FULL ? account->given : account->moved;
	UF_EACH_COUNTER (counter, counters)
		uf_visit_count(with(visit, "counter", uf_counter_name(counter)),
			       uf_account_total(account, UF_COUNTER_BIT(counter)));
}

static const char *const digits[] = { "0", "1", "2", "3", "4", "5", "6", "7", "8" };

static void port_pfc(struct uf_visit *visit, uint32_t way)
{
	const struct uf_account *account = visit->port->account;
	const struct uf_pauses *pauses =
		visit->ledger->has_pauses && account ? account->pauses : NULL;

	if (!pauses ||
	    !uf_is_current(pauses->read_ms, uf_account_pace(visit->ledger, account), visit->now_ms))
		return;
	for (int i = 0; i < UF_PRIORITIES; i++)
		if (pauses->given & 1 << i)
			uf_visit_count(with(visit, "priority", digits[i]),
				       way == TRANSMIT ? pauses->tx[i] : pauses->rx[i]);
}

static void module_celsius(struct uf_visit *visit, uint32_t which UF_UNUSED)
{
	const struct uf_module *module = uf_port_module(visit->ledger, visit->port, visit->now_ms);

	if (module)
		uf_visit_real(visit, module->celsius);
}

static void module_watts(struct uf_visit *visit, uint32_t way)
{
	const struct uf_module *module = uf_port_module(visit->ledger, visit->port, visit->now_ms);

	for (int i = 0; module && i < UF_MODULE_LANES; i++)
		uf_visit_real(with(visit, "lane", digits[i + 1]),
			      way == TRANSMIT ? module->tx_watts[i] : module->rx_watts[i]);
}

static void port_gauge(struct uf_visit *visit, uint32_t which)
{
	struct uf_gauges gauges = uf_port_gauges(visit->ledger, visit->port, visit->now_ms);

	uf_visit_real(visit, which == LOAD ? gauges.load : gauges.congestion);
}

/* clang-format off */

#define FAMILY(of, level, name, help, ...) \
	{ { "unifabric_" name, help }, UF_OF_##of, UF_DETAIL_##level, .write = __VA_ARGS__ }
#define SUMS(of, level, prefix) \
	FAMILY(of, level, prefix "_transmit_bytes_total", "Bytes that its ports sent.", sum, UF_SUM_TX_BYTES), \
	FAMILY(of, level, prefix "_receive_bytes_total", "Bytes that its ports received.", sum, UF_SUM_RX_BYTES), \
	FAMILY(of, level, prefix "_errors_total", "Errors that point at its cables.", sum, UF_SUM_ERRORS), \
	FAMILY(of, level, prefix "_discards_total", "Packets that its ports lost for other causes.", sum, UF_SUM_DISCARDS), \
	FAMILY(of, level, prefix "_link_downs_total", "Times that one of its ports went down.", sum, UF_SUM_LINK_DOWNS)
#define TOTAL(level, name, help, counters) \
	FAMILY(PORT, level, "port_" name "_total", help, port_total, counters, counters)
#define BIT UF_COUNTER_BIT

const struct uf_family uf_families[] = {
	FAMILY(SOURCE, SUMMARY, "telemetry_ports", "Ports in each state.", source_ports),
	FAMILY(SOURCE, SUMMARY, "telemetry_age_seconds", "The age of the newest reading.", source_age),
	FAMILY(SOURCE, SUMMARY, "telemetry_problem", "Whether something keeps counters from coming.", source_problem),
	FAMILY(SOURCE, SUMMARY, "telemetry_symptoms", "Rules that ports and sensors break.", source_symptoms),
	FAMILY(SOURCE, SUMMARY, "telemetry_lost_readings_total", "Readings dropped for lack of memory.", source_lost),

	FAMILY(TIER, SUMMARY, "tier_bytes_per_second", "What the tier's ports send.", tier_rate),
	FAMILY(TIER, SUMMARY, "tier_load_ratio", "The share of its rate that a port sends.", spread, LOAD),
	FAMILY(TIER, SUMMARY, "tier_congestion_ratio", "The share of its time that a port waits.", spread, CONGESTION),

	FAMILY(GROUP, SUMMARY, "device_group_ports", "The group's ports.", group_ports),
	FAMILY(GROUP, SUMMARY, "device_group_members_not_found", "Its entries that match nothing.", group_not_found),
	SUMS(GROUP, SUMMARY, "device_group"),
	FAMILY(GROUP, SUMMARY, "device_group_load_ratio", "The share of its rate that a port sends.", spread, LOAD),
	FAMILY(GROUP, SUMMARY, "device_group_congestion_ratio", "The share of its time that a port waits.", spread, CONGESTION),

	SUMS(DEVICE, DEVICES, "device"),
	FAMILY(DEVICE, DEVICES, "device_load_ratio", "The share of its rate that a port sends.", average_and_most, LOAD),
	FAMILY(DEVICE, DEVICES, "device_congestion_ratio", "The share of its time that a port waits.", average_and_most, CONGESTION),
	FAMILY(DEVICE, DEVICES, "device_alarms", "The alarms that concern it.", device_alarms),
	FAMILY(DEVICE, DEVICES, "device_sensor_faulty", "Whether the sensor reports a fault.", sensors, false),
	FAMILY(DEVICE, DEVICES, "device_sensor_temperature_celsius", "The sensor's temperature.", sensors, true),

	FAMILY(PORT, PORTS, "port_up", "Whether the link is up.", port_up),
	FAMILY(PORT, PORTS, "port_speed_bytes_per_second", "The link's data rate.", port_speed),
	FAMILY(PORT, PORTS, "port_lanes", "The link's width.", port_lanes),
	FAMILY(PORT, PORTS, "port_stale", "There while the port's counters are out of date.", port_stale),
	FAMILY(PORT, PORTS, "port_saturated", "There while the counter is at its maximum.", port_saturated),
	TOTAL(PORTS, "transmit_bytes", "Bytes sent.", BIT(UF_TX_BYTES)),
	TOTAL(PORTS, "receive_bytes", "Bytes received.", BIT(UF_RX_BYTES)),
	FAMILY(PORT, PORTS, "port_transmit_wait_seconds_total", "Time in which it could not send.", port_waited, 0, UF_WAIT_COUNTERS),
	TOTAL(PORTS, "errors", "Errors at this end that point at the cable.", UF_ERROR_COUNTERS),
	TOTAL(PORTS, "discards", "Packets lost for other causes.", UF_DISCARD_COUNTERS),
	FAMILY(PORT, PORTS, "port_link_downs_total", "Times that the link went down.", port_downs, BIT(UF_LINK_DOWNS)),
	FAMILY(PORT, PORTS, "port_errors_by_kind_total", "Each counter of errors and discards.", port_each_error, UF_ERROR_COUNTERS | UF_DISCARD_COUNTERS),
	TOTAL(PORTS, "transmit_pause_frames", "Pause frames sent.", BIT(UF_TX_PAUSES)),
	TOTAL(PORTS, "receive_pause_frames", "Pause frames received.", BIT(UF_RX_PAUSES)),
	FAMILY(PORT, PORTS, "port_transmit_pfc_frames_total", "PFC frames sent.", port_pfc, TRANSMIT),
	FAMILY(PORT, PORTS, "port_receive_pfc_frames_total", "PFC frames received.", port_pfc, RECEIVE),
	FAMILY(PORT, PORTS, "port_module_temperature_celsius", "The module's temperature.", module_celsius),
	FAMILY(PORT, PORTS, "port_module_transmit_power_watts", "The light that a lane sends.", module_watts, TRANSMIT),
	FAMILY(PORT, PORTS, "port_module_receive_power_watts", "The light that a lane receives.", module_watts, RECEIVE),

	TOTAL(FULL, "transmit_packets", "Packets sent.", BIT(UF_TX_PACKETS)),
	TOTAL(FULL, "receive_packets", "Packets received.", BIT(UF_RX_PACKETS)),
	TOTAL(FULL, "transmit_wait_ticks", "InfiniBand's PortXmitWait.", BIT(UF_TX_WAIT_TICKS)),
	FAMILY(PORT, FULL, "port_load_ratio", "The share of its rate that it sends.", port_gauge, LOAD),
	FAMILY(PORT, FULL, "port_congestion_ratio", "The share of its time that it waits.", port_gauge, CONGESTION),
};

/* clang-format on */

const size_t uf_n_families = UF_COUNT(uf_families);
