/* The parts of a fabric's publisher that only fabric.c calls. */
#pragma once

#include "k8s-sync/publish/fabric.h"

static inline const struct uf_fabric *uf_stored_fabric(const struct uf_fabric_publisher *publisher)
{
	return uf_cluster_get(publisher->cluster, UF_FABRICS, publisher->name);
}

/* fabric-view.c */

/* Builds the next view, for the caller to own. A failure is explained in 'refusal'. */
int uf_fabric_build_view(struct uf_fabric_publisher *publisher, struct uf_view **view);

/* fabric-plans.c */

uf_planner uf_plan_viewed_host, uf_plan_viewed_switch, uf_plan_viewed_fabric;

/* fabric-plot.c */

/* Returns when it is due, which is never in the middle of a withdrawal. */
int64_t uf_fabric_show_when_quiet(struct uf_fabric_publisher *publisher, int64_t now_ms);
