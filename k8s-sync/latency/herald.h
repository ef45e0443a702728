/* Says in a hook's FabricNode where it answers the latency probe, or that it no longer does. It has
 * a field manager and writes of its own, so that a CRD that refuses them holds nothing else back.
 */
#pragma once

#include "k8s-sync/cluster.h"

struct uf_herald {
	struct uf_cluster *cluster;
	struct uf_queue queue;
	bool outdated;
	struct uf_backoff backoff;
};

void uf_herald_open(struct uf_herald *herald, struct uf_cluster *cluster);
void uf_herald_close(struct uf_herald *herald);

/* Call this for every change in a cache. */
void uf_herald_notice(struct uf_herald *herald, const struct uf_kind *kind, const void *after);

/* 'speaking' says that this process publishes the host. Call this only while the caches are
 * current, and before the writer runs. Returns when to be called again at the latest. */
int64_t uf_herald_run(struct uf_herald *herald, bool speaking, int64_t now_ms);
