/* The leader's state. leader.c, records.c and regroup.c keep it, and plans.c turns it into writes.
 */
#pragma once

#include "common/derive/health.h"
#include "k8s-sync/lead/foreman.h"
#include "k8s-sync/lead/leader.h"
#include "k8s-sync/lead/liveness.h"
#include "k8s-sync/lead/warden.h"

/* So long a new FabricNode may stay empty. */
#define TIME_TO_FILL_MS UF_MINUTE
#define TIME_TO_RESTORE_MS (30 * UF_SECOND)

/* A host that some source publishes. */
struct record {
	const struct uf_host *host; /* The cache's, or the ghost. */
	struct uf_host_verdict verdict;
	struct uf_arena verdict_arena;

	/* These point into the leader's grouping and links. 'placement' is NULL for a host that has
	 * arrived since they were made, whose verdict is still the stored one. */
	const struct uf_placement *placement;
	struct uf_link link;
	const char *ceph_complaint;
	bool recabled; /* Since they were made. */

	/* The last published state of a host that has gone. It stands in until the next regrouping
	 * or, so that the source of a deleted FabricNode can restore it, for TIME_TO_RESTORE_MS. */
	struct uf_arena ghost_arena;
	int64_t ghost_since_ms; /* 0 if its end was expected. */
	bool is_ghost;
};
struct records UF_LIST(struct record *);

struct uf_leader {
	struct uf_cluster *cluster;
	struct uf_arena arena;
	struct uf_derive_config settings;
	struct uf_queue hosts, groups, nodes, switches, fabrics, heartbeats;
	struct uf_liveness liveness;
	struct uf_warden warden;
	struct uf_foreman foreman;
	bool broken;

	struct uf_map records;	      /* By FabricNode. */
	struct uf_map held_down;      /* Those of them whose label is due to return. */
	struct uf_map ghosts;	      /* Those whose host has gone. */
	struct uf_settle settle;      /* Of changes that call for regrouping. */
	struct uf_map recabled;	      /* The records that have, by being recabled. */
	bool all_due;		      /* Something else has. */
	int64_t timer_ms;	      /* When a ghost or a hold-down next ends. */
	int64_t sweep_ms;	      /* When to look again at what is to be deleted later. */
	struct uf_grouping *grouping; /* NULL until the first. */
	struct uf_arena links_arena;
	struct records placed;	      /* In the order of the grouping's placements. */
	struct uf_map tiers;	      /* The verdict on each SwitchEndpoint, in the grouping. */
	struct uf_strings incomplete; /* The fabrics that were, when it was made. */
	struct uf_map owners;	      /* The record of each Node that has one. */

	/* Nodes that have lost their host, and still have our labels. Each value is the name of
	 * that host. Nodes that we have never known a host of are left alone. */
	struct uf_map orphans;
	/* Groups whose FabricNodes were all missing when the term began. Each is kept for a while,
	 * with its name, in case they were lost and are being restored. */
	struct uf_map bereft;
	int64_t began_ms;
	struct uf_strings old_label_keys; /* Still to be removed from Nodes. */
};

static inline void uf_leader_put(struct uf_leader *leader, struct uf_map *map, const char *key,
				 void *value)
{
	leader->broken |= uf_map_put(map, key, value) < 0;
}

/* records.c */

bool uf_is_published(const struct uf_host *host);
void uf_record_add(struct uf_leader *leader, const struct uf_host *host);
void uf_record_free(void *value);
void uf_record_judge(struct uf_leader *leader, struct record *record);
int64_t uf_ghost_end(const struct uf_leader *leader, const struct record *record);
/* 'host' is NULL if the FabricNode was deleted. */
void uf_records_notice(struct uf_leader *leader, const char *name, const struct uf_host *host);
void uf_records_run_timers(struct uf_leader *leader, int64_t now_ms);
void uf_orphan_add(struct uf_leader *leader, const char *node, const char *host);
void uf_orphan_remove(struct uf_leader *leader, const char *node);

/* regroup.c */

void uf_ask_to_regroup(struct uf_leader *leader);
void uf_regroup_notice_switch(struct uf_leader *leader, const struct uf_switch *before,
			      const struct uf_switch *after);
void uf_regroup_notice_fabric(struct uf_leader *leader, const struct uf_fabric *before,
			      const struct uf_fabric *after);
/* Whether some process is in the middle of publishing a fabric for the first time. */
bool uf_fabric_is_arriving(const struct uf_leader *leader);
void uf_regroup(struct uf_leader *leader, int64_t now_ms);

/* plans.c */

uf_planner uf_plan_verdict, uf_plan_group, uf_plan_labels, uf_plan_tier, uf_plan_fabric_condition,
	uf_plan_heartbeat;

/* Whether the Node, which may be NULL, has any label that we set. */
bool uf_node_has_our_labels(const struct uf_leader *leader, const struct uf_meta *node);
