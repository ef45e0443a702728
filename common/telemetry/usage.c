/* Load and congestion: of a port, and over the ports of a tier, a device or a group. */
#include <math.h>
#include <string.h>

#include "common/telemetry/books.h"

enum { MISSED_READINGS = 3 };
#define SLACK_MS (2 * UF_SECOND)
/* The slowest pace that a port's own readings can set. PerfMgr's default is 3 minutes. */
#define LONGEST_GAP_MS (5 * UF_MINUTE)

bool uf_is_current(int64_t read_ms, int64_t interval_ms, int64_t now_ms)
{
	return now_ms - read_ms <= MISSED_READINGS * interval_ms + SLACK_MS;
}

int64_t uf_account_pace(const struct uf_ledger *ledger, const struct uf_account *account)
{
	return MAX(ledger->settings.interval_ms, MIN(account->gap_ms, LONGEST_GAP_MS));
}

bool uf_account_is_current(const struct uf_ledger *ledger, const struct uf_account *account,
			   int64_t now_ms)
{
	return account && account->timed &&
	       uf_is_current(account->read_ms, uf_account_pace(ledger, account), now_ms);
}

bool uf_module_is_current(const struct uf_ledger *ledger, int64_t read_ms, int64_t now_ms)
{
	return uf_is_current(read_ms,
			     MAX(ledger->settings.interval_ms, ledger->settings.cable_interval_ms),
			     now_ms);
}

const struct uf_module *uf_port_module(const struct uf_ledger *ledger,
				       const struct uf_link_end *port, int64_t now_ms)
{
	const struct uf_module *module =
		ledger->has_modules && port->account ? port->account->module : NULL;

	if (!module || uf_module_is_current(ledger, module->read_ms, now_ms))
		return module;
	/* A pass over a large subnet takes longer than the interval. */
	return uf_is_current(module->read_ms, MIN(module->gap_ms, UF_HOUR), now_ms) ? module : NULL;
}

struct uf_origin uf_port_origin(const struct uf_ledger *ledger, const struct uf_link_end *port,
				enum uf_counter counter)
{
	if (port->account && port->account->given & UF_COUNTER_BIT(counter))
		return (struct uf_origin){ port->account, counter };

	const struct uf_link_end *peer = uf_directory_peer(&ledger->directory, port);
	enum uf_counter mirror = uf_counter_mirror(counter);

	if (peer && peer->account && peer->account->given & UF_COUNTER_BIT(mirror))
		return (struct uf_origin){ peer->account, mirror };
	return (struct uf_origin){ 0 };
}

enum uf_counter uf_port_wait_counter(const struct uf_ledger *ledger, const struct uf_link_end *port)
{
	if (port->account && port->account->given & UF_WAIT_COUNTERS)
		return uf_wait_counter(port->account->given);
	return uf_port_origin(ledger, port, UF_RX_PAUSES).account ? UF_RX_PAUSES : UF_N_COUNTERS;
}

static double rate_of(const struct uf_ledger *ledger, const struct uf_link_end *port,
		      enum uf_counter counter, int64_t now_ms)
{
	struct uf_origin origin = uf_port_origin(ledger, port, counter);
	const struct uf_account *account = origin.account;

	if (!account || !(account->rated & UF_COUNTER_BIT(origin.counter)) ||
	    !uf_is_current(uf_account_read_ms(account, origin.counter),
			   uf_account_pace(ledger, account), now_ms))
		return NAN;

	const struct uf_tally *tally = uf_account_tally(account, origin.counter);

	return tally ? tally->rate : 0;
}

/* It keeps NAN. */
static double at_most_one(double share)
{
	return share > 1 ? 1 : share;
}

struct uf_gauges uf_port_gauges(const struct uf_ledger *ledger, const struct uf_link_end *port,
				int64_t now_ms)
{
	struct uf_gauges gauges = { NAN, NAN, NAN, NAN, false };

	gauges.current = uf_account_is_current(ledger, port->account, now_ms) ||
			 uf_account_is_current(
				 ledger, uf_port_origin(ledger, port, UF_TX_BYTES).account, now_ms);
	if (!port->up)
		return gauges;

	enum uf_counter waits = uf_port_wait_counter(ledger, port);

	gauges.tx_rate = rate_of(ledger, port, UF_TX_BYTES, now_ms);
	gauges.rx_rate = rate_of(ledger, port, UF_RX_BYTES, now_ms);
	if (port->megabits)
		gauges.load = at_most_one(gauges.tx_rate / uf_bytes_per_second(port->megabits));
	if (waits != UF_N_COUNTERS)
		gauges.congestion = at_most_one(rate_of(ledger, port, waits, now_ms) *
						uf_wait_seconds(waits, port->megabits));
	return gauges;
}

double uf_port_errors_in_hour(const struct uf_ledger *ledger, const struct uf_link_end *port,
			      int64_t now_ms)
{
	const struct uf_account *account = port->account;
	int64_t newest = now_ms / ledger->history.step_ms;
	double errors = 0;

	if (!account || !(account->given & UF_ERROR_COUNTERS))
		return NAN;
	UF_EACH_COUNTER (counter, account->moved & UF_ERROR_COUNTERS)
		for (int64_t step = newest; step > newest - ledger->history.steps; step--)
			errors += (double)uf_account_history(account, &ledger->history, counter,
							     step);
	return errors;
}

static void spread_add(struct uf_spread *spread, double value, uint32_t port)
{
	if (isnan(value))
		return;
	if (!spread->n || value < spread->least)
		spread->least = value;
	if (!spread->n || value > spread->most) {
		spread->most = value;
		spread->worst_port = port;
	}
	spread->sum += value;
	spread->n++;
}

static void usage_add(struct uf_usage *usage, const struct uf_gauges *gauges, uint32_t port)
{
	usage->ports++;
	usage->current += gauges->current;
	usage->read += !isnan(gauges->tx_rate) || !isnan(gauges->rx_rate);
	usage->tx_rate += isnan(gauges->tx_rate) ? 0 : gauges->tx_rate;
	usage->rx_rate += isnan(gauges->rx_rate) ? 0 : gauges->rx_rate;
	spread_add(&usage->load, gauges->load, port);
	spread_add(&usage->congestion, gauges->congestion, port);
}

static void count_port(struct uf_ledger *ledger, const struct uf_link_end *port, int64_t now_ms)
{
	struct uf_census *census = &ledger->census;
	bool current = uf_account_is_current(ledger, port->account, now_ms);

	census->up += port->up;
	census->down += !port->up;
	census->read += current;
	census->stale += !current && port->up && port->account && port->account->given;
	census->saturated += current && port->account->saturated;
}

void uf_ledger_summarize(struct uf_ledger *ledger, int64_t now_ms)
{
	struct uf_directory *directory = &ledger->directory;

	ledger->summed_edition = ledger->edition;
	ledger->census = (struct uf_census){ 0 };
	memset(ledger->tiers, 0, sizeof(ledger->tiers));
	UF_EACH (device, directory->devices)
		device->usage = (struct uf_usage){ 0 };
	UF_EACH (group, ledger->groups) {
		group->usage = (struct uf_usage){ 0 };
		group->alarms = 0;
	}

	UF_EACH (device, directory->devices) {
		bool joined[UF_GROUP_LIMIT] = { 0 };

		for (uint32_t i = device->first_port; i < device->first_port + device->n_ports;
		     i++) {
			const struct uf_link_end *port = &directory->ports.items[i];

			if (port->unlisted)
				continue;

			struct uf_gauges gauges = uf_port_gauges(ledger, port, now_ms);

			if (!port->mirrored)
				count_port(ledger, port, now_ms);
			usage_add(&ledger->tiers[port->tier], &gauges, i);
			usage_add(&device->usage, &gauges, i);
			for (size_t g = 0; g < ledger->groups.n; g++) {
				struct uf_group_account *group = &ledger->groups.items[g];

				if (!uf_group_has(group, i))
					continue;
				usage_add(&group->usage, &gauges, i);
				if (!joined[g])
					group->alarms += device->alarms;
				joined[g] = true;
			}
		}
	}
}
