/* The leader's part in the latency probe: it writes to each FabricNode whom that host is to probe.
 * It reads only what is stored, and while no hook has the probe on it has nothing to do. */
#pragma once

#include "k8s-sync/cluster.h"

struct uf_matchmaker {
	struct uf_queue queue;
	bool leading;
	struct uf_settle settle;
	struct uf_arena arena;
	struct uf_map chosen; /* The peers of each host that has any, in the arena. */
};

void uf_matchmaker_open(struct uf_matchmaker *matchmaker, struct uf_cluster *cluster);
void uf_matchmaker_close(struct uf_matchmaker *matchmaker);

/* Call this for every change in a cache. */
void uf_matchmaker_notice(struct uf_matchmaker *matchmaker, const struct uf_kind *kind,
			  const void *before, const void *after);

/* Call this only while the caches are current, and before the writer runs. Returns when to be
 * called again at the latest. */
int64_t uf_matchmaker_run(struct uf_matchmaker *matchmaker, bool leading, int64_t now_ms);
