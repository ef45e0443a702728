/* What carries over from the previous result: a dead switch's place, and a group's name. */

#include "common/base/text.h"
#include "common/derive/sorting.h"

#define NO_LEAF SIZE_MAX

/* A claim that 'fresh' replaces 'dead', and how many hosts make it. */
struct swap {
	size_t dead, fresh, votes;
	bool known; /* 'fresh' is not new, and may be an extra leaf that its hosts always had. */
};
struct swaps UF_LIST(struct swap);

static int compare_swap_leaves(const void *a, const void *b)
{
	const struct swap *x = a, *y = b;

	return UF_ORDER(x->dead, y->dead) ?: UF_ORDER(x->fresh, y->fresh);
}

static int compare_swap_votes(const void *a, const void *b)
{
	const struct swap *x = a, *y = b;

	int order = UF_ORDER(y->votes, x->votes) ?: UF_ORDER(x->known, y->known);

	return order ?: compare_swap_leaves(a, b);
}

static bool *find_grouped_leaves(struct sorting *sorting)
{
	bool *grouped = UF_NEW(&sorting->scratch, bool, sorting->leaves->n);

	for (size_t i = 0; grouped && i < sorting->pasts.n; i++)
		UF_EACH (leaf, sorting->pasts.items[i]->leaves)
			grouped[*leaf] = true;
	return grouped;
}

/* A host that has left only dead leaves of its group, and is on a leaf of no group, votes for a
 * swap. */
static void cast_votes(struct sorting *sorting, const struct entrant *entrant, const bool *grouped,
		       struct swaps *swaps)
{
	UF_EACH (leaf, entrant->past->leaves)
		if (sorting->leaves->items[*leaf].alive && !uf_leaf_set_has(entrant->leaves, *leaf))
			return;
	UF_EACH (dead, entrant->past->leaves) {
		if (uf_leaf_set_has(entrant->leaves, *dead))
			continue;
		UF_EACH (fresh, entrant->leaves)
			if (!grouped[*fresh] && sorting->leaves->items[*fresh].alive)
				UF_APPEND(
					&sorting->scratch, swaps,
					{ *dead, *fresh, 1, sorting->leaves->items[*fresh].known });
	}
}

static struct swaps count_votes(struct sorting *sorting, const bool *grouped)
{
	struct swaps swaps = { 0 };
	size_t distinct = 0;

	UF_EACH (entrant, sorting->entrants)
		if (entrant->past)
			cast_votes(sorting, entrant, grouped, &swaps);
	UF_SORT(swaps, compare_swap_leaves);
	UF_EACH (swap, swaps) {
		if (distinct && !compare_swap_leaves(swap, &swaps.items[distinct - 1]))
			swaps.items[distinct - 1].votes++;
		else
			swaps.items[distinct++] = *swap;
	}
	swaps.n = distinct;
	UF_SORT(swaps, compare_swap_votes);
	return swaps;
}

static void swap_leaf(struct sorting *sorting, struct uf_leaf_set *set, size_t dead, size_t fresh)
{
	uf_leaf_set_remove(set, dead);
	uf_leaf_set_add(&sorting->scratch, set, fresh);
}

static size_t find_abandoned(const struct sorting *sorting, struct uf_leaf_set set,
			     const bool *grouped)
{
	UF_EACH (leaf, set)
		if (!grouped[*leaf] && !sorting->leaves->items[*leaf].alive)
			return *leaf;
	return NO_LEAF;
}

/* A NIC that still waits on a replaced switch counts as on the one that its host lacks. This needs
 * no record of the swap, so it holds for however long the recabling takes. */
static void carry_over(struct sorting *sorting, struct entrant *entrant, const bool *grouped)
{
	UF_EACH (wanted, entrant->past->leaves) {
		size_t abandoned = find_abandoned(sorting, entrant->leaves, grouped);

		if (abandoned != NO_LEAF && !uf_leaf_set_has(entrant->leaves, *wanted)) {
			swap_leaf(sorting, &entrant->leaves, abandoned, *wanted);
			entrant->carried = true;
		}
	}
}

void uf_replace_dead_leaves(struct sorting *sorting)
{
	bool *grouped = find_grouped_leaves(sorting);

	if (!grouped)
		return;

	struct swaps swaps = count_votes(sorting, grouped);

	UF_EACH (swap, swaps) {
		if (!grouped[swap->dead] || grouped[swap->fresh])
			continue;
		grouped[swap->dead] = false;
		grouped[swap->fresh] = true;
		UF_EACH (past, sorting->pasts)
			if (uf_leaf_set_has((*past)->leaves, swap->dead))
				swap_leaf(sorting, &(*past)->leaves, swap->dead, swap->fresh);
	}
	UF_EACH (entrant, sorting->entrants)
		if (entrant->past)
			carry_over(sorting, entrant, grouped);
}

/* A group's claim to a past name. */
struct claim {
	struct cohort *group;
	struct past *past;
	bool same;
	size_t hosts, leaves;
};
struct claims UF_LIST(struct claim);

static int compare_claims(const void *a, const void *b)
{
	const struct claim *x = a, *y = b;
	int order = UF_ORDER(y->same, x->same);

	order = order ?: UF_ORDER(y->hosts, x->hosts);
	order = order ?: UF_ORDER(y->leaves, x->leaves);
	order = order ?: UF_ORDER(x->group->rank, y->group->rank);
	return order ?: strcmp(x->past->name, y->past->name);
}

static void lay_claim(struct sorting *sorting, struct claims *claims, struct cohort *group,
		      struct past *past)
{
	struct claim claim = { group, past, past->same == group, 0,
			       uf_leaf_set_shared(group->leaves, past->leaves) };

	UF_EACH (entrant, group->hosts)
		claim.hosts += entrant->past == past;
	if (claim.hosts || claim.leaves)
		UF_APPEND(&sorting->scratch, claims, claim);
}

static void inherit_names(struct sorting *sorting)
{
	struct claims claims = { 0 };

	UF_EACH (each, sorting->pasts) {
		struct past *past = *each;

		if (past->same && past->same->is_group) {
			lay_claim(sorting, &claims, past->same, past);
			continue;
		}
		UF_EACH (group, sorting->groups)
			if (!(*group)->existing)
				lay_claim(sorting, &claims, *group, past);
	}
	UF_SORT(claims, compare_claims);
	UF_EACH (claim, claims) {
		if (claim->past->heir || claim->group->name)
			continue;
		claim->past->heir = claim->group;
		claim->group->name = claim->past->name;
		claim->group->has_inherited = true;
	}
}

static const char *fresh_name(struct sorting *sorting, const struct cohort *group,
			      const struct uf_map *taken)
{
	struct uf_arena *arena = &sorting->scratch;
	struct uf_strings names = { 0 };

	UF_EACH (leaf, group->leaves)
		uf_strings_add(arena, &names, sorting->leaves->items[*leaf].name);
	uf_strings_make_set(&names);

	const char *name = uf_hash_name(arena, uf_strings_join(arena, names, ","));

	while (uf_map_find(taken, name))
		name = uf_hash_name(arena, name);
	return name;
}

void uf_name_groups(struct sorting *sorting)
{
	struct uf_map taken = { 0 };

	inherit_names(sorting);
	UF_EACH (group, sorting->groups)
		uf_map_set(&sorting->scratch, &taken, (*group)->name, NULL);
	UF_EACH (group, sorting->groups) {
		if (!(*group)->name)
			(*group)->name = fresh_name(sorting, *group, &taken);
		uf_map_set(&sorting->scratch, &taken, (*group)->name, NULL);
	}
	uf_map_clear(&taken, NULL);
}
