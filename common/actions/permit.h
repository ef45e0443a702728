/* Whether a firmware action may touch its device, by the config, the subnet and the drains. */
#pragma once

#include "common/actions/order.h"
#include "common/config/config.h"
#include "common/model/maintenance.h"
#include "common/scan/subnet.h"

struct uf_circumstances {
	const struct uf_actions_config *config;
	const struct uf_subnet *subnet;
	struct uf_maintenances drains; /* Their scopes hold only this fabric's parts. */
	int64_t now_ms;		       /* Since the epoch. */
	/* Returns what this process now makes of a drain, which the leader may not have heard yet.
	 */
	enum uf_isolation_state (*verdict)(void *context, const struct uf_maintenance *drain);
	void *context;
};

/* Fills in all of the action's first order but its key, and returns NULL. Or else it returns the
 * reason to refuse, and leaves a sentence in 'why'. */
const char *uf_permit(const struct uf_action_spec *spec, const struct uf_circumstances *now,
		      struct uf_order *order, struct uf_error *why);

/* Fails with a clause unless the drain has left no job or traffic that a reset would hurt. */
int uf_permit_check_drain(const struct uf_maintenance *drain, int64_t now_ms, struct uf_error *why);

/* Fails unless 'name' is that of a file in the folder itself. The CRD has the same rule. */
int uf_permit_check_image(const char *name, struct uf_error *why);
