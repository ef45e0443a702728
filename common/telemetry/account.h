/* All that has been read of one port. An account needs no layout, so it can be older than its
 * port's place in one, and outlive it. */
#pragma once

#include "common/base/map.h"
#include "common/telemetry/counters.h"
#include "common/telemetry/history.h"

#define UF_NO_PORT UINT32_MAX
#define UF_LONG_AGO (INT64_MIN / 2)

/* A counter that has not always been 0. */
struct uf_tally {
	uint64_t total;
	uint64_t last; /* What the hardware said. */
	float rate;
	uint32_t row; /* Of the history. */
};

/* PFC frames of each priority. */
struct uf_pauses {
	uint64_t tx[UF_PRIORITIES], rx[UF_PRIORITIES];
	uint64_t last_tx[UF_PRIORITIES], last_rx[UF_PRIORITIES];
	int64_t read_ms;
	uint8_t given;
};

struct uf_module {
	int64_t read_ms, gap_ms;
	float celsius, tx_watts[UF_MODULE_LANES], rx_watts[UF_MODULE_LANES];
};

struct uf_account {
	/* What a scrape reads comes first, to lie close together. Each mask has UF_COUNTER_BIT().
	 */
	uint32_t given;	    /* Ever. */
	uint32_t timed;	    /* The next reading will give a rate. */
	uint32_t rated;	    /* The last one did. */
	uint32_t moved;	    /* Those in 'tallies', in their order. */
	uint32_t saturated; /* In the last reading. */
	uint32_t gap_ms;    /* Between the last two readings. */
	struct uf_tally *tallies;
	int64_t read_ms;
	double waited_s;
	struct uf_pauses *pauses;
	struct uf_module *module;
	struct uf_watch *watches;

	uint32_t port; /* In the directory, or UF_NO_PORT. */
	/* Times that the link was seen down and the counter has yet to show, or below 0 the
	 * reverse. */
	int16_t unmatched_downs;
	bool lacks_history;
	int64_t first_ms;	       /* Since when it has been read without a break. */
	int64_t counted_ms;	       /* When a layout last added to its link downs. */
	int64_t disturbed_ms;	       /* When its link last went down or came up. */
	uint32_t at_ms[UF_N_COUNTERS]; /* The low bits. See uf_account_read_ms(). */
	struct uf_port_key key;
	UT_hash_handle hh;
};

/* What a reading added. */
struct uf_gain {
	uint32_t rated;	 /* The counters for which it was not the first. */
	uint32_t filled; /* Those of them that became saturated. */
	uint64_t amounts[UF_N_COUNTERS];
	int64_t from_ms[UF_N_COUNTERS], to_ms;
};

/* Books 'reading' on a link of 'megabits'. It keeps a history only while the account has a port.
 * Returns 0, or -ENOMEM with no total changed. */
int uf_account_book(struct uf_account *account, struct uf_history *history,
		    const struct uf_reading *reading, uint32_t megabits, struct uf_gain *gain);

/* Notes that the link was seen to go down. Returns whether that was news, and was counted. */
bool uf_account_book_down(struct uf_account *account, struct uf_history *history, int64_t now_ms);

/* Both return 0 or -ENOMEM. */
int uf_account_book_pauses(struct uf_account *account, const struct uf_pause_reading *reading,
			   int64_t now_ms);
int uf_account_book_module(struct uf_account *account, const struct uf_module_reading *reading,
			   int64_t now_ms);

void uf_account_drop_history(struct uf_account *account, struct uf_history *history);

/* Returns NULL for a counter that has always been 0. */
static inline struct uf_tally *uf_account_tally(const struct uf_account *account,
						enum uf_counter counter)
{
	uint32_t bit = UF_COUNTER_BIT(counter);

	return account->moved & bit
		       ? &account->tallies[__builtin_popcount(account->moved & (bit - 1))]
		       : NULL;
}

/* The sum of the totals of 'counters'. */
uint64_t uf_account_total(const struct uf_account *account, uint32_t counters);

/* When a counter that is 'timed' was last read. */
static inline int64_t uf_account_read_ms(const struct uf_account *account, enum uf_counter counter)
{
	return account->read_ms - (uint32_t)((uint32_t)account->read_ms - account->at_ms[counter]);
}

/* What 'counter' gained in that step, which must be within the last hour. */
uint64_t uf_account_history(const struct uf_account *account, const struct uf_history *history,
			    enum uf_counter counter, int64_t step);
