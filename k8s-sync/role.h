/* A role that a program adds to each of its agents that may lead. It has a Lease of its own, and
 * shares the agent's thread, caches and writer. */
#pragma once

#include "k8s-sync/cluster.h"

struct uf_role {
	const char *lease;
	/* Returns the context for the rest, which lives in the cluster's arena. The role says when
	 * the Lease is wanted, and the agent runs the election. */
	void *(*open)(struct uf_cluster *cluster, struct uf_election *election);
	/* Called for every change in a cache. */
	void (*notice)(void *context, const struct uf_kind *kind, const void *before,
		       const void *after);
	/* Called only while the caches are current. Returns when to be called again at the latest.
	 */
	int64_t (*run)(void *context, int64_t now_ms);
	/* Ends its work, before the Lease is given up. 'notice' may still be called. */
	void (*resign)(void *context);
};
