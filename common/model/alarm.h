/* FabricAlarm, in the manner of resources.h. */
#pragma once

#include "common/model/schemas.h"

struct uf_alarm_spec {
	bool acknowledged;
	int64_t silenced_until_ms;
	const char *comment;
};

enum uf_alarm_state { UF_ALARM_ACTIVE = 1, UF_ALARM_CLEARED };

struct uf_alarm_status {
	const char *rule;
	enum uf_severity severity;
	enum uf_alarm_state state;
	const char *fabric;
	struct uf_end at, peer;
	struct uf_strings hosts; /* The FabricNodes that it concerns. */
	const char *message;
	int64_t since_ms;
};

struct uf_alarm {
	struct uf_meta meta;
	struct uf_alarm_spec spec;
	struct uf_alarm_status status;
};
struct uf_alarms UF_LIST(struct uf_alarm);

extern const struct uf_schema uf_alarm_schema, uf_alarm_spec_schema, uf_alarm_status_schema;
