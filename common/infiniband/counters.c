#include "common/infiniband/counters.h"

enum { WORD_SIZE = 4 };

unsigned uf_ib_counter_bits(enum uf_counter counter)
{
	switch (counter) {
	case UF_INTEGRITY_ERRORS:
	case UF_BUFFER_OVERRUNS:
		return 4;
	case UF_LINK_DOWNS:
	case UF_LINK_RECOVERIES:
	case UF_RX_CONSTRAINT_ERRORS:
	case UF_TX_CONSTRAINT_ERRORS:
		return 8;
	case UF_TX_BYTES:
	case UF_RX_BYTES:
	case UF_TX_PACKETS:
	case UF_RX_PACKETS:
	case UF_TX_WAIT_TICKS:
		return 32;
	default:
		return 16;
	}
}

void uf_ib_counter_set(struct uf_reading *reading, enum uf_counter counter, uint64_t value,
		       unsigned bits)
{
	if (value == UINT64_MAX >> (64 - bits))
		reading->saturated |= UF_COUNTER_BIT(counter);
	if (counter == UF_TX_BYTES || counter == UF_RX_BYTES)
		value *= WORD_SIZE;
	uf_reading_set(reading, counter, value);
}
