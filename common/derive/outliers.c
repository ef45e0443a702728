/* Which leaf sets are groups, and where the hosts of the others go. In the examples, 5×ABCD is five
 * hosts on the leaves A to D. */

#include "common/base/text.h"
#include "common/derive/sorting.h"

static int compare_rank(const void *a, const void *b)
{
	const struct cohort *x = *(struct cohort *const *)a, *y = *(struct cohort *const *)b;
	int order = UF_ORDER(y->hosts.n, x->hosts.n);

	order = order ?: UF_ORDER(y->existing, x->existing);
	order = order ?: UF_ORDER(y->leaves.n, x->leaves.n);
	return order ?: uf_leaf_set_compare(x->leaves, y->leaves);
}

/* Whether 'cohort' looks like a fault in 'group', if they have so many hosts. */
static bool is_outlier_of(const struct cohort *cohort, size_t hosts, const struct cohort *group,
			  size_t group_hosts)
{
	size_t shared = uf_leaf_set_shared(cohort->leaves, group->leaves);

	return shared && (hosts == 1 || group_hosts >= 3 * hosts ||
			  2 * shared > MAX(cohort->leaves.n, group->leaves.n));
}

static bool is_accepted(struct sorting *sorting, const struct entrant *entrant)
{
	struct uf_leaf_set accepted = { 0 };

	UF_EACH (id, entrant->host->spec.accepted_leaves)
		if (!uf_leaf_set_add_id(&sorting->scratch, &accepted, sorting->leaves, *id))
			return false;
	return !uf_leaf_set_compare(accepted, entrant->leaves);
}

/* Whether 'cohort' was a healthy part of 'group', and would break away or take over only because
 * one host has moved. In 3×AB + 2×ABC, one more cable to C must not condemn the two hosts left. */
static bool is_bound_to(struct sorting *sorting, const struct cohort *cohort,
			const struct cohort *group)
{
	bool covers = uf_leaf_set_shared(cohort->leaves, group->leaves) == group->leaves.n;
	size_t others = cohort->hosts.n - 1, tolerated = 0;

	UF_EACH (entrant, cohort->hosts)
		if (entrant->past && entrant->past->same == group)
			tolerated += covers || is_accepted(sorting, entrant);
	return tolerated >= others && others <= group->hosts.n &&
	       is_outlier_of(cohort, others, group, group->hosts.n + 1);
}

static bool is_bound(struct sorting *sorting, const struct cohort *cohort)
{
	if (cohort->existing || cohort->has_newcomer || cohort->hosts.n < 2)
		return false;
	/* At most one host comes from elsewhere, so one of any two knows the group. */
	for (size_t i = 0; i < 2; i++) {
		const struct cohort *group = cohort->hosts.items[i].past->same;

		if (group && is_bound_to(sorting, cohort, group))
			return true;
	}
	return false;
}

static bool is_outlier(const struct sorting *sorting, const struct cohort *cohort)
{
	UF_EACH (leaf, cohort->leaves) {
		UF_EACH (each, sorting->serving[*leaf]) {
			const struct cohort *group = *each;

			/* In 2×AB + 2×BC, a host that leaves AB must not condemn the other. Only
			 * new hosts can show that a group was an outlier all along. */
			if (cohort->existing && group->existing && !group->has_newcomer)
				continue;
			if (is_outlier_of(cohort, cohort->hosts.n, group, group->hosts.n))
				return true;
		}
	}
	return false;
}

static void found(struct sorting *sorting, struct cohort *cohort)
{
	cohort->is_group = true;
	cohort->rank = sorting->groups.n;
	UF_APPEND(&sorting->scratch, &sorting->groups, cohort);
	UF_EACH (leaf, cohort->leaves)
		UF_APPEND(&sorting->scratch, &sorting->serving[*leaf], cohort);
}

void uf_found_groups(struct sorting *sorting)
{
	struct cohort_refs free_cohorts = { 0 }, bound = { 0 };

	UF_EACH (cohort, sorting->cohorts)
		UF_APPEND(&sorting->scratch, is_bound(sorting, cohort) ? &bound : &free_cohorts,
			  cohort);
	UF_SORT(free_cohorts, compare_rank);
	UF_EACH (cohort, free_cohorts)
		if (!is_outlier(sorting, *cohort))
			found(sorting, *cohort);

	/* The group that a cohort is bound to may itself have become an outlier. */
	UF_SORT(bound, compare_rank);
	UF_EACH (cohort, bound) {
		bool touches_group = false;

		UF_EACH (leaf, (*cohort)->leaves)
			touches_group |= sorting->serving[*leaf].n > 0;
		if (!touches_group)
			found(sorting, *cohort);
	}
}

/* Returns the group that shares most leaves with 'leaves'. An outlier always has one. */
static struct cohort *nearest_group(const struct sorting *sorting, struct uf_leaf_set leaves)
{
	struct cohort *best = NULL;
	size_t most = 0;

	UF_EACH (leaf, leaves) {
		UF_EACH (group, sorting->serving[*leaf]) {
			size_t shared = uf_leaf_set_shared(leaves, (*group)->leaves);

			if (!best || shared > most ||
			    (shared == most && (*group)->rank < best->rank)) {
				best = *group;
				most = shared;
			}
		}
	}
	return best;
}

static struct cohort *home_of_outlier(const struct entrant *entrant, struct cohort *nearest)
{
	struct cohort *before = entrant->past ? entrant->past->heir : NULL;
	size_t shared = before ? uf_leaf_set_shared(entrant->leaves, before->leaves) : 0;

	/* A host that was seen before the rest of its group had no better place then. */
	if (nearest->has_newcomer && !nearest->has_inherited &&
	    uf_leaf_set_shared(entrant->leaves, nearest->leaves) > shared)
		return nearest;
	return shared ? before : nearest;
}

/* A group of one can be the result of one host's fault, and so condemns no host that was well. */
static bool is_others_leaf(const struct sorting *sorting, const struct entrant *entrant,
			   size_t leaf)
{
	const struct uf_condition *ready =
		uf_condition_find(entrant->host->verdict.conditions, UF_READY);
	bool was_well =
		ready && (ready->status == UF_TRUE || uf_same(ready->reason, UF_IN_MAINTENANCE));

	UF_EACH (group, sorting->serving[leaf])
		if ((*group)->hosts.n > 1 || !was_well)
			return true;
	return false;
}

static enum uf_standing standing_of_outlier(struct sorting *sorting, const struct entrant *entrant,
					    const struct cohort *group)
{
	size_t shared = uf_leaf_set_shared(entrant->leaves, group->leaves);

	if (is_accepted(sorting, entrant))
		return UF_TOLERATED;
	if (shared == entrant->leaves.n)
		return UF_MISSING_RAIL;
	if (shared < group->leaves.n)
		return UF_MISCABLED;
	UF_EACH (leaf, entrant->leaves)
		if (!uf_leaf_set_has(group->leaves, *leaf) &&
		    is_others_leaf(sorting, entrant, *leaf))
			return UF_MISCABLED;
	return UF_TOLERATED;
}

void uf_assign_members(struct sorting *sorting)
{
	UF_EACH (cohort, sorting->cohorts) {
		struct cohort *nearest =
			cohort->is_group ? cohort : nearest_group(sorting, cohort->leaves);

		for (size_t i = 0; nearest && i < cohort->hosts.n; i++) {
			struct entrant *entrant = &cohort->hosts.items[i];
			struct cohort *group =
				cohort->is_group ? cohort : home_of_outlier(entrant, nearest);

			entrant->placement->standing =
				group == cohort ? UF_REGULAR
						: standing_of_outlier(sorting, entrant, group);
			UF_APPEND(&sorting->scratch, &group->members, entrant);
		}
	}
}
