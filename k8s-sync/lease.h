/* Leases: elections, in which one of several processes wins, and a hook's heartbeat. */
#pragma once

#include "k8s-sync/cache.h"

/* The request for a Lease that is on the wire, and how such requests have fared. */
struct uf_lease_link {
	struct uf_client *client;
	const char *namespace, *name, *identity; /* The owner sets these four. */

	struct uf_call *call;
	int64_t sent_ms;
	struct uf_backoff backoff;
	struct uf_error problem; /* Empty unless the last request failed. */
	struct uf_log_memory logged;
};

struct uf_election {
	/* The owner sets these and zeroes the rest. It may change the last three at any time. */
	struct uf_lease_link link;
	struct uf_cache *leases;
	bool wanted;
	bool unfit;		   /* We could not do the work, and leave the Lease to others. */
	struct uf_pair annotation; /* Put on the Lease while we hold it. */

	int64_t renewed_ms; /* When the last renewal that succeeded was sent, or 0. */
};

/* Takes, renews or gives up the Lease as is due. Returns when to be called again at the latest. */
int64_t uf_election_run(struct uf_election *election, int64_t now_ms);

/* Whether we want the Lease and may act as its holder. That ends well before another can take it.
 */
bool uf_election_won(const struct uf_election *election, int64_t now_ms);

/* Lends the Lease if another process is its holder, or returns NULL. */
const struct uf_lease *uf_election_rival(const struct uf_election *election);

/* Whether the Lease is or may yet become ours, so that it is still to be given up. */
bool uf_election_engaged(const struct uf_election *election);

struct uf_heartbeat {
	struct uf_lease_link link;
	bool wanted;

	bool beating; /* What was last written, and when. */
	int64_t renewed_ms;
};

int64_t uf_heartbeat_run(struct uf_heartbeat *heartbeat, int64_t now_ms);

int64_t uf_lease_duration_ms(const struct uf_lease *lease);

/* When the Lease will have been unchanged for its duration, on the monotonic clock. A Lease that is
 * given up keeps a short duration, within which its holder can restart unnoticed. */
int64_t uf_lease_expiry(const struct uf_cache *leases, const struct uf_lease *lease);

/* When it runs out by its own times, and whether it has. Clocks differ, so this never decides an
 * election. */
int64_t uf_lease_own_expiry(const struct uf_lease *lease);
bool uf_lease_looks_lapsed(const struct uf_lease *lease, int64_t wall_ms);
