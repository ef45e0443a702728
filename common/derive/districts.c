#include "common/derive/districts.h"

#include "common/base/text.h"
#include "common/model/names.h"

/* Each leaves a few strings behind in the grouping's arena. */
enum { MOST_AMENDMENTS = 1000 };

/* A host or a leaf. Those of a district form a tree, and also a ring by which to list them.
 * Districts only ever merge, until all hosts are grouped again. */
struct uf_district_tie {
	size_t parent, next;
};

/* The leaves come first, and then the hosts. */
static size_t tie_of_host(const struct uf_grouping *grouping, size_t position)
{
	return grouping->leaves.n + position;
}

static size_t root_of(struct uf_district_tie *ties, size_t at)
{
	while (ties[at].parent != at)
		at = ties[at].parent = ties[ties[at].parent].parent;
	return at;
}

static void merge(struct uf_district_tie *ties, size_t a, size_t b)
{
	a = root_of(ties, a);
	b = root_of(ties, b);
	if (a == b)
		return;

	size_t after_a = ties[a].next;

	ties[a].parent = b;
	ties[a].next = ties[b].next;
	ties[b].next = after_a;
}

static const struct uf_leaf *tie_to_leaf(struct uf_grouping *grouping, size_t position,
					 const char *id)
{
	const struct uf_leaf *leaf = uf_map_get(&grouping->leaves.by_id, id);

	if (leaf)
		merge(grouping->ties, tie_of_host(grouping, position),
		      leaf - grouping->leaves.items);
	return leaf;
}

void uf_draw_districts(struct uf_grouping *grouping, struct uf_hosts hosts)
{
	size_t n = tie_of_host(grouping, hosts.n);

	grouping->ties = UF_NEW(&grouping->arena, struct uf_district_tie, n);
	if (grouping->arena.failed)
		return;
	for (size_t i = 0; i < n; i++)
		grouping->ties[i] = (struct uf_district_tie){ i, i };
	for (size_t i = 0; i < hosts.n; i++) {
		const struct uf_placement *placement = &grouping->placements[i];

		UF_EACH (nic, hosts.items[i].facts.compute)
			tie_to_leaf(grouping, i, nic->neighbor.switch_id);
		/* Its group may have a switch in place of the dead one that it is on. */
		if (placement->fragile)
			UF_EACH (id, placement->group->status.switch_ids)
				tie_to_leaf(grouping, i, *id);
	}
}

void uf_district_list(struct uf_arena *arena, struct uf_district *district,
		      const struct uf_grouping *grouping)
{
	size_t first = tie_of_host(grouping, district->seed - 1), at = first;

	do {
		if (at < grouping->leaves.n)
			district->n_leaves++;
		else
			UF_APPEND(arena, &district->hosts, at - grouping->leaves.n);
		at = grouping->ties[at].next;
	} while (at != first);
}

bool uf_district_add(struct uf_district *district, struct uf_grouping *grouping, size_t position,
		     const struct uf_host *host)
{
	UF_EACH (nic, host->facts.compute) {
		const struct uf_neighbor *neighbor = &nic->neighbor;
		const struct uf_leaf *leaf = tie_to_leaf(grouping, position, neighbor->switch_id);

		if (neighbor->switch_id &&
		    !(leaf && (uf_same(leaf->name, neighbor->hostname) ||
			       uf_is_factory_system_name(neighbor->hostname))))
			return false;
	}
	if (district->seed)
		merge(grouping->ties, tie_of_host(grouping, position),
		      tie_of_host(grouping, district->seed - 1));
	district->seed = position + 1;
	return true;
}

static bool same_leaves(const struct uf_leaves *trial, const struct uf_leaves *known)
{
	UF_MAP_EACH (each, &trial->by_id) {
		const struct uf_leaf *is = each->value, *was = uf_map_get(&known->by_id, each->key);

		if (!was || !uf_same(is->id, was->id) || !uf_same(is->name, was->name))
			return false;
	}
	return true;
}

static bool same_group(const struct uf_group *a, const struct uf_group *b)
{
	if (!a || !b)
		return a == b;
	return uf_same(a->meta.name, b->meta.name) &&
	       uf_strings_equal(a->status.switch_ids, b->status.switch_ids);
}

static struct uf_strings copy_strings(struct uf_arena *arena, struct uf_strings strings)
{
	struct uf_strings copy = { 0 };

	UF_EACH (text, strings)
		uf_strings_add(arena, &copy, uf_strdup(arena, *text));
	return copy;
}

static void amend(struct uf_arena *arena, struct uf_placement *placement,
		  const struct uf_placement *found)
{
	placement->standing = found->standing;
	placement->fragile = found->fragile;
	placement->missing = copy_strings(arena, found->missing);
	placement->strays = copy_strings(arena, found->strays);
	placement->expected = copy_strings(arena, found->expected);
}

static struct uf_grouping *try_grouping(const struct uf_district *district,
					const struct uf_grouping *grouping, struct uf_hosts hosts)
{
	struct uf_grouping_input input = { .hosts = hosts, .previous_leaves = &grouping->leaves };
	struct uf_arena scratch = { 0 };

	UF_EACH (position, district->hosts) {
		const struct uf_placement *placement = &grouping->placements[*position];

		if (placement->group && placement->member == placement->group->status.nodes.items)
			UF_APPEND(&scratch, &input.previous, placement->group);
	}

	struct uf_grouping *trial = scratch.failed ? NULL : uf_group_hosts(&input);

	uf_arena_free(&scratch);
	return trial;
}

bool uf_district_regroup(const struct uf_district *district, struct uf_grouping *grouping,
			 struct uf_hosts hosts)
{
	if (++grouping->amendments > MOST_AMENDMENTS)
		return false;

	struct uf_grouping *trial = try_grouping(district, grouping, hosts);
	bool same = trial && trial->leaves.n == district->n_leaves &&
		    same_leaves(&trial->leaves, &grouping->leaves);

	for (size_t i = 0; same && i < hosts.n; i++)
		same = same_group(trial->placements[i].group,
				  grouping->placements[district->hosts.items[i]].group);
	for (size_t i = 0; same && i < hosts.n; i++)
		amend(&grouping->arena, &grouping->placements[district->hosts.items[i]],
		      &trial->placements[i]);
	uf_grouping_free(trial);
	return same && !grouping->arena.failed;
}
