#include <stdlib.h>
#include <string.h>

#include "common/telemetry/books.h"

enum {
	/* Accounts that no layout has yet: more than the ports of the largest subnet. */
	STRAY_LIMIT = 1 << 19,
	/* Above this, history has half as many steps. */
	MANY_PORTS = 16384,
	ROWS_FOR_A_PORT = 7,
	SPARE_ROWS = 4096,
};

const char *uf_scope_name(enum uf_monitor_scope scope)
{
	return scope == UF_MONITOR_SUBNET ? "subnet"
	       : scope == UF_MONITOR_HOST ? "host"
					  : "switches";
}

struct uf_ledger *uf_ledger_new(enum uf_monitor_scope scope, const char *cluster)
{
	struct uf_ledger *ledger = malloc(sizeof(*ledger));

	if (!ledger)
		return NULL;
	*ledger = (struct uf_ledger){ .scope = scope, .cluster = cluster, .read_ms = UF_LONG_AGO };
	uf_history_reset(&ledger->history, UF_MINUTE);
	return ledger;
}

static struct uf_account *find_account(const struct uf_ledger *ledger, struct uf_port_key key)
{
	struct uf_account *account;

	HASH_FIND(hh, ledger->accounts, &key, sizeof(key), account);
	return account;
}

struct uf_account *uf_ledger_account(struct uf_ledger *ledger, struct uf_port_key key)
{
	struct uf_account *account = find_account(ledger, key);

	if (account || HASH_COUNT(ledger->accounts) >= ledger->directory.ports.n + STRAY_LIMIT)
		return account;
	account = malloc(sizeof(*account));
	if (!account)
		return NULL;
	*account = (struct uf_account){
		.key = key, .port = UF_NO_PORT, .read_ms = UF_LONG_AGO, .disturbed_ms = UF_LONG_AGO
	};
	HASH_ADD(hh, ledger->accounts, key, sizeof(key), account);
	if (!account->hh.tbl) {
		free(account);
		return NULL;
	}

	struct uf_link_end *port = uf_directory_keyed(&ledger->directory, key);

	if (port) {
		port->account = account;
		account->port = port - ledger->directory.ports.items;
	}
	return account;
}

static void close_account(struct uf_ledger *ledger, struct uf_account *account)
{
	HASH_DEL(ledger->accounts, account);
	uf_watch_drop_all(account);
	free(account->tallies);
	free(account->pauses);
	free(account->module);
	free(account);
}

static void outdate_groups(struct uf_ledger *ledger)
{
	UF_EACH (group, ledger->groups)
		group->members = NULL;
	ledger->groups_outdated = true;
}

void uf_ledger_clear(struct uf_ledger *ledger)
{
	struct uf_account *account, *next;

	HASH_ITER (hh, ledger->accounts, account, next)
		close_account(ledger, account);
	uf_history_reset(&ledger->history, UF_MINUTE);
	uf_map_clear(&ledger->sensors, free);
	uf_arena_free(&ledger->directory.arena);
	ledger->directory = (struct uf_directory){ 0 };
	ledger->read_ms = UF_LONG_AGO;
	ledger->problem[0] = '\0';
	ledger->edition++;
	outdate_groups(ledger);
}

void uf_ledger_free(struct uf_ledger *ledger)
{
	if (!ledger)
		return;
	uf_ledger_clear(ledger);
	uf_arena_free(&ledger->alarms.arena);
	uf_arena_free(&ledger->group_input.arena);
	uf_arena_free(&ledger->group_arena);
	uf_arena_free(&ledger->stored_arena);
	uf_arena_free(&ledger->symptom_arena);
	free(ledger);
}

void uf_ledger_configure(struct uf_ledger *ledger, const struct uf_ledger_settings *settings)
{
	ledger->settings = *settings;
}

void uf_ledger_set_problem(struct uf_ledger *ledger, const char *problem)
{
	problem = uf_or(problem, "");
	uf_text_clean_into(ledger->problem, sizeof(ledger->problem), problem, strlen(problem));
}

void uf_ledger_count_lost(struct uf_ledger *ledger, uint64_t readings)
{
	ledger->lost += readings;
}

/* Adds to the totals of the port's device and groups. */
static void credit(struct uf_ledger *ledger, const struct uf_link_end *port, const uint64_t *sums)
{
	uint64_t *of_device = ledger->directory.devices.items[port->device].sums;

	for (int i = 0; i < UF_N_SUMS; i++)
		of_device[i] += sums[i];
	UF_EACH (group, ledger->groups)
		if (uf_group_has(group, port - ledger->directory.ports.items))
			for (int i = 0; i < UF_N_SUMS; i++)
				group->sums[i] += sums[i];
}

static void credit_both_ends(struct uf_ledger *ledger, const struct uf_link_end *port,
			     const uint64_t *sums)
{
	const struct uf_link_end *peer = uf_directory_peer(&ledger->directory, port);

	if (port->unlisted)
		return;
	credit(ledger, port, sums);
	if (!peer || (peer->account && peer->account->given & UF_COUNTER_BIT(UF_TX_BYTES)))
		return;

	const uint64_t mirrored[UF_N_SUMS] = {
		[UF_SUM_TX_BYTES] = sums[UF_SUM_RX_BYTES],
		[UF_SUM_RX_BYTES] = sums[UF_SUM_TX_BYTES],
		[UF_SUM_LINK_DOWNS] = peer->mirrored ? sums[UF_SUM_LINK_DOWNS] : 0,
	};

	credit(ledger, peer, mirrored);
}

void uf_ledger_feed(struct uf_ledger *ledger, const struct uf_reading *reading)
{
	if (!(reading->given & UF_ALL_COUNTERS))
		return;

	struct uf_account *account = uf_ledger_account(ledger, reading->key);
	const struct uf_link_end *port = account && account->port != UF_NO_PORT
						 ? &ledger->directory.ports.items[account->port]
						 : NULL;
	uint64_t sums[UF_N_SUMS] = { 0 };
	struct uf_gain gain;

	if (!account || uf_account_book(account, &ledger->history, reading,
					port ? port->megabits : 0, &gain) < 0) {
		ledger->lost++;
		return;
	}
	ledger->given |= account->given;
	ledger->read_ms = MAX(ledger->read_ms, account->read_ms);
	if (!port)
		return;
	/* A counter that has not shown them by now never will, as after a reboot. */
	if (reading->given & UF_COUNTER_BIT(UF_LINK_DOWNS) && port->up &&
	    gain.to_ms > account->disturbed_ms + UF_SECOND && account->unmatched_downs > 0)
		account->unmatched_downs = 0;
	for (int i = 0; i < UF_N_SUMS; i++)
		UF_EACH_COUNTER (counter, uf_sum_counters(i) & gain.rated)
			sums[i] += gain.amounts[counter];
	credit_both_ends(ledger, port, sums);
	uf_watch_gain(ledger, port, &gain);
}

void uf_ledger_feed_pauses(struct uf_ledger *ledger, const struct uf_pause_reading *reading,
			   int64_t now_ms)
{
	struct uf_account *account = uf_ledger_account(ledger, reading->key);

	if (!account || uf_account_book_pauses(account, reading, now_ms) < 0)
		ledger->lost++;
	ledger->has_pauses = true;
}

void uf_ledger_feed_module(struct uf_ledger *ledger, const struct uf_module_reading *reading,
			   int64_t now_ms)
{
	struct uf_account *account = uf_ledger_account(ledger, reading->key);

	if (!account || uf_account_book_module(account, reading, now_ms) < 0)
		ledger->lost++;
	ledger->has_modules = true;
}

static void count_alarms(struct uf_ledger *ledger)
{
	UF_EACH (device, ledger->directory.devices)
		device->alarms = 0;
	UF_EACH (count, ledger->alarms.devices) {
		struct uf_device *device = uf_directory_device(&ledger->directory, count->device);

		if (device)
			device->alarms += count->alarms;
	}
}

void uf_ledger_set_alarms(struct uf_ledger *ledger, struct uf_alarm_counts *counts)
{
	uf_arena_free(&ledger->alarms.arena);
	ledger->alarms = *counts;
	*counts = (struct uf_alarm_counts){ 0 };
	count_alarms(ledger);
}

static void fit_history(struct uf_ledger *ledger, size_t n_ports)
{
	struct uf_account *account, *next;
	int64_t step_ms = n_ports > MANY_PORTS ? 2 * UF_MINUTE : UF_MINUTE;

	/* It gets no finer again, or a subnet that was split for a while would lose its history. */
	if (step_ms > ledger->history.step_ms) {
		HASH_ITER (hh, ledger->accounts, account, next)
			uf_account_drop_history(account, &ledger->history);
		uf_history_reset(&ledger->history, step_ms);
	}
	ledger->history.limit = n_ports * ROWS_FOR_A_PORT + SPARE_ROWS;
}

static void count_down(struct uf_ledger *ledger, const struct uf_link_end *port, int64_t now_ms)
{
	static const uint64_t one_down[UF_N_SUMS] = { [UF_SUM_LINK_DOWNS] = 1 };

	if (uf_account_book_down(port->account, &ledger->history, now_ms)) {
		credit_both_ends(ledger, port, one_down);
		uf_watch_flaps(ledger, port->account, 1, now_ms);
	}
}

/* One that went down or came up gets an account, while it still has its place in the old directory.
 * Returns false if memory ran out. */
static bool find_accounts(struct uf_ledger *ledger, const struct uf_directory *fresh)
{
	UF_EACH (port, fresh->ports) {
		if (port->mirrored || (port->account = find_account(ledger, port->key)))
			continue;

		const struct uf_link_end *before =
			uf_directory_keyed(&ledger->directory, port->key);

		if (before && before->up != port->up &&
		    !(port->account = uf_ledger_account(ledger, port->key)))
			return false;
	}
	return true;
}

/* Its account must still have its place in 'old'. */
static bool has_turned(const struct uf_link_end *port, const struct uf_directory *old)
{
	return port->account && port->account->port < old->ports.n &&
	       old->ports.items[port->account->port].up != port->up;
}

/* Moves each account from its place in 'old' to its place in the directory. */
static void move_accounts(struct uf_ledger *ledger, const struct uf_directory *old, int64_t now_ms)
{
	struct uf_link_ends ports = ledger->directory.ports;

	UF_EACH (port, ports) {
		if (port->account && port->account->port == UF_NO_PORT)
			port->account->first_ms = port->account->read_ms;
		if (!port->up && has_turned(port, old))
			count_down(ledger, port, now_ms);
	}
	/* Apart from the above, which needs the time of the disturbance before. */
	UF_EACH (port, ports)
		if (has_turned(port, old))
			uf_watch_disturbance(ledger, port, now_ms);

	UF_EACH (port, old->ports)
		if (port->account)
			port->account->port = UF_NO_PORT;
	UF_EACH (port, ports)
		if (port->account)
			port->account->port = port - ports.items;
	UF_EACH (port, old->ports) {
		struct uf_account *account = port->account;

		if (!account || account->port != UF_NO_PORT)
			continue;
		uf_account_drop_history(account, &ledger->history);
		uf_watch_drop_all(account);
		account->timed = account->rated = 0;
		account->unmatched_downs = 0;
	}
}

int uf_ledger_set_layout(struct uf_ledger *ledger, const struct uf_layout *layout, int64_t now_ms)
{
	struct uf_directory old = ledger->directory, fresh;

	if (uf_directory_build(layout, &fresh) < 0 || !find_accounts(ledger, &fresh)) {
		uf_arena_free(&fresh.arena);
		return -ENOMEM;
	}
	UF_EACH (device, fresh.devices) {
		const struct uf_device *before =
			uf_directory_device(&old, uf_or(device->id, device->name));

		if (before)
			memcpy(device->sums, before->sums, sizeof(device->sums));
	}
	ledger->directory = fresh;
	ledger->edition++;
	count_alarms(ledger);
	outdate_groups(ledger);
	uf_groups_resolve(ledger); /* The review tries again. */
	fit_history(ledger, layout->ports.n);
	move_accounts(ledger, &old, now_ms);
	uf_arena_free(&old.arena);
	return 0;
}

/* Returns when the next is due. */
static int64_t close_strays(struct uf_ledger *ledger, int64_t now_ms)
{
	struct uf_account *account, *next;
	int64_t due_ms = UF_NEVER;

	HASH_ITER (hh, ledger->accounts, account, next) {
		if (account->port != UF_NO_PORT)
			continue;

		int64_t end_ms =
			UF_HOUR + MAX(account->read_ms,
				      account->module ? account->module->read_ms : UF_LONG_AGO);

		if (account->pauses)
			end_ms = MAX(end_ms, account->pauses->read_ms + UF_HOUR);
		if (end_ms <= now_ms)
			close_account(ledger, account);
		else
			due_ms = MIN(due_ms, end_ms + UF_MINUTE); /* So that many go at once. */
	}
	return due_ms;
}

struct uf_review uf_ledger_review(struct uf_ledger *ledger, int64_t now_ms, int64_t wall_ms)
{
	int64_t due_ms = close_strays(ledger, now_ms);
	int64_t stored_ms = uf_symptoms_adopt(ledger, now_ms);
	int64_t sensors_ms = uf_sensors_review(ledger, now_ms);

	due_ms = MIN(due_ms, MIN(stored_ms, sensors_ms));
	UF_EACH (port, ledger->directory.ports) {
		if (port->account && port->account->watches) {
			int64_t port_ms = uf_watch_review(ledger, port, now_ms);

			due_ms = MIN(due_ms, port_ms);
		}
	}

	int rc = uf_symptoms_collect(ledger, wall_ms);

	if (uf_groups_resolve(ledger) < 0 || rc < 0)
		due_ms = MIN(due_ms, now_ms + UF_SECOND);
	return (struct uf_review){
		.failed = rc < 0,
		.speaks = ledger->directory.ports.n != 0,
		.changed = rc == 1,
		.symptoms = ledger->symptoms,
		.due_ms = due_ms,
	};
}
