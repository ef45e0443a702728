#include "common/model/event.h"

#include "common/model/rows.h"

/* clang-format off */

#define T uf_event
const struct uf_schema uf_event_schema = SCHEMA(
	ROW("id", id, STRING),
	ROW("time", at_ms, PRECISE_TIME),
	ROW("severity", severity, ENUM, SEVERITIES),
	ROW("kind", kind, STRING),
	ROW("message", message, STRING),
	ROW("fabric", fabric, STRING),
	ROW("at", at, OBJECT, .schema = &uf_end_schema),
	ROW("peer", peer, OBJECT, .schema = &uf_end_schema),
	ROW("hosts", hosts, STRINGS),
	ROW("switchEndpoint", switch_endpoint, STRING),
	ROW("alarm", alarm, STRING),
	ROW("rule", rule, STRING),
	ROW("maintenance", maintenance, STRING),
	ROW("cluster", cluster, STRING),
	ROW("reporter", reporter, STRING),
);
#undef T

/* clang-format on */
