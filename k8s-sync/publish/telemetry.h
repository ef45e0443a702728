/* Writes a monitor's symptoms, and the endpoint's URL, to the objects whose ports it keeps. It has
 * a field manager, writes and a pace of its own, so that neither a noisy link nor a CRD that
 * refuses them can hold anything else back. It never creates an object. */
#pragma once

#include "k8s-sync/cluster.h"
#include "k8s-sync/monitor/liaison.h"

/* All zero is closed, and does nothing. */
struct uf_telemetry_publisher {
	struct uf_cluster *cluster;
	enum uf_monitor_scope scope;
	const char *only; /* The Fabric or FabricNode. NULL for switches. */
	const char *url;
	struct uf_liaison *liaison; /* NULL with no monitors. */
	struct uf_queue queue;

	bool speaking;
	bool restored; /* The monitor has what was stored when we began to speak. */
	bool known;    /* It has since given 'symptoms'. */
	struct uf_arena arena;
	struct uf_owned_symptoms symptoms;
	bool outdated; /* The objects are to be compared. */
	int64_t due_ms;
	struct uf_backoff backoff;
};

/* With no monitors it only removes what an earlier publisher left. A failure shows in the cluster's
 * arena. */
void uf_telemetry_publisher_open(struct uf_telemetry_publisher *publisher,
				 struct uf_cluster *cluster, enum uf_monitor_scope scope,
				 const char *only);
void uf_telemetry_publisher_close(struct uf_telemetry_publisher *publisher);

/* Call this for every change in a cache. */
void uf_telemetry_publisher_notice(struct uf_telemetry_publisher *publisher,
				   const struct uf_kind *kind, const void *before,
				   const void *after);

/* 'speaking' says that this process is the one that publishes those objects. Call this only while
 * the caches are current, and before the writer runs. Returns when to be called again. */
int64_t uf_telemetry_publisher_run(struct uf_telemetry_publisher *publisher, bool speaking,
				   int64_t now_ms);

/* Returns the URL under which a client finds the endpoint 'where' of this host, or NULL. */
const char *uf_endpoint_url(struct uf_arena *arena, const struct uf_endpoint_config *where,
			    const char *host_name);
