/* What an operator can say of an alarm. It knows no command line, reads no clock and sends nothing,
 * so any front end can use it. Functions return 0 or a negative errno. */
#pragma once

#include "common/model/alarm.h"
#include "k8s-sync/client/client.h"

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

int uf_alarm_action_check(const struct uf_alarm_action *action, struct uf_error *err);

/* Sets '*request' to a patch of only the fields that 'action' is about, and '*spec' to what it will
 * leave. Both live in 'arena'. A 404 in reply says that the alarm has cleared meanwhile. */
int uf_alarm_action_plan(struct uf_arena *arena, const struct uf_alarm_action *action,
			 const struct uf_alarm *alarm, int64_t now_ms, struct uf_request *request,
			 struct uf_alarm_spec *spec, struct uf_error *err);
