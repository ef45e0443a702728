/* Follows the caches, and decides when to derive. Whatever can change who belongs where, such as a
 * moved cable or a new Node, waits until such changes pause. */

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/lead/term.h"

enum { QUIET_MS = 500 };
#define LONGEST_WAIT_MS (15 * UF_SECOND)
#define LONGEST_PUBLISHING_MS (2 * UF_MINUTE)

/* Hearing of changes */

static void notice_node(struct uf_leader *leader, const char *name, const struct uf_meta *before,
			const struct uf_meta *after)
{
	struct record *owner = uf_map_get(&leader->owners, name);

	if (!uf_node_has_our_labels(leader, after))
		uf_orphan_remove(leader, name);
	if (!before) {
		char short_name[256] = "";

		/* Either may be the name of a hook that waits for this Node. */
		strncat(short_name, name, MIN(strcspn(name, "."), sizeof(short_name) - 1));
		uf_queue_add(&leader->hosts, name, false);
		uf_queue_add(&leader->hosts, short_name, false);
	}
	if (!before || !after)
		uf_ask_to_regroup(leader);
	else if (!uf_equal(&uf_node_schema, &(struct uf_meta){ .labels = before->labels },
			   &(struct uf_meta){ .labels = after->labels }) &&
		 owner)
		uf_record_judge(leader, owner);
	/* A write that met a newer version waits for this. */
	if (after && uf_map_find(&leader->nodes.jobs, name))
		uf_queue_add(&leader->nodes, name, false);
}

static void notice_clash(struct uf_leader *leader, const char *lease)
{
	const char *host = uf_after(lease, UF_CLASH_LEASE_PREFIX);
	struct record *record = uf_map_get(&leader->records, host);

	if (record)
		uf_record_judge(leader, record);
	if (host)
		uf_queue_add(&leader->heartbeats, lease, false);
}

static void notice_lease(struct uf_leader *leader, const char *name, const void *before)
{
	const char *host = uf_after(name, UF_HOST_LEASE_PREFIX);

	uf_liveness_notice(&leader->liveness, name);
	notice_clash(leader, name);
	/* A hook that has only just started makes its own FabricNode. */
	if (host && before && !uf_map_find(&leader->records, host)) {
		uf_queue_add(&leader->hosts, host, false);
		uf_queue_add(&leader->heartbeats, name, false);
	}
}

static void on_liveness_change(void *context, const char *lease)
{
	struct uf_leader *leader = context;
	struct record *record = uf_map_get(&leader->records, uf_after(lease, UF_HOST_LEASE_PREFIX));
	const char *fabric = uf_after(lease, UF_FABRIC_LEASE_PREFIX);

	if (record)
		uf_record_judge(leader, record);
	notice_clash(leader, lease);
	if (uf_same(lease, UF_SWITCHES_NAME))
		uf_warden_notice_follower(leader);
	if (!fabric)
		return;
	uf_queue_add(&leader->fabrics, fabric, false);
	UF_MAP_EACH (each, &leader->records)
		uf_record_judge(leader, each->value);
}

void uf_leader_notice(struct uf_leader *leader, const struct uf_kind *kind, const void *before,
		      const void *after)
{
	const char *name = ((const struct uf_meta *)(after ?: before))->name;

	if (uf_leader_is_broken(leader))
		return;
	uf_warden_notice(&leader->warden, kind, before, after);
	uf_foreman_notice(leader, kind, before, after);
	if (kind == &uf_host_kind)
		uf_records_notice(leader, name, after);
	else if (kind == &uf_node_kind)
		notice_node(leader, name, before, after);
	else if (kind == &uf_lease_kind)
		notice_lease(leader, name, before);
	else if (kind == &uf_group_kind)
		uf_queue_add(&leader->groups, name, false);
	else if (kind == &uf_switch_kind)
		uf_regroup_notice_switch(leader, before, after);
	else if (kind == &uf_fabric_kind)
		uf_regroup_notice_fabric(leader, before, after);
}

/* The term */

static int64_t regroup_due(const struct uf_leader *leader, bool more_coming)
{
	if (!leader->grouping && !more_coming)
		return 0;
	if (more_coming)
		return uf_settle_due(&leader->settle, LONGEST_PUBLISHING_MS, LONGEST_PUBLISHING_MS);
	return uf_settle_due(&leader->settle, QUIET_MS, LONGEST_WAIT_MS);
}

int64_t uf_leader_run(struct uf_leader *leader, bool more_coming, int64_t now_ms)
{
	if (uf_leader_is_broken(leader))
		return UF_NEVER;
	more_coming |= uf_fabric_is_arriving(leader);

	bool holds_read = uf_holds_update(leader);

	uf_liveness_run(&leader->liveness, now_ms);
	if (!leader->broken && now_ms >= leader->timer_ms)
		uf_records_run_timers(leader, now_ms);
	if (!leader->broken && now_ms >= regroup_due(leader, more_coming))
		uf_regroup(leader, now_ms);
	if (now_ms >= leader->sweep_ms) {
		leader->sweep_ms = UF_NEVER;
		uf_queue_all(&leader->hosts);
		uf_queue_all(&leader->groups);
		uf_queue_all(&leader->heartbeats);
	}
	if (leader->old_label_keys.n && leader->grouping && !leader->settings.dry_run &&
	    !uf_map_count(&leader->nodes.jobs)) {
		leader->old_label_keys.n = 0;
		uf_queue_all(&leader->groups);
	}

	int64_t alarms_ms = leader->grouping && !leader->broken && holds_read
				    ? uf_warden_run(leader, now_ms)
				    : UF_NEVER;
	int64_t drains_ms =
		leader->grouping && !leader->broken ? uf_foreman_run(leader, now_ms) : UF_NEVER;

	return MIN(MIN(MIN(leader->liveness.due_ms, leader->timer_ms), MIN(alarms_ms, drains_ms)),
		   MIN(leader->sweep_ms, regroup_due(leader, more_coming)));
}

static void recall_group(struct uf_leader *leader, const struct uf_group *group)
{
	const char *key = group->status.label_key;
	bool bereft = group->status.nodes.n;

	UF_EACH (member, group->status.nodes)
		bereft &= !uf_map_find(&leader->hosts.cache->objects, member->name);
	if (bereft)
		uf_leader_put(leader, &leader->bereft, group->meta.name, NULL);
	if (key && !uf_same(key, leader->settings.label_key) &&
	    !uf_strings_have(leader->old_label_keys, key))
		uf_strings_add(&leader->arena, &leader->old_label_keys,
			       uf_strdup(&leader->arena, key));
}

static void recall(struct uf_leader *leader)
{
	UF_MAP_EACH (each, &leader->hosts.cache->objects) {
		const struct uf_host *host = each->value;

		if (uf_is_published(host))
			uf_record_add(leader, host);
		else
			uf_orphan_add(leader, host->verdict.node_name, each->key);
	}
	UF_MAP_EACH (each, &leader->groups.cache->objects)
		recall_group(leader, each->value);
	UF_MAP_EACH (each, &leader->cluster->caches[UF_LEASES].objects)
		notice_lease(leader, each->key, each->value);
	uf_queue_all(&leader->fabrics);
	uf_ask_to_regroup(leader);
}

struct uf_leader *uf_leader_new(struct uf_cluster *cluster, const struct uf_derive_config *settings)
{
	struct uf_leader *leader = malloc(sizeof(*leader));

	if (!leader)
		return NULL;
	*leader = (struct uf_leader){
		.cluster = cluster,
		.settings = *settings,
		.began_ms = uf_monotonic_ms(),
		.hosts = uf_cluster_queue(cluster, UF_HOSTS, uf_plan_verdict, leader),
		.groups = uf_cluster_queue(cluster, UF_GROUPS, uf_plan_group, leader),
		.nodes = uf_cluster_queue(cluster, UF_NODES, uf_plan_labels, leader),
		.switches = uf_cluster_queue(cluster, UF_SWITCHES, uf_plan_tier, leader),
		.fabrics = uf_cluster_queue(cluster, UF_FABRICS, uf_plan_fabric_condition, leader),
		.heartbeats = uf_cluster_queue(cluster, UF_LEASES, uf_plan_heartbeat, leader),
		.liveness = { &cluster->caches[UF_LEASES], on_liveness_change, .context = leader },
	};
	leader->settings.label_key = uf_strdup(&leader->arena, settings->label_key);
	uf_warden_open(leader);
	uf_foreman_open(leader);
	recall(leader);
	if (!uf_leader_is_broken(leader))
		return leader;
	uf_leader_free(leader);
	return NULL;
}

void uf_leader_free(struct uf_leader *leader)
{
	if (!leader)
		return;
	uf_queue_clear(&leader->hosts);
	uf_queue_clear(&leader->groups);
	uf_queue_clear(&leader->nodes);
	uf_queue_clear(&leader->switches);
	uf_queue_clear(&leader->fabrics);
	uf_queue_clear(&leader->heartbeats);
	uf_warden_close(&leader->warden);
	uf_foreman_close(&leader->foreman);
	uf_liveness_close(&leader->liveness);
	uf_map_clear(&leader->records, uf_record_free);
	uf_map_clear(&leader->held_down, NULL);
	uf_map_clear(&leader->ghosts, NULL);
	uf_map_clear(&leader->recabled, NULL);
	uf_map_clear(&leader->bereft, NULL);
	uf_map_clear(&leader->owners, NULL);
	uf_map_clear(&leader->tiers, NULL);
	uf_map_clear(&leader->orphans, free);
	uf_grouping_free(leader->grouping);
	uf_arena_free(&leader->links_arena);
	uf_arena_free(&leader->arena);
	free(leader);
}

bool uf_leader_is_broken(const struct uf_leader *leader)
{
	return leader->broken || leader->arena.failed || leader->hosts.overflowed ||
	       leader->groups.overflowed || leader->nodes.overflowed ||
	       leader->switches.overflowed || leader->fabrics.overflowed ||
	       uf_warden_is_broken(&leader->warden) || uf_foreman_is_broken(&leader->foreman);
}

size_t uf_leader_backlog(const struct uf_leader *leader, const struct uf_error **problem)
{
	size_t backlog = leader->settle.pending + uf_map_count(&leader->held_down);

	backlog += uf_queue_pending(&leader->hosts, problem);
	backlog += uf_queue_pending(&leader->groups, problem);
	backlog += uf_queue_pending(&leader->nodes, problem);
	backlog += uf_queue_pending(&leader->switches, problem);
	return backlog + uf_queue_pending(&leader->fabrics, problem);
}
