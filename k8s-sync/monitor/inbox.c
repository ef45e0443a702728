#include "k8s-sync/monitor/inbox.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/telemetry/counters.h"

/* The limit holds two passes over the largest subnet. */
enum { FIRST_ROOM = 2048, ROOM_LIMIT = 64 << 20 };

enum kind { COUNTERS, PAUSES, MODULE, SENSORS };

/* Each record starts so, and its size keeps the next aligned. */
struct header {
	int64_t at_ms;
	uint32_t size;
	uint8_t kind;
	bool is_delta, then_cleared;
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

/* Returns the place of what follows the header, or NULL. */
static void *add(struct uf_inbox *inbox, struct header header, size_t size)
{
	size = roundup(sizeof(header) + size, sizeof(uint64_t));
	if (inbox->room - inbox->length < size) {
		size_t room = MAX(2 * (inbox->length + size), (size_t)FIRST_ROOM);
		unsigned char *bytes = room <= ROOM_LIMIT ? realloc(inbox->bytes, room) : NULL;

		if (!bytes) {
			inbox->lost++;
			return NULL;
		}
		inbox->bytes = bytes;
		inbox->room = room;
	}
	header.size = size;
	inbox->length += size;
	return mempcpy(inbox->bytes + inbox->length - size, &header, sizeof(header));
}

void uf_inbox_put(struct uf_inbox *inbox, const struct uf_reading *reading)
{
	struct header header = { reading->at_ms, 0, COUNTERS, reading->is_delta,
				 reading->then_cleared };
	uint32_t moved = 0;

	UF_EACH_COUNTER (counter, reading->given & UF_ALL_COUNTERS)
		if (reading->values[counter])
			moved |= UF_COUNTER_BIT(counter);

	struct counters *record =
		add(inbox, header, sizeof(*record) + __builtin_popcount(moved) * sizeof(uint64_t));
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
	struct uf_pause_reading *record =
		add(inbox, (struct header){ .at_ms = now_ms, .kind = PAUSES }, sizeof(*record));

	if (record)
		*record = *reading;
}

void uf_inbox_put_module(struct uf_inbox *inbox, const struct uf_module_reading *reading,
			 int64_t now_ms)
{
	struct uf_module_reading *record =
		add(inbox, (struct header){ .at_ms = now_ms, .kind = MODULE }, sizeof(*record));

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
		add(inbox, (struct header){ .at_ms = now_ms, .kind = SENSORS }, size);

	if (!record)
		return;

	char *text = stpcpy((char *)&record->items[sensors.n], object);

	record->n = sensors.n;
	for (size_t i = 0; i < sensors.n; i++) {
		record->items[i] = sensors.items[i];
		text = stpcpy(text + 1, uf_or(sensors.items[i].name, ""));
	}
}

static void deliver_counters(const struct header *header, const struct counters *record,
			     struct uf_ledger *ledger)
{
	struct uf_reading reading = {
		.key = record->key,
		.at_ms = header->at_ms,
		.is_delta = header->is_delta,
		.then_cleared = header->then_cleared,
		.given = record->given,
		.saturated = record->saturated,
	};
	size_t n = 0;

	UF_EACH_COUNTER (counter, record->moved)
		reading.values[counter] = record->values[n++];
	uf_ledger_feed(ledger, &reading);
}

static void deliver_sensors(const struct header *header, struct sensors *record,
			    struct uf_ledger *ledger)
{
	const char *object = (const char *)&record->items[record->n], *text = object;
	struct uf_sensors sensors = { record->items, record->n, record->n };

	UF_EACH (sensor, sensors)
		sensor->name = text += strlen(text) + 1;
	uf_ledger_feed_sensors(ledger, object, sensors, header->at_ms);
}

void uf_inbox_deliver(const struct uf_inbox *inbox, struct uf_ledger *ledger)
{
	for (size_t offset = 0; offset < inbox->length;) {
		struct header *header = (void *)(inbox->bytes + offset);
		void *record = header + 1;

		if (header->kind == COUNTERS)
			deliver_counters(header, record, ledger);
		else if (header->kind == PAUSES)
			uf_ledger_feed_pauses(ledger, record, header->at_ms);
		else if (header->kind == MODULE)
			uf_ledger_feed_module(ledger, record, header->at_ms);
		else
			deliver_sensors(header, record, ledger);
		offset += header->size;
	}
	uf_ledger_count_lost(ledger, inbox->lost);
}

void uf_inbox_clear(struct uf_inbox *inbox)
{
	free(inbox->bytes);
	*inbox = (struct uf_inbox){ 0 };
}
