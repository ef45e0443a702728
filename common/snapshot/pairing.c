#include "common/snapshot/pairing.h"

#include "common/base/text.h"

/* A replaced leaf is known by its hosts, and then a replaced spine by its leaves, and so on. */
enum { TIERS = 4 };

struct box {
	const struct uf_cabled_switch *device; /* NULL if its fabric is left out. */
	struct box *partner;
	const char *key; /* The ID that it had before. */
	size_t cables, live;
	struct UF_LIST(struct wire *) wires;
	size_t votes;
};

/* The keys by which cables are compared. Those of an adapter are NULL between switches. */
enum key { BOTH_ENDS, ADAPTER, PORT_AND_NAME, NAME, PORT_A, PORT_B, N_KEYS };

struct wire {
	const struct uf_cable *cable;
	const char *keys[N_KEYS];
	const char *hardware; /* The node GUID of an Ethernet adapter. */
	struct wire *partner;
};

struct side {
	const struct uf_wiring *wiring;
	struct box *boxes; /* By the switch's index. */
	size_t n_boxes;
	struct UF_LIST(struct wire) wires;
};

const char *uf_end_host(const struct uf_cable_end *end)
{
	return end->at || uf_same(end->device, end->id) ? NULL : end->device;
}

const struct uf_nic *uf_cable_nic(struct uf_hosts hosts, const struct uf_cable *cable,
				  const struct uf_host **host)
{
	struct uf_meta key = { .name = uf_end_host(&cable->b) };

	*host = key.name ? UF_SEARCH(hosts, &key, uf_meta_compare) : NULL;
	return *host && cable->b.port ? uf_nic_find(&(*host)->facts, cable->fabric, cable->b.port)
				      : NULL;
}

static void put_first(struct uf_arena *arena, struct uf_map *map, const char *key, void *value)
{
	if (!uf_map_find(map, key))
		uf_map_set(arena, map, key, value);
}

static const char *join(struct uf_arena *arena, const char *a, const char *b)
{
	return a && b ? uf_sprintf(arena, "%s\n%s", a, b) : NULL;
}

static struct box *box_at(const struct side *side, const struct uf_cable_end *end)
{
	return &side->boxes[end->at->index];
}

static const char *port_key(struct uf_arena *arena, const struct side *side,
			    const struct uf_cable_end *end)
{
	return end->at ? join(arena, box_at(side, end)->key, uf_or(end->port, "")) : NULL;
}

/* On InfiniBand that is the port's GUID. */
static void identify_adapter(struct uf_arena *arena, const struct side *side, struct wire *wire)
{
	const struct uf_cable *cable = wire->cable;
	const struct uf_host *host;
	const struct uf_nic *nic = uf_cable_nic(side->wiring->hosts, cable, &host);
	const char **key = &wire->keys[ADAPTER];

	if (uf_end_host(&cable->b))
		wire->keys[NAME] = join(arena, cable->b.device, uf_or(cable->b.port, ""));
	if (!uf_same(cable->fabric, UF_ETHERNET)) {
		*key = nic ? nic->guid : NULL;
		if (!*key && cable->a.at->endpoint)
			UF_EACH (port, cable->a.at->endpoint->status.ports)
				if (uf_same(port->name, cable->a.port) &&
				    uf_after(port->peer.port_id, "0x"))
					*key = port->peer.port_id;
	} else if (nic) {
		UF_EACH (adapter, host->facts.adapters)
			if (uf_same(adapter->device, nic->rdma_device))
				wire->hardware = adapter->node_guid;
	}
	*key = *key ?: join(arena, wire->hardware ?: cable->b.id, uf_or(cable->b.port, ""));
}

static void make_keys(struct uf_arena *arena, const struct side *side, struct wire *wire)
{
	const char **keys = wire->keys;
	const char *a = keys[PORT_A] = port_key(arena, side, &wire->cable->a);
	const char *b = keys[PORT_B] = port_key(arena, side, &wire->cable->b);

	keys[PORT_AND_NAME] = join(arena, a, keys[NAME]);
	keys[BOTH_ENDS] = !b			      ? join(arena, a, keys[ADAPTER])
			  : uf_text_compare(a, b) < 0 ? join(arena, a, b)
						      : join(arena, b, a);
}

static const enum key places[] = { PORT_A, PORT_B, ADAPTER, NAME };

/* A dead link keeps its last neighbour, even when that is now cabled elsewhere. */
static void drop_superseded(struct uf_arena *arena, struct side *side)
{
	struct uf_map live = { 0 };
	size_t kept = 0;

	UF_EACH (wire, side->wires)
		for (size_t i = 0; wire->cable->state == UF_UP && i < UF_COUNT(places); i++)
			put_first(arena, &live, wire->keys[places[i]], wire);
	UF_EACH (wire, side->wires) {
		bool superseded = false;

		for (size_t i = 0; wire->cable->state != UF_UP && i < UF_COUNT(places); i++)
			superseded |= uf_map_find(&live, wire->keys[places[i]]) != NULL;
		if (!superseded)
			side->wires.items[kept++] = *wire;
	}
	side->wires.n = kept;
	uf_map_clear(&live, NULL);
}

static void count_cable(const struct side *side, const struct uf_cable *cable,
			const struct uf_cable_end *end)
{
	if (end->at) {
		box_at(side, end)->cables++;
		box_at(side, end)->live += cable->state == UF_UP;
	}
}

static struct side read_side(struct uf_arena *arena, const struct uf_wiring *wiring)
{
	const struct uf_cabling *cabling = wiring->cabling;
	struct side side = { wiring, .boxes = UF_NEW(arena, struct box, cabling->switches.n) };

	if (!side.boxes || !UF_RESERVE(arena, &side.wires, cabling->cables.n))
		return side;
	UF_EACH (each, cabling->switches)
		side.boxes[side.n_boxes++] = (struct box){
			.device = uf_strings_have(wiring->left_out, (*each)->fabric) ? NULL : *each,
			.key = (*each)->id,
		};
	UF_EACH (each, cabling->cables) {
		struct wire wire = { .cable = *each };

		if (!box_at(&side, &wire.cable->a)->device ||
		    wire.cable->b.kind == UF_PEER_AGGREGATION)
			continue;
		if (!wire.cable->b.at)
			identify_adapter(arena, &side, &wire);
		make_keys(arena, &side, &wire);
		count_cable(&side, wire.cable, &wire.cable->a);
		count_cable(&side, wire.cable, &wire.cable->b);
		UF_APPEND(arena, &side.wires, wire);
	}
	drop_superseded(arena, &side);
	UF_EACH (wire, side.wires) {
		UF_APPEND(arena, &box_at(&side, &wire->cable->a)->wires, wire);
		if (wire->cable->b.at)
			UF_APPEND(arena, &box_at(&side, &wire->cable->b)->wires, wire);
	}
	return side;
}

/* Switches */

#define EACH_BOX(each, side)                                                                   \
	for (struct box *each = (side)->boxes; each < (side)->boxes + (side)->n_boxes; each++) \
		if (each->device)

static bool is_dark(const struct box *box)
{
	if (!box || box->live)
		return false;
	return box->cables ||
	       (box->device->endpoint && box->device->endpoint->status.down_since_ms);
}

/* A cluster keeps a switch that has vanished, as down. */
static bool is_vacant(const struct box *old)
{
	return !old->partner ||
	       (is_dark(old->partner) && old->partner->key == old->partner->device->id);
}

static const char *far_key(struct uf_arena *arena, const struct side *side, const struct box *box,
			   const struct wire *wire)
{
	const struct uf_cable *cable = wire->cable;

	if (!cable->b.at)
		return wire->keys[ADAPTER] ?: wire->keys[NAME];
	return port_key(arena, side, cable->a.at == box->device ? &cable->b : &cable->a);
}

/* Returns the vacant switch that most of the newcomer's cables led to, or else its namesake. */
static struct box *find_forerunner(struct uf_arena *arena, const struct side *after,
				   const struct box *box, const struct uf_map *vacancies)
{
	struct box *best = NULL;
	struct UF_LIST(struct box *) voted = { 0 };

	UF_EACH (wire, box->wires) {
		struct box *old = uf_map_get(vacancies, far_key(arena, after, box, *wire));

		if (!old || !is_vacant(old))
			continue;
		UF_APPEND(arena, &voted, old);
		if (2 * ++old->votes > box->wires.n)
			best = old;
	}
	UF_EACH (old, voted)
		(*old)->votes = 0;
	best = best ?: uf_map_get(vacancies, box->device->name);
	return best && is_vacant(best) ? best : NULL;
}

static void pair_switches(struct uf_arena *arena, struct side *before, struct side *after)
{
	struct uf_map vacancies = { 0 };

	EACH_BOX (old, before) {
		const struct uf_cabled_switch *same =
			uf_cabling_find(after->wiring->cabling, old->device->id);
		struct box *box = same ? &after->boxes[same->index] : NULL;

		if (box && box->device && uf_same(same->id, old->key)) {
			old->partner = box;
			box->partner = old;
		}
		if (!is_vacant(old))
			continue;
		put_first(arena, &vacancies, old->device->name, old);
		UF_EACH (wire, old->wires)
			put_first(arena, &vacancies, far_key(arena, before, old, *wire), old);
	}
	for (int round = 0; round < TIERS && uf_map_count(&vacancies); round++)
		EACH_BOX (box, after) {
			struct box *old = box->partner
						  ? NULL
						  : find_forerunner(arena, after, box, &vacancies);

			if (!old)
				continue;
			old->partner = box;
			box->partner = old;
			box->key = old->key;
			UF_EACH (wire, box->wires)
				make_keys(arena, after, *wire);
		}
	uf_map_clear(&vacancies, NULL);
}

/* Cables */

/* Pairs those of one sort that are still single, where one's key 'old' is the other's key 'new'. */
static void pair_wires(struct uf_arena *arena, struct side *before, struct side *after,
		       bool between_switches, enum key old, enum key new)
{
	struct uf_map singles = { 0 };

	UF_EACH (wire, before->wires)
		if (!wire->partner && !!wire->cable->b.at == between_switches)
			put_first(arena, &singles, wire->keys[old], wire);
	UF_EACH (wire, after->wires)
		if (!wire->partner && !!wire->cable->b.at == between_switches &&
		    (wire->partner = uf_map_remove(&singles, wire->keys[new])))
			wire->partner->partner = wire;
	uf_map_clear(&singles, NULL);
}

static void pair_cables(struct uf_arena *arena, struct side *before, struct side *after)
{
	for (enum key key = BOTH_ENDS; key <= PORT_A; key++)
		pair_wires(arena, before, after, false, key, key);
	pair_wires(arena, before, after, true, BOTH_ENDS, BOTH_ENDS);
	for (enum key old = PORT_A; old <= PORT_B; old++) {
		pair_wires(arena, before, after, true, old, old);
		pair_wires(arena, before, after, true, old, old == PORT_A ? PORT_B : PORT_A);
	}
}

static const struct uf_cable_end *end_of(const struct wire *wire, bool b)
{
	return b ? &wire->cable->b : &wire->cable->a;
}

static void note_replacement(struct uf_cable_pair *pair, const struct wire *old,
			     const struct wire *new)
{
	bool by_hardware = old->hardware && new->hardware;
	const char *was = by_hardware ? old->hardware : old->cable->b.id;
	const char *is = by_hardware ? new->hardware : new->cable->b.id;

	if (was && is && !uf_same(was, is) && !uf_same(old->keys[ADAPTER], new->keys[ADAPTER])) {
		pair->old_adapter = was;
		pair->new_adapter = is;
	}
}

static struct uf_cable_pair describe(const struct wire *old, const struct wire *new)
{
	struct uf_cable_pair pair = { .before = old->cable, .after = new->cable };
	bool old_b = true, new_b = true; /* Which end of each stayed. */

	if (!new->cable->b.at) {
		note_replacement(&pair, old, new);
		if (uf_same(old->keys[PORT_A], new->keys[PORT_A]))
			return pair;
	} else if (uf_same(old->keys[BOTH_ENDS], new->keys[BOTH_ENDS])) {
		return pair;
	} else {
		old_b = !uf_same(old->keys[PORT_A], new->keys[PORT_A]) &&
			!uf_same(old->keys[PORT_A], new->keys[PORT_B]);
		new_b = !uf_same(old->keys[old_b ? PORT_B : PORT_A], new->keys[PORT_A]);
	}
	pair.stayed = end_of(new, new_b);
	pair.from = end_of(old, !old_b);
	pair.to = end_of(new, !new_b);
	return pair;
}

struct uf_pairing uf_pair_up(struct uf_arena *arena, const struct uf_wiring *before,
			     const struct uf_wiring *after)
{
	struct uf_arena scratch = { 0 };
	struct uf_pairing pairing = { 0 };

	if (arena->failed)
		return pairing;

	struct side old = read_side(&scratch, before), new = read_side(&scratch, after);

	if (!scratch.failed) {
		pair_switches(&scratch, &old, &new);
		pair_cables(&scratch, &old, &new);
	}
	EACH_BOX (box, &old)
		UF_APPEND(arena, &pairing.switches,
			  { box->device, box->partner ? box->partner->device : NULL, is_dark(box),
			    is_dark(box->partner) });
	EACH_BOX (box, &new)
		if (!box->partner)
			UF_APPEND(arena, &pairing.switches,
				  { .after = box->device, .is_dark = is_dark(box) });
	UF_EACH (wire, old.wires)
		UF_APPEND(arena, &pairing.cables,
			  wire->partner ? describe(wire, wire->partner)
					: (struct uf_cable_pair){ .before = wire->cable });
	UF_EACH (wire, new.wires)
		if (!wire->partner)
			UF_APPEND(arena, &pairing.cables, { .after = wire->cable });
	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	return pairing;
}

struct uf_strings uf_fabrics_apart(struct uf_arena *arena, const struct uf_cabling *cabling,
				   const struct uf_cabling *other)
{
	struct uf_strings shown = { 0 }, taken = { 0 }, apart = { 0 };

	UF_EACH (each, cabling->switches) {
		const struct uf_cabled_switch *twin = uf_cabling_find(other, (*each)->id);

		if (twin && !uf_strings_have(shown, (*each)->fabric)) {
			uf_strings_add(arena, &shown, (*each)->fabric);
			uf_strings_add(arena, &taken, twin->fabric);
		}
	}
	UF_EACH (each, other->switches)
		if (!uf_strings_have(taken, (*each)->fabric) &&
		    !uf_strings_have(shown, (*each)->fabric))
			uf_strings_add(arena, &shown, (*each)->fabric);
	UF_EACH (each, cabling->switches)
		if (!uf_strings_have(shown, (*each)->fabric) &&
		    !uf_strings_have(apart, (*each)->fabric))
			uf_strings_add(arena, &apart, (*each)->fabric);
	return apart;
}
