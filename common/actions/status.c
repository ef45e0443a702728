#include "common/actions/status.h"

#include "common/base/text.h"

bool uf_action_takes(const struct uf_action *action, const struct uf_action_status *answer)
{
	const struct uf_action_status *stored = &action->status;

	if (action->spec.type == UF_RENAME)
		return uf_same(answer->name, action->spec.name);
	return !uf_action_is_over(stored) &&
	       (!stored->executor || uf_same(stored->executor, answer->executor));
}

struct uf_action_status uf_action_interrupted(struct uf_action_status status)
{
	status.phase = UF_ACTION_FAILED;
	status.reason = UF_ACTION_INTERRUPTED;
	status.message = "The subnet manager that began this has stopped, or lost the fabric. How "
			 "far it came is not known, and it is not tried again.";
	return status;
}

struct uf_action_status uf_action_unaided(struct uf_arena *arena, const struct uf_action *action,
					  const char *why)
{
	const char *message = uf_sprintf(arena, "The device is out of reach: %s.", why);

	if (action->spec.type == UF_RENAME)
		return (struct uf_action_status){ UF_ACTION_SUCCEEDED, UF_ACTION_NOT_WRITTEN,
						  message, .name = action->spec.name };
	if (action->status.phase == UF_ACTION_RUNNING)
		return uf_action_interrupted(action->status);
	return (struct uf_action_status){ UF_ACTION_FAILED, "NoPlugin", .message = message };
}
