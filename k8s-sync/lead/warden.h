/* The leader's alarms and events. It follows the caches for the machines of common/alarms, runs
 * those when no label is waiting, and has FabricAlarms written. */
#pragma once

#include "common/alarms/board.h"
#include "common/alarms/news.h"
#include "k8s-sync/cluster.h"

struct uf_warden {
	struct uf_roster roster;
	struct uf_board board;
	struct uf_news news;
	struct uf_queue alarms;
	struct uf_settle settle; /* Of changes that the machines are still to take in. */
	bool waited;		 /* A decision is overdue, for want of the stored alarms. */
};

struct uf_leader;

void uf_warden_open(struct uf_leader *leader);
void uf_warden_close(struct uf_warden *warden);

/* Call this for every change in a cache. */
void uf_warden_notice(struct uf_warden *warden, const struct uf_kind *kind, const void *before,
		      const void *after);

/* Call this when the Lease of whoever follows the switches lapses or is back. */
void uf_warden_notice_follower(struct uf_leader *leader);

/* Returns when to be called again at the latest. */
int64_t uf_warden_run(struct uf_leader *leader, int64_t now_ms);

bool uf_warden_is_broken(const struct uf_warden *warden);

/* If an alarm makes the host unhealthy, returns the message for its Ready condition. 'verdict' is
 * its last. */
const char *uf_warden_complaint(const struct uf_leader *leader, struct uf_arena *arena,
				const char *host, const struct uf_host_verdict *verdict);
