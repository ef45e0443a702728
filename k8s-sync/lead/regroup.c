/* Deriving who belongs where: for the hosts around a moved cable if that will do, and else for all
 * hosts together. */

#include "common/base/text.h"
#include "common/derive/districts.h"
#include "common/derive/tiers.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/lead/term.h"

void uf_ask_to_regroup(struct uf_leader *leader)
{
	leader->all_due = true;
	uf_settle_touch(&leader->settle, uf_monotonic_ms());
}

void uf_regroup_notice_switch(struct uf_leader *leader, const struct uf_switch *before,
			      const struct uf_switch *after)
{
	if (!before || !after || uf_switch_recabled(before, after))
		uf_ask_to_regroup(leader);
	if (after)
		uf_queue_add(&leader->switches, after->meta.name, false);
}

void uf_regroup_notice_fabric(struct uf_leader *leader, const struct uf_fabric *before,
			      const struct uf_fabric *after)
{
	const char *name = (after ?: before)->meta.name;

	uf_queue_add(&leader->fabrics, name, false);
	if (uf_strings_have(leader->incomplete, name) &&
	    !(before && after &&
	      uf_equal(&uf_fabric_status_schema, &before->status, &after->status)))
		uf_ask_to_regroup(leader);
}

/* A publisher creates its Fabric first, and fills it in last. */
bool uf_fabric_is_arriving(const struct uf_leader *leader)
{
	UF_MAP_EACH (each, &leader->fabrics.cache->objects) {
		const struct uf_fabric_status *status = &((struct uf_fabric *)each->value)->status;

		if (!status->publisher && !uf_condition_holds(status->conditions, UF_STALE))
			return true;
	}
	return false;
}

/* Those that have fewer SwitchEndpoints than their publisher counted, or that lack the count. */
static struct uf_strings find_incomplete(const struct uf_leader *leader, struct uf_arena *arena,
					 const struct uf_tiers_input *input)
{
	enum { MOST_MISSING = 64 }; /* A host can name any number of sources. */
	struct uf_strings incomplete = { 0 };

	UF_EACH (host, input->hosts)
		UF_EACH (source, host->facts.sources)
			if (incomplete.n < MOST_MISSING && !uf_same(source->name, UF_ETHERNET) &&
			    !uf_cluster_get(leader->cluster, UF_FABRICS, source->name) &&
			    !uf_strings_have(incomplete, source->name))
				uf_strings_add(arena, &incomplete, uf_strdup(arena, source->name));
	UF_MAP_EACH (each, &leader->fabrics.cache->objects) {
		const struct uf_fabric *fabric = each->value;
		int64_t stored = 0;

		UF_EACH (device, input->switches)
			stored += uf_same((*device)->status.fabric, each->key);
		if (!fabric->status.publisher || stored < fabric->status.counts.switches)
			uf_strings_add(arena, &incomplete, uf_strdup(arena, each->key));
	}
	return incomplete;
}

static void find_tiers(struct uf_leader *leader, struct uf_arena *scratch, struct uf_hosts hosts)
{
	struct uf_tiers_input input = { .hosts = hosts };

	UF_MAP_EACH (each, &leader->switches.cache->objects)
		UF_APPEND(scratch, &input.switches, each->value);
	input.incomplete = find_incomplete(leader, &leader->grouping->arena, &input);
	leader->incomplete = input.incomplete;

	struct uf_switch_verdict *verdicts = uf_derive_tiers(&input, leader->grouping);

	leader->broken |= !verdicts || scratch->failed;
	for (size_t i = 0; !leader->broken && i < input.switches.n; i++)
		uf_leader_put(leader, &leader->tiers, input.switches.items[i]->meta.name,
			      &verdicts[i]);
}

/* The host as the pure functions take it. */
static struct uf_host as_judged(const struct record *record)
{
	struct uf_host host = *record->host;

	host.verdict = record->verdict;
	return host;
}

/* Returns the records that live on, in 'arena', and sets 'hosts' to them, in 'scratch'. */
static struct records gather(struct uf_leader *leader, struct uf_arena *arena,
			     struct uf_arena *scratch, struct uf_hosts *hosts, int64_t now_ms)
{
	struct records records = { 0 };

	uf_map_clear(&leader->owners, NULL);
	hosts->items = UF_NEW(scratch, struct uf_host, uf_map_count(&leader->records));
	UF_MAP_EACH (each, &leader->records) {
		struct record *record = each->value;

		if (record->is_ghost && now_ms >= uf_ghost_end(leader, record)) {
			uf_orphan_add(leader, record->verdict.node_name, each->key);
			uf_queue_add(&leader->hosts, each->key, false);
			uf_liveness_forget(&leader->liveness, UF_HOST_LEASE_PREFIX, each->key);
			uf_map_remove(&leader->held_down, each->key);
			uf_map_remove(&leader->ghosts, each->key);
			uf_record_free(uf_map_remove(&leader->records, each->key));
		} else if (hosts->items) {
			UF_APPEND(arena, &records, record);
			hosts->items[hosts->n++] = as_judged(record);
		}
	}
	return records;
}

static struct uf_grouping *group(struct uf_leader *leader, struct uf_arena *arena,
				 struct uf_hosts hosts)
{
	struct uf_grouping_input input = { .hosts = hosts };

	if (leader->grouping) {
		input.previous_leaves = &leader->grouping->leaves;
		UF_EACH (each, leader->grouping->groups)
			UF_APPEND(arena, &input.previous, each);
	}
	UF_MAP_EACH (each, &leader->groups.cache->objects)
		if (!leader->grouping || uf_map_find(&leader->bereft, each->key))
			UF_APPEND(arena, &input.previous, each->value);
	return arena->failed ? NULL : uf_group_hosts(&input);
}

static void regroup_all(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_arena scratch = { 0 }, links_arena = { 0 };
	struct uf_hosts hosts = { 0 };
	struct records records = gather(leader, &links_arena, &scratch, &hosts, now_ms);
	struct uf_link *links = uf_link_hosts(&links_arena, hosts, &leader->cluster->nodes);
	const char **complaints = uf_compare_ceph_names(&links_arena, hosts);
	struct uf_grouping *grouping = links && complaints ? group(leader, &scratch, hosts) : NULL;

	uf_grouping_free(leader->grouping);
	uf_arena_free(&leader->links_arena);
	leader->grouping = grouping;
	leader->links_arena = links_arena;
	leader->placed = records;
	leader->broken |= !grouping;
	leader->incomplete.n = 0;
	uf_map_clear(&leader->tiers, NULL);
	if (grouping)
		find_tiers(leader, &scratch, hosts);

	for (size_t i = 0; grouping && i < records.n; i++) {
		struct record *record = records.items[i];

		record->placement = &grouping->placements[i];
		record->link = links[i];
		record->ceph_complaint = complaints[i];
		record->recabled = false;
		if (record->link.node)
			uf_leader_put(leader, &leader->owners, record->link.node, record);
		if (!uf_same(record->link.node, record->verdict.node_name))
			uf_orphan_add(leader, record->verdict.node_name, record->host->meta.name);
		uf_record_judge(leader, record);
	}
	UF_MAP_EACH (each, &leader->orphans) {
		if (uf_map_find(&leader->owners, each->key))
			uf_orphan_remove(leader, each->key);
		else
			uf_queue_add(&leader->nodes, each->key, true);
	}
	for (size_t i = 0; grouping && i < grouping->groups.n; i++) {
		uf_map_remove(&leader->bereft, grouping->groups.items[i].meta.name);
		uf_queue_add(&leader->groups, grouping->groups.items[i].meta.name, false);
	}
	uf_queue_all(&leader->groups);
	uf_queue_all(&leader->hosts);
	uf_queue_all(&leader->switches);
	uf_arena_free(&scratch);
}

/* Returns false if that does not suffice. */
static bool regroup_district(struct uf_leader *leader, struct uf_arena *scratch)
{
	struct uf_grouping *grouping = leader->grouping;
	struct uf_district district = { 0 };
	struct uf_hosts hosts = { 0 };

	UF_MAP_EACH (each, &leader->recabled) {
		const struct record *record = each->value;

		if (!uf_district_add(&district, grouping, record->placement - grouping->placements,
				     record->host))
			return false;
	}
	uf_district_list(scratch, &district, grouping);
	UF_EACH (position, district.hosts)
		UF_APPEND(scratch, &hosts, as_judged(leader->placed.items[*position]));
	if (scratch->failed || !uf_district_regroup(&district, grouping, hosts))
		return false;
	UF_EACH (position, district.hosts) {
		leader->placed.items[*position]->recabled = false;
		uf_record_judge(leader, leader->placed.items[*position]);
	}
	return true;
}

void uf_regroup(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_arena scratch = { 0 };

	if (leader->all_due || !regroup_district(leader, &scratch))
		regroup_all(leader, now_ms);
	uf_arena_free(&scratch);
	uf_map_clear(&leader->recabled, NULL);
	leader->settle = (struct uf_settle){ 0 };
	leader->all_due = false;
}
