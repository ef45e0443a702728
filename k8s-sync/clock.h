/* The clocks, in milliseconds. Only this layer and the programs read them. */
#pragma once

#include <stdint.h>

/* Counts on through a suspend, as a Lease does for everyone else. */
int64_t uf_monotonic_ms(void);

/* Since the epoch. */
int64_t uf_wall_ms(void);

/* The first multiple of 'period_ms' after 'now_ms'. Timers that keep to these share their wakings,
 * which are most of what an idle daemon costs. */
static inline int64_t uf_next_beat(int64_t now_ms, int64_t period_ms)
{
	return now_ms - now_ms % period_ms + period_ms;
}
