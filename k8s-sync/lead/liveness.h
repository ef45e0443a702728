/* Tells which sources have gone silent, from their Leases. */
#pragma once

#include "k8s-sync/lease.h"

struct uf_liveness {
	/* The owner sets these, and zeroes the rest. */
	const struct uf_cache *leases;
	void (*on_change)(void *context, const char *lease);
	void *context;

	struct uf_map followed;
	int64_t due_ms;
};

/* Whether the Lease called 'prefix' and 'name' has lapsed. From then on 'on_change' tells when the
 * answer changes. A Lease that does not exist is given a little time to appear, unless the caller
 * knows that it 'was_lapsed'. */
bool uf_liveness_lapsed(struct uf_liveness *liveness, const char *prefix, const char *name,
			bool was_lapsed);

/* Stops following a Lease. */
void uf_liveness_forget(struct uf_liveness *liveness, const char *prefix, const char *name);

/* Call this when the cache tells of a change in 'lease'. */
void uf_liveness_notice(struct uf_liveness *liveness, const char *lease);

/* Call this again at 'due_ms' at the latest. */
void uf_liveness_run(struct uf_liveness *liveness, int64_t now_ms);

void uf_liveness_close(struct uf_liveness *liveness);
