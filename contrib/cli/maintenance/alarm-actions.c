#include "contrib/cli/maintenance/alarm-actions.h"

#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/codec.h"

enum uf_alarm_verb uf_alarm_verb_named(const char *word)
{
	static const char *const words[] = { [UF_ACK] = "ack",
					     [UF_UNACK] = "unack",
					     [UF_SILENCE] = "silence",
					     [UF_UNSILENCE] = "unsilence" };

	for (enum uf_alarm_verb verb = UF_ACK; verb < UF_COUNT(words); verb++)
		if (uf_same(word, words[verb]))
			return verb;
	return 0;
}

int uf_alarm_action_check(const struct uf_alarm_action *action, struct uf_error *err)
{
	if (action->verb == UF_SILENCE && action->for_ms < UF_SECOND)
		return uf_fail(err, -ERANGE, "a silence lasts at least 1s");
	if (action->comment && strlen(action->comment) > UF_COMMENT_LIMIT)
		return uf_fail(err, -ERANGE, "the comment is longer than the limit of %d bytes",
			       UF_COMMENT_LIMIT);
	return 0;
}

struct uf_alarm_spec uf_alarm_action_apply(struct uf_arena *arena,
					   const struct uf_alarm_action *action,
					   struct uf_alarm_spec spec, int64_t now_ms)
{
	char comment[UF_COMMENT_LIMIT + 1];

	if (action->verb == UF_ACK || action->verb == UF_UNACK)
		spec.acknowledged = action->verb == UF_ACK;
	else
		spec.silenced_until_ms = action->verb == UF_SILENCE
						 ? roundup(now_ms + action->for_ms, UF_SECOND)
						 : 0;
	if (action->comment) {
		uf_text_clean_into(comment, sizeof(comment), action->comment, SIZE_MAX);
		spec.comment = uf_strdup(arena, uf_or(comment, NULL));
	} else if (!spec.acknowledged && spec.silenced_until_ms <= now_ms) {
		spec.comment = NULL;
	}
	return spec;
}

cJSON *uf_alarm_action_patch(const struct uf_alarm_action *action,
			     const struct uf_alarm_spec *before, const struct uf_alarm_spec *after)
{
	cJSON *spec = uf_encode(&uf_alarm_spec_schema, after, UF_ENCODE_MERGE);
	cJSON *patch = cJSON_CreateObject();
	bool of_silence = action->verb == UF_SILENCE || action->verb == UF_UNSILENCE;

	cJSON_DeleteItemFromObject(spec, of_silence ? "acknowledged" : "silencedUntil");
	if (!action->comment && uf_same(before->comment, after->comment))
		cJSON_DeleteItemFromObject(spec, "comment");
	if (uf_json_add(patch, "spec", spec))
		return patch;
	cJSON_Delete(patch);
	return NULL;
}
