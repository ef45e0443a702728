/* What the leader knows of each host. A link that goes down or up is judged at once, and costs the
 * same on any fabric. */

#include <stdio.h>

#include "common/base/text.h"
#include "common/model/labels.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/lead/term.h"

/* Judging one host */

static const char *find_silent_source(struct uf_leader *leader, const struct record *record)
{
	const struct uf_condition *stale = uf_condition_find(record->verdict.conditions, UF_STALE);
	bool was_silent = stale && uf_same(stale->reason, UF_SOURCE_SILENT);

	/* The hook comes first, since nothing else tells that it is silent. */
	if (uf_source_find(&record->host->facts, UF_ETHERNET) &&
	    uf_liveness_lapsed(&leader->liveness, UF_HOST_LEASE_PREFIX, record->host->meta.name,
			       was_silent))
		return UF_ETHERNET;
	UF_EACH (source, record->host->facts.sources)
		if (!uf_same(source->name, UF_ETHERNET) &&
		    uf_liveness_lapsed(&leader->liveness, UF_FABRIC_LEASE_PREFIX, source->name,
				       was_silent))
			return source->name;
	return NULL;
}

static bool has_namesake(struct uf_leader *leader, const char *name)
{
	char lease_name[320];

	snprintf(lease_name, sizeof(lease_name), UF_CLASH_LEASE_PREFIX "%s", name);

	const struct uf_lease *lease = uf_cluster_get(leader->cluster, UF_LEASES, lease_name);

	return lease && lease->spec.holder &&
	       !uf_liveness_lapsed(&leader->liveness, UF_CLASH_LEASE_PREFIX, name, false);
}

static void report_health(const struct record *record, const struct uf_host_verdict *verdict)
{
	const struct uf_condition *was = uf_condition_find(record->verdict.conditions, UF_READY);
	const struct uf_condition *is = uf_condition_find(verdict->conditions, UF_READY);

	if (was && is && !uf_same(was->reason, is->reason))
		uf_log(UF_LOG_INFO, "%s: %s, was %s%s%s", record->host->meta.name, is->reason,
		       uf_or(was->reason, "unknown"), is->message ? ": " : "",
		       uf_or(is->message, ""));
}

static void follow_hold_down(struct uf_leader *leader, struct record *record, int64_t wall_ms)
{
	int64_t until_ms = record->verdict.hold_down.until_ms;

	if (!until_ms) {
		uf_map_remove(&leader->held_down, record->host->meta.name);
		return;
	}
	uf_leader_put(leader, &leader->held_down, record->host->meta.name, record);
	leader->timer_ms = MIN(leader->timer_ms, uf_monotonic_ms() + until_ms - wall_ms);
}

void uf_record_judge(struct uf_leader *leader, struct record *record)
{
	if (leader->broken || !record->placement)
		return;
	/* While its placement is out of date it can lose its label, and nothing else. */
	if (record->recabled &&
	    uf_labelling(&record->host->facts, &record->verdict) != UF_LABELS_HEALTHY)
		return;

	const struct uf_meta *node = uf_cluster_get(leader->cluster, UF_NODES, record->link.node);
	struct uf_arena arena = { 0 };
	struct uf_hearing hearing = {
		.facts = &record->host->facts,
		.before = &record->verdict,
		.placement = record->placement,
		.link = record->link,
		.clique = node ? uf_or(uf_pairs_get(node->labels, UF_LABEL_CLIQUE), NULL) : NULL,
		.silent_source = find_silent_source(leader, record),
		.has_namesake = has_namesake(leader, record->host->meta.name),
		.ceph_complaint = record->ceph_complaint,
		.alarm_complaint = uf_warden_complaint(leader, &arena, record->host->meta.name,
						       &record->verdict),
		.maintenance = uf_holds_complaint(&leader->foreman.holds, record->host->meta.name,
						  &record->verdict),
		.restore_delay_ms = leader->settings.restore_delay_ms,
		.now_ms = uf_wall_ms(),
	};
	struct uf_host_verdict verdict = uf_judge(&arena, &hearing);
	bool ready = uf_condition_holds(verdict.conditions, UF_READY);

	if (arena.failed) {
		leader->broken = true;
		uf_arena_free(&arena);
		return;
	}
	report_health(record, &verdict);
	uf_arena_free(&record->verdict_arena);
	record->verdict_arena = arena;
	record->verdict = verdict;
	follow_hold_down(leader, record, hearing.now_ms);

	if (node)
		uf_queue_add(&leader->nodes, node->name, !ready);
	uf_queue_add(&leader->hosts, record->host->meta.name, false);
	if (uf_placement_set_health(record->placement, ready))
		uf_queue_add(&leader->groups, record->placement->group->meta.name, false);
}

/* Records */

bool uf_is_published(const struct uf_host *host)
{
	return host && (host->facts.sources.n || host->facts.compute.n || host->facts.storage.n);
}

void uf_record_free(void *value)
{
	struct record *record = value;

	uf_arena_free(&record->verdict_arena);
	uf_arena_free(&record->ghost_arena);
	free(record);
}

void uf_record_add(struct uf_leader *leader, const struct uf_host *host)
{
	struct record *record = uf_map_make(&leader->records, host->meta.name, sizeof(*record));

	if (!record) {
		leader->broken = true;
		return;
	}
	record->host = host;
	record->verdict = host->verdict;
	uf_adopt(&record->verdict_arena, &uf_host_verdict_schema, &record->verdict);
	leader->broken |= record->verdict_arena.failed;
	uf_ask_to_regroup(leader);
}

static void update_record(struct uf_leader *leader, struct record *record,
			  const struct uf_host *host)
{
	if (record->is_ghost ||
	    uf_recabled(record->host, host, record->placement && record->placement->fragile)) {
		record->recabled = true;
		uf_leader_put(leader, &leader->recabled, host->meta.name, record);
		uf_settle_touch(&leader->settle, uf_monotonic_ms());
	}
	/* These decide whether the host can be a Node, which of two FabricNodes is, and how Ceph's
	 * servers compare. */
	if (record->is_ghost || !record->host->facts.compute.n != !host->facts.compute.n ||
	    !uf_equal(&uf_host_facts_schema,
		      &(struct uf_host_facts){ .sources = record->host->facts.sources },
		      &(struct uf_host_facts){ .sources = host->facts.sources }) ||
	    uf_ceph_names_changed(&record->host->facts, &host->facts))
		uf_ask_to_regroup(leader);
	record->host = host;
	record->is_ghost = false;
	uf_map_remove(&leader->ghosts, host->meta.name);
	uf_arena_free(&record->ghost_arena);
	uf_record_judge(leader, record);
}

/* A source can restore nothing while the cluster cannot be read, or while its fabric is held. */
int64_t uf_ghost_end(const struct uf_leader *leader, const struct record *record)
{
	if (!record->ghost_since_ms || !record->host)
		return 0;
	UF_EACH (source, record->host->facts.sources) {
		const struct uf_fabric *fabric =
			uf_cluster_get(leader->cluster, UF_FABRICS, source->name);

		if (fabric && uf_condition_holds(fabric->status.conditions, UF_HELD))
			return uf_monotonic_ms() + TIME_TO_RESTORE_MS;
	}
	return MAX(record->ghost_since_ms, leader->hosts.cache->current_since_ms) +
	       TIME_TO_RESTORE_MS;
}

static void make_ghost(struct uf_leader *leader, struct record *record, bool expected)
{
	struct uf_host *ghost = UF_NEW(&record->ghost_arena, struct uf_host, 1);

	uf_leader_put(leader, &leader->ghosts, record->host->meta.name, record);
	if (ghost) {
		*ghost = *record->host;
		uf_adopt(&record->ghost_arena, &uf_host_schema, ghost);
	}
	leader->broken |= record->ghost_arena.failed;
	record->host = ghost;
	record->is_ghost = true;
	record->ghost_since_ms = expected ? 0 : uf_monotonic_ms();
	leader->timer_ms = MIN(leader->timer_ms, uf_ghost_end(leader, record));
}

void uf_records_notice(struct uf_leader *leader, const char *name, const struct uf_host *host)
{
	struct record *record = uf_map_get(&leader->records, name);

	if (uf_is_published(host) && record)
		update_record(leader, record, host);
	else if (uf_is_published(host))
		uf_record_add(leader, host);
	else if (record && !record->is_ghost)
		make_ghost(leader, record, host || uf_node_was_deleted(&record->verdict));
	if (host)
		uf_queue_add(&leader->hosts, name, false);
	else
		leader->sweep_ms = MIN(leader->sweep_ms, uf_monotonic_ms() + TIME_TO_RESTORE_MS);
}

void uf_records_run_timers(struct uf_leader *leader, int64_t now_ms)
{
	leader->timer_ms = UF_NEVER;
	UF_MAP_EACH (each, &leader->ghosts) {
		int64_t end_ms = uf_ghost_end(leader, each->value);

		if (now_ms < end_ms)
			leader->timer_ms = MIN(leader->timer_ms, end_ms);
		else if (!leader->all_due)
			uf_ask_to_regroup(leader);
	}
	UF_MAP_EACH (each, &leader->held_down)
		uf_record_judge(leader, each->value);
}

/* Nodes that have lost their host */

void uf_orphan_add(struct uf_leader *leader, const char *node, const char *host)
{
	if (!uf_node_has_our_labels(leader, uf_cluster_get(leader->cluster, UF_NODES, node)) ||
	    uf_map_find(&leader->orphans, node))
		return;

	char *copy = strdup(host);

	if (!copy || uf_map_put(&leader->orphans, node, copy) < 0) {
		free(copy);
		leader->broken = true;
	}
}

void uf_orphan_remove(struct uf_leader *leader, const char *node)
{
	char *host = uf_map_remove(&leader->orphans, node);

	if (host)
		uf_queue_add(&leader->hosts, host, false);
	free(host);
}
