#include "contrib/cli/maintenance/alarm-actions.h"

#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/names.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"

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

static struct uf_alarm_spec apply(struct uf_arena *arena, const struct uf_alarm_action *action,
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

/* Leaves the other fields to whoever changes them at the same time. */
static const char *patch_of(struct uf_arena *arena, const struct uf_alarm_action *action,
			    const struct uf_alarm_spec *before, const struct uf_alarm_spec *after)
{
	cJSON *json = uf_encode(&uf_alarm_spec_schema, after, UF_ENCODE_MERGE);
	bool of_silence = action->verb == UF_SILENCE || action->verb == UF_UNSILENCE;

	cJSON_DeleteItemFromObject(json, of_silence ? "acknowledged" : "silencedUntil");
	if (!action->comment && uf_same(before->comment, after->comment))
		cJSON_DeleteItemFromObject(json, "comment");

	char *text = cJSON_PrintUnformatted(json);
	const char *patch = text ? uf_sprintf(arena, "{\"spec\":%s}", text) : NULL;

	cJSON_free(text);
	cJSON_Delete(json);
	return patch;
}

int uf_alarm_action_plan(struct uf_arena *arena, const struct uf_alarm_action *action,
			 const struct uf_alarm *alarm, int64_t now_ms, struct uf_request *request,
			 struct uf_alarm_spec *spec, struct uf_error *err)
{
	int rc = uf_alarm_action_check(action, err);

	if (rc < 0)
		return rc;
	if (!uf_is_object_name(alarm->meta.name))
		return uf_fail(err, -EINVAL, "'%.80s' is not the name of an alarm",
			       uf_or(alarm->meta.name, ""));
	*spec = apply(arena, action, alarm->spec, now_ms);
	*request = (struct uf_request){
		.method = "PATCH",
		.path = uf_kind_path(arena, &uf_alarm_kind, NULL, alarm->meta.name),
		.content_type = UF_MERGE_PATCH,
		.body = patch_of(arena, action, &alarm->spec, spec),
	};
	return request->body && !arena->failed ? 0 : uf_no_memory(err);
}
