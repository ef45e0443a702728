/* InfiniBand's port counters, in the units of a reading. */
#pragma once

#include "common/telemetry/reading.h"

/* How many bits PortCounters has for 'counter'. PortCountersExtended has 64 for all. */
unsigned uf_ib_counter_bits(enum uf_counter counter);

/* Takes 'value' as it is on the wire, in a field of so many bits. These stop at their maximum, and
 * data is counted in words of 4 bytes, whatever the link's width. */
void uf_ib_counter_set(struct uf_reading *reading, enum uf_counter counter, uint64_t value,
		       unsigned bits);
