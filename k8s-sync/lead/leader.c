/* A link that goes down or up is judged at once, and costs the same on any fabric. Whatever can
 * change who belongs where, such as a moved cable or a new Node, waits until such changes pause and
 * is then derived for all hosts together. */

#include "common/base/text.h"
#include "common/model/labels.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/lead/term.h"

enum { QUIET_MS = 500 };
#define LONGEST_WAIT_MS (15 * UF_SECOND)
#define LONGEST_PUBLISHING_MS (2 * UF_MINUTE)

struct records UF_LIST(struct record *);

static void put(struct uf_leader *leader, struct uf_map *map, const char *key, void *value)
{
	leader->broken |= uf_map_put(map, key, value) < 0;
}

static void ask_to_regroup(struct uf_leader *leader)
{
	uf_settle_touch(&leader->settle, uf_monotonic_ms());
}

static void queue_all(struct uf_queue *queue)
{
	UF_MAP_EACH (each, &queue->cache->objects)
		uf_queue_add(queue, each->key, false);
}

/* Judging one host */

static const char *find_silent_source(struct uf_leader *leader, const struct record *record)
{
	const struct uf_condition *stale = uf_condition_find(record->verdict.conditions, UF_STALE);
	bool was_silent = stale && uf_same(stale->reason, UF_SOURCE_SILENT);

	UF_EACH (source, record->host->facts.sources) {
		bool is_hook = uf_same(source->name, UF_ETHERNET);

		if (uf_liveness_lapsed(&leader->liveness,
				       is_hook ? UF_HOST_LEASE_PREFIX : UF_FABRIC_LEASE_PREFIX,
				       is_hook ? record->host->meta.name : source->name,
				       was_silent))
			return source->name;
	}
	return NULL;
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
	put(leader, &leader->held_down, record->host->meta.name, record);
	leader->timer_ms = MIN(leader->timer_ms, uf_monotonic_ms() + until_ms - wall_ms);
}

static void judge(struct uf_leader *leader, struct record *record)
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

static bool is_published(const struct uf_host *host)
{
	return host && (host->facts.sources.n || host->facts.compute.n || host->facts.storage.n);
}

static void free_record(void *value)
{
	struct record *record = value;

	uf_arena_free(&record->verdict_arena);
	uf_arena_free(&record->ghost_arena);
	free(record);
}

static void add_record(struct uf_leader *leader, const struct uf_host *host)
{
	struct record *record = calloc(1, sizeof(*record));

	if (!record || uf_map_put(&leader->records, host->meta.name, record) < 0) {
		free(record);
		leader->broken = true;
		return;
	}
	record->host = host;
	record->verdict = host->verdict;
	uf_adopt(&record->verdict_arena, &uf_host_verdict_schema, &record->verdict);
	leader->broken |= record->verdict_arena.failed;
	ask_to_regroup(leader);
}

static void update_record(struct uf_leader *leader, struct record *record,
			  const struct uf_host *host)
{
	if (record->is_ghost ||
	    uf_recabled(record->host, host, record->placement && record->placement->fragile)) {
		record->recabled = true;
		ask_to_regroup(leader);
	}
	/* This decides whether the host can be a Node, and which of two FabricNodes is. */
	if (!uf_equal(&uf_host_facts_schema,
		      &(struct uf_host_facts){ .sources = record->host->facts.sources },
		      &(struct uf_host_facts){ .sources = host->facts.sources }))
		ask_to_regroup(leader);
	record->host = host;
	record->is_ghost = false;
	uf_arena_free(&record->ghost_arena);
	judge(leader, record);
}

/* A source can restore nothing while the cluster cannot be read, or while its fabric is held. */
static int64_t ghost_end(const struct uf_leader *leader, const struct record *record)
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

	if (ghost) {
		*ghost = *record->host;
		uf_adopt(&record->ghost_arena, &uf_host_schema, ghost);
	}
	leader->broken |= record->ghost_arena.failed;
	record->host = ghost;
	record->is_ghost = true;
	record->ghost_since_ms = expected ? 0 : uf_monotonic_ms();
	leader->timer_ms = MIN(leader->timer_ms, ghost_end(leader, record));
}

static void add_orphan(struct uf_leader *leader, const char *node, const char *host)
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

static void remove_orphan(struct uf_leader *leader, const char *node)
{
	char *host = uf_map_remove(&leader->orphans, node);

	if (host)
		uf_queue_add(&leader->hosts, host, false);
	free(host);
}

/* Regrouping */

/* Returns the records that live on, and sets 'hosts' to them as the pure functions take them. */
static struct records gather(struct uf_leader *leader, struct uf_arena *arena,
			     struct uf_hosts *hosts, int64_t now_ms)
{
	struct records records = { 0 };

	uf_map_clear(&leader->owners, NULL);
	hosts->items = UF_NEW(arena, struct uf_host, uf_map_count(&leader->records));
	UF_MAP_EACH (each, &leader->records) {
		struct record *record = each->value;

		if (record->is_ghost && now_ms >= ghost_end(leader, record)) {
			add_orphan(leader, record->verdict.node_name, each->key);
			uf_queue_add(&leader->hosts, each->key, false);
			uf_liveness_forget(&leader->liveness, UF_HOST_LEASE_PREFIX, each->key);
			uf_map_remove(&leader->held_down, each->key);
			free_record(uf_map_remove(&leader->records, each->key));
		} else if (hosts->items) {
			UF_APPEND(arena, &records, record);
			hosts->items[hosts->n] = *record->host;
			hosts->items[hosts->n++].verdict = record->verdict;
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

static void regroup(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_arena scratch = { 0 }, links_arena = { 0 };
	struct uf_hosts hosts = { 0 };
	struct records records = gather(leader, &scratch, &hosts, now_ms);
	struct uf_link *links = uf_link_hosts(&links_arena, hosts, &leader->cluster->nodes);
	struct uf_grouping *grouping = links ? group(leader, &scratch, hosts) : NULL;

	leader->settle = (struct uf_settle){ 0 };
	uf_grouping_free(leader->grouping);
	uf_arena_free(&leader->links_arena);
	leader->grouping = grouping;
	leader->links_arena = links_arena;
	leader->broken |= !grouping;

	for (size_t i = 0; grouping && i < records.n; i++) {
		struct record *record = records.items[i];

		record->placement = &grouping->placements[i];
		record->link = links[i];
		record->recabled = false;
		if (record->link.node)
			put(leader, &leader->owners, record->link.node, record);
		if (!uf_same(record->link.node, record->verdict.node_name))
			add_orphan(leader, record->verdict.node_name, record->host->meta.name);
		judge(leader, record);
	}
	UF_MAP_EACH (each, &leader->orphans) {
		if (uf_map_find(&leader->owners, each->key))
			remove_orphan(leader, each->key);
		else
			uf_queue_add(&leader->nodes, each->key, true);
	}
	for (size_t i = 0; grouping && i < grouping->groups.n; i++) {
		uf_map_remove(&leader->bereft, grouping->groups.items[i].meta.name);
		uf_queue_add(&leader->groups, grouping->groups.items[i].meta.name, false);
	}
	queue_all(&leader->groups);
	queue_all(&leader->hosts);
	uf_arena_free(&scratch);
}

/* Hearing of changes */

static void notice_host(struct uf_leader *leader, const char *name, const struct uf_host *host)
{
	struct record *record = uf_map_get(&leader->records, name);

	if (is_published(host) && record)
		update_record(leader, record, host);
	else if (is_published(host))
		add_record(leader, host);
	else if (record && !record->is_ghost)
		make_ghost(leader, record, host || uf_node_was_deleted(&record->verdict));
	if (host)
		uf_queue_add(&leader->hosts, name, false);
	else
		leader->sweep_ms = MIN(leader->sweep_ms, uf_monotonic_ms() + TIME_TO_RESTORE_MS);
}

static void notice_node(struct uf_leader *leader, const char *name, const struct uf_meta *before,
			const struct uf_meta *after)
{
	struct record *owner = uf_map_get(&leader->owners, name);

	if (!uf_node_has_our_labels(leader, after))
		remove_orphan(leader, name);
	if (!before) {
		char short_name[256] = "";

		/* Either may be the name of a hook that waits for this Node. */
		strncat(short_name, name, MIN(strcspn(name, "."), sizeof(short_name) - 1));
		uf_queue_add(&leader->hosts, name, false);
		uf_queue_add(&leader->hosts, short_name, false);
	}
	if (!before || !after)
		ask_to_regroup(leader);
	else if (!uf_equal(&uf_node_schema, &(struct uf_meta){ .labels = before->labels },
			   &(struct uf_meta){ .labels = after->labels }) &&
		 owner)
		judge(leader, owner);
	/* A write that met a newer version waits for this. */
	if (after && uf_map_find(&leader->nodes.jobs, name))
		uf_queue_add(&leader->nodes, name, false);
}

static void notice_lease(struct uf_leader *leader, const char *name, const void *before)
{
	const char *host = uf_after(name, UF_HOST_LEASE_PREFIX);

	uf_liveness_notice(&leader->liveness, name);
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
		judge(leader, record);
	if (!fabric)
		return;
	uf_queue_add(&leader->fabrics, fabric, false);
	UF_MAP_EACH (each, &leader->records)
		judge(leader, each->value);
}

void uf_leader_notice(struct uf_leader *leader, const struct uf_kind *kind, const void *before,
		      const void *after)
{
	const char *name = ((const struct uf_meta *)(after ?: before))->name;

	if (leader->broken)
		return;
	if (kind == &uf_host_kind)
		notice_host(leader, name, after);
	else if (kind == &uf_node_kind)
		notice_node(leader, name, before, after);
	else if (kind == &uf_lease_kind)
		notice_lease(leader, name, before);
	else if (kind == &uf_group_kind)
		uf_queue_add(&leader->groups, name, false);
	else if (kind == &uf_fabric_kind)
		uf_queue_add(&leader->fabrics, name, false);
}

/* The term */

static void run_timers(struct uf_leader *leader, int64_t now_ms)
{
	leader->timer_ms = UF_NEVER;
	UF_MAP_EACH (each, &leader->records) {
		struct record *record = each->value;

		if (record->is_ghost && now_ms < ghost_end(leader, record))
			leader->timer_ms = MIN(leader->timer_ms, ghost_end(leader, record));
		else if (record->is_ghost && !leader->settle.pending)
			ask_to_regroup(leader);
		if (record->verdict.hold_down.until_ms)
			judge(leader, record);
	}
}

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
	uf_liveness_run(&leader->liveness, now_ms);
	if (!leader->broken && now_ms >= leader->timer_ms)
		run_timers(leader, now_ms);
	if (!leader->broken && now_ms >= regroup_due(leader, more_coming))
		regroup(leader, now_ms);
	if (now_ms >= leader->sweep_ms) {
		leader->sweep_ms = UF_NEVER;
		queue_all(&leader->hosts);
		queue_all(&leader->groups);
		queue_all(&leader->heartbeats);
	}
	if (leader->old_label_keys.n && leader->grouping && !leader->settings.dry_run &&
	    !uf_map_count(&leader->nodes.jobs)) {
		leader->old_label_keys.n = 0;
		queue_all(&leader->groups);
	}
	return MIN(MIN(leader->liveness.due_ms, leader->timer_ms),
		   MIN(leader->sweep_ms, regroup_due(leader, more_coming)));
}

static void recall_group(struct uf_leader *leader, const struct uf_group *group)
{
	const char *key = group->status.label_key;
	bool bereft = group->status.nodes.n;

	UF_EACH (member, group->status.nodes)
		bereft &= !uf_map_find(&leader->hosts.cache->objects, member->name);
	if (bereft)
		put(leader, &leader->bereft, group->meta.name, NULL);
	if (key && !uf_same(key, leader->settings.label_key) &&
	    !uf_strings_have(leader->old_label_keys, key))
		uf_strings_add(&leader->arena, &leader->old_label_keys,
			       uf_strdup(&leader->arena, key));
}

static void recall(struct uf_leader *leader)
{
	UF_MAP_EACH (each, &leader->hosts.cache->objects) {
		const struct uf_host *host = each->value;

		if (is_published(host))
			add_record(leader, host);
		else
			add_orphan(leader, host->verdict.node_name, each->key);
	}
	UF_MAP_EACH (each, &leader->groups.cache->objects)
		recall_group(leader, each->value);
	UF_MAP_EACH (each, &leader->cluster->caches[UF_LEASES].objects)
		notice_lease(leader, each->key, each->value);
	queue_all(&leader->fabrics);
	ask_to_regroup(leader);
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
		.fabrics = uf_cluster_queue(cluster, UF_FABRICS, uf_plan_fabric_condition, leader),
		.heartbeats = uf_cluster_queue(cluster, UF_LEASES, uf_plan_heartbeat, leader),
		.liveness = { &cluster->caches[UF_LEASES], on_liveness_change, .context = leader },
	};
	leader->settings.label_key = uf_strdup(&leader->arena, settings->label_key);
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
	uf_queue_clear(&leader->fabrics);
	uf_queue_clear(&leader->heartbeats);
	uf_liveness_close(&leader->liveness);
	uf_map_clear(&leader->records, free_record);
	uf_map_clear(&leader->held_down, NULL);
	uf_map_clear(&leader->bereft, NULL);
	uf_map_clear(&leader->owners, NULL);
	uf_map_clear(&leader->orphans, free);
	uf_grouping_free(leader->grouping);
	uf_arena_free(&leader->links_arena);
	uf_arena_free(&leader->arena);
	free(leader);
}

bool uf_leader_is_broken(const struct uf_leader *leader)
{
	return leader->broken || leader->arena.failed || leader->hosts.overflowed ||
	       leader->groups.overflowed || leader->nodes.overflowed || leader->fabrics.overflowed;
}

size_t uf_leader_backlog(const struct uf_leader *leader, const struct uf_error **problem)
{
	size_t backlog = leader->settle.pending + uf_map_count(&leader->held_down);

	backlog += uf_queue_pending(&leader->hosts, problem);
	backlog += uf_queue_pending(&leader->groups, problem);
	backlog += uf_queue_pending(&leader->nodes, problem);
	return backlog + uf_queue_pending(&leader->fabrics, problem);
}
