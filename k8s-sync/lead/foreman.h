/* The leader's maintenances. foreman.c has common/maintenance decide when no label is waiting, and
 * has the result written. holds.c makes labels, alarms and events follow what is stored. */
#pragma once

#include "k8s-sync/cluster.h"
#include "k8s-sync/lead/census.h"

struct uf_holds {
	struct uf_arena arena;
	struct uf_map hosts; /* The message for each one's Ready condition. */
	bool open;	     /* They have followed from the stored maintenances once. */
	bool outdated;
};

struct uf_foreman {
	struct uf_holds holds;
	struct uf_pod_census census;
	struct uf_queue statuses, drafts;

	/* The last decision: each status, with the name and version that it follows from. */
	struct uf_arena arena;
	struct uf_maintenances decided; /* By name. */
	struct uf_maintenance draft;	/* An automatic drain to create, if it has a name. */

	struct uf_settle settle; /* Of changes since. */
	int64_t timer_ms;	 /* When a maintenance ends, or an alarm will have lasted. */
	int64_t rested_ms;
	bool groups_known, labels_fail;
};

struct uf_leader;

void uf_foreman_open(struct uf_leader *leader);
void uf_foreman_close(struct uf_foreman *foreman);

/* Call this for every change in a cache. */
void uf_foreman_notice(struct uf_leader *leader, const struct uf_kind *kind, const void *before,
		       const void *after);

/* Returns when to be called again at the latest. */
int64_t uf_foreman_run(struct uf_leader *leader, int64_t now_ms);

bool uf_foreman_is_broken(const struct uf_foreman *foreman);

/* holds.c */

void uf_holds_notice(struct uf_leader *leader, const struct uf_maintenance *before,
		     const struct uf_maintenance *after);

/* Call this before hosts are judged in bulk, and before alarms are decided. Returns false while the
 * maintenances are being read for the first time. */
bool uf_holds_update(struct uf_leader *leader);

/* If the host is in maintenance, lends the message for its Ready condition. 'verdict' is its last.
 */
const char *uf_holds_complaint(const struct uf_holds *holds, const char *host,
			       const struct uf_host_verdict *verdict);

void uf_holds_close(struct uf_holds *holds);
