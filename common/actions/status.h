/* How a FabricAction's status may move, whoever publishes the fabric. */
#pragma once

#include "common/actions/order.h"

static inline bool uf_action_is_over(const struct uf_action_status *status)
{
	return status->phase > UF_ACTION_RUNNING;
}

/* Whether 'answer', which may be older than the stored status, may replace that. This is what keeps
 * a publisher that lost the fabric and regained it from claiming an action a second time. */
bool uf_action_takes(const struct uf_action *action, const struct uf_action_status *answer);

/* What becomes of a firmware action that another process left running. */
struct uf_action_status uf_action_interrupted(struct uf_action_status status);

/* The answer of a publisher that cannot touch devices. 'why' is a clause. */
struct uf_action_status uf_action_unaided(struct uf_arena *arena, const struct uf_action *action,
					  const char *why);
