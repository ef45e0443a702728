/* The rules on a port's counters, as docs/telemetry.md states them. Each is raised at its count,
 * and cleared a window after it last reached half of that. */
#include <math.h>
#include <stdlib.h>

#include "common/telemetry/books.h"

/* How long errors wait for word that their link went down. It covers one pass over a subnet. */
#define GRACE_MS (5 * UF_SECOND)

static const struct uf_rule_config *config_of(const struct uf_ledger *ledger,
					      enum uf_alarm_rule rule)
{
	return &ledger->settings.alarms.rules[rule];
}

static int64_t grace_of(const struct uf_rule_config *config)
{
	return MIN(GRACE_MS, config->window_ms / 4);
}

struct uf_watch *uf_watch_find(const struct uf_account *account, enum uf_alarm_rule rule)
{
	struct uf_watch *watch = account ? account->watches : NULL;

	while (watch && watch->rule != rule)
		watch = watch->next;
	return watch;
}

static struct uf_watch *open_watch(struct uf_account *account, enum uf_alarm_rule rule,
				   int64_t now_ms)
{
	struct uf_watch *watch = uf_watch_find(account, rule);

	if (!watch && (watch = malloc(sizeof(*watch)))) {
		*watch = (struct uf_watch){ .next = account->watches,
					    .rule = rule,
					    .counter = UF_N_COUNTERS,
					    .hot_ms = UF_LONG_AGO,
					    .noted_ms = now_ms,
					    .over_ms = UF_NEVER };
		account->watches = watch;
	}
	return watch;
}

void uf_watch_drop_all(struct uf_account *account)
{
	while (account->watches) {
		struct uf_watch *watch = account->watches;

		account->watches = watch->next;
		free(watch);
	}
}

static void raise_watch(struct uf_watch *watch, const struct uf_rule_config *config, double level)
{
	if (!watch->raised)
		watch->excess = (float)(level / (double)MAX(config->count, 1));
	watch->raised = true;
}

/* The window slides in parts, and covers a little less than it should rather than more. */
static void count(struct uf_watch *watch, const struct uf_rule_config *config, double amount,
		  int64_t at_ms)
{
	int64_t part_ms = MAX(config->window_ms / UF_WINDOW_PARTS, 1);
	int64_t newest = watch->noted_ms / part_ms, part = MAX(at_ms / part_ms, newest);
	double sum = 0;

	for (int64_t i = MAX(newest, part - UF_WINDOW_PARTS) + 1; i <= part; i++)
		watch->parts[i % UF_WINDOW_PARTS] = 0;
	watch->parts[part % UF_WINDOW_PARTS] += (float)amount;
	watch->noted_ms = MAX(watch->noted_ms, at_ms);
	for (int i = 0; i < UF_WINDOW_PARTS; i++)
		sum += watch->parts[i];
	if (2 * sum >= (double)config->count)
		watch->hot_ms = watch->noted_ms;
	if (sum >= (double)config->count)
		raise_watch(watch, config, sum);
}

/* Of a reading that covers more than a window, only a window's share counts. */
static double within_window(const struct uf_gain *gain, enum uf_counter counter,
			    const struct uf_rule_config *config)
{
	int64_t span_ms = gain->to_ms - gain->from_ms[counter];
	double amount = (double)gain->amounts[counter];

	return span_ms > config->window_ms ? amount * (double)config->window_ms / (double)span_ms
					   : amount;
}

void uf_watch_flaps(struct uf_ledger *ledger, struct uf_account *account, double downs,
		    int64_t now_ms)
{
	const struct uf_rule_config *config = config_of(ledger, UF_RULE_LINK_FLAPS);
	struct uf_watch *watch =
		config->severity ? open_watch(account, UF_RULE_LINK_FLAPS, now_ms) : NULL;

	if (watch)
		count(watch, config, downs, now_ms);
}

static void settle_errors(struct uf_watch *watch, const struct uf_rule_config *config,
			  int64_t now_ms)
{
	if (watch->pending > 0 && now_ms >= watch->pending_ms + grace_of(config)) {
		count(watch, config, watch->pending, watch->pending_ms);
		watch->pending = 0;
	}
}

static void excuse(const struct uf_ledger *ledger, struct uf_account *account, int64_t now_ms)
{
	struct uf_watch *watch = uf_watch_find(account, UF_RULE_LINK_ERRORS);

	account->disturbed_ms = MAX(account->disturbed_ms, now_ms);
	if (watch) {
		settle_errors(watch, config_of(ledger, UF_RULE_LINK_ERRORS), now_ms);
		watch->pending = 0;
	}
}

void uf_watch_disturbance(struct uf_ledger *ledger, const struct uf_link_end *port, int64_t now_ms)
{
	const struct uf_link_end *peer = uf_directory_peer(&ledger->directory, port);

	excuse(ledger, port->account, now_ms);
	if (peer && peer->account)
		excuse(ledger, peer->account, now_ms);
}

static void watch_errors(struct uf_ledger *ledger, const struct uf_link_end *port,
			 const struct uf_gain *gain)
{
	const struct uf_rule_config *config = config_of(ledger, UF_RULE_LINK_ERRORS);
	struct uf_account *account = port->account;

	UF_EACH_COUNTER (counter, gain->rated & UF_ERROR_COUNTERS) {
		double amount = within_window(gain, counter, config);

		if (gain->filled & UF_COUNTER_BIT(counter))
			amount = MAX(amount, (double)config->count);
		if (amount <= 0 ||
		    account->disturbed_ms + grace_of(config) >= gain->from_ms[counter])
			continue;

		struct uf_watch *watch = open_watch(account, UF_RULE_LINK_ERRORS, gain->to_ms);

		if (!watch)
			return;
		settle_errors(watch, config, gain->to_ms);
		if (watch->pending <= 0)
			watch->pending_ms = gain->to_ms;
		watch->pending += (float)amount;
		if (amount > watch->largest || gain->to_ms - watch->noted_ms > config->window_ms) {
			watch->largest = (float)amount;
			watch->counter = counter;
		}
	}
}

/* 'level' is NAN if the counter is stuck at its maximum, which is no reason to clear. */
static void watch_level(struct uf_ledger *ledger, struct uf_account *account,
			enum uf_alarm_rule rule, enum uf_counter counter, double level,
			const struct uf_gain *gain)
{
	const struct uf_rule_config *config = config_of(ledger, rule);
	bool over = level >= (double)config->count;
	struct uf_watch *watch = over && config->severity ? open_watch(account, rule, gain->to_ms)
							  : uf_watch_find(account, rule);

	if (!watch)
		return;
	if (isnan(level) || 2 * level >= (double)config->count)
		watch->hot_ms = gain->to_ms;
	if (!over) {
		watch->over_ms = UF_NEVER;
		return;
	}
	watch->counter = counter;
	watch->over_ms = MIN(watch->over_ms, gain->from_ms[counter]);
	if (gain->to_ms - watch->over_ms >= config->window_ms)
		raise_watch(watch, config, level);
}

static double rate_of(const struct uf_account *account, enum uf_counter counter)
{
	const struct uf_tally *tally = uf_account_tally(account, counter);

	return tally && account->rated & UF_COUNTER_BIT(counter) ? tally->rate : 0;
}

/* The end that sends the frames is the one to name, so the other speaks only if that is not read.
 */
static void watch_pauses(struct uf_ledger *ledger, const struct uf_link_end *port,
			 const struct uf_gain *gain)
{
	const struct uf_link_end *peer = uf_directory_peer(&ledger->directory, port);
	struct uf_account *account = port->account;
	bool peer_tells =
		peer && peer->account && peer->account->given & UF_COUNTER_BIT(UF_TX_PAUSES);
	double sent = rate_of(account, UF_TX_PAUSES);
	double received = peer_tells ? 0 : rate_of(account, UF_RX_PAUSES);
	bool sends = sent >= received && account->given & UF_COUNTER_BIT(UF_TX_PAUSES);
	enum uf_counter counter = sends ? UF_TX_PAUSES : UF_RX_PAUSES;

	if (gain->rated & UF_COUNTER_BIT(counter))
		watch_level(ledger, account, UF_RULE_PAUSE_STORM, counter, MAX(sent, received),
			    gain);
}

static void watch_congestion(struct uf_ledger *ledger, const struct uf_link_end *port,
			     const struct uf_gain *gain)
{
	struct uf_account *account = port->account;
	enum uf_counter counter = uf_wait_counter(account->given);

	if (!(gain->rated & UF_COUNTER_BIT(counter)))
		return;

	double share = rate_of(account, counter) * uf_wait_seconds(counter, port->megabits);

	if (!(account->rated & UF_COUNTER_BIT(counter)))
		share = NAN;
	/* A rate has seven digits, and must not miss the count by the last. */
	watch_level(ledger, account, UF_RULE_CONGESTION, counter, 100.0001 * share, gain);
}

void uf_watch_gain(struct uf_ledger *ledger, const struct uf_link_end *port,
		   const struct uf_gain *gain)
{
	if (gain->amounts[UF_LINK_DOWNS]) {
		uf_watch_flaps(
			ledger, port->account,
			within_window(gain, UF_LINK_DOWNS, config_of(ledger, UF_RULE_LINK_FLAPS)),
			gain->to_ms);
		uf_watch_disturbance(ledger, port, gain->to_ms);
	}
	if (!port->up)
		return;
	if (config_of(ledger, UF_RULE_LINK_ERRORS)->severity)
		watch_errors(ledger, port, gain);
	watch_congestion(ledger, port, gain);
	watch_pauses(ledger, port, gain);
}

bool uf_watch_adopt(struct uf_account *account, enum uf_alarm_rule rule, int64_t now_ms)
{
	struct uf_watch *watch = open_watch(account, rule, now_ms);

	if (watch && !watch->raised) {
		watch->raised = true;
		watch->excess = 1;
		watch->hot_ms = MAX(watch->hot_ms, account->timed ? account->first_ms : now_ms);
	}
	return watch;
}

/* Clears it if that is due. Returns when it will be, unless a reading comes first. */
static int64_t try_clearing(struct uf_watch *watch, const struct uf_rule_config *config,
			    const struct uf_link_end *port, int64_t now_ms)
{
	const struct uf_account *account = port->account;

	if (watch->rule == UF_RULE_LINK_ERRORS && port->up &&
	    account->saturated & UF_ERROR_COUNTERS)
		watch->hot_ms = MAX(watch->hot_ms, account->read_ms);

	int64_t due_ms = watch->hot_ms + config->window_ms;

	/* Not knowing is not well: while the port can be read, only a reading clears it. Flaps
	 * show in layouts too. */
	if (port->up && (account->given || watch->rule != UF_RULE_LINK_FLAPS)) {
		if (account->timed)
			due_ms = MAX(due_ms, account->first_ms + config->window_ms);
		if (account->read_ms < due_ms)
			due_ms = MAX(due_ms, MAX(account->read_ms, watch->hot_ms) + UF_HOUR);
	}
	if (now_ms < due_ms)
		return due_ms;
	watch->raised = false;
	watch->largest = 0;
	return UF_NEVER;
}

int64_t uf_watch_review(struct uf_ledger *ledger, const struct uf_link_end *port, int64_t now_ms)
{
	int64_t due_ms = UF_NEVER;

	for (struct uf_watch **link = &port->account->watches, *watch; (watch = *link);) {
		const struct uf_rule_config *config = config_of(ledger, watch->rule);

		if (!port->up || !uf_account_is_current(ledger, port->account, now_ms))
			watch->over_ms = UF_NEVER;
		settle_errors(watch, config, now_ms);
		if (watch->pending > 0)
			due_ms = MIN(due_ms, watch->pending_ms + grace_of(config));
		if (watch->raised) {
			int64_t clear_ms = try_clearing(watch, config, port, now_ms);

			due_ms = MIN(due_ms, clear_ms);
		}
		if (config->severity &&
		    (watch->raised || watch->pending > 0 || watch->over_ms != UF_NEVER ||
		     now_ms - watch->noted_ms <= config->window_ms)) {
			link = &watch->next;
		} else {
			*link = watch->next;
			free(watch);
		}
	}
	return due_ms;
}
