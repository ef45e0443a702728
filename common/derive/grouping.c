/* Sorts hosts into cohorts, has the rules applied, and writes out the result. */

#include "common/derive/grouping.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/derive/districts.h"
#include "common/derive/sorting.h"

const char *uf_hash_name(struct uf_arena *arena, const char *text)
{
	return text ? uf_sprintf(arena, "%016" PRIx64, uf_text_digest(text)) : NULL;
}

bool uf_is_group_name(const char *text)
{
	return text && strspn(text, "0123456789abcdef") == 16 && !text[16];
}

bool uf_nic_is_discovering(const struct uf_nic *nic)
{
	return nic->state == UF_UP && !nic->neighbor.switch_id &&
	       (nic->lldp == UF_LLDP_DISCOVERING || nic->lldp == UF_LLDP_UNREADABLE);
}

static bool same_cable(const struct uf_nic *a, const struct uf_nic *b, bool fragile)
{
	return b && uf_same(a->neighbor.switch_id, b->neighbor.switch_id) &&
	       uf_same(a->neighbor.hostname, b->neighbor.hostname) &&
	       uf_same(a->neighbor.mgmt_ip, b->neighbor.mgmt_ip) &&
	       uf_nic_is_discovering(a) == uf_nic_is_discovering(b) &&
	       (!fragile || a->state == b->state);
}

bool uf_recabled(const struct uf_host *before, const struct uf_host *after, bool fragile)
{
	const struct uf_host_facts compute = { .compute = after->facts.compute };

	if (before->facts.compute.n != after->facts.compute.n ||
	    !uf_strings_equal(before->spec.accepted_leaves, after->spec.accepted_leaves))
		return true;
	UF_EACH (nic, before->facts.compute)
		if (!same_cable(nic, uf_nic_find(&compute, nic->fabric, nic->name), fragile))
			return true;
	return false;
}

/* Gathering */

static struct past *past_named(struct sorting *sorting, struct uf_map *by_name, const char *name)
{
	struct past *past = uf_map_get(by_name, name);

	/* The name would become a label, and a host can write its own status. */
	if (past || !uf_is_group_name(name) || !(past = UF_NEW(&sorting->scratch, struct past, 1)))
		return past;
	past->name = name;
	UF_APPEND(&sorting->scratch, &sorting->pasts, past);
	uf_map_set(&sorting->scratch, by_name, name, past);
	return past;
}

static void admit(struct sorting *sorting, struct entrant entrant)
{
	UF_EACH (nic, entrant.host->facts.compute) {
		if (!entrant.past && uf_nic_is_discovering(nic))
			return;
		uf_leaf_set_add_id(&sorting->scratch, &entrant.leaves, sorting->leaves,
				   nic->neighbor.switch_id);
	}
	if (entrant.leaves.n)
		UF_APPEND(&sorting->scratch, &sorting->entrants, entrant);
}

static void gather(struct sorting *sorting, const struct uf_grouping_input *input,
		   struct uf_placement *placements)
{
	struct uf_map pasts = { 0 };

	UF_EACH (group, input->previous) {
		struct past *past = past_named(sorting, &pasts, (*group)->meta.name);

		for (size_t i = 0; past && i < (*group)->status.switch_ids.n; i++)
			uf_leaf_set_add_id(&sorting->scratch, &past->leaves, sorting->leaves,
					   (*group)->status.switch_ids.items[i]);
	}
	UF_EACH (host, input->hosts)
		admit(sorting, (struct entrant){
				       .host = host,
				       .placement = &placements[host - input->hosts.items],
				       .past = past_named(sorting, &pasts, host->verdict.group),
			       });
	uf_map_clear(&pasts, NULL);
}

static int compare_entrants(const void *a, const void *b)
{
	const struct entrant *x = a, *y = b;

	return uf_leaf_set_compare(x->leaves, y->leaves) ?: uf_meta_compare(x->host, y->host);
}

static int compare_with_cohort(const void *leaves, const void *cohort)
{
	return uf_leaf_set_compare(*(const struct uf_leaf_set *)leaves,
				   ((const struct cohort *)cohort)->leaves);
}

static void form_cohorts(struct sorting *sorting)
{
	struct cohort *cohort = NULL;

	UF_SORT(sorting->entrants, compare_entrants);
	UF_EACH (entrant, sorting->entrants) {
		if (!cohort || uf_leaf_set_compare(cohort->leaves, entrant->leaves)) {
			cohort = UF_PUSH(&sorting->scratch, &sorting->cohorts);
			if (!cohort)
				return;
			cohort->leaves = entrant->leaves;
			cohort->hosts.items = entrant;
		}
		cohort->hosts.n++;
		cohort->has_newcomer |= !entrant->past;
	}
	UF_EACH (past, sorting->pasts) {
		(*past)->same = UF_SEARCH(sorting->cohorts, &(*past)->leaves, compare_with_cohort);
		if ((*past)->same)
			(*past)->same->existing = true;
	}
}

/* Writing out */

struct leaf_refs UF_LIST(const struct uf_leaf *);

static int compare_leaf_names(const void *a, const void *b)
{
	const struct uf_leaf *x = *(const struct uf_leaf *const *)a;
	const struct uf_leaf *y = *(const struct uf_leaf *const *)b;

	return strcmp(x->name, y->name) ?: strcmp(x->id, y->id);
}

static int compare_member_names(const void *a, const void *b)
{
	const struct entrant *x = *(struct entrant *const *)a, *y = *(struct entrant *const *)b;

	return uf_text_compare_natural(x->host->meta.name, y->host->meta.name);
}

static int compare_group_names(const void *a, const void *b)
{
	return strcmp((*(struct cohort *const *)a)->name, (*(struct cohort *const *)b)->name);
}

static bool most_have_neighbor(const struct cohort *group, const struct uf_nic *nic)
{
	size_t have = 0;

	UF_EACH (member, group->members) {
		const struct uf_nic *twin =
			uf_nic_find(&(*member)->host->facts, nic->fabric, nic->name);

		have += twin && twin->neighbor.switch_id;
	}
	return 2 * have > group->members.n;
}

static void note_expected(struct uf_arena *arena, const struct cohort *group,
			  const struct entrant *member, struct uf_nics nics)
{
	UF_EACH (nic, nics)
		if (!nic->neighbor.switch_id && most_have_neighbor(group, nic))
			uf_strings_add(arena, &member->placement->expected,
				       uf_strdup(arena, nic->name));
}

static void note_differences(struct uf_grouping *result, const struct cohort *group,
			     const struct entrant *member)
{
	struct uf_placement *placement = member->placement;
	const struct uf_leaf *leaves = result->leaves.items;
	struct uf_arena *arena = &result->arena;

	UF_EACH (leaf, group->leaves)
		if (!uf_leaf_set_has(member->leaves, *leaf))
			uf_strings_add(arena, &placement->missing, leaves[*leaf].name);
	uf_strings_make_set(&placement->missing);
	UF_EACH (nic, member->host->facts.compute) {
		const struct uf_leaf *leaf =
			uf_map_get(&result->leaves.by_id, nic->neighbor.switch_id);

		if (leaf && !uf_leaf_set_has(group->leaves, leaf - leaves))
			uf_strings_add(arena, &placement->strays, uf_strdup(arena, nic->name));
	}
}

static void write_members(struct uf_grouping *result, struct cohort *cohort, struct uf_group *group)
{
	struct uf_member *line = UF_NEW(&result->arena, struct uf_member, cohort->members.n);
	bool fragile = false;

	if (!line)
		return;
	group->status.nodes = (struct uf_members){ .items = line, .n = cohort->members.n };
	group->status.total_nodes = cohort->members.n;
	UF_SORT(cohort->members, compare_member_names);
	UF_EACH (member, cohort->members)
		fragile |= (*member)->carried || (*member)->placement->standing == UF_MISCABLED;
	UF_EACH (each, cohort->members) {
		const struct entrant *member = *each;

		line->name = uf_strdup(&result->arena, member->host->meta.name);
		member->placement->group = group;
		member->placement->member = line++;
		member->placement->fragile = fragile;
		note_expected(&result->arena, cohort, member, member->host->facts.compute);
		note_expected(&result->arena, cohort, member, member->host->facts.storage);
		if (member->placement->standing != UF_REGULAR)
			note_differences(result, cohort, member);
	}
}

static void write_groups(struct sorting *sorting, struct uf_grouping *result)
{
	struct uf_arena *arena = &result->arena;

	result->groups.items = UF_NEW(arena, struct uf_group, sorting->groups.n);
	UF_SORT(sorting->groups, compare_group_names);
	for (size_t i = 0; result->groups.items && i < sorting->groups.n; i++) {
		struct uf_group *group = &result->groups.items[result->groups.n++];
		struct cohort *cohort = sorting->groups.items[i];
		struct leaf_refs leaves = { 0 };

		group->meta.name = uf_strdup(arena, cohort->name);
		UF_EACH (leaf, cohort->leaves)
			UF_APPEND(&sorting->scratch, &leaves, &result->leaves.items[*leaf]);
		UF_SORT(leaves, compare_leaf_names);
		UF_EACH (leaf, leaves) {
			uf_strings_add(arena, &group->status.switches, (*leaf)->name);
			uf_strings_add(arena, &group->status.switch_ids, (*leaf)->id);
		}
		write_members(result, cohort, group);
	}
}

static int sort_hosts(struct sorting *sorting, const struct uf_grouping_input *input,
		      struct uf_grouping *result)
{
	static void (*const steps[])(struct sorting *) = {
		uf_replace_dead_leaves, form_cohorts,	   uf_found_groups,
		uf_name_groups,		uf_assign_members,
	};

	result->placements = UF_NEW(&result->arena, struct uf_placement, input->hosts.n);
	sorting->serving = UF_NEW(&sorting->scratch, struct cohort_refs, result->leaves.n);
	if (!result->placements || !sorting->serving)
		return -1;
	gather(sorting, input, result->placements);
	for (size_t i = 0; i < UF_COUNT(steps) && !sorting->scratch.failed; i++)
		steps[i](sorting);
	if (!sorting->scratch.failed)
		write_groups(sorting, result);
	uf_draw_districts(result, input->hosts);
	return sorting->scratch.failed || result->arena.failed ? -1 : 0;
}

struct uf_grouping *uf_group_hosts(const struct uf_grouping_input *input)
{
	struct uf_grouping *result = calloc(1, sizeof(*result));

	if (!result)
		return NULL;

	struct sorting sorting = { .leaves = &result->leaves };

	if (uf_leaves_identify(&result->arena, input->hosts, input->previous,
			       input->previous_leaves, &result->leaves) < 0 ||
	    sort_hosts(&sorting, input, result) < 0) {
		uf_grouping_free(result);
		result = NULL;
	}
	uf_arena_free(&sorting.scratch);
	return result;
}

void uf_grouping_free(struct uf_grouping *grouping)
{
	if (!grouping)
		return;
	uf_map_clear(&grouping->leaves.by_id, NULL);
	uf_arena_free(&grouping->arena);
	free(grouping);
}

bool uf_placement_set_health(const struct uf_placement *placement, bool healthy)
{
	if (!placement->group || placement->member->healthy == healthy)
		return false;

	struct uf_group_status *status = &placement->group->status;

	placement->member->healthy = healthy;
	status->healthy_nodes += healthy ? 1 : -1;
	status->healthy = status->healthy_nodes == status->total_nodes;
	return true;
}
