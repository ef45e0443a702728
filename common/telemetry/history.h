/* An hour of counts, in rows of two bytes for each step. A row is a ring, and its owner knows which
 * step is the newest. Steps are numbered from the start of the monotonic clock. */
#pragma once

#include "common/base/list.h"

enum { UF_MOST_STEPS = 60 };

/* Rows are known by number, and 0 is none. */
struct uf_history {
	struct uf_arena arena;
	struct uf_history_pages UF_LIST(uint16_t *) pages;
	int64_t step_ms, steps;
	uint32_t made, used, spare; /* 'spare' starts a chain of rows that were given back. */
	uint32_t limit;		    /* Of 'used'. */
};

/* Drops every row. 'step_ms' is at least a minute. */
void uf_history_reset(struct uf_history *history, int64_t step_ms);

/* Returns an empty row, or 0 at the limit or if memory ran out. */
uint32_t uf_history_take(struct uf_history *history);
void uf_history_give_back(struct uf_history *history, uint32_t row);

/* Empties the steps after 'newest', up to and with 'step'. Returns whether any count is left. */
bool uf_history_advance(struct uf_history *history, uint32_t row, int64_t newest, int64_t step);

/* Spreads 'amount' over the time between the two. The step of 'to_ms' must be the newest. */
void uf_history_add(struct uf_history *history, uint32_t row, uint64_t amount, int64_t from_ms,
		    int64_t to_ms);

/* 'step' must be one of those that the row holds. */
uint64_t uf_history_get(const struct uf_history *history, uint32_t row, int64_t step);
