/* Who probes whom. Hosts stand in rings, ordered by a digest of their names, and each takes its
 * peers from the few that follow it. So the order of the input does not matter, and a host that
 * comes or goes disturbs only its neighbours. */
#pragma once

#include "common/model/resources.h"

enum {
	UF_LATENCY_PEERS_EACH = 2, /* In a host's own group, and as many again outside it. */
	/* Of each of the two kinds. One to spare lets hosts find peers where groups are few. */
	UF_LATENCY_MOST_ASKERS = UF_LATENCY_PEERS_EACH + 1,
};

/* Whether it has a hook, and that has the probe on. Takes NULL. */
bool uf_latency_takes_part(const struct uf_host *host);

/* Returns the peers of each of 'hosts', which point to nothing outside 'arena'. A failure shows
 * there. */
struct uf_latency_peers *uf_latency_choose(struct uf_arena *arena, struct uf_host_refs hosts);
