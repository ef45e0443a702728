/* Something that happened, in the manner of resources.h. docs/events.md lists the kinds. */
#pragma once

#include "common/model/schemas.h"

/* What the leader sees in the resources. */
#define UF_EVENT_LINK_DOWN "LinkDown"
#define UF_EVENT_LINK_UP "LinkUp"
#define UF_EVENT_CABLE_MOVED "CableMoved"
#define UF_EVENT_SWITCH_DOWN "SwitchDown"
#define UF_EVENT_SWITCH_UP "SwitchUp"
#define UF_EVENT_HOST_UNHEALTHY "HostUnhealthy"
#define UF_EVENT_HOST_HEALTHY "HostHealthy"
#define UF_EVENT_PUBLISHER_CHANGED "PublisherChanged"
#define UF_EVENT_ALARM_RAISED "AlarmRaised"
#define UF_EVENT_ALARM_CLEARED "AlarmCleared"
#define UF_EVENT_MAINTENANCE_BEGUN "MaintenanceBegun"
#define UF_EVENT_MAINTENANCE_DRAINED "MaintenanceDrained"
#define UF_EVENT_MAINTENANCE_LIFTED "MaintenanceLifted"
#define UF_EVENT_MAINTENANCE_REFUSED "MaintenanceRefused"
#define UF_EVENT_MAINTENANCE_ENDED "MaintenanceEnded"
/* What only a source sees. */
#define UF_EVENT_MANAGER_CHANGED "SubnetManagerChanged"
#define UF_EVENT_TRAP "Trap"
#define UF_EVENT_ROUTES_MOVED "RoutesMoved"
#define UF_EVENT_ROUTES_RESTORED "RoutesRestored"
#define UF_EVENT_DRAIN_LIFTED "DrainLifted"
#define UF_EVENT_DRAIN_ROLLED_BACK "DrainRolledBack"
#define UF_EVENT_SWITCH_RENAMED "SwitchRenamed"
#define UF_EVENT_FIRMWARE_BURNED "FirmwareBurned"
#define UF_EVENT_SWITCH_RESET "SwitchReset"
#define UF_EVENT_ACTION_FAILED "ActionFailed"

/* On a Kubernetes Event, the label with its severity and the annotation with its JSON. */
#define UF_EVENT_KEY "unifabric.io/event"

struct uf_event {
	const char *id; /* The same in every output, and unlike any other event's. */
	int64_t at_ms;
	const char *reporter; /* The program and its host. */
	const char *cluster;  /* NULL if the config gives it no name, or it concerns all. */

	const char *kind;
	enum uf_severity severity;
	const char *fabric;
	struct uf_end at, peer;
	struct uf_strings hosts;
	const char *switch_endpoint; /* Of 'at' or else of 'peer'. Only the leader knows it. */
	const char *alarm, *rule;    /* Of the FabricAlarm that was raised or cleared. */
	const char *maintenance;     /* The FabricMaintenance that it is about. */
	const char *message;	     /* One line, which can be read without the rest. */
};
struct uf_events UF_LIST(struct uf_event);

extern const struct uf_schema uf_event_schema;
