/* Some switches send a chassis ID for each port. This finds the one ID that stands for each. */
#include "common/alarms/roster.h"
#include "common/base/text.h"
#include "common/derive/leaves.h"
#include "common/model/names.h"

struct search {
	const struct uf_roster *roster;
	struct uf_arena scratch;
	struct uf_map followed; /* Witnesses by name, or NULL where several have the name. */
	struct uf_map joined;	/* By name, the ID of each switch that hosts hear under several. */
	struct uf_aliases found;
};

static bool has_endpoint(const struct search *search, const char *id)
{
	return uf_witness_is_followed(uf_roster_find(search->roster, UF_WITNESS_SWITCH, id));
}

static void add_alias(struct search *search, const char *alias, const char *id)
{
	if (id && !uf_same(alias, id) && !has_endpoint(search, alias))
		uf_map_set(&search->scratch, &search->found.ids, alias,
			   uf_strdup(&search->found.arena, id));
}

static void index_followed(struct search *search)
{
	UF_MAP_EACH (each, &search->roster->witnesses[UF_WITNESS_SWITCH]) {
		const struct uf_witness *witness = each->value;
		const char *name =
			uf_witness_is_followed(witness) ? witness->device->status.name : NULL;

		if (!uf_is_factory_system_name(name))
			uf_map_set(&search->scratch, &search->followed, name,
				   uf_map_find(&search->followed, name) ? NULL : witness);
	}
}

/* Leaves are found from compute NICs, so storage NICs pass for those of one more host. */
static struct uf_hosts list_hosts(struct search *search)
{
	struct uf_hosts hosts = { 0 };

	UF_MAP_EACH (each, &search->roster->witnesses[UF_WITNESS_HOST]) {
		const struct uf_witness *witness = each->value;

		if (!witness->hearsay.n)
			continue;
		UF_APPEND(&search->scratch, &hosts,
			  { .facts.compute = witness->host->facts.compute });
		UF_APPEND(&search->scratch, &hosts,
			  { .facts.compute = witness->host->facts.storage });
	}
	return hosts;
}

/* They are joined as for groups, under the ID of their SwitchEndpoint or else their smallest. */
static void join_leaves(struct search *search)
{
	struct uf_leaves leaves;

	search->scratch.failed |=
		uf_leaves_identify(&search->scratch, list_hosts(search),
				   (struct uf_group_refs){ 0 }, NULL, &leaves) < 0;
	UF_MAP_EACH (each, &leaves.by_id) {
		const struct uf_leaf *leaf = each->value;
		const struct uf_witness *namesake = uf_map_get(&search->followed, leaf->name);

		if (!leaf->joined || search->scratch.failed)
			continue;
		if (has_endpoint(search, each->key))
			uf_map_set(&search->scratch, &search->joined, leaf->name,
				   uf_strdup(&search->scratch, each->key));
		else if (!uf_map_find(&search->joined, leaf->name))
			uf_map_set(&search->scratch, &search->joined, leaf->name,
				   namesake ? namesake->key : leaf->id);
	}
	UF_MAP_EACH (each, &leaves.by_id)
		add_alias(search, each->key,
			  uf_map_get(&search->joined, ((struct uf_leaf *)each->value)->name));
	uf_map_clear(&leaves.by_id, NULL);
}

static bool hears(const struct uf_witness *listener, const struct uf_witness *other)
{
	UF_EACH (port, listener->device->status.ports)
		if (port->peer.kind == UF_PEER_SWITCH &&
		    (uf_same(port->peer.id, other->key) ||
		     uf_same(port->peer.sys_name, other->device->status.name)))
			return true;
	return false;
}

/* A port keeps no management address of its peer. A name alone could be that of another switch,
 * so hosts must have heard it under several IDs, or its bearer must hear this switch too. */
static void join_peers(struct search *search, const struct uf_witness *near)
{
	UF_EACH (port, near->device->status.ports) {
		const struct uf_peer *peer = &port->peer;

		if (peer->kind != UF_PEER_SWITCH || !peer->id || has_endpoint(search, peer->id) ||
		    uf_map_find(&search->found.ids, peer->id))
			continue;

		const struct uf_witness *far = uf_map_get(&search->followed, peer->sys_name);
		const char *id = uf_map_get(&search->joined, peer->sys_name);

		if (!id && far && hears(far, near))
			id = far->key;
		if (!uf_same(id, near->key))
			add_alias(search, peer->id, id);
	}
}

static bool same_aliases(const struct uf_map *a, const struct uf_map *b)
{
	UF_MAP_EACH (each, a)
		if (!uf_same(each->value, uf_map_get(b, each->key)))
			return false;
	return uf_map_count(a) == uf_map_count(b);
}

bool uf_roster_find_aliases(struct uf_roster *roster)
{
	struct search search = { .roster = roster };

	index_followed(&search);
	join_leaves(&search);
	UF_MAP_EACH (each, &roster->witnesses[UF_WITNESS_SWITCH])
		if (uf_witness_is_followed(each->value))
			join_peers(&search, each->value);

	bool differs = !same_aliases(&search.found.ids, &roster->aliases.ids);

	roster->failed |= search.scratch.failed || search.found.arena.failed;
	uf_aliases_clear(&roster->aliases);
	roster->aliases = search.found;
	uf_map_clear(&search.followed, NULL);
	uf_map_clear(&search.joined, NULL);
	uf_arena_free(&search.scratch);
	return differs;
}

void uf_aliases_clear(struct uf_aliases *aliases)
{
	uf_map_clear(&aliases->ids, NULL);
	uf_arena_free(&aliases->arena);
}
