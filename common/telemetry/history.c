#include "common/telemetry/history.h"

#include <string.h>

#include "common/base/timing.h"

/* A cell is a floating-point number with no sign and no fraction, exact up to 2,048. */
enum { MANTISSA_BITS = 10, MANTISSA_ONE = 1 << MANTISSA_BITS, PAGE_ROWS = 64 };
#define LARGEST_COUNT (UINT64_C(1) << 62)

static uint64_t unpack(uint16_t cell)
{
	unsigned int exponent = cell >> MANTISSA_BITS;

	if (exponent == 0)
		return cell;
	return (uint64_t)(cell % MANTISSA_ONE + MANTISSA_ONE) << (exponent - 1);
}

/* It rounds up or down by 'chance', or else many small additions would all err the same way. */
static uint16_t pack(uint64_t count, uint64_t chance)
{
	if (count <= UINT64_C(2) * MANTISSA_ONE)
		return count;

	unsigned int shift = 63 - __builtin_clzll(count) - MANTISSA_BITS;

	if (shift)
		count += chance >> (64 - shift);
	return (shift << MANTISSA_BITS) + (count >> shift);
}

static uint16_t *cells_of(const struct uf_history *history, uint32_t row)
{
	return history->pages.items[(row - 1) / PAGE_ROWS] + (row - 1) % PAGE_ROWS * history->steps;
}

void uf_history_reset(struct uf_history *history, int64_t step_ms)
{
	uf_arena_free(&history->arena);
	*history = (struct uf_history){ .step_ms = step_ms, .steps = UF_HOUR / step_ms };
}

static bool add_page(struct uf_history *history)
{
	uint16_t *page = uf_alloc_raw(&history->arena, PAGE_ROWS * history->steps, sizeof(*page));

	if (page)
		UF_APPEND(&history->arena, &history->pages, page);

	bool failed = history->arena.failed;

	history->arena.failed = false;
	return !failed;
}

uint32_t uf_history_take(struct uf_history *history)
{
	uint32_t row = history->spare;

	if (history->used >= history->limit)
		return 0;
	if (row)
		memcpy(&history->spare, cells_of(history, row), sizeof(history->spare));
	else if (history->made % PAGE_ROWS || add_page(history))
		row = ++history->made;
	else
		return 0;
	history->used++;
	memset(cells_of(history, row), 0, history->steps * sizeof(uint16_t));
	return row;
}

void uf_history_give_back(struct uf_history *history, uint32_t row)
{
	memcpy(cells_of(history, row), &history->spare, sizeof(history->spare));
	history->spare = row;
	history->used--;
}

bool uf_history_advance(struct uf_history *history, uint32_t row, int64_t newest, int64_t step)
{
	uint16_t *cells = cells_of(history, row), left = 0;

	for (int64_t i = MAX(newest, step - history->steps) + 1; i <= step; i++)
		cells[i % history->steps] = 0;
	for (int64_t i = 0; i < history->steps; i++)
		left |= cells[i];
	return left;
}

void uf_history_add(struct uf_history *history, uint32_t row, uint64_t amount, int64_t from_ms,
		    int64_t to_ms)
{
	uint16_t *cells = cells_of(history, row);
	int64_t newest = to_ms / history->step_ms;
	uint64_t left = MIN(amount, LARGEST_COUNT);
	double each_ms = (double)left / (double)MAX(to_ms - from_ms, 1);
	uint64_t chance = to_ms;

	for (int64_t step = newest; left && step > newest - history->steps; step--) {
		int64_t start_ms = step * history->step_ms;
		uint64_t earlier = (uint64_t)(each_ms * (double)MAX(start_ms - from_ms, 0));
		uint64_t share = left - MIN(earlier, left);
		uint16_t *cell = &cells[step % history->steps];

		chance = (chance + *cell + row) * UINT64_C(0x9e3779b97f4a7c15);
		*cell = pack(MIN(unpack(*cell) + share, LARGEST_COUNT), chance);
		left -= share;
	}
}

uint64_t uf_history_get(const struct uf_history *history, uint32_t row, int64_t step)
{
	return unpack(cells_of(history, row)[step % history->steps]);
}
