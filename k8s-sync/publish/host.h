/* Publishes a hook's reports as its host's FabricNode, and keeps its heartbeat. */
#pragma once

#include "common/ethernet/memory.h"
#include "k8s-sync/cluster.h"

struct uf_host_publisher {
	struct uf_cluster *cluster;
	struct uf_queue queue;
	struct uf_heartbeat heartbeat;
	struct uf_report *report;
	struct uf_host_memory *memory; /* Made once the FabricNode has been read. */
	bool has_facts;
	bool retired;  /* The host's Node was deleted, and has not come back. */
	bool yielding; /* It is a storage host, and the FabricNode is another machine's. */
	const char *host_lease, *clash_lease; /* It renews the second while it yields. */
	int64_t due_ms;			      /* When to update the memory. */
	int64_t bare_until_ms; /* If not 0, the CRD has no fields for firmware and modules. */
	struct uf_log_memory logged;
};

void uf_host_publisher_open(struct uf_host_publisher *publisher, struct uf_cluster *cluster);
void uf_host_publisher_close(struct uf_host_publisher *publisher);

/* Takes 'report'. */
void uf_host_publisher_offer(struct uf_host_publisher *publisher, struct uf_report *report);

/* Call this for every change in a cache. */
void uf_host_publisher_notice(struct uf_host_publisher *publisher, const struct uf_kind *kind,
			      const void *before, const void *after);

/* Call this only while the caches are current. Returns when to be called again at the latest. */
int64_t uf_host_publisher_run(struct uf_host_publisher *publisher, int64_t now_ms);
