/* What the counters of reading.h are called, and what they mean together. */
#pragma once

#include "common/telemetry/reading.h"

/* Those that point at the cable or its ends. */
#define UF_ERROR_COUNTERS                                                        \
	(UF_COUNTER_BIT(UF_LINK_RECOVERIES) | UF_COUNTER_BIT(UF_SYMBOL_ERRORS) | \
	 UF_COUNTER_BIT(UF_RX_ERRORS) | UF_COUNTER_BIT(UF_TX_ERRORS) |           \
	 UF_COUNTER_BIT(UF_INTEGRITY_ERRORS) | UF_COUNTER_BIT(UF_BUFFER_OVERRUNS))

/* Packets lost for a cause that lies elsewhere. */
#define UF_DISCARD_COUNTERS                                                                  \
	(UF_COUNTER_BIT(UF_RX_DISCARDS) | UF_COUNTER_BIT(UF_TX_DISCARDS) |                   \
	 UF_COUNTER_BIT(UF_RX_REMOTE_ERRORS) | UF_COUNTER_BIT(UF_RX_RELAY_ERRORS) |          \
	 UF_COUNTER_BIT(UF_RX_CONSTRAINT_ERRORS) | UF_COUNTER_BIT(UF_TX_CONSTRAINT_ERRORS) | \
	 UF_COUNTER_BIT(UF_VL15_DROPS))

#define UF_WAIT_COUNTERS                                                   \
	(UF_COUNTER_BIT(UF_TX_WAIT_TICKS) | UF_COUNTER_BIT(UF_RX_PAUSES) | \
	 UF_COUNTER_BIT(UF_RX_PAUSED_US))

#define UF_ALL_COUNTERS (UF_COUNTER_BIT(UF_N_COUNTERS) - 1)

/* Declares 'counter' and sets it to each one in 'mask'. */
#define UF_EACH_COUNTER(counter, mask)                                            \
	for (uint32_t counter##_left = (mask), counter;                           \
	     counter##_left && ((counter) = __builtin_ctz(counter##_left), true); \
	     counter##_left &= counter##_left - 1)

const char *uf_counter_name(enum uf_counter counter);

/* Returns UF_N_COUNTERS for any other name. */
enum uf_counter uf_counter_named(const char *name);

/* Returns the one that counts the same at the cable's other end, or UF_N_COUNTERS. */
enum uf_counter uf_counter_mirror(enum uf_counter counter);

/* The most that it can gain in a second on such a link. 0 megabits is any link. */
double uf_counter_top_rate(enum uf_counter counter, uint32_t megabits);

/* Returns the one of 'given' that tells best how long a port waits, or UF_N_COUNTERS. */
enum uf_counter uf_wait_counter(uint32_t given);

/* The time lost for each count of such a counter, or NAN if that takes a speed and there is none.
 */
double uf_wait_seconds(enum uf_counter counter, uint32_t megabits);

static inline double uf_bytes_per_second(uint32_t megabits)
{
	return megabits * 125000.0;
}

/* The totals that devices and groups have. */
enum uf_sum {
	UF_SUM_TX_BYTES,
	UF_SUM_RX_BYTES,
	UF_SUM_ERRORS,
	UF_SUM_DISCARDS,
	UF_SUM_LINK_DOWNS,
	UF_N_SUMS
};

const char *uf_sum_name(enum uf_sum sum);
uint32_t uf_sum_counters(enum uf_sum sum);
