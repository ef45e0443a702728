#include "lldpd-hook/gnmi/readings.h"

#include <math.h>
#include <stdio.h>

#include "lldpd-hook/gnmi/spelling.h"

static bool has(const struct uf_sample_entry *entry, int gauge)
{
	return entry->given & UINT64_C(1) << gauge;
}

static void set_packets(struct uf_reading *reading, enum uf_counter counter,
			const struct uf_sample_entry *entry, enum uf_gauge unicasts)
{
	const uint64_t *counts = &entry->counts[unicasts];

	if (!has(entry, counter) && has(entry, unicasts))
		uf_reading_set(reading, counter, counts[0] + counts[1] + counts[2]);
}

static void set_sum(struct uf_reading *reading, enum uf_counter counter,
		    const struct uf_by_priority *counts)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < UF_PRIORITIES; i++)
		sum += counts->values[i];
	if (counts->given)
		uf_reading_set(reading, counter, sum);
}

static void add_counters(struct uf_arena *arena, struct uf_switch_readings *all,
			 struct uf_port_key key, const struct uf_sample_entry *port,
			 const struct uf_sample_entry *entry, int64_t now_ms)
{
	struct uf_reading reading = { key, .at_ms = entry->given ? entry->counted_ms : now_ms };
	struct uf_pause_reading pauses = { key,
					   .given = entry->pfc_rx.given | entry->pfc_tx.given };
	int transitions = has(port, UF_TRANSITIONS) ? UF_TRANSITIONS : UF_CARRIER_TRANSITIONS;

	/* A link starts down, so every second transition is a fall. */
	if (has(port, transitions))
		uf_reading_set(&reading, UF_LINK_DOWNS, port->counts[transitions] / 2);
	for (enum uf_counter counter = 0; counter < UF_N_COUNTERS; counter++)
		if (has(entry, counter))
			uf_reading_set(&reading, counter, entry->counts[counter]);
	set_packets(&reading, UF_RX_PACKETS, entry, UF_RX_UNICASTS);
	set_packets(&reading, UF_TX_PACKETS, entry, UF_TX_UNICASTS);
	set_sum(&reading, UF_RX_PAUSES, &entry->pfc_rx);
	set_sum(&reading, UF_TX_PAUSES, &entry->pfc_tx);
	set_sum(&reading, UF_RX_PAUSED_US, &entry->paused_us);
	memcpy(pauses.rx, entry->pfc_rx.values, sizeof(pauses.rx));
	memcpy(pauses.tx, entry->pfc_tx.values, sizeof(pauses.tx));
	if (reading.given)
		UF_APPEND(arena, &all->counters, reading);
	if (pauses.given)
		UF_APPEND(arena, &all->pauses, pauses);
}

/* One port's alias may be another's name, so this is settled for the whole switch. */
static bool counts_by_alias(const struct uf_sample *sample)
{
	const struct uf_map *counted = &sample->shelves[UF_OF_ALIASES];
	size_t aliases = 0, names = 0;

	UF_MAP_EACH (each, &sample->shelves[UF_OF_PORTS]) {
		const struct uf_sample_entry *port = each->value;

		aliases += !!uf_map_get(counted, port->alias ?: each->key);
		names += !!uf_map_get(counted, each->key);
	}
	return aliases >= names;
}

/* Where a switch does not say which part is a port's module, the part is named after the port or
 * its cage: Ethernet1 for Ethernet1/3, swp1 or transceiver1 for swp1s2. */
static const struct uf_sample_entry *module_of(const struct uf_sample *sample, const char *name,
					       const struct uf_sample_entry *port)
{
	const struct uf_map *parts = &sample->shelves[UF_OF_PARTS];
	const struct uf_sample_entry *module = uf_map_get(parts, port->module ?: name);
	int letters = strcspn(name, "0123456789"), digits = strspn(name + letters, "0123456789");
	char cage[UF_TEXT_LIMIT + 16], numbered[sizeof(cage)];

	if (module || port->module)
		return module ?: port;
	snprintf(cage, sizeof(cage), "%.*s", letters + digits, name);
	snprintf(numbered, sizeof(numbered), "transceiver%.*s", digits, name + letters);
	return uf_map_get(parts, cage) ?: uf_map_get(parts, numbered) ?: port;
}

static float watts(float dbm)
{
	return powf(10, dbm / 10) / 1000;
}

static void add_module(struct uf_arena *arena, struct uf_switch_readings *all,
		       struct uf_port_key key, const struct uf_sample_entry *entry)
{
	struct uf_module_reading module = { key, .celsius = entry->celsius };
	size_t first = isnan(entry->rx_dbm[0]) && isnan(entry->tx_dbm[0]);

	for (size_t i = 0; i < UF_MODULE_LANES; i++) {
		module.rx_watts[i] = watts(entry->rx_dbm[first + i]);
		module.tx_watts[i] = watts(entry->tx_dbm[first + i]);
	}
	UF_APPEND(arena, &all->modules, module);
}

static void add_sensors(struct uf_arena *arena, struct uf_sensors *sensors, const char *name,
			const struct uf_sample_entry *part, enum uf_shelf shelf)
{
	bool has_state = part->has_state && (shelf == UF_OF_SUPPLIES || shelf == UF_OF_FANS);

	if (part->absent || shelf == UF_OF_PORTS)
		return;
	if (has_state)
		UF_APPEND(arena, sensors,
			  { name, shelf == UF_OF_FANS ? UF_SENSOR_FAN : UF_SENSOR_POWER,
			    part->failed, NAN });
	if (part->has_alarm || !isnan(part->celsius))
		UF_APPEND(arena, sensors,
			  { name, UF_SENSOR_TEMPERATURE, part->too_hot, part->celsius });
}

/* Thermometers come last, since a large switch may have more of them than are kept. */
static struct uf_sensors sensors_of(struct uf_sample *sample)
{
	struct uf_sensors sensors = { 0 };

	for (enum uf_shelf shelf = UF_OF_SUPPLIES; shelf < UF_N_SHELVES; shelf++) {
		UF_MAP_EACH (each, &sample->shelves[shelf])
			add_sensors(&sample->arena, &sensors, each->key, each->value, shelf);
		UF_MAP_EACH (each, &sample->shelves[UF_OF_PARTS]) {
			const struct uf_sample_entry *part = each->value;

			if (uf_shelf_of_part(part->type, each->key) == shelf)
				add_sensors(&sample->arena, &sensors, each->key, part, shelf);
		}
	}
	sensors.n = MIN(sensors.n, UF_SENSOR_LIMIT);
	return sensors;
}

struct uf_switch_readings uf_sample_readings(struct uf_sample *sample, uint64_t device,
					     unsigned purposes)
{
	struct uf_switch_readings all = { 0 };
	bool by_alias = counts_by_alias(sample);

	UF_MAP_EACH (each, &sample->shelves[UF_OF_PORTS]) {
		const struct uf_sample_entry *port = each->value;
		const char *counted = by_alias && port->alias ? port->alias : each->key;
		struct uf_port_key key = { device, uf_text_digest(each->key) };

		if (purposes & UF_FOR_COUNTERS)
			add_counters(&sample->arena, &all, key, port,
				     uf_map_get(&sample->shelves[UF_OF_ALIASES], counted) ?: port,
				     sample->now_ms);
		if (purposes & UF_FOR_MODULES)
			add_module(&sample->arena, &all, key, module_of(sample, each->key, port));
	}
	if (purposes & UF_FOR_SENSORS)
		all.sensors = sensors_of(sample);
	return all;
}
