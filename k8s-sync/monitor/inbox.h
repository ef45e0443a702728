/* A queue of what a source has read, packed so that a burst of all the ports takes little room. It
 * has no lock. */
#pragma once

#include "common/telemetry/ledger.h"

/* All zero is empty. */
struct uf_inbox {
	struct uf_arena arena; /* Which gives a burst's memory back to the system. */
	struct uf_inbox_entry *first, *last;
	size_t size;
	uint64_t lost; /* For lack of memory, or past the limit. */
};

void uf_inbox_put(struct uf_inbox *inbox, const struct uf_reading *reading);
void uf_inbox_put_pauses(struct uf_inbox *inbox, const struct uf_pause_reading *reading,
			 int64_t now_ms);
void uf_inbox_put_module(struct uf_inbox *inbox, const struct uf_module_reading *reading,
			 int64_t now_ms);
void uf_inbox_put_sensors(struct uf_inbox *inbox, const char *object, struct uf_sensors sensors,
			  int64_t now_ms);

/* Feeds all of it to 'ledger', in order. */
void uf_inbox_deliver(const struct uf_inbox *inbox, struct uf_ledger *ledger);

void uf_inbox_clear(struct uf_inbox *inbox);
