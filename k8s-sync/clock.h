/* The clocks, in milliseconds. Only this layer and the programs read them. */
#pragma once

#include <stdint.h>

/* Counts on through a suspend, as a Lease does for everyone else. */
int64_t uf_monotonic_ms(void);

/* Since the epoch. */
int64_t uf_wall_ms(void);
