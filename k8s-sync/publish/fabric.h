/* Publishes one InfiniBand subnet, while this process holds the fabric's Lease. */
#pragma once

#include "common/base/timing.h"
#include "common/infiniband/cuts.h"
#include "common/infiniband/view.h"
#include "k8s-sync/cluster.h"
#include "k8s-sync/progress.h"

struct uf_fabric_publisher {
	struct uf_cluster *cluster;
	const char *name;
	const struct uf_guid_map *name_map, *host_map;
	struct uf_election election;
	struct uf_queue hosts, switches, fabric;
	bool probed; /* The source offers cuts. The owner sets this. */
	/* When another was last seen to take the Lease. It may have published what an earlier look
	 * at the subnet lacks. */
	int64_t displaced_ms;

	struct uf_subnet *subnet; /* NULL while we do not speak for the fabric. */
	struct uf_cuts cuts;	  /* What it has lost since. */
	struct uf_arena cuts_arena;
	/* While we publish it follows from the view before, and otherwise from what is stored. */
	struct uf_view *view;
	bool publishing;
	bool fabric_due;     /* The Fabric is to be written once the rest has been. */
	bool renames_heeded; /* The view was held to the FabricActions as they are. */
	int64_t due_ms;	     /* When to build the view again. */
	/* Until then, just after a cut, the next build waits and so do these switches. */
	int64_t rush_until_ms;
	struct uf_map cut_switches;
	struct uf_settle unshown; /* The plotter has yet to see the view as it is. */
	bool shown_as_ours;
	struct uf_error refusal; /* Why there is no view of the subnet, or empty. */
	struct uf_log_memory logged;
};

/* The maps may be NULL. All arguments must outlive the publisher. */
void uf_fabric_publisher_open(struct uf_fabric_publisher *publisher, struct uf_cluster *cluster,
			      const char *name, const struct uf_guid_map *name_map,
			      const struct uf_guid_map *host_map);
void uf_fabric_publisher_close(struct uf_fabric_publisher *publisher);

/* Takes 'subnet', which may be NULL. */
void uf_fabric_publisher_offer(struct uf_fabric_publisher *publisher, struct uf_subnet *subnet);

/* Takes a cable out of that subnet, and out of the view at once. Returns 0 or -ENOMEM. */
int uf_fabric_publisher_cut(struct uf_fabric_publisher *publisher, const struct uf_cut *cut);

/* Call this for every change in a cache. */
void uf_fabric_publisher_notice(struct uf_fabric_publisher *publisher, const struct uf_kind *kind,
				const void *before, const void *after);

/* Call this only while the caches are current, and before the writer runs. Returns when to be
 * called again at the latest. */
int64_t uf_fabric_publisher_run(struct uf_fabric_publisher *publisher, int64_t now_ms);

/* Whether it is in the middle of writing a view's hosts. 'publisher' may be all zero. */
bool uf_fabric_publisher_has_more(const struct uf_fabric_publisher *publisher);

/* Adds to 'progress', and sets '*problem' if a write keeps failing. */
void uf_fabric_publisher_report(const struct uf_fabric_publisher *publisher,
				struct uf_sync_progress *progress, const struct uf_error **problem);
