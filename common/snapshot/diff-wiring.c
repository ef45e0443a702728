#include "common/base/text.h"
#include "common/model/rates.h"
#include "common/snapshot/changes.h"

/* A host at one of the two moments. */
struct host {
	const char *name;
	size_t cables, live, paired;
	struct host *partner; /* The one that has its adapters at the other moment. */
	bool scattered;	      /* Several have. */
	bool told;	      /* A change of the host stands for those of its cables. */
};

struct walk {
	struct uf_differ *differ;
	struct uf_arena *arena;
	struct uf_map old_hosts, new_hosts;
	struct uf_map told_switches; /* By ID. Their changes stand for those of their uplinks. */
};

static const char *state_text(bool up)
{
	return up ? "up" : "down";
}

/* Switches */

static const char *switch_text(struct walk *walk, const struct uf_cabled_switch *device, bool dark)
{
	return uf_sprintf(walk->arena, "%s%s", device->id, dark ? ", down" : "");
}

static void compare_switches(struct walk *walk, const struct uf_switch_pair *pair)
{
	const struct uf_cabled_switch *old = pair->before, *new = pair->after;
	struct uf_differ *differ = walk->differ;

	differ->place = (struct uf_change_place){ .at = { (new ?: old)->name, (new ?: old)->id } };
	if (!old || !new) {
		uf_change_add(differ, old ? UF_CHANGE_REMOVED : UF_CHANGE_ADDED, "switch",
			      (old ?: new)->name,
			      old ? switch_text(walk, old, pair->was_dark) : NULL,
			      new ? switch_text(walk, new, pair->is_dark) : NULL);
	} else if (!uf_same(old->id, new->id)) {
		bool same_name = uf_same(old->name, new->name) || uf_same(old->name, old->id);

		uf_change_add(differ, UF_CHANGE_REPLACED, "switch", new->name,
			      same_name ? old->id
					: uf_sprintf(walk->arena, "%s (%s)", old->id, old->name),
			      new->id);
	} else if (!uf_same(old->name, new->name)) {
		uf_change_add(differ, UF_CHANGE_RENAMED, "switch", new->name, old->name, new->name);
	}
	if (old && new && pair->was_dark == pair->is_dark)
		return;
	if (old && new)
		uf_change_add(differ, pair->is_dark ? UF_CHANGE_DEGRADED : UF_CHANGE_RECOVERED,
			      "switch", new->name, state_text(!pair->was_dark),
			      state_text(!pair->is_dark));
	uf_map_set(walk->arena, &walk->told_switches, (new ?: old)->id, walk);
}

/* Hosts */

static struct host *note_host(struct walk *walk, struct uf_map *hosts, const char *name)
{
	struct host *host = uf_map_get(hosts, name);

	if (host || !name || !(host = UF_NEW(walk->arena, struct host, 1)))
		return host;
	host->name = name;
	uf_map_set(walk->arena, hosts, name, host);
	return host;
}

static bool has_nic_in_scope(struct uf_nics nics, struct uf_strings left_out)
{
	UF_EACH (nic, nics)
		if (!uf_strings_have(left_out, nic->fabric))
			return true;
	return false;
}

/* Also those of which no cable is known. */
static void note_hosts(struct walk *walk, struct uf_map *hosts, const struct uf_wiring *wiring)
{
	UF_EACH (host, wiring->hosts)
		if (has_nic_in_scope(host->facts.compute, wiring->left_out) ||
		    has_nic_in_scope(host->facts.storage, wiring->left_out))
			note_host(walk, hosts, host->meta.name);
}

static struct host *note_cable(struct walk *walk, struct uf_map *hosts,
			       const struct uf_cable *cable, bool paired)
{
	struct host *host = cable ? note_host(walk, hosts, uf_end_host(&cable->b)) : NULL;

	if (host) {
		host->cables++;
		host->live += cable->state == UF_UP;
		host->paired += paired;
	}
	return host;
}

static void note_partner(struct host *host, struct host *partner)
{
	host->scattered |= host->partner && host->partner != partner;
	host->partner = partner;
}

static void note_pair(struct walk *walk, const struct uf_cable_pair *pair)
{
	struct host *old = note_cable(walk, &walk->old_hosts, pair->before, pair->after);
	struct host *new = note_cable(walk, &walk->new_hosts, pair->after, pair->before);

	if (old && new && !pair->new_adapter) {
		note_partner(old, new);
		note_partner(new, old);
	}
}

static bool is_one_host(const struct host *old, const struct host *new)
{
	return old && new && old->partner == new && !old->scattered && !new->scattered;
}

/* A host that gets a name, or loses it, has only its adapters renamed. */
static void find_strangers(struct walk *walk, struct uf_map *hosts, const struct uf_map *others,
			   enum uf_change_kind kind)
{
	UF_MAP_EACH (entry, hosts) {
		struct host *host = entry->value;

		if (host->paired || uf_map_find(others, host->name))
			continue;

		const char *text = uf_sprintf(walk->arena, "%zu cable%s", host->cables,
					      host->cables == 1 ? "" : "s");

		host->told = true;
		walk->differ->place = (struct uf_change_place){ .at.device = host->name };
		uf_change_add(walk->differ, kind, "host", host->name,
			      kind == UF_CHANGE_REMOVED ? text : NULL,
			      kind == UF_CHANGE_ADDED ? text : NULL);
	}
}

static void compare_hosts(struct walk *walk)
{
	find_strangers(walk, &walk->old_hosts, &walk->new_hosts, UF_CHANGE_REMOVED);
	find_strangers(walk, &walk->new_hosts, &walk->old_hosts, UF_CHANGE_ADDED);
	UF_MAP_EACH (entry, &walk->new_hosts) {
		struct host *new = entry->value, *old = new->partner;

		if (!is_one_host(old, new))
			continue;
		walk->differ->place = (struct uf_change_place){ .at.device = new->name };
		if (!uf_same(old->name, new->name))
			uf_change_add(walk->differ, UF_CHANGE_RENAMED, "host", new->name, old->name,
				      new->name);
		new->told = new->cables > 1 && !old->live != !new->live;
		if (new->told)
			uf_change_add(walk->differ,
				      new->live ? UF_CHANGE_RECOVERED : UF_CHANGE_DEGRADED, "host",
				      new->name, state_text(old->live), state_text(new->live));
	}
}

/* Cables */

static const char *cable_name(struct walk *walk, const struct uf_cable *cable)
{
	return uf_sprintf(walk->arena, "%s to %s", uf_cable_place(walk->arena, &cable->a),
			  uf_cable_place(walk->arena, &cable->b));
}

static const char *cable_text(struct walk *walk, const struct uf_cable *cable)
{
	if (!cable)
		return NULL;
	if (cable->state != UF_UP || !(cable->width || cable->speed))
		return state_text(cable->state == UF_UP);
	return uf_rate_text(walk->arena, cable->width, cable->speed);
}

/* Whether it rose or fell, or 0 if either is not known. */
static int trend(double before, double after)
{
	return before > 0 && after > 0 ? UF_ORDER(after, before) : 0;
}

static bool is_told(const struct walk *walk, const struct uf_map *hosts,
		    const struct uf_cable *cable)
{
	const struct host *host = uf_map_get(hosts, uf_end_host(&cable->b));

	if (host)
		return host->told;
	return cable->b.at && (uf_map_find(&walk->told_switches, cable->a.id) ||
			       uf_map_find(&walk->told_switches, cable->b.id));
}

static void compare_links(struct walk *walk, const struct uf_cable *old, const struct uf_cable *new)
{
	int width = trend((double)uf_rate_lanes(old->width), (double)uf_rate_lanes(new->width));
	int speed = trend(uf_rate_pace(old->speed), uf_rate_pace(new->speed));
	enum uf_change_kind kind;

	if (old->state != new->state && !is_told(walk, &walk->new_hosts, new))
		kind = new->state == UF_UP ? UF_CHANGE_RECOVERED : UF_CHANGE_DEGRADED;
	else if (new->state != UF_UP || (!width && !speed))
		return;
	else if (width * speed < 0)
		kind = UF_CHANGE_CHANGED;
	else
		kind = width + speed < 0 ? UF_CHANGE_DEGRADED : UF_CHANGE_RECOVERED;
	uf_change_add(walk->differ, kind, "cable", cable_name(walk, new), cable_text(walk, old),
		      cable_text(walk, new));
}

static void compare_adapters(struct walk *walk, const struct uf_cable_pair *pair)
{
	const struct uf_cable_end *old = &pair->before->b, *new = &pair->after->b;
	const char *was = uf_cable_place(walk->arena, old), *is = uf_cable_place(walk->arena, new);

	if (pair->new_adapter)
		uf_change_add(walk->differ, UF_CHANGE_REPLACED, "adapter", is,
			      uf_same(was, is) || !uf_end_host(old)
				      ? pair->old_adapter
				      : uf_sprintf(walk->arena, "%s (%s)", pair->old_adapter, was),
			      pair->new_adapter);
	else if (!uf_same(old->port, new->port) ||
		 !(uf_same(old->device, new->device) ||
		   is_one_host(uf_map_get(&walk->old_hosts, uf_end_host(old)),
			       uf_map_get(&walk->new_hosts, uf_end_host(new)))))
		uf_change_add(walk->differ, UF_CHANGE_RENAMED, "adapter", is, was, is);
}

static void compare_cables(struct walk *walk, const struct uf_cable_pair *pair)
{
	const struct uf_cable *old = pair->before, *new = pair->after;
	const struct uf_change_place place = { uf_end_of(&(new ?: old)->a),
					       .peer = uf_end_of(&(new ?: old)->b) };

	if (pair->stayed) {
		walk->differ->place =
			(struct uf_change_place){ uf_end_of(pair->stayed), uf_end_of(pair->to),
						  uf_end_of(pair->from) };
		uf_change_add(walk->differ, UF_CHANGE_MOVED, "cable",
			      uf_cable_place(walk->arena, pair->stayed),
			      uf_cable_place(walk->arena, pair->from),
			      uf_cable_place(walk->arena, pair->to));
	}
	walk->differ->place = place;
	if (!old || !new) {
		if (!is_told(walk, old ? &walk->old_hosts : &walk->new_hosts, old ?: new))
			uf_change_add(walk->differ, old ? UF_CHANGE_REMOVED : UF_CHANGE_ADDED,
				      "cable", cable_name(walk, old ?: new), cable_text(walk, old),
				      cable_text(walk, new));
		return;
	}
	compare_links(walk, old, new);
	walk->differ->place = (struct uf_change_place){ .at = place.peer };
	if (!new->b.at)
		compare_adapters(walk, pair);
}

void uf_diff_wiring(struct uf_differ *differ, const struct uf_wiring *before,
		    const struct uf_wiring *after)
{
	struct walk walk = { .differ = differ, .arena = differ->arena };
	struct uf_pairing pairing = uf_pair_up(walk.arena, before, after);

	UF_EACH (pair, pairing.switches)
		compare_switches(&walk, pair);
	note_hosts(&walk, &walk.old_hosts, before);
	note_hosts(&walk, &walk.new_hosts, after);
	UF_EACH (pair, pairing.cables)
		note_pair(&walk, pair);
	compare_hosts(&walk);
	UF_EACH (pair, pairing.cables)
		compare_cables(&walk, pair);
	uf_map_clear(&walk.old_hosts, NULL);
	uf_map_clear(&walk.new_hosts, NULL);
	uf_map_clear(&walk.told_switches, NULL);
}
