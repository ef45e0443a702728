#include "common/telemetry/account.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/timing.h"

/* How long after a counter a layout may still bring the same news. A sweep can take that long. */
#define LAYOUT_DELAY_MS (2 * UF_MINUTE)

static int add_tallies(struct uf_account *account, uint32_t counters)
{
	uint32_t moved = account->moved | counters;

	if (moved == account->moved)
		return 0;

	struct uf_tally *tallies = calloc(__builtin_popcount(moved), sizeof(*tallies)),
			*next = tallies;

	if (!tallies)
		return -ENOMEM;
	UF_EACH_COUNTER (counter, moved) {
		const struct uf_tally *old = uf_account_tally(account, counter);

		if (old)
			*next = *old;
		next++;
	}
	free(account->tallies);
	account->tallies = tallies;
	account->moved = moved;
	return 0;
}

/* A time in the newest step of all its rows. */
static int64_t newest_ms(const struct uf_account *account)
{
	return MAX(MAX(account->read_ms, account->counted_ms), 0);
}

static void advance(struct uf_account *account, struct uf_history *history, int64_t now_ms)
{
	int64_t newest = newest_ms(account) / history->step_ms, step = now_ms / history->step_ms;

	if (step <= newest)
		return;
	UF_EACH_COUNTER (counter, account->moved) {
		struct uf_tally *tally = uf_account_tally(account, counter);

		if (tally->row && !uf_history_advance(history, tally->row, newest, step)) {
			uf_history_give_back(history, tally->row);
			tally->row = 0;
		}
	}
}

static void remember(struct uf_account *account, struct uf_history *history, struct uf_tally *tally,
		     uint64_t amount, int64_t from_ms)
{
	if (!amount || account->port == UF_NO_PORT)
		return;
	if (!tally->row)
		tally->row = uf_history_take(history);
	if (tally->row)
		uf_history_add(history, tally->row, amount, from_ms, newest_ms(account));
	else
		account->lacks_history = true;
}

/* Returns how many of 'downs', from the counter, had not been seen in a layout. */
static uint64_t match_downs(struct uf_account *account, uint64_t downs, bool timed, int64_t at_ms)
{
	uint64_t seen = MIN(downs, (uint64_t)MAX(account->unmatched_downs, 0));

	account->unmatched_downs = (int16_t)(account->unmatched_downs - (int)seen);
	if (timed && downs > seen) {
		/* Only the last of them can still be going on, for a layout to find. */
		account->unmatched_downs = -1;
		account->disturbed_ms = MAX(account->disturbed_ms, at_ms);
	}
	return downs - seen;
}

static void book_counter(struct uf_account *account, struct uf_history *history,
			 const struct uf_reading *reading, enum uf_counter counter,
			 uint32_t megabits, struct uf_gain *gain)
{
	uint32_t bit = UF_COUNTER_BIT(counter);
	struct uf_tally *tally = uf_account_tally(account, counter);
	int64_t from_ms = MIN(uf_account_read_ms(account, counter), gain->to_ms);
	bool timed = account->timed & bit && gain->to_ms - from_ms <= UF_HOUR;
	double seconds = (double)MAX(gain->to_ms - from_ms, 1) / UF_SECOND;
	double most = uf_counter_top_rate(counter, megabits) * (timed ? seconds : INFINITY);
	uint64_t amount = reading->values[counter];

	if (tally) {
		if (amount >= tally->last) {
			amount -= tally->last;
		} else if ((double)amount > most) {
			/* It fell, but not to 0: there is no telling what passed. */
			amount = 0;
			timed = false;
		}
		tally->last = reading->then_cleared ? 0 : reading->values[counter];
	}
	if (counter == UF_LINK_DOWNS)
		amount = match_downs(account, amount, timed, gain->to_ms);
	if (tally)
		tally->total += amount;

	account->at_ms[counter] = (uint32_t)gain->to_ms;
	account->rated &= ~bit;
	if (!timed)
		return;
	gain->rated |= bit;
	gain->amounts[counter] = amount;
	gain->from_ms[counter] = from_ms;
	/* One that is stuck at its maximum says nothing. */
	if (amount || !(reading->saturated & bit))
		account->rated |= bit;
	if (counter == UF_TX_BYTES)
		account->gap_ms = gain->to_ms - from_ms;
	if (!tally)
		return;
	if ((double)amount > most)
		amount = (uint64_t)most;
	if (gain->to_ms > from_ms)
		tally->rate = (float)((double)amount / seconds);
	remember(account, history, tally, amount, from_ms);
}

static void book_waiting(struct uf_account *account, const struct uf_gain *gain, uint32_t megabits)
{
	enum uf_counter counter = uf_wait_counter(account->given);

	if (!(gain->rated & UF_COUNTER_BIT(counter)))
		return;

	double waited_s = (double)gain->amounts[counter] * uf_wait_seconds(counter, megabits);
	double passed_s = (double)(gain->to_ms - gain->from_ms[counter]) / UF_SECOND;

	if (!isnan(waited_s))
		account->waited_s += MIN(waited_s, passed_s);
}

int uf_account_book(struct uf_account *account, struct uf_history *history,
		    const struct uf_reading *reading, uint32_t megabits, struct uf_gain *gain)
{
	uint32_t given = reading->given & UF_ALL_COUNTERS, moved = 0;
	int64_t at_ms = MAX(MAX(reading->at_ms, account->read_ms), 0);

	UF_EACH_COUNTER (counter, given)
		if (reading->values[counter])
			moved |= UF_COUNTER_BIT(counter);
	if (add_tallies(account, moved) < 0)
		return -ENOMEM;

	if (at_ms - account->read_ms > UF_HOUR)
		account->timed = account->rated = 0;
	if (!account->timed)
		account->first_ms = at_ms;
	advance(account, history, at_ms);
	account->read_ms = at_ms;

	*gain = (struct uf_gain){ .to_ms = at_ms };
	UF_EACH_COUNTER (counter, given)
		book_counter(account, history, reading, counter, megabits, gain);
	gain->filled = gain->rated & reading->saturated & ~account->saturated;
	account->saturated = (account->saturated & ~given) | (reading->saturated & given);
	account->given |= given;
	account->timed |= given;
	book_waiting(account, gain, megabits);
	return 0;
}

bool uf_account_book_down(struct uf_account *account, struct uf_history *history, int64_t now_ms)
{
	if (account->unmatched_downs < 0) {
		account->unmatched_downs = 0;
		if (now_ms - account->disturbed_ms <= LAYOUT_DELAY_MS)
			return false;
	}
	if (add_tallies(account, UF_COUNTER_BIT(UF_LINK_DOWNS)) < 0)
		return false;

	struct uf_tally *tally = uf_account_tally(account, UF_LINK_DOWNS);

	if (account->unmatched_downs < INT16_MAX)
		account->unmatched_downs++;
	tally->total++;
	advance(account, history, now_ms);
	account->counted_ms = MAX(account->counted_ms, now_ms);
	remember(account, history, tally, 1, now_ms);
	return true;
}

static void follow(uint64_t *total, uint64_t *last, uint64_t value)
{
	*total += value >= *last ? value - *last : value;
	*last = value;
}

int uf_account_book_pauses(struct uf_account *account, const struct uf_pause_reading *reading,
			   int64_t now_ms)
{
	if (!account->pauses && !(account->pauses = calloc(1, sizeof(*account->pauses))))
		return -ENOMEM;

	struct uf_pauses *pauses = account->pauses;

	for (int i = 0; i < UF_PRIORITIES; i++) {
		if (!(reading->given & 1 << i))
			continue;
		follow(&pauses->tx[i], &pauses->last_tx[i], reading->tx[i]);
		follow(&pauses->rx[i], &pauses->last_rx[i], reading->rx[i]);
	}
	pauses->given |= reading->given;
	pauses->read_ms = now_ms;
	return 0;
}

int uf_account_book_module(struct uf_account *account, const struct uf_module_reading *reading,
			   int64_t now_ms)
{
	if (account->module)
		account->module->gap_ms = now_ms - account->module->read_ms;
	else if (!(account->module = calloc(1, sizeof(*account->module))))
		return -ENOMEM;
	account->module->celsius = reading->celsius;
	memcpy(account->module->tx_watts, reading->tx_watts, sizeof(reading->tx_watts));
	memcpy(account->module->rx_watts, reading->rx_watts, sizeof(reading->rx_watts));
	account->module->read_ms = now_ms;
	return 0;
}

void uf_account_drop_history(struct uf_account *account, struct uf_history *history)
{
	UF_EACH_COUNTER (counter, account->moved) {
		struct uf_tally *tally = uf_account_tally(account, counter);

		if (tally->row)
			uf_history_give_back(history, tally->row);
		tally->row = 0;
	}
	account->first_ms = account->read_ms;
	account->lacks_history = false;
}

uint64_t uf_account_total(const struct uf_account *account, uint32_t counters)
{
	uint64_t total = 0;

	UF_EACH_COUNTER (counter, counters & account->moved)
		total += uf_account_tally(account, counter)->total;
	return total;
}

uint64_t uf_account_history(const struct uf_account *account, const struct uf_history *history,
			    enum uf_counter counter, int64_t step)
{
	const struct uf_tally *tally = uf_account_tally(account, counter);
	int64_t newest = newest_ms(account) / history->step_ms;

	if (!tally || !tally->row || step < 0 || step > newest || step <= newest - history->steps)
		return 0;
	return uf_history_get(history, tally->row, step);
}
