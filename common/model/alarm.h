/* FabricAlarm, in the manner of resources.h. */
#pragma once

#include "common/model/schemas.h"

/* With any value, on a FabricNode, SwitchEndpoint or Fabric, this keeps its alarms away. */
#define UF_MAINTENANCE_ANNOTATION "unifabric.io/maintenance"

/* Takes NULL. */
static inline bool uf_has_maintenance_annotation(const struct uf_meta *meta)
{
	return meta && uf_pairs_get(meta->annotations, UF_MAINTENANCE_ANNOTATION);
}

/* The name and the rule of the alarm that stands for those beyond alarms.limit. */
#define UF_OVERFLOW_ALARM "alarm-limit"
#define UF_OVERFLOW_RULE "alarmLimit"

struct uf_alarm_spec {
	bool acknowledged;
	int64_t silenced_until_ms;
	const char *comment;
};

/* An alarm that clears is deleted, but not while it is silenced. A new one has no state yet. */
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
	struct uf_strings counted_by;	   /* The devices whose counters or sensors show it. */
	struct uf_strings unhealthy_hosts; /* Those that it makes so, unless it is braked. */
	bool braked;			   /* It spares its hosts, since they would be too many. */
	bool notified;			   /* The outputs last heard that it was raised. */
};

struct uf_alarm {
	struct uf_meta meta;
	struct uf_alarm_spec spec;
	struct uf_alarm_status status;
};
struct uf_alarms UF_LIST(struct uf_alarm);

extern const struct uf_schema uf_alarm_schema, uf_alarm_spec_schema, uf_alarm_status_schema;
