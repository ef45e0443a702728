/* What the parts that carry out FabricActions are shown at each turn. All of it is lent. */
#pragma once

#include "common/config/config.h"
#include "common/scan/subnet.h"
#include "k8s-sync/orders/desk.h"

struct uf_scene {
	struct uf_desk *desk;
	struct uf_journal *journal;
	struct uf_plotter *plotter;
	const struct uf_config *config;
	const char *host_name;
	struct uf_subnet *subnet; /* NULL while OpenSM is not master. */
	bool sweeping;
	uint64_t port_guid, m_key; /* OpenSM's. */
	int64_t now_ms;		   /* Monotonic. */

	/* The actor sets the rest. */
	struct uf_orders orders;
	bool changed; /* The orders or the subnet have, since the last turn. */
};

static inline bool uf_scene_lets_us_act(const struct uf_scene *scene)
{
	return scene->subnet && scene->orders.publishing && scene->orders.actions_known;
}
