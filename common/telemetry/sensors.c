/* The power supplies, fans and thermometers of switches, and the rules on them. */
#include <stdlib.h>
#include <string.h>

#include "common/telemetry/books.h"

enum { SENSOR_LIMIT = 256 }; /* Of one device. */

enum uf_alarm_rule uf_sensor_rule(enum uf_sensor_kind kind)
{
	return kind == UF_SENSOR_POWER ? UF_RULE_POWER
	       : kind == UF_SENSOR_FAN ? UF_RULE_FAN
				       : UF_RULE_TEMPERATURE;
}

const char *uf_sensor_kind_name(enum uf_sensor_kind kind)
{
	return kind == UF_SENSOR_POWER ? "power" : kind == UF_SENSOR_FAN ? "fan" : "temperature";
}

static struct uf_sensor_state *find(struct uf_sensor_set *set, const char *name,
				    enum uf_alarm_rule rule)
{
	for (size_t i = 0; set && i < set->n; i++)
		if (uf_sensor_rule(set->items[i].kind) == rule && uf_same(set->items[i].name, name))
			return &set->items[i];
	return NULL;
}

static void take(const struct uf_ledger *ledger, struct uf_sensor_set *set,
		 struct uf_sensor_set *old, const struct uf_sensor *sensor)
{
	enum uf_alarm_rule rule = uf_sensor_rule(sensor->kind);
	struct uf_sensor_state state = { .kind = sensor->kind };
	const char *name = uf_or(sensor->name, "");

	uf_text_clean_into(state.name, sizeof(state.name), name, strlen(name));
	if (!state.name[0] || find(set, state.name, rule))
		return;

	const struct uf_sensor_state *before = find(old, state.name, rule);

	if (before)
		state = *before;
	state.celsius = sensor->celsius;
	state.read_ms = set->read_ms;
	state.faults = sensor->faulty ? state.faults + 1 : 0;
	if (sensor->faulty) {
		state.hot_ms = set->read_ms;
		state.raised |= state.faults >= ledger->settings.alarms.rules[rule].count;
	}
	set->items[set->n++] = state;
}

void uf_ledger_feed_sensors(struct uf_ledger *ledger, const char *object, struct uf_sensors sensors,
			    int64_t now_ms)
{
	struct uf_sensor_set *old = uf_map_get(&ledger->sensors, object);
	size_t room = MIN(sensors.n + (old ? old->n : 0), (size_t)SENSOR_LIMIT);
	struct uf_sensor_set *set =
		object ? malloc(sizeof(*set) + room * sizeof(*set->items)) : NULL;

	if (!set || uf_map_put(&ledger->sensors, object, set) < 0) {
		ledger->lost++;
		free(set);
		return;
	}
	*set = (struct uf_sensor_set){ .first_ms = old ? old->first_ms : now_ms,
				       .read_ms = now_ms };
	UF_EACH (sensor, sensors)
		if (set->n < room)
			take(ledger, set, old, sensor);
	/* A faulty part that is no longer listed clears in its own time. */
	for (size_t i = 0; old && i < old->n && set->n < room; i++) {
		const struct uf_sensor_state *state = &old->items[i];

		if (state->raised && !find(set, state->name, uf_sensor_rule(state->kind)))
			set->items[set->n++] = *state;
	}
	free(old);
}

bool uf_sensors_adopt(struct uf_ledger *ledger, const char *object, const char *name,
		      enum uf_alarm_rule rule)
{
	struct uf_sensor_set *set = uf_map_get(&ledger->sensors, object);
	struct uf_sensor_state *state = find(set, name, rule);

	if (state) {
		state->raised = true;
		state->hot_ms = MAX(state->hot_ms, set->first_ms);
	}
	return state;
}

int64_t uf_sensors_review(struct uf_ledger *ledger, int64_t now_ms)
{
	int64_t due_ms = UF_NEVER;

	UF_MAP_EACH (entry, &ledger->sensors) {
		struct uf_sensor_set *set = entry->value;

		if (now_ms >= set->read_ms + UF_HOUR) {
			free(uf_map_remove(&ledger->sensors, entry->key));
			continue;
		}
		due_ms = MIN(due_ms, set->read_ms + UF_HOUR);
		for (size_t i = 0; i < set->n; i++) {
			struct uf_sensor_state *state = &set->items[i];
			const struct uf_rule_config *config =
				&ledger->settings.alarms.rules[uf_sensor_rule(state->kind)];

			if (!config->severity ||
			    set->read_ms - state->hot_ms >= MAX(config->window_ms, 1))
				state->raised = false;
		}
	}
	return due_ms;
}
