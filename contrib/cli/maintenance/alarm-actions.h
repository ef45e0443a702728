/* What an operator can say of an alarm. */
#pragma once

#include <cJSON.h>

#include "common/base/error.h"
#include "common/model/alarm.h"

enum uf_alarm_verb { UF_ACK = 1, UF_UNACK, UF_SILENCE, UF_UNSILENCE };

enum { UF_COMMENT_LIMIT = 1024 };

struct uf_alarm_action {
	enum uf_alarm_verb verb;
	int64_t for_ms; /* Of a silence. */
	/* NULL keeps the stored one, unless neither an acknowledgement nor a silence is left. */
	const char *comment;
};

/* Returns 0 for a word other than ack, unack, silence and unsilence. */
enum uf_alarm_verb uf_alarm_verb_named(const char *word);

/* Returns 0 or a negative errno. */
int uf_alarm_action_check(const struct uf_alarm_action *action, struct uf_error *err);

/* Returns 'spec' as the action leaves it. */
struct uf_alarm_spec uf_alarm_action_apply(struct uf_arena *arena,
					   const struct uf_alarm_action *action,
					   struct uf_alarm_spec spec, int64_t now_ms);

/* Returns a merge patch, or NULL. It leaves the fields that 'action' is not about to whoever
 * changes them at the same time. */
cJSON *uf_alarm_action_patch(const struct uf_alarm_action *action,
			     const struct uf_alarm_spec *before, const struct uf_alarm_spec *after);
