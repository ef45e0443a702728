#include "common/telemetry/counters.h"

#include <math.h>

#include "common/base/text.h"

enum {
	FASTEST_MEGABITS = 1600000,
	SMALLEST_PACKET = 16,
	/* The standard leaves a tick's length to the maker. This is that of NVIDIA's Quantum. */
	TICK_BYTES = 8,
	/* The longest pause is 65,535 quanta of 64 bytes. A sender renews it half way through, or
	 * ends it with a second frame. */
	PAUSE_BYTES = 65535 * 64 / 2,
};

static const char *const names[UF_N_COUNTERS] = {
	[UF_TX_BYTES] = "transmit_bytes",
	[UF_RX_BYTES] = "receive_bytes",
	[UF_TX_PACKETS] = "transmit_packets",
	[UF_RX_PACKETS] = "receive_packets",
	[UF_TX_WAIT_TICKS] = "transmit_wait_ticks",
	[UF_TX_PAUSES] = "transmit_pauses",
	[UF_RX_PAUSES] = "receive_pauses",
	[UF_RX_PAUSED_US] = "paused_microseconds",
	[UF_LINK_DOWNS] = "link_downs",
	[UF_LINK_RECOVERIES] = "link_recoveries",
	[UF_SYMBOL_ERRORS] = "symbol_errors",
	[UF_RX_ERRORS] = "receive_errors",
	[UF_TX_ERRORS] = "transmit_errors",
	[UF_RX_DISCARDS] = "receive_discards",
	[UF_TX_DISCARDS] = "transmit_discards",
	[UF_RX_REMOTE_ERRORS] = "remote_errors",
	[UF_RX_RELAY_ERRORS] = "relay_errors",
	[UF_RX_CONSTRAINT_ERRORS] = "receive_constraint_errors",
	[UF_TX_CONSTRAINT_ERRORS] = "transmit_constraint_errors",
	[UF_INTEGRITY_ERRORS] = "integrity_errors",
	[UF_BUFFER_OVERRUNS] = "buffer_overruns",
	[UF_VL15_DROPS] = "vl15_drops",
};

const char *uf_counter_name(enum uf_counter counter)
{
	return names[counter];
}

enum uf_counter uf_counter_named(const char *name)
{
	enum uf_counter counter = 0;

	while (counter < UF_N_COUNTERS && !uf_same(names[counter], name))
		counter++;
	return counter;
}

enum uf_counter uf_counter_mirror(enum uf_counter counter)
{
	switch (counter) {
	case UF_TX_BYTES:
		return UF_RX_BYTES;
	case UF_RX_BYTES:
		return UF_TX_BYTES;
	case UF_TX_PACKETS:
		return UF_RX_PACKETS;
	case UF_RX_PACKETS:
		return UF_TX_PACKETS;
	case UF_TX_PAUSES:
		return UF_RX_PAUSES;
	case UF_RX_PAUSES:
		return UF_TX_PAUSES;
	default:
		return UF_N_COUNTERS;
	}
}

double uf_counter_top_rate(enum uf_counter counter, uint32_t megabits)
{
	double bytes = uf_bytes_per_second(megabits ? megabits : FASTEST_MEGABITS);

	switch (counter) {
	case UF_TX_BYTES:
	case UF_RX_BYTES:
		return bytes;
	case UF_TX_PACKETS:
	case UF_RX_PACKETS:
	case UF_TX_PAUSES:
	case UF_RX_PAUSES:
		return bytes / SMALLEST_PACKET;
	case UF_TX_WAIT_TICKS:
		return bytes / TICK_BYTES;
	case UF_RX_PAUSED_US:
		return 1e6;
	default:
		return INFINITY;
	}
}

/* Pauses come before ticks, since a RoCE port has a PortXmitWait that does not count them. */
enum uf_counter uf_wait_counter(uint32_t given)
{
	if (given & UF_COUNTER_BIT(UF_RX_PAUSED_US))
		return UF_RX_PAUSED_US;
	if (given & UF_COUNTER_BIT(UF_RX_PAUSES))
		return UF_RX_PAUSES;
	return given & UF_COUNTER_BIT(UF_TX_WAIT_TICKS) ? UF_TX_WAIT_TICKS : UF_N_COUNTERS;
}

double uf_wait_seconds(enum uf_counter counter, uint32_t megabits)
{
	if (counter == UF_RX_PAUSED_US)
		return 1e-6;
	if (!megabits)
		return NAN;
	return (counter == UF_RX_PAUSES ? PAUSE_BYTES : TICK_BYTES) / uf_bytes_per_second(megabits);
}

static const struct {
	const char *name;
	uint32_t counters;
} sums[UF_N_SUMS] = {
	[UF_SUM_TX_BYTES] = { "transmit_bytes", UF_COUNTER_BIT(UF_TX_BYTES) },
	[UF_SUM_RX_BYTES] = { "receive_bytes", UF_COUNTER_BIT(UF_RX_BYTES) },
	[UF_SUM_ERRORS] = { "errors", UF_ERROR_COUNTERS },
	[UF_SUM_DISCARDS] = { "discards", UF_DISCARD_COUNTERS },
	[UF_SUM_LINK_DOWNS] = { "link_downs", UF_COUNTER_BIT(UF_LINK_DOWNS) },
};

const char *uf_sum_name(enum uf_sum sum)
{
	return sums[sum].name;
}

uint32_t uf_sum_counters(enum uf_sum sum)
{
	return sums[sum].counters;
}
