/* A fabric's publisher's part in FabricMaintenances and FabricActions: it keeps the desk current,
 * and writes the answers that it finds there. With no desk it answers that it can do nothing. */
#pragma once

#include "k8s-sync/cluster.h"
#include "k8s-sync/orders/desk.h"

/* All zero is closed, and does nothing. */
struct uf_steward {
	struct uf_cluster *cluster;
	const char *fabric;
	struct uf_desk *desk; /* May be NULL. */
	struct uf_queue drains, actions;
	struct uf_orders posted; /* Less its lists. */
	bool changed;		 /* Since then. */
};

void uf_steward_open(struct uf_steward *steward, struct uf_cluster *cluster, const char *fabric,
		     struct uf_desk *desk);
void uf_steward_close(struct uf_steward *steward);

/* Call this for every change in a cache. */
void uf_steward_notice(struct uf_steward *steward, const struct uf_kind *kind);

/* Call this before the writer runs, even while the caches are behind. Returns when to be called
 * again at the latest. */
int64_t uf_steward_run(struct uf_steward *steward, bool publishing, int64_t now_ms);
