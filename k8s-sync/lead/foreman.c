#include "common/maintenance/automatic.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/lead/term.h"

enum { QUIET_MS = 100, LONGEST_WAIT_MS = 1000 };
enum { YIELD_MS = 50 };
/* A decision reads all the cabling, so it gets no more than this share of the thread's time. */
enum { REST_FACTOR = 20 };
/* The wall clock may be set. */
#define LONGEST_TIMER_MS UF_MINUTE

/* Writing */

static void plan_status(void *context, const char *name, const void *object, struct uf_write *write)
{
	const struct uf_foreman *foreman = context;
	const struct uf_maintenance *stored = object;
	const struct uf_maintenance *wanted =
		UF_SEARCH(foreman->decided, &(struct uf_meta){ .name = name }, uf_meta_compare);

	/* A newer version gets a decision of its own. */
	if (!stored || !wanted ||
	    !uf_same(stored->meta.resource_version, wanted->meta.resource_version) ||
	    uf_equal(&uf_maintenance_status_schema, &stored->status, &wanted->status))
		return;
	uf_write_merge_status(write, &stored->meta, &uf_maintenance_status_schema, &wanted->status);
	write->paced = true;
	write->pressing = stored->status.phase != wanted->status.phase;
}

static void plan_draft(void *context, const char *name, const void *stored, struct uf_write *write)
{
	struct uf_foreman *foreman = context;

	if (!uf_same(name, foreman->draft.meta.name))
		return;
	if (stored) { /* Once it is deleted, it takes a new decision. */
		foreman->draft.meta.name = NULL;
		return;
	}
	write->method = "POST";
	write->suffix = "";
	write->content_type = "application/json";
	write->body = uf_kind_encode(&uf_maintenance_kind, &foreman->draft);
}

/* Following the caches */

void uf_foreman_open(struct uf_leader *leader)
{
	struct uf_foreman *foreman = &leader->foreman;
	struct uf_cluster *cluster = leader->cluster;

	*foreman = (struct uf_foreman){
		.census = { cluster->client,
			    .ignored_namespaces =
				    uf_strdup(&leader->arena,
					      leader->settings.maintenance.ignored_namespaces) },
		.statuses = uf_cluster_queue(cluster, UF_MAINTENANCES, plan_status, foreman),
		.drafts = uf_cluster_queue(cluster, UF_MAINTENANCES, plan_draft, foreman),
	};
}

void uf_foreman_close(struct uf_foreman *foreman)
{
	uf_queue_clear(&foreman->statuses);
	uf_queue_clear(&foreman->drafts);
	uf_pod_census_close(&foreman->census);
	uf_holds_close(&foreman->holds);
	uf_arena_free(&foreman->arena);
}

bool uf_foreman_is_broken(const struct uf_foreman *foreman)
{
	return foreman->census.failed || foreman->statuses.overflowed || foreman->drafts.overflowed;
}

static bool is_labelled(const struct uf_leader *leader, const struct uf_meta *node)
{
	return node && uf_pairs_get(node->labels, leader->settings.label_key);
}

static bool bears_on_any(const struct uf_leader *leader, const struct uf_kind *kind,
			 const struct uf_meta *before, const struct uf_meta *after)
{
	if (kind == &uf_node_kind)
		return is_labelled(leader, before) != is_labelled(leader, after);
	if (kind == &uf_lease_kind)
		return before ? !after && uf_same(before->name, UF_SLURM_NAME)
			      : after && uf_same(after->name, UF_SLURM_NAME);
	return kind == &uf_host_kind || kind == &uf_switch_kind || kind == &uf_fabric_kind ||
	       kind == &uf_device_group_kind;
}

/* One that has ended, or is refused for good, needs no look at the cabling. */
static bool is_alive(const struct uf_maintenance *maintenance)
{
	return maintenance->status.phase != UF_MAINTENANCE_ENDED && !maintenance->status.spec;
}

void uf_foreman_notice(struct uf_leader *leader, const struct uf_kind *kind, const void *before,
		       const void *after)
{
	struct uf_foreman *foreman = &leader->foreman;
	bool matters = kind == &uf_maintenance_kind ||
		       (kind == &uf_alarm_kind && leader->settings.maintenance.automatic_limit);

	if (kind == &uf_maintenance_kind)
		uf_holds_notice(leader, before, after);
	if (!matters && foreman->decided.n && bears_on_any(leader, kind, before, after))
		UF_EACH (each, foreman->decided)
			matters |= is_alive(each);
	if (matters)
		uf_settle_touch(&foreman->settle, uf_monotonic_ms());
}

/* Deciding */

/* Pods are counted only once no more can come for the label. */
static struct uf_pods look(void *context, const char *name)
{
	struct uf_leader *leader = context;
	const struct record *owner = uf_map_get(&leader->owners, name);

	if (!is_labelled(leader, uf_cluster_get(leader->cluster, UF_NODES, name)))
		return uf_pod_census_look(&leader->foreman.census, name, uf_monotonic_ms());
	if (!owner || !uf_map_find(&leader->foreman.holds.hosts, owner->host->meta.name))
		return (struct uf_pods){ .state = UF_PODS_UNSEEN };
	if (leader->settings.dry_run)
		return (struct uf_pods){ UF_PODS_UNKNOWN,
					 "keeps its group label, since dryRun is on" };
	if (leader->nodes.n_failing)
		return (struct uf_pods){ UF_PODS_UNKNOWN,
					 "still has its group label: the leader's log says why" };
	return (struct uf_pods){ .state = UF_PODS_UNSEEN };
}

#define COPY_CACHE(arena, list, cluster, id)                                             \
	do {                                                                             \
		UF_RESERVE(arena, list, uf_map_count(&(cluster)->caches[id].objects));   \
		UF_MAP_EACH (each, &(cluster)->caches[id].objects)                       \
			UF_APPEND(arena, list, *(__typeof__((list)->items))each->value); \
	} while (0)

static struct uf_grounds survey(struct uf_leader *leader, struct uf_arena *arena)
{
	const struct uf_cluster *cluster = leader->cluster;
	struct uf_cabling_input input = { .switches_unfollowed = leader->warden.roster.unfollowed };
	struct uf_device_groups groups = { 0 };

	COPY_CACHE(arena, &input.hosts, cluster, UF_HOSTS);
	COPY_CACHE(arena, &input.switches, cluster, UF_SWITCHES);
	COPY_CACHE(arena, &groups, cluster, UF_DEVICE_GROUPS);
	/* The stored verdicts may be behind ours, and a deleted FabricNode may be restored. */
	UF_EACH (host, input.hosts) {
		const struct record *record = uf_map_get(&leader->records, host->meta.name);

		if (record && record->host) {
			host->facts = record->host->facts;
			host->verdict = record->verdict;
		}
	}
	UF_MAP_EACH (each, &leader->records) {
		const struct record *record = each->value;

		if (record->host && !uf_cluster_get(cluster, UF_HOSTS, each->key))
			UF_APPEND(arena, &input.hosts, *record->host);
	}
	UF_SORT(input.hosts, uf_meta_compare);
	UF_SORT(input.switches, uf_meta_compare);
	UF_MAP_EACH (each, &cluster->caches[UF_FABRICS].objects) {
		struct uf_conditions conditions =
			((struct uf_fabric *)each->value)->status.conditions;

		if (uf_condition_holds(conditions, UF_STALE) ||
		    uf_condition_holds(conditions, UF_HELD))
			uf_strings_add(arena, &input.stale_fabrics, each->key);
	}
	return uf_grounds_build(arena, &input, groups);
}

/* Lowers '*next_ms' to when another will have lasted. */
static struct uf_alarms find_ripe(struct uf_leader *leader, struct uf_arena *arena, int64_t wall_ms,
				  int64_t *next_ms)
{
	const struct uf_cache *cache = &leader->cluster->caches[UF_ALARMS];
	struct uf_alarms ripe = { 0 };

	UF_MAP_EACH (each, &cache->objects) {
		const struct uf_alarm *alarm = each->value;
		int64_t ripe_ms = uf_alarm_ripe_ms(alarm, &leader->settings.maintenance);

		/* Until the alarms have been judged, they may be long gone. */
		if (ripe_ms > wall_ms)
			*next_ms = MIN(*next_ms, ripe_ms);
		else if (!cache->current || !leader->warden.board.open)
			*next_ms = MIN(*next_ms, wall_ms + UF_SECOND);
		else
			UF_APPEND(arena, &ripe, *alarm);
	}
	return ripe;
}

static void keep(struct uf_foreman *foreman, struct uf_maintenances all,
		 struct uf_maintenance draft)
{
	uf_arena_free(&foreman->arena);
	foreman->decided = (struct uf_maintenances){ 0 };
	UF_EACH (each, all) {
		struct uf_maintenance copy = { { each->meta.name,
						 .resource_version = each->meta.resource_version },
					       .status = each->status };

		uf_adopt(&foreman->arena, &uf_maintenance_schema, &copy);
		UF_APPEND(&foreman->arena, &foreman->decided, copy);
		uf_queue_add(&foreman->statuses, each->meta.name, false);
	}
	foreman->draft = draft;
	uf_adopt(&foreman->arena, &uf_maintenance_schema, &foreman->draft);
	if (draft.meta.name && !uf_map_find(&foreman->drafts.jobs, draft.meta.name))
		uf_queue_add(&foreman->drafts, draft.meta.name, false);
	if (!foreman->arena.failed)
		UF_SORT(foreman->decided, uf_meta_compare);
}

static bool any_goes_on(struct uf_maintenances all, int64_t wall_ms)
{
	UF_EACH (each, all)
		if (!uf_maintenance_has_expired(each, wall_ms))
			return true;
	return false;
}

static void decide(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_foreman *foreman = &leader->foreman;
	struct uf_arena scratch = { 0 };
	struct uf_grounds grounds = { 0 };
	struct uf_maintenances all = { 0 };
	struct uf_maintenance draft = { 0 };
	struct uf_alarms ripe = { 0 };
	int64_t wall_ms = uf_wall_ms(), next_ms = UF_NEVER;

	COPY_CACHE(&scratch, &all, leader->cluster, UF_MAINTENANCES);
	if (!leader->settings.dry_run && uf_automatic_has_room(all, &leader->settings.maintenance))
		ripe = find_ripe(leader, &scratch, wall_ms, &next_ms);
	if (ripe.n || any_goes_on(all, wall_ms))
		grounds = survey(leader, &scratch);
	uf_course_decide(
		&scratch,
		&(struct uf_course){ &grounds, !foreman->groups_known,
				     uf_cluster_get(leader->cluster, UF_LEASES, UF_SLURM_NAME),
				     look, leader, wall_ms },
		all);
	if (ripe.n && !scratch.failed)
		uf_automatic_choose(&scratch, &grounds, all, ripe, &draft);
	if (!scratch.failed)
		keep(foreman, all, draft);
	leader->broken |= scratch.failed || foreman->arena.failed;
	next_ms = MIN(next_ms, uf_course_next_end(all));
	foreman->timer_ms =
		next_ms == UF_NEVER ? UF_NEVER : now_ms + MIN(next_ms - wall_ms, LONGEST_TIMER_MS);
	uf_pod_census_prune(&foreman->census);
	uf_grounds_clear(&grounds);
	uf_arena_free(&scratch);
}

static int64_t next_due(const struct uf_foreman *foreman)
{
	return MAX(
		MIN(uf_settle_due(&foreman->settle, QUIET_MS, LONGEST_WAIT_MS), foreman->timer_ms),
		foreman->rested_ms);
}

/* A write on the wire is part of what the next decision must know. */
static bool must_yield(const struct uf_leader *leader, int64_t now_ms)
{
	const struct uf_writer *writer = &leader->cluster->writer;

	return writer->urgent || now_ms < writer->bulk_ms || leader->settle.pending ||
	       uf_queue_backlog(&leader->foreman.statuses) ||
	       uf_queue_backlog(&leader->foreman.drafts);
}

int64_t uf_foreman_run(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_foreman *foreman = &leader->foreman;
	bool groups_known = uf_cache_is_known(&leader->cluster->caches[UF_DEVICE_GROUPS]);
	bool labels_fail = leader->nodes.n_failing;

	if (!uf_cache_is_known(foreman->statuses.cache))
		return UF_NEVER;
	if (foreman->census.changed || groups_known != foreman->groups_known ||
	    labels_fail != foreman->labels_fail)
		uf_settle_touch(&foreman->settle, now_ms);
	foreman->census.changed = false;
	foreman->groups_known = groups_known;
	foreman->labels_fail = labels_fail;
	if (now_ms >= next_due(foreman)) {
		if (must_yield(leader, now_ms))
			return now_ms + YIELD_MS;
		foreman->settle = (struct uf_settle){ 0 };
		decide(leader, now_ms);
		foreman->rested_ms = now_ms + REST_FACTOR * (uf_monotonic_ms() - now_ms);
	}

	int64_t census_ms = uf_pod_census_run(&foreman->census, now_ms);

	return MIN(next_due(foreman), census_ms);
}
