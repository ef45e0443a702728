#include "k8s-sync/monitor/inbox.h"

#include <string.h>

#include "common/base/text.h"
#include "common/telemetry/counters.h"

/* It holds a pass over the largest subnet. */
enum { SIZE_LIMIT = 32 << 20 };

enum kind { COUNTERS, PAUSES, MODULE, SENSORS };

/* The record of its kind follows it. */
struct uf_inbox_entry {
	struct uf_inbox_entry *next;
	int64_t at_ms;
	uint8_t kind;
	bool then_cleared;
};

struct counters {
	struct uf_port_key key;
	uint32_t given, saturated, moved;
	uint64_t values[]; /* Of those that have 'moved' from 0. */
};

struct sensors {
	size_t n;
	struct uf_sensor items[]; /* Then the object, and each one's name. */
};

/* Returns the place of the record, or NULL. */
static void *add(struct uf_inbox *inbox, struct uf_inbox_entry entry, size_t size)
{
	size += sizeof(entry);

	struct uf_inbox_entry *added =
		inbox->size + size <= SIZE_LIMIT ? uf_alloc_raw(&inbox->arena, 1, size) : NULL;

	if (!added) {
		inbox->lost++;
		return NULL;
	}
	*added = entry;
	*(inbox->last ? &inbox->last->next : &inbox->first) = added;
	inbox->last = added;
	inbox->size += size;
	return added + 1;
}

void uf_inbox_put(struct uf_inbox *inbox, const struct uf_reading *reading)
{
	struct uf_inbox_entry entry = { NULL, reading->at_ms, COUNTERS, reading->then_cleared };
	uint32_t moved = 0;

	UF_EACH_COUNTER (counter, reading->given & UF_ALL_COUNTERS)
		if (reading->values[counter])
			moved |= UF_COUNTER_BIT(counter);

	struct counters *record =
		add(inbox, entry, sizeof(*record) + __builtin_popcount(moved) * sizeof(uint64_t));
	size_t n = 0;

	if (!record)
		return;
	*record = (struct counters){ reading->key, reading->given, reading->saturated, moved };
	UF_EACH_COUNTER (counter, moved)
		record->values[n++] = reading->values[counter];
}

void uf_inbox_put_pauses(struct uf_inbox *inbox, const struct uf_pause_reading *reading,
			 int64_t now_ms)
{
	struct uf_pause_reading *record = add(
		inbox, (struct uf_inbox_entry){ .at_ms = now_ms, .kind = PAUSES }, sizeof(*record));

	if (record)
		*record = *reading;
}

void uf_inbox_put_module(struct uf_inbox *inbox, const struct uf_module_reading *reading,
			 int64_t now_ms)
{
	struct uf_module_reading *record = add(
		inbox, (struct uf_inbox_entry){ .at_ms = now_ms, .kind = MODULE }, sizeof(*record));

	if (record)
		*record = *reading;
}

void uf_inbox_put_sensors(struct uf_inbox *inbox, const char *object, struct uf_sensors sensors,
			  int64_t now_ms)
{
	size_t size = sizeof(struct sensors) + strlen(object) + 1;

	UF_EACH (sensor, sensors)
		size += sizeof(*sensor) + strlen(uf_or(sensor->name, "")) + 1;

	struct sensors *record =
		add(inbox, (struct uf_inbox_entry){ .at_ms = now_ms, .kind = SENSORS }, size);

	if (!record)
		return;

	char *text = stpcpy((char *)&record->items[sensors.n], object);

	record->n = sensors.n;
	for (size_t i = 0; i < sensors.n; i++) {
		record->items[i] = sensors.items[i];
		text = stpcpy(text + 1, uf_or(sensors.items[i].name, ""));
	}
}

static void deliver_counters(const struct uf_inbox_entry *entry, const struct counters *record,
			     struct uf_ledger *ledger)
{
	struct uf_reading reading = {
		.key = record->key,
		.at_ms = entry->at_ms,
		.then_cleared = entry->then_cleared,
		.given = record->given,
		.saturated = record->saturated,
	};
	size_t n = 0;

	UF_EACH_COUNTER (counter, record->moved)
		reading.values[counter] = record->values[n++];
	uf_ledger_feed(ledger, &reading);
}

static void deliver_sensors(const struct uf_inbox_entry *entry, struct sensors *record,
			    struct uf_ledger *ledger)
{
	const char *object = (const char *)&record->items[record->n], *text = object;
	struct uf_sensors sensors = { record->items, record->n, record->n };

	UF_EACH (sensor, sensors)
		sensor->name = text += strlen(text) + 1;
	uf_ledger_feed_sensors(ledger, object, sensors, entry->at_ms);
}

void uf_inbox_deliver(const struct uf_inbox *inbox, struct uf_ledger *ledger)
{
	for (struct uf_inbox_entry *entry = inbox->first; entry; entry = entry->next) {
		void *record = entry + 1;

		if (entry->kind == COUNTERS)
			deliver_counters(entry, record, ledger);
		else if (entry->kind == PAUSES)
			uf_ledger_feed_pauses(ledger, record, entry->at_ms);
		else if (entry->kind == MODULE)
			uf_ledger_feed_module(ledger, record, entry->at_ms);
		else
			deliver_sensors(entry, record, ledger);
	}
	uf_ledger_count_lost(ledger, inbox->lost);
}

void uf_inbox_clear(struct uf_inbox *inbox)
{
	uf_arena_free(&inbox->arena);
	*inbox = (struct uf_inbox){ 0 };
}
