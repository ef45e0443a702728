/* All that a source needs to keep Kubernetes in step with what it sees. It loads the config and
 * runs one thread for each cluster, which publishes, and leads when it may and is elected.
 *
 * One thread, the owner, starts it, calls uf_sync_reload() and uf_sync_config(), and stops it. Any
 * thread may make offers between start and stop. Offers never wait for the network. */
#pragma once

#include "common/config/config.h"
#include "common/ethernet/report.h"
#include "common/infiniband/cuts.h"
#include "k8s-sync/options.h"
#include "k8s-sync/progress.h"

struct uf_journal;
struct uf_noticeboard;
struct uf_sync;

/* Loads the config and its maps, and starts. It fails if they are bad. A cluster that cannot be
 * reached, or whose kubeconfig cannot be read, is logged and tried again. */
int uf_sync_start(const struct uf_sync_options *options, struct uf_sync **sync,
		  struct uf_error *err);

/* Gives up the Leases, which takes at most a second, and ends the threads. Accepts NULL. */
void uf_sync_stop(struct uf_sync *sync);

/* Call this every second or two. If the config or a map has changed, it is loaded, the last offer
 * is published under it, and the result is true. A bad one is logged and leaves the old in force.
 */
bool uf_sync_reload(struct uf_sync *sync);

/* Lends the config until a reload returns true. */
const struct uf_config *uf_sync_config(const struct uf_sync *sync);

/* Lends this host's name, which is that of a hook's FabricNode, in the same way. */
const char *uf_sync_host_name(const struct uf_sync *sync);

/* Copies the NICs in a hook's FabricNode to 'arena', where a failure shows. They are those of the
 * first cluster that has had any, and may be a second old. For any thread. */
struct uf_host_facts uf_sync_stored_facts(struct uf_sync *sync, struct uf_arena *arena);

/* These lend until the sync stops, to any thread. The last may return NULL. */
struct uf_noticeboard *uf_sync_board(struct uf_sync *sync);
struct uf_journal *uf_sync_journal(const struct uf_sync *sync);
struct uf_monitors *uf_sync_monitors(const struct uf_sync *sync);

/* These take ownership, and the newest offer wins. A NULL 'subnet' says that this source no longer
 * speaks for the fabric, as when OpenSM is standby. */
void uf_sync_offer_subnet(struct uf_sync *sync, struct uf_subnet *subnet);
void uf_sync_offer_report(struct uf_sync *sync, struct uf_report *report);

/* Says what the last offered subnet has lost. It copies 'cuts' from index 'first' on. Returns 0,
 * or -ENOMEM, after which they may be offered again. */
int uf_sync_offer_cuts(struct uf_sync *sync, struct uf_cuts cuts, size_t first);

/* Whether the adapter with this node GUID was found to have no host. For the owner only. */
bool uf_sync_is_unresolved(struct uf_sync *sync, uint64_t guid);

/* The state of the cluster that fares worst. For the owner only. */
struct uf_sync_progress uf_sync_progress(struct uf_sync *sync);

struct uf_cluster_status {
	const char *name;  /* NULL if the config gives it none. */
	int64_t turned_ms; /* When its thread last went round, on the monotonic clock. */
	struct uf_sync_progress progress;
};
struct uf_cluster_statuses UF_LIST(struct uf_cluster_status);

struct uf_sync_status {
	struct uf_cluster_statuses clusters; /* None for a moment during a reload. */
	bool idle;			     /* The config leaves nothing to do in any cluster. */
};

/* Copies the state of each cluster to 'arena', where a failure shows. For any thread. */
struct uf_sync_status uf_sync_status(struct uf_sync *sync, struct uf_arena *arena);
