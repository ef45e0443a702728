#include "common/alarms/board.h"

#include <inttypes.h>

#include "common/alarms/docket.h"
#include "common/base/text.h"

enum { MESSAGE_SIZE = 1024 };
#define TIME_TO_FILL_MS UF_MINUTE

static const struct uf_alarm *find_stored(const struct uf_board *board, const char *name)
{
	return uf_map_get(board->stored, name);
}

/* Telling the outputs */

static void tell(struct uf_board *board, struct uf_docket *docket,
		 const struct uf_alarm_status *status, bool raised)
{
	struct uf_arena arena = { 0 };
	struct uf_event event = {
		.kind = raised ? UF_EVENT_ALARM_RAISED : UF_EVENT_ALARM_CLEARED,
		/* Whoever heard of it must hear of its end. */
		.severity = raised ? status->severity ?: UF_WARNING : docket->told,
		.fabric = status->fabric,
		.at = status->at,
		.peer = status->peer,
		.hosts = status->hosts,
		.alarm = docket->name,
		.rule = status->rule,
		.message = raised ? status->message
				  : uf_sprintf(&arena, "Cleared: %s", uf_or(status->message, "")),
	};

	docket->told = raised ? event.severity : 0;
	board->on_event(board->context, &event);
	uf_arena_free(&arena);
}

void uf_board_notice(struct uf_board *board, const char *name)
{
	struct uf_docket *docket = board->open ? uf_docket_open(board, name) : NULL;
	const struct uf_alarm *stored = find_stored(board, name);

	/* Only a change to what we wish is our own. */
	if (docket && stored && docket->status.state && stored->status.state &&
	    stored->status.notified == !docket->told &&
	    stored->status.notified == (stored->status.state == UF_ALARM_ACTIVE))
		tell(board, docket, &stored->status, stored->status.notified);
}

/* Each output takes only some severities. One that will not hear of the alarm again must hear of
 * its end now, and one that has not heard of it may have to. */
static void tell_new_severity(struct uf_board *board, struct uf_docket *docket, int64_t wall_ms)
{
	const struct uf_alarm *stored = find_stored(board, docket->name);
	enum uf_severity severity = docket->status.severity;

	if (!docket->told || docket->told == severity || !uf_docket_is_active(docket) || !stored ||
	    stored->status.severity != severity || stored->spec.silenced_until_ms > wall_ms)
		return;
	if (severity < docket->told)
		tell(board, docket, &docket->status, false);
	tell(board, docket, &docket->status, true);
}

/* Deciding */

static void set_status(struct uf_board *board, struct uf_docket *docket,
		       struct uf_alarm_status status)
{
	struct uf_arena arena = { 0 };

	status.notified = status.braked = false;
	status.severity = status.severity ?: UF_WARNING;
	/* Anybody may have written a stored one, and only an active docket is sure to last. */
	if (status.state != UF_ALARM_ACTIVE)
		status.unhealthy_hosts.n = 0;
	if (uf_equal(&uf_alarm_status_schema, &docket->status, &status))
		return;
	uf_adopt(&arena, &uf_alarm_status_schema, &status);
	board->failed |= arena.failed;
	board->n_active[docket->status.severity] -= uf_docket_is_active(docket);
	board->hosts_due |= docket->status.unhealthy_hosts.n || status.unhealthy_hosts.n;
	board->places_due = true;
	uf_arena_free(&docket->arena);
	docket->arena = arena;
	docket->status = status;
	board->n_active[status.severity] += uf_docket_is_active(docket);
	if (status.unhealthy_hosts.n)
		uf_board_put(board, &board->accusing, docket->name, docket);
	else
		uf_map_remove(&board->accusing, docket->name);
}

/* A source has applied the count and window of a symptom already. */
static enum uf_alarm_rule timed_rule(const struct uf_docket *docket)
{
	const struct uf_alarm_status *claimed = docket->claims ? &docket->claims->status : NULL;

	return claimed && !claimed->counted_by.n ? uf_rule_named(claimed->rule) : UF_N_RULES;
}

static int64_t ripe_ms(const struct uf_board *board, const struct uf_docket *docket)
{
	enum uf_alarm_rule rule = timed_rule(docket);

	if (docket->seen_since_ms == UF_NEVER || rule == UF_N_RULES)
		return docket->seen_since_ms;
	return docket->seen_since_ms + board->config->rules[rule].window_ms;
}

/* The count of linkDegraded is of peers, and has been applied. */
static bool has_quorum(const struct uf_board *board, enum uf_alarm_rule rule)
{
	return rule == UF_N_RULES || rule == UF_RULE_LINK_DEGRADED ||
	       (int64_t)board->n_lasted[rule] >= board->config->rules[rule].count;
}

static void recall(struct uf_board *board, struct uf_docket *docket)
{
	const struct uf_alarm *stored = find_stored(board, docket->name);

	if (docket->status.state || !stored || !stored->status.state)
		return;
	set_status(board, docket, stored->status);
	docket->told = stored->status.notified ? docket->status.severity : 0;
}

static void count_lasting(struct uf_board *board, struct uf_docket *docket, int64_t now_ms)
{
	bool lasted = uf_docket_is_active(docket) || now_ms >= ripe_ms(board, docket);

	if (docket->lasted < UF_N_RULES)
		board->n_lasted[docket->lasted]--;
	docket->lasted = lasted ? timed_rule(docket) : UF_N_RULES;
	if (docket->lasted < UF_N_RULES)
		board->n_lasted[docket->lasted]++;
}

/* Whether an alarm that nobody claims may yet hold: its source is blind and has dropped the
 * symptom, or only a newer leader knows its rule. */
static bool is_beyond_us(const struct uf_board *board, const struct uf_alarm_status *status)
{
	enum uf_alarm_rule rule = uf_rule_named(status->rule);
	const struct uf_witness *device = uf_roster_find_end(board->roster, &status->at);

	if (!status->counted_by.n)
		return rule == UF_N_RULES && !uf_same(status->rule, UF_OVERFLOW_RULE);
	if ((rule < UF_N_RULES && !board->config->rules[rule].severity) ||
	    uf_fabric_is_maintained(board->roster, status->fabric))
		return false;
	return device && device->object && !device->plight.maintained &&
	       uf_witness_is_blind(board->roster, device, status->fabric);
}

static struct uf_alarm_status describe_overflow(struct uf_arena *arena,
						const struct uf_board *board)
{
	return (struct uf_alarm_status){
		.rule = UF_OVERFLOW_RULE,
		.severity = board->worst_left_out,
		.message = uf_sprintf(
			arena, "%zu more alarms are left out, since alarms.limit is %" PRId64,
			board->n_left_out, board->config->limit),
	};
}

static void raise_alarm(struct uf_board *board, struct uf_docket *docket, struct uf_moment at)
{
	struct uf_arena scratch = { 0 };
	struct uf_alarm_status status = docket->claims ? uf_claims_merge(&scratch, docket->claims)
						       : describe_overflow(&scratch, board);
	int64_t seen_ms = at.wall_ms - (at.now_ms - MIN(docket->seen_since_ms, at.now_ms));
	char message[MESSAGE_SIZE];

	uf_text_clean_into(message, sizeof(message), uf_or(status.message, ""), SIZE_MAX);
	status.message = message;
	status.state = UF_ALARM_ACTIVE;
	if (uf_docket_is_active(docket))
		status.since_ms = docket->status.since_ms;
	status.since_ms = status.since_ms ?: seen_ms - seen_ms % UF_SECOND;
	board->failed |= scratch.failed;
	set_status(board, docket, status);
	uf_arena_free(&scratch);
}

static void judge(struct uf_board *board, struct uf_docket *docket, struct uf_moment at)
{
	struct uf_alarm_status status = docket->status;
	bool active = uf_docket_is_active(docket);
	bool ripe = at.now_ms >= ripe_ms(board, docket) && has_quorum(board, docket->lasted);
	bool overflows = board->n_left_out && uf_same(docket->name, UF_OVERFLOW_ALARM);
	enum uf_alarm_rule rule = uf_rule_named(status.rule);

	/* Deleting it is the only way to be rid of one that a newer leader left. */
	docket->unclaimed = active && !docket->claims && is_beyond_us(board, &status) &&
			    (status.counted_by.n || find_stored(board, docket->name));
	if (overflows || (docket->claims && (active || ripe))) {
		raise_alarm(board, docket, at);
	} else if (active) {
		status.state = docket->unclaimed ? UF_ALARM_ACTIVE : UF_ALARM_CLEARED;
		if (rule == UF_N_RULES || !board->config->rules[rule].unhealthy)
			status.unhealthy_hosts.n = 0;
		set_status(board, docket, status);
	}
}

static void schedule(struct uf_board *board, struct uf_docket *docket, struct uf_moment at)
{
	const struct uf_alarm *stored = find_stored(board, docket->name);
	int64_t silence_ms = stored ? stored->spec.silenced_until_ms - at.wall_ms : 0;
	bool active = uf_docket_is_active(docket);
	bool needs_place = (active || silence_ms > 0) && !uf_same(docket->name, UF_OVERFLOW_ALARM);

	if (stored && !docket->status.state && !docket->bare_ms)
		docket->bare_ms = at.now_ms + TIME_TO_FILL_MS;
	docket->bare = !docket->status.state && at.now_ms < docket->bare_ms;
	docket->due_ms = docket->bare ? docket->bare_ms : UF_NEVER;
	if (silence_ms > 0)
		docket->due_ms = MIN(docket->due_ms, at.now_ms + silence_ms);
	if (!active && at.now_ms < ripe_ms(board, docket))
		docket->due_ms = MIN(docket->due_ms, ripe_ms(board, docket));
	if (docket->due_ms != UF_NEVER || docket->unclaimed)
		uf_board_put(board, &board->waiting, docket->name, docket);
	else
		uf_map_remove(&board->waiting, docket->name);

	board->places_due |= needs_place != docket->needs_place;
	board->n_placed += needs_place - docket->needs_place;
	docket->needs_place = needs_place;
	docket->left_out &= needs_place;
}

/* Those that were left out are stored nowhere, and would else be timed anew. */
static void open_board(struct uf_board *board)
{
	const struct uf_alarm *overflow = find_stored(board, UF_OVERFLOW_ALARM);

	UF_MAP_EACH (each, &board->dockets) {
		struct uf_docket *docket = each->value;
		enum uf_alarm_rule rule = timed_rule(docket);

		if (overflow && overflow->status.state == UF_ALARM_ACTIVE && rule < UF_N_RULES &&
		    docket->seen_since_ms != UF_NEVER)
			docket->seen_since_ms -= board->config->rules[rule].window_ms;
	}
	UF_MAP_EACH (each, board->stored)
		uf_docket_open(board, each->key);
	board->open = true;
}

static void gather_unsettled(struct uf_board *board, int64_t now_ms)
{
	bool had_quorum[UF_N_RULES], gained = false;

	UF_MAP_EACH (each, &board->waiting) {
		struct uf_docket *docket = each->value;

		if (now_ms >= docket->due_ms ||
		    (docket->unclaimed && !is_beyond_us(board, &docket->status)))
			uf_docket_unsettle(board, docket);
	}
	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++)
		had_quorum[rule] = has_quorum(board, rule) || board->config->rules[rule].count == 1;
	for (struct uf_docket *each = board->unsettled; each; each = each->next_unsettled) {
		recall(board, each);
		count_lasting(board, each, now_ms);
	}
	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++)
		gained |= !had_quorum[rule] && has_quorum(board, rule);
	if (gained)
		UF_MAP_EACH (each, &board->dockets)
			uf_docket_unsettle(board, each->value);
}

static void keep_bounds(struct uf_board *board, struct uf_moment at)
{
	if (board->places_due)
		uf_board_place(board);
	if (board->n_left_out || uf_map_find(&board->dockets, UF_OVERFLOW_ALARM)) {
		struct uf_docket *overflow = uf_docket_open(board, UF_OVERFLOW_ALARM);

		if (overflow) {
			judge(board, overflow, at);
			schedule(board, overflow, at);
		}
	}
	if (board->hosts_due || board->n_compute_hosts != board->roster->n_compute_hosts)
		uf_board_condemn(board);
	board->places_due = board->hosts_due = false;
}

static void settle(struct uf_board *board, struct uf_docket *docket)
{
	bool wanted = uf_docket_is_active(docket) && !docket->left_out;

	docket->unsettled = false;
	if (wanted || find_stored(board, docket->name)) {
		board->on_alarm(board->context, docket->name);
		return;
	}
	/* It was left out, or deleted by hand, after the outputs had heard of it. */
	if (docket->told && !uf_docket_is_active(docket))
		tell(board, docket, &docket->status, false);
	if (!docket->claims && !uf_docket_is_active(docket)) {
		uf_map_remove(&board->waiting, docket->name);
		uf_docket_free(uf_map_remove(&board->dockets, docket->name));
	}
}

void uf_board_decide(struct uf_board *board, struct uf_moment at)
{
	if (!board->open)
		open_board(board);
	if (!board->failed)
		gather_unsettled(board, at.now_ms);
	for (struct uf_docket *each = board->unsettled; each && !board->failed;
	     each = each->next_unsettled) {
		if (uf_same(each->name, UF_OVERFLOW_ALARM))
			continue;
		judge(board, each, at);
		schedule(board, each, at);
	}
	if (!board->failed)
		keep_bounds(board, at);
	while (board->unsettled && !board->failed) {
		struct uf_docket *docket = board->unsettled;

		board->unsettled = docket->next_unsettled;
		tell_new_severity(board, docket, at.wall_ms);
		settle(board, docket);
	}
	board->due_ms = UF_NEVER;
	UF_MAP_EACH (each, &board->waiting)
		board->due_ms = MIN(board->due_ms, ((struct uf_docket *)each->value)->due_ms);
}

/* One that clears is first stored as cleared, so that the outputs are told by whoever did that. */
enum uf_wish uf_board_wish(const struct uf_board *board, const char *name, int64_t wall_ms,
			   struct uf_alarm_status *status)
{
	const struct uf_docket *docket = uf_map_get(&board->dockets, name);
	const struct uf_alarm *stored = find_stored(board, name);
	bool silenced = stored && stored->spec.silenced_until_ms > wall_ms;

	if (!board->open || board->failed || !docket)
		return UF_WISH_AS_IT_IS;
	if (docket->left_out)
		return UF_WISH_GONE;
	if (!docket->status.state)
		return docket->unsettled || docket->bare || silenced ? UF_WISH_AS_IT_IS
								     : UF_WISH_GONE;

	bool active = uf_docket_is_active(docket);

	/* The alarm for the overflow has no place of its own to wait in. */
	silenced &=
		active || docket->needs_place || (int64_t)board->n_placed < board->config->limit;
	if (!active && !silenced && !(stored && docket->told))
		return UF_WISH_GONE;
	*status = docket->status;
	status->notified = silenced ? docket->told != 0 : active;
	status->braked = active && docket->braked && status->unhealthy_hosts.n;
	return UF_WISH_STATUS;
}

void uf_board_close(struct uf_board *board)
{
	uf_board_drop_dockets(board);
	uf_map_clear(&board->waiting, NULL);
	uf_map_clear(&board->accusing, NULL);
	uf_map_clear(&board->condemned, NULL);
	uf_arena_free(&board->condemned_arena);
}
