/* Carries what an agent sees to the rest of its process: the endpoint's Secret and an overview to
 * the board, and DeviceGroups and alarms to a monitor. All of it can wait for a label. */
#pragma once

#include "k8s-sync/standings.h"

struct uf_noticeboard;
struct uf_liaison;

struct uf_courier {
	/* The owner sets these, and zeroes the rest. The last two may be NULL. */
	struct uf_cluster *cluster;
	bool is_hook;
	struct uf_noticeboard *board;
	struct uf_liaison *liaison;

	bool secret_sent, groups_sent, alarms_sent; /* As they now stand. */
	bool selects_by_labels;			    /* Some group does. */
	bool has_posted, overview_sent;
	bool posted_leading, posted_alarms; /* What the last overview could see. */
	int64_t expires_ms;		    /* Its own. */
	int64_t rested_ms;
	struct uf_standings standings;
};

/* Call this for every change in a cache. */
void uf_courier_notice(struct uf_courier *courier, const struct uf_kind *kind, const void *before,
		       const void *after);

/* 'sighted' says that the caches that labels need are current. Call this after the writer has run.
 * Returns when to be called again at the latest. */
int64_t uf_courier_run(struct uf_courier *courier, bool sighted, bool leading, int64_t now_ms);

void uf_courier_close(struct uf_courier *courier);
