/* Turns what is raised into the list that is stored, which changes as little as it can. */
#include <inttypes.h>

#include "common/telemetry/books.h"

/* Those of an earlier term may still be there. */
enum { STORED_LIMIT = 2 * UF_SYMPTOM_LIMIT };

/* Something raised: one of a watch, a sensor and a stored symptom. */
struct candidate {
	enum uf_alarm_rule rule;
	enum uf_severity severity;
	float excess;
	uint32_t order;
	enum uf_counter counter;
	const struct uf_device *device;
	const struct uf_link_end *port;
	const struct uf_sensor_state *sensor;
	const struct uf_owned_symptom *stored;
};
struct candidates UF_LIST(struct candidate);

static struct uf_owned_symptom copy_of(struct uf_arena *arena, struct uf_owned_symptom owned)
{
	owned.object = uf_strdup(arena, owned.object);
	uf_adopt(arena, &uf_symptom_schema, &owned.symptom);
	return owned;
}

void uf_symptoms_copy(struct uf_arena *arena, struct uf_owned_symptoms *symptoms,
		      struct uf_owned_symptoms more)
{
	UF_EACH (owned, more)
		UF_APPEND(arena, symptoms, copy_of(arena, *owned));
}

static bool same_subject(const struct uf_symptom *a, const struct uf_symptom *b)
{
	return uf_same(a->rule, b->rule) && uf_equal(&uf_end_schema, &a->at, &b->at);
}

static struct uf_stored_symptom *find_stored(const struct uf_ledger *ledger,
					     const struct uf_symptom *like)
{
	UF_EACH (stored, ledger->stored)
		if (same_subject(&stored->owned.symptom, like))
			return stored;
	return NULL;
}

/* One that is here already starts afresh, since its port may have lost it in the meantime. */
int uf_ledger_restore(struct uf_ledger *ledger, struct uf_owned_symptoms stored)
{
	struct uf_arena *arena = &ledger->stored_arena;

	UF_EACH (owned, stored) {
		struct uf_stored_symptom *old = find_stored(ledger, &owned->symptom);

		if (!old && ledger->stored.n >= STORED_LIMIT)
			continue;

		bool same =
			old && uf_equal(&uf_symptom_schema, &old->owned.symptom, &owned->symptom);
		struct uf_stored_symptom copy = { .owned = same ? old->owned
								: copy_of(arena, *owned) };

		if (!arena->failed && old)
			*old = copy;
		else if (!arena->failed)
			UF_APPEND(arena, &ledger->stored, copy);
		if (arena->failed) {
			arena->failed = false;
			return -ENOMEM;
		}
	}
	return 0;
}

static bool adopt(struct uf_ledger *ledger, const struct uf_end *at, enum uf_alarm_rule rule,
		  int64_t now_ms)
{
	const struct uf_device *device =
		uf_directory_device(&ledger->directory, uf_or(at->id, at->device));

	if (!device)
		return false;
	if (rule >= UF_RULE_POWER)
		return uf_sensors_adopt(ledger, device->object, at->port, rule);

	const struct uf_link_end *port = uf_directory_port(&ledger->directory, device, at->port);
	struct uf_account *account =
		port && !port->mirrored ? uf_ledger_account(ledger, port->key) : NULL;

	return account && uf_watch_adopt(account, rule, now_ms);
}

int64_t uf_symptoms_adopt(struct uf_ledger *ledger, int64_t now_ms)
{
	int64_t due_ms = UF_NEVER;
	size_t kept = 0;

	if (!ledger->directory.ports.n)
		return due_ms;
	UF_EACH (stored, ledger->stored) {
		enum uf_alarm_rule rule = uf_rule_named(stored->owned.symptom.rule);

		if (rule > UF_RULE_TEMPERATURE || !ledger->settings.alarms.rules[rule].severity)
			continue;
		if (!stored->until_ms)
			stored->until_ms = now_ms + ledger->settings.alarms.rules[rule].window_ms;
		else if (now_ms >= stored->until_ms)
			continue;
		if (!stored->adopted)
			stored->adopted = adopt(ledger, &stored->owned.symptom.at, rule, now_ms);
		due_ms = MIN(due_ms, stored->until_ms);
		ledger->stored.items[kept++] = *stored;
	}
	ledger->stored.n = kept;
	if (!kept) {
		uf_arena_free(&ledger->stored_arena);
		ledger->stored = (struct uf_stored_symptoms){ 0 };
	}
	return due_ms;
}

static void propose(const struct uf_ledger *ledger, struct uf_arena *arena,
		    struct candidates *candidates, struct candidate candidate)
{
	candidate.severity = ledger->settings.alarms.rules[candidate.rule].severity;
	candidate.order = candidates->n;
	UF_APPEND(arena, candidates, candidate);
}

/* Both ends count a flap. It is told of one: the switch, or else the first. */
static const struct uf_link_end *flapping_end(const struct uf_directory *directory,
					      const struct uf_link_end *port)
{
	const struct uf_link_end *peer = uf_directory_peer(directory, port);

	if (!peer || peer->mirrored)
		return port;

	bool on_switch = directory->devices.items[port->device].kind == UF_PEER_SWITCH;

	if (on_switch != (directory->devices.items[peer->device].kind == UF_PEER_SWITCH))
		return on_switch ? port : peer;
	return MIN(port, peer);
}

static void propose_port(const struct uf_ledger *ledger, struct uf_arena *arena,
			 struct candidates *candidates, const struct uf_link_end *port)
{
	for (const struct uf_watch *watch = port->account->watches; watch; watch = watch->next) {
		const struct uf_link_end *at = watch->rule == UF_RULE_LINK_FLAPS
						       ? flapping_end(&ledger->directory, port)
						       : port;
		const struct uf_watch *there = uf_watch_find(at->account, watch->rule);

		if (!watch->raised || (at != port && there && there->raised))
			continue;
		propose(ledger, arena, candidates,
			(struct candidate){ .rule = watch->rule,
					    .excess = watch->excess,
					    .counter = watch->counter,
					    .device = &ledger->directory.devices.items[at->device],
					    .port = at });
	}
}

static struct candidates find_candidates(const struct uf_ledger *ledger, struct uf_arena *arena)
{
	struct candidates candidates = { 0 };

	if (!ledger->directory.ports.n)
		return candidates;
	UF_EACH (port, ledger->directory.ports)
		if (port->account)
			propose_port(ledger, arena, &candidates, port);
	UF_EACH (device, ledger->directory.devices) {
		const struct uf_sensor_set *set = uf_map_get(&ledger->sensors, device->object);

		for (size_t i = 0; set && i < set->n; i++)
			if (set->items[i].raised)
				propose(ledger, arena, &candidates,
					(struct candidate){
						.rule = uf_sensor_rule(set->items[i].kind),
						.excess = 1,
						.device = device,
						.sensor = &set->items[i] });
	}
	UF_EACH (stored, ledger->stored)
		if (!stored->adopted)
			propose(ledger, arena, &candidates,
				(struct candidate){
					.rule = uf_rule_named(stored->owned.symptom.rule),
					.excess = 1,
					.stored = &stored->owned });
	return candidates;
}

static int worst_first(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	if (x->severity != y->severity)
		return UF_ORDER(y->severity, x->severity);
	return x->excess != y->excess ? UF_ORDER(y->excess, x->excess)
				      : UF_ORDER(x->order, y->order);
}

static int compare_symptoms(const void *a, const void *b)
{
	const struct uf_owned_symptom *x = a, *y = b;
	int order = uf_text_compare(x->object, y->object);

	if (!order)
		order = uf_text_compare(x->symptom.rule, y->symptom.rule);
	if (!order)
		order = uf_text_compare_natural(x->symptom.at.device, y->symptom.at.device);
	if (!order)
		order = uf_text_compare(x->symptom.at.id, y->symptom.at.id);
	return order ? order : uf_text_compare_natural(x->symptom.at.port, y->symptom.at.port);
}

static const char *duration(struct uf_arena *arena, int64_t ms)
{
	if (ms % UF_MINUTE == 0)
		return uf_sprintf(arena, "%" PRId64 " min", ms / UF_MINUTE);
	return uf_sprintf(arena, "%g s", (double)ms / UF_SECOND);
}

static const char *place(struct uf_arena *arena, const struct uf_end *end)
{
	const char *device = uf_or(end->device, uf_or(end->id, "an unknown device"));

	return end->port ? uf_sprintf(arena, "%.64s port %.32s", device, end->port)
			 : uf_sprintf(arena, "%.64s", device);
}

static const char *describe(const struct uf_ledger *ledger, struct uf_arena *arena,
			    const struct candidate *candidate, const struct uf_symptom *symptom)
{
	const struct uf_rule_config *config = &ledger->settings.alarms.rules[candidate->rule];
	const char *at = place(arena, &symptom->at), *peer = place(arena, &symptom->peer);
	const char *window = duration(arena, config->window_ms);
	const char *counter =
		candidate->counter < UF_N_COUNTERS ? uf_counter_name(candidate->counter) : "errors";

	if (arena->failed)
		return NULL;
	if (!candidate->port)
		return uf_sprintf(arena, "%.64s reports a %s fault at %s", candidate->device->name,
				  uf_sensor_kind_name(candidate->sensor->kind),
				  candidate->sensor->name);
	switch (candidate->rule) {
	case UF_RULE_LINK_ERRORS:
		if (candidate->port->account->saturated & UF_COUNTER_BIT(candidate->counter))
			return uf_sprintf(arena, "%s has saturated its %s on the cable to %s", at,
					  counter, peer);
		return uf_sprintf(arena,
				  "%s counts %s on the cable to %s: %" PRId64 " or more in %s", at,
				  counter, peer, config->count, window);
	case UF_RULE_LINK_FLAPS:
		return uf_sprintf(
			arena, "The link from %s to %s went down %" PRId64 " or more times in %s",
			at, peer, config->count, window);
	case UF_RULE_CONGESTION:
		return uf_sprintf(
			arena, "%s could not send to %s for %" PRId64 "%% or more of %s, by its %s",
			at, peer, config->count, window, counter);
	default: {
		bool sends = candidate->counter == UF_TX_PAUSES;

		return uf_sprintf(arena,
				  "%s sent %s %" PRId64 " or more pause frames a second for %s",
				  sends ? at : peer, sends ? peer : at, config->count, window);
	}
	}
}

static struct uf_end end_of(const struct uf_device *device, const char *port)
{
	return (struct uf_end){ device->given_name, device->id, port };
}

static const struct uf_symptom *find_earlier(const struct uf_ledger *ledger,
					     const struct uf_owned_symptom *like)
{
	const struct uf_stored_symptom *stored = find_stored(ledger, &like->symptom);
	const struct uf_owned_symptom *last = UF_SEARCH(ledger->symptoms, like, compare_symptoms);

	return stored ? &stored->owned.symptom : last ? &last->symptom : NULL;
}

/* Its strings are lent, or in 'arena'. */
static struct uf_owned_symptom make(const struct uf_ledger *ledger, struct uf_arena *arena,
				    const struct candidate *candidate, int64_t wall_ms)
{
	if (candidate->stored)
		return *candidate->stored;

	const struct uf_link_end *port = candidate->port;
	struct uf_owned_symptom owned = {
		.object = ledger->scope == UF_MONITOR_SUBNET ? NULL : candidate->device->object,
		.symptom.rule = uf_rule_name(candidate->rule),
		.symptom.at =
			end_of(candidate->device, port ? port->name : candidate->sensor->name),
	};
	struct uf_symptom *symptom = &owned.symptom;

	if (port && port->peer_device != UF_NO_DEVICE)
		symptom->peer = end_of(&ledger->directory.devices.items[port->peer_device],
				       port->peer_port);

	const struct uf_symptom *earlier = find_earlier(ledger, &owned);

	symptom->since_ms = earlier ? earlier->since_ms : wall_ms - wall_ms % UF_SECOND;
	/* A peer that is not known just now is no other cable. */
	if (earlier && !symptom->peer.device && !symptom->peer.id)
		symptom->peer = earlier->peer;
	if (earlier && uf_equal(&uf_end_schema, &earlier->peer, &symptom->peer))
		symptom->message = earlier->message;
	else
		symptom->message =
			uf_text_clean(arena, describe(ledger, arena, candidate, symptom));
	return owned;
}

static bool same_symptoms(struct uf_owned_symptoms a, struct uf_owned_symptoms b)
{
	for (size_t i = 0; a.n == b.n && i < a.n; i++)
		if (!uf_same(a.items[i].object, b.items[i].object) ||
		    !uf_equal(&uf_symptom_schema, &a.items[i].symptom, &b.items[i].symptom))
			return false;
	return a.n == b.n;
}

int uf_symptoms_collect(struct uf_ledger *ledger, int64_t wall_ms)
{
	struct uf_arena scratch = { 0 }, arena = { 0 };
	struct candidates candidates = find_candidates(ledger, &scratch);
	struct uf_owned_symptoms made = { 0 }, symptoms = { 0 };

	ledger->n_broken = candidates.n;
	UF_SORT(candidates, worst_first);
	candidates.n = MIN(candidates.n, (size_t)UF_SYMPTOM_LIMIT);
	UF_EACH (candidate, candidates)
		UF_APPEND(&scratch, &made, make(ledger, &scratch, candidate, wall_ms));
	UF_SORT(made, compare_symptoms);

	int rc = scratch.failed ? -ENOMEM : !same_symptoms(made, ledger->symptoms);

	if (rc > 0)
		uf_symptoms_copy(&arena, &symptoms, made);
	uf_arena_free(&scratch);
	if (arena.failed) {
		uf_arena_free(&arena);
		return -ENOMEM;
	}
	if (rc > 0) {
		uf_arena_free(&ledger->symptom_arena);
		ledger->symptom_arena = arena;
		ledger->symptoms = symptoms;
	}
	return rc;
}
