/* The health of each host and group, for the leader's metrics. It is kept up to date name by name,
 * so that a change costs the same in any cluster. */
#pragma once

#include "k8s-sync/cluster.h"

struct uf_host_standing {
	const char *group, *reason; /* Either may be empty. */
	bool healthy, stale;
	char text[];
};

struct uf_group_standing {
	int64_t hosts, healthy_hosts;
};

/* All zero is not known. */
struct uf_standings {
	/* Other threads may read these, but not during an update. */
	bool known;
	struct uf_map hosts, groups; /* A host is there once it has been judged. */
	size_t n_healthy, n_unhealthy, n_stale;

	bool following; /* All that has changed is in these two. */
	struct uf_map changed_hosts, changed_groups;
};

/* Call this for every change in a cache. */
void uf_standings_notice(struct uf_standings *standings, const struct uf_kind *kind,
			 const char *name);

/* Takes in what has changed. If memory runs out, it returns false and the next call does the rest.
 */
bool uf_standings_update(struct uf_standings *standings, const struct uf_cluster *cluster);

void uf_standings_clear(struct uf_standings *standings);
