/* What the leader writes. Each write names the version that it was planned from, so a leader that
 * was paused past its Lease cannot overwrite its successor. */

#include "common/base/text.h"
#include "common/derive/tiers.h"
#include "common/model/labels.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/lead/term.h"
#include "k8s-sync/publish/facts.h"

/* If so, the object is planned again when it is time. */
static bool too_soon(struct uf_leader *leader, int64_t due_ms)
{
	if (uf_monotonic_ms() >= due_ms)
		return false;
	leader->sweep_ms = MIN(leader->sweep_ms, due_ms);
	return true;
}

/* FabricNodes */

/* A hook stops publishing when its Node is deleted. An empty FabricNode tells it to go on. */
static void plan_missing_host(struct uf_leader *leader, const char *name, struct uf_write *write)
{
	const struct uf_cluster *cluster = leader->cluster;
	const struct uf_lease *heartbeat = uf_cluster_get(
		cluster, UF_LEASES, uf_sprintf(&write->arena, UF_HOST_LEASE_PREFIX "%s", name));
	const char *node;

	if (heartbeat && heartbeat->spec.holder &&
	    !uf_lease_looks_lapsed(heartbeat, uf_wall_ms()) &&
	    uf_name_index_match(&cluster->nodes, name, &node) == 1)
		uf_write_create(write, &uf_host_kind, name);
}

/* One that was never judged waits a while for its source, or for ever if it holds an operator's
 * spec. Otherwise its status is the only record of which Node it had, so the labels go first. */
static void plan_empty_host(struct uf_leader *leader, const struct uf_host *stored,
			    struct uf_write *write)
{
	int64_t due_ms = uf_cache_seen_ms(leader->hosts.cache, stored) + TIME_TO_FILL_MS;

	if (!stored->verdict.conditions.n &&
	    (stored->spec.accepted_leaves.n || too_soon(leader, due_ms)))
		return;
	if (leader->grouping &&
	    (leader->settings.dry_run || !uf_map_find(&leader->orphans, stored->verdict.node_name)))
		uf_write_delete(write, &stored->meta);
}

void uf_plan_verdict(void *context, const char *name, const void *object, struct uf_write *write)
{
	struct uf_leader *leader = context;
	const struct record *record = uf_map_get(&leader->records, name);
	const struct uf_host *stored = object;

	if (!stored) {
		plan_missing_host(leader, name, write);
		return;
	}
	if (!record) {
		plan_empty_host(leader, stored, write);
		return;
	}
	/* Its sources left before it was judged. Later it would pass for a new one. */
	if (record->is_ghost && record->host && !stored->verdict.conditions.n &&
	    uf_same(record->host->meta.uid, stored->meta.uid))
		uf_write_delete(write, &stored->meta);
	if (record->is_ghost || !record->placement)
		return;

	struct uf_host_verdict verdict = record->verdict;

	if (!leader->settings.enable_groups)
		uf_verdict_drop_group(&verdict);
	if (!uf_equal(&uf_host_verdict_schema, &stored->verdict, &verdict)) {
		uf_write_merge_status(write, &stored->meta, &uf_host_verdict_schema, &verdict);
	} else if (uf_node_was_deleted(&verdict) && uf_source_find(&stored->facts, UF_ETHERNET) &&
		   !uf_storage_source(&stored->facts)) {
		/* The hook may have gone with its Node, so we withdraw in its name. */
		if (stored->facts.sources.n == 1)
			uf_write_delete(write, &stored->meta);
		else
			uf_plan_facts(write, name, stored, UF_ETHERNET, NULL);
	}
}

/* ScaleoutLeafGroups */

void uf_plan_group(void *context, const char *name, const void *object, struct uf_write *write)
{
	struct uf_leader *leader = context;
	const struct uf_group *stored = object, *wanted = NULL;

	if (!leader->grouping)
		return;
	if (leader->settings.enable_groups)
		wanted = UF_SEARCH(leader->grouping->groups, &(struct uf_meta){ .name = name },
				   uf_meta_compare);
	if (!wanted) {
		if (stored && !(uf_map_find(&leader->bereft, name) &&
				too_soon(leader, leader->began_ms + TIME_TO_RESTORE_MS)))
			uf_write_delete(write, &stored->meta);
		return;
	}
	if (!stored) {
		uf_write_create(write, &uf_group_kind, name);
		return;
	}

	struct uf_group_status status = wanted->status;

	/* An old key stays on record until it is off every Node. */
	status.label_key = uf_strings_have(leader->old_label_keys, stored->status.label_key)
				   ? stored->status.label_key
				   : leader->settings.label_key;
	if (!uf_equal(&uf_group_status_schema, &stored->status, &status))
		uf_write_merge_status(write, &stored->meta, &uf_group_status_schema, &status);
}

/* Nodes */

static void want_label(struct uf_arena *arena, struct uf_pairs *changes, const struct uf_meta *node,
		       const char *key, const char *value)
{
	const char *present = uf_pairs_get(node->labels, key);

	if (!present != !value || !uf_same(present, value))
		UF_APPEND(arena, changes, { key, value });
}

bool uf_node_has_our_labels(const struct uf_leader *leader, const struct uf_meta *node)
{
	return node && (uf_pairs_get(node->labels, UF_LABEL_HEALTHY) ||
			uf_pairs_get(node->labels, leader->settings.label_key));
}

static enum uf_labelling labelling_of(const struct uf_leader *leader, const char *node,
				      const struct record *owner)
{
	if (!owner)
		return leader->grouping && uf_map_find(&leader->orphans, node) ? UF_LABELS_NONE
									       : UF_LABELS_UNKNOWN;
	if (!leader->settings.enable_groups)
		return UF_LABELS_NONE;
	/* Its NICs may be on their way back, or to another FabricNode. */
	if (owner->recabled && !owner->host->facts.compute.n)
		return UF_LABELS_UNKNOWN;
	return uf_labelling(&owner->host->facts, &owner->verdict);
}

void uf_plan_labels(void *context, const char *name, const void *object, struct uf_write *write)
{
	const struct uf_leader *leader = context;
	const struct record *owner = uf_map_get(&leader->owners, name);
	enum uf_labelling labelling = labelling_of(leader, name, owner);
	const struct uf_meta *node = object;
	struct uf_pairs changes = { 0 };

	if (!node || labelling == UF_LABELS_UNKNOWN)
		return;

	bool healthy = owner && labelling == UF_LABELS_HEALTHY;

	want_label(&write->arena, &changes, node, leader->settings.label_key,
		   healthy ? owner->verdict.group : NULL);
	want_label(&write->arena, &changes, node, UF_LABEL_HEALTHY,
		   labelling == UF_LABELS_NONE ? NULL
		   : healthy		       ? "true"
					       : "false");
	for (size_t tier = 1; tier <= UF_LABELLED_TIERS; tier++)
		want_label(&write->arena, &changes, node, uf_tier_label_key(tier),
			   owner && labelling != UF_LABELS_NONE
				   ? uf_tier_label(&owner->host->facts, &owner->verdict, tier)
				   : NULL);
	UF_EACH (key, leader->old_label_keys)
		if (uf_is_group_name(uf_pairs_get(node->labels, *key)))
			want_label(&write->arena, &changes, node, *key, NULL);

	if (leader->settings.dry_run) {
		UF_EACH (change, changes)
			uf_log(UF_LOG_INFO, "dry run: kubectl label --overwrite node %s %s%s%s",
			       name, change->key, change->value ? "=" : "-",
			       uf_or(change->value, ""));
	} else if (changes.n) {
		uf_write_labels(write, node, changes);
	}
}

/* SwitchEndpoints */

void uf_plan_tier(void *context, const char *name, const void *object, struct uf_write *write)
{
	const struct uf_leader *leader = context;
	const struct uf_switch_verdict *verdict = uf_map_get(&leader->tiers, name);
	const struct uf_switch *stored = object;

	if (stored && verdict && !uf_equal(&uf_switch_verdict_schema, &stored->verdict, verdict))
		uf_write_merge_status(write, &stored->meta, &uf_switch_verdict_schema, verdict);
}

/* Fabrics */

void uf_plan_fabric_condition(void *context, const char *name, const void *object,
			      struct uf_write *write)
{
	struct uf_leader *leader = context;
	const struct uf_fabric *stored = object;
	struct uf_conditions wanted = { 0 };

	if (!stored)
		return;

	struct uf_conditions before = stored->status.conditions;
	const struct uf_condition *present = uf_condition_find(before, UF_STALE);
	struct uf_condition stale = { UF_STALE, UF_FALSE, "Current", NULL, 0 };

	if (uf_liveness_lapsed(&leader->liveness, UF_FABRIC_LEASE_PREFIX, name,
			       uf_condition_holds(before, UF_STALE)))
		stale = (struct uf_condition){ UF_STALE, UF_TRUE, UF_SOURCE_SILENT,
					       "nothing is publishing this fabric", 0 };
	uf_condition_add(&write->arena, &wanted, stale, before, uf_wall_ms());
	if (!wanted.n || (present && uf_equal(&uf_condition_schema, present, wanted.items)))
		return;

	/* An apply, because the other condition is the publisher's. */
	cJSON *status =
		uf_encode(&uf_fabric_status_schema,
			  &(struct uf_fabric_status){ .conditions = wanted }, UF_ENCODE_PLAIN);

	cJSON_DeleteItemFromObjectCaseSensitive(status, "counts");
	uf_write_apply_status(write, &uf_fabric_kind, &stored->meta, UF_LEADER_NAME, status);
}

/* Leases */

/* Where Nodes come and go, the Leases of their hooks would pile up. */
void uf_plan_heartbeat(void *context, const char *name, const void *object, struct uf_write *write)
{
	struct uf_leader *leader = context;
	const struct uf_lease *stored = object;
	const char *host = uf_after(name, UF_HOST_LEASE_PREFIX);
	bool needless = host ? !uf_cluster_get(leader->cluster, UF_HOSTS, host)
			     : uf_after(name, UF_CLASH_LEASE_PREFIX) != NULL;

	if (stored && needless &&
	    !too_soon(leader, uf_lease_expiry(leader->heartbeats.cache, stored)))
		uf_write_delete(write, &stored->meta);
}
