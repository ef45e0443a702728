/* Which traps become events, and in what words. It reads no clock. */
#pragma once

#include "common/model/event.h"

struct uf_trap {
	uint16_t number;
	uint16_t lid;	    /* Of the sender. */
	uint16_t other_lid; /* Where a packet with a bad key came from, or 0. */
	uint8_t port;	    /* The sender's, or 0. */
};

/* Whether it says more than the events about links, switches and hosts do. */
bool uf_trap_is_news(uint16_t number);

enum { UF_TRAP_EVENTS = 10 };

/* The traps that last became events. All zero is none. */
struct uf_trap_limit {
	struct uf_told_trap {
		struct uf_trap trap;
		int64_t until_ms;
	} told[UF_TRAP_EVENTS];
};

/* Admits so many in any minute, and of those one for each number, sender and port. */
bool uf_trap_limit_admits(struct uf_trap_limit *limit, const struct uf_trap *trap, int64_t now_ms);

/* 'sender' and 'other' own the two LIDs, and are all zero where that is not known. The event lends
 * their text, and has no fabric. A failure shows in 'arena'. */
struct uf_event uf_trap_event(struct uf_arena *arena, const struct uf_trap *trap,
			      struct uf_end sender, struct uf_end other);
