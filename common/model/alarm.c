#include "common/model/alarm.h"

#include "common/model/rows.h"

/* clang-format off */

#define T uf_alarm_spec
const struct uf_schema uf_alarm_spec_schema = SCHEMA(
	ROW("acknowledged", acknowledged, BOOL),
	ROW("silencedUntil", silenced_until_ms, TIME),
	ROW("comment", comment, STRING),
);
#undef T

#define T uf_alarm_status
const struct uf_schema uf_alarm_status_schema = SCHEMA(
	ROW("rule", rule, STRING),
	ROW("severity", severity, ENUM, SEVERITIES),
	ROW("state", state, ENUM, WORDS("", "Active", "Cleared")),
	ROW("fabric", fabric, STRING),
	ROW("at", at, OBJECT, .schema = &uf_end_schema),
	ROW("peer", peer, OBJECT, .schema = &uf_end_schema),
	ROW("hosts", hosts, STRINGS),
	ROW("message", message, STRING),
	ROW("since", since_ms, TIME),
	ROW("countedBy", counted_by, STRINGS),
	ROW("unhealthyHosts", unhealthy_hosts, STRINGS),
	ROW("braked", braked, BOOL),
	ROW("notified", notified, BOOL),
);
#undef T

#define T uf_alarm
const struct uf_schema uf_alarm_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_alarm_spec_schema, ALWAYS),
	ROW("status", status, OBJECT, .schema = &uf_alarm_status_schema),
);
#undef T

/* clang-format on */
