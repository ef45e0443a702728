#include "common/alarms/roster.h"

#include <stdlib.h>
#include <utlist.h>

#include "common/base/text.h"
#include "common/base/timing.h"

enum { MOST_UNFOLDED = 3 };
/* Links train, and hosts hear their neighbours, well after a switch or host is back. */
#define TIME_TO_RELINK_MS (2 * UF_MINUTE)

const char *uf_witness_key(enum uf_witness_kind kind, const void *object)
{
	const struct uf_meta *meta = object;

	if (kind != UF_WITNESS_SWITCH)
		return meta->name;
	return uf_or(((const struct uf_switch *)object)->status.switch_id, meta->name);
}

struct uf_witness *uf_roster_find_end(const struct uf_roster *roster, const struct uf_end *end)
{
	return end->id ? uf_roster_find(roster, UF_WITNESS_SWITCH,
					uf_roster_switch_key(roster, end->id))
		       : uf_roster_find(roster, UF_WITNESS_HOST, end->device);
}

bool uf_roster_folds(const struct uf_roster *roster, enum uf_staleness staleness)
{
	return staleness == UF_SWITCH_UNFOLLOWED || roster->n_stale[staleness] > MOST_UNFOLDED;
}

static struct uf_witness *enrol(struct uf_roster *roster, enum uf_witness_kind kind,
				const char *key)
{
	struct uf_witness *witness = uf_roster_find(roster, kind, key);
	size_t size = strlen(key) + 1;

	if (witness)
		return witness;
	witness = calloc(1, sizeof(*witness) + size);
	if (!witness || uf_map_put(&roster->witnesses[kind], key, witness) < 0) {
		free(witness);
		roster->failed = true;
		return NULL;
	}
	witness->kind = kind;
	memcpy(witness->key, key, size);
	return witness;
}

static void touch(struct uf_roster *roster, struct uf_witness *witness)
{
	if (!witness->changed)
		LL_PREPEND2(roster->changed, witness, next_changed);
	witness->changed = true;
}

static void touch_all(struct uf_roster *roster, enum uf_witness_kind kind)
{
	UF_MAP_EACH (each, &roster->witnesses[kind])
		touch(roster, each->value);
}

/* Of two SwitchEndpoints for one switch, the better is the one whose counters are read. */
static bool is_better(const struct uf_switch *a, const struct uf_switch *b)
{
	return (UF_ORDER(uf_condition_holds(b->status.conditions, UF_CONNECTED),
			 uf_condition_holds(a->status.conditions, UF_CONNECTED))
			?: strcmp(a->meta.name, b->meta.name)) < 0;
}

static void set_aside(struct uf_roster *roster, const struct uf_switch *device)
{
	roster->failed |= uf_map_put(&roster->understudies, device->meta.name, (void *)device) < 0;
}

static void promote_understudies(struct uf_roster *roster)
{
	UF_MAP_EACH (each, &roster->understudies) {
		const struct uf_switch *device = each->value;
		struct uf_witness *witness = uf_roster_find(
			roster, UF_WITNESS_SWITCH, uf_witness_key(UF_WITNESS_SWITCH, device));

		if (witness->object && !is_better(device, witness->device))
			continue;
		uf_map_remove(&roster->understudies, each->key);
		if (witness->object)
			set_aside(roster, witness->device);
		witness->device = device;
		touch(roster, witness);
	}
}

void uf_roster_notice(struct uf_roster *roster, enum uf_witness_kind kind, const void *before,
		      const void *after)
{
	struct uf_witness *was =
		before ? uf_roster_find(roster, kind, uf_witness_key(kind, before)) : NULL;
	struct uf_witness *is = after ? enrol(roster, kind, uf_witness_key(kind, after)) : NULL;

	if (was && was->object == before) {
		was->object = NULL;
		touch(roster, was);
	} else if (was && kind == UF_WITNESS_SWITCH) {
		uf_map_remove(&roster->understudies, ((const struct uf_meta *)before)->name);
	}
	if (is && !is->object) {
		is->object = after;
		touch(roster, is);
	} else if (is && kind == UF_WITNESS_SWITCH) {
		set_aside(roster, after);
	}
	if (kind == UF_WITNESS_SWITCH)
		promote_understudies(roster);
}

void uf_roster_set_unfollowed(struct uf_roster *roster, bool unfollowed)
{
	if (roster->unfollowed == unfollowed)
		return;
	roster->unfollowed = unfollowed;
	UF_MAP_EACH (each, &roster->witnesses[UF_WITNESS_SWITCH])
		if (uf_is_gnmi_switch(((struct uf_witness *)each->value)->device))
			touch(roster, each->value);
}

bool uf_roster_set_quiet(struct uf_roster *roster, struct uf_map *quiet)
{
	bool differs = uf_map_count(quiet) != uf_map_count(&roster->quiet);

	UF_MAP_EACH (each, quiet)
		differs |= !uf_map_find(&roster->quiet, each->key);
	uf_map_clear(&roster->quiet, NULL);
	roster->quiet = *quiet;
	*quiet = (struct uf_map){ 0 };
	for (enum uf_witness_kind kind = 0; differs && kind < UF_N_WITNESS_KINDS; kind++)
		touch_all(roster, kind);
	return differs;
}

/* Ties */

static void make_due(struct uf_roster *roster, struct uf_witness *witness)
{
	if (!witness->due)
		LL_PREPEND2(roster->due, witness, next_due);
	witness->due = true;
}

static void make_neighbors_due(struct uf_roster *roster, const struct uf_witness *witness)
{
	UF_EACH (tie, witness->ties)
		make_due(roster, tie->far);
	for (const struct uf_tie *tie = witness->hearers; tie; tie = tie->next)
		make_due(roster, tie->near);
}

static void add_tie(struct uf_roster *roster, struct uf_tie tie, const char *far_id)
{
	struct uf_ties *ties = &tie.near->ties;

	if (!far_id ||
	    !(tie.far = enrol(roster, UF_WITNESS_SWITCH, uf_roster_switch_key(roster, far_id))))
		return;

	struct uf_tie *added = &ties->items[ties->n++];

	*added = tie;
	DL_APPEND(tie.far->hearers, added);
}

static size_t count_ties(const struct uf_witness *witness)
{
	size_t n = 0;

	if (!witness->object || witness->kind == UF_WITNESS_FABRIC)
		return 0;
	if (witness->kind == UF_WITNESS_HOST)
		return witness->host->facts.compute.n + witness->host->facts.storage.n;
	UF_EACH (port, witness->device->status.ports)
		n += port->peer.kind == UF_PEER_SWITCH;
	return n;
}

static void tie_nics(struct uf_roster *roster, struct uf_witness *host, struct uf_nics nics)
{
	UF_EACH (nic, nics)
		add_tie(roster, (struct uf_tie){ .near = host, .nic = nic },
			nic->neighbor.switch_id);
}

static void retie(struct uf_roster *roster, struct uf_witness *witness)
{
	size_t room = count_ties(witness);
	bool computes = witness->kind == UF_WITNESS_HOST && room && witness->host->facts.compute.n;

	roster->n_compute_hosts += computes - witness->computes;
	witness->computes = computes;
	UF_EACH (tie, witness->ties) {
		make_due(roster, tie->far);
		DL_DELETE(tie->far->hearers, tie);
	}
	free(witness->ties.items);
	witness->ties = (struct uf_ties){ 0 };
	if (!room)
		return;
	witness->ties.items = calloc(room, sizeof(struct uf_tie));
	if (!witness->ties.items) {
		roster->failed = true;
	} else if (witness->kind == UF_WITNESS_HOST) {
		tie_nics(roster, witness, witness->host->facts.compute);
		tie_nics(roster, witness, witness->host->facts.storage);
	} else {
		UF_EACH (port, witness->device->status.ports)
			if (port->peer.kind == UF_PEER_SWITCH)
				add_tie(roster, (struct uf_tie){ .near = witness, .port = port },
					port->peer.id);
	}
}

/* Updating */

static void free_witness(void *value)
{
	struct uf_witness *witness = value;

	free(witness->ties.items);
	free(witness->hearsay.items);
	free(witness);
}

/* Those that are gone have been due once, so that what they claimed has been dropped. */
static void end_last_update(struct uf_roster *roster)
{
	while (roster->due) {
		struct uf_witness *witness = roster->due;

		roster->due = witness->next_due;
		witness->due = witness->turned = false;
		if (!witness->object && !witness->hearers && !witness->changed)
			free_witness(
				uf_map_remove(&roster->witnesses[witness->kind], witness->key));
	}
}

static bool same_plight(struct uf_plight a, struct uf_plight b)
{
	return a.down == b.down && a.blind == b.blind && a.maintained == b.maintained &&
	       a.name_digest == b.name_digest;
}

/* All that is in a fabric is blind or maintained along with it. */
static bool fabrics_spread(const struct uf_roster *roster)
{
	bool spreads = false;

	UF_MAP_EACH (each, &roster->witnesses[UF_WITNESS_FABRIC]) {
		const struct uf_witness *fabric = each->value;

		spreads |= fabric->changed &&
			   !same_plight(fabric->plight, uf_witness_assess(roster, fabric));
	}
	return spreads;
}

/* Returns whether that is news to the Fabrics' symptoms. */
static bool reassess(struct uf_roster *roster, struct uf_witness *witness, int64_t now_ms)
{
	struct uf_plight was = witness->plight, is = uf_witness_assess(roster, witness);
	bool is_new = !witness->assessed;

	witness->plight = is;
	witness->assessed = true;
	witness->turned = !is_new && is.down != was.down;
	witness->found_down = is.down && (is_new || witness->found_down);
	if (is.down || was.down)
		witness->excuse_ms = is.down ? UF_NEVER : now_ms + TIME_TO_RELINK_MS;
	if (!same_plight(was, is))
		make_neighbors_due(roster, witness);

	enum uf_staleness staleness = uf_witness_staleness(roster, witness);

	if (staleness != witness->staleness) {
		roster->n_stale[witness->staleness] -= witness->staleness != UF_CURRENT;
		roster->n_stale[staleness] += staleness != UF_CURRENT;
		witness->staleness = staleness;
		witness->stale_since_ms = now_ms;
	}
	return is_new || witness->cited || !same_plight(was, is);
}

static void make_stale_due(struct uf_roster *roster, enum uf_staleness staleness)
{
	for (size_t kind = 0; kind < UF_N_WITNESS_KINDS; kind++)
		UF_MAP_EACH (each, &roster->witnesses[kind])
			if (((struct uf_witness *)each->value)->staleness == staleness)
				make_due(roster, each->value);
}

void uf_roster_update(struct uf_roster *roster, int64_t now_ms)
{
	const struct uf_roster before = *roster;
	bool concerns_fabrics = false;

	end_last_update(roster);
	if ((uf_roster_take_hearsay(roster) && uf_roster_find_aliases(roster)) ||
	    fabrics_spread(roster)) {
		touch_all(roster, UF_WITNESS_HOST);
		touch_all(roster, UF_WITNESS_SWITCH);
	}
	for (struct uf_witness *each = roster->changed; each; each = each->next_changed)
		retie(roster, each);
	for (; roster->changed; roster->changed = roster->changed->next_changed) {
		roster->changed->changed = false;
		make_due(roster, roster->changed);
		make_neighbors_due(roster, roster->changed);
	}
	/* Those that this adds go in front, and stand as they did. */
	for (struct uf_witness *each = roster->due; each; each = each->next_due) {
		concerns_fabrics |= reassess(roster, each, now_ms);
		each->cited = false;
	}
	for (enum uf_staleness cause = 1; cause < UF_N_STALENESSES; cause++)
		if (uf_roster_folds(&before, cause) != uf_roster_folds(roster, cause))
			make_stale_due(roster, cause);
	UF_MAP_EACH (each, &roster->witnesses[UF_WITNESS_FABRIC])
		if (concerns_fabrics)
			make_due(roster, each->value);
}

void uf_roster_close(struct uf_roster *roster)
{
	for (size_t kind = 0; kind < UF_N_WITNESS_KINDS; kind++)
		uf_map_clear(&roster->witnesses[kind], free_witness);
	uf_map_clear(&roster->rumours, free);
	uf_map_clear(&roster->understudies, NULL);
	uf_map_clear(&roster->quiet, NULL);
	uf_aliases_clear(&roster->aliases);
}
