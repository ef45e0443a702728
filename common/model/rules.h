/* The rules that raise alarms. docs/alarms.md says what count and window mean for each. */
#pragma once

#include "common/base/timing.h"
#include "common/model/resources.h"

/* X(enumerator, name, severity, count, window) for each rule, with its defaults. Whoever has the
 * counters and sensors applies those up to temperatureFault, and the leader the rest. */
#define UF_RULES(X)                                                            \
	X(UF_RULE_LINK_ERRORS, "linkErrors", UF_MINOR, 50, 10 * UF_MINUTE)     \
	X(UF_RULE_LINK_FLAPS, "linkFlaps", UF_MINOR, 3, 10 * UF_MINUTE)        \
	X(UF_RULE_CONGESTION, "congestion", UF_WARNING, 25, 10 * UF_MINUTE)    \
	X(UF_RULE_PAUSE_STORM, "pauseStorm", UF_CRITICAL, 2000, 2 * UF_MINUTE) \
	X(UF_RULE_POWER, "powerFault", UF_MINOR, 2, 5 * UF_MINUTE)             \
	X(UF_RULE_FAN, "fanFault", UF_MINOR, 2, 5 * UF_MINUTE)                 \
	X(UF_RULE_TEMPERATURE, "temperatureFault", UF_MINOR, 2, 5 * UF_MINUTE) \
	X(UF_RULE_LINK_DOWN, "linkDown", UF_WARNING, 1, 30 * UF_SECOND)        \
	X(UF_RULE_LINK_DEGRADED, "linkDegraded", UF_WARNING, 2, UF_MINUTE)     \
	X(UF_RULE_SWITCH_DOWN, "switchDown", UF_CRITICAL, 1, 10 * UF_SECOND)   \
	X(UF_RULE_HOST_DOWN, "hostDown", UF_MINOR, 1, 5 * UF_MINUTE)           \
	X(UF_RULE_SOURCE_STALE, "sourceStale", UF_WARNING, 1, UF_MINUTE)       \
	X(UF_RULE_FABRIC_HELD, "fabricHeld", UF_CRITICAL, 1, 30 * UF_SECOND)

#define UF_RULE_ENUMERATOR(rule, ...) rule,
enum uf_alarm_rule { UF_RULES(UF_RULE_ENUMERATOR) UF_N_RULES };

struct uf_rule_config {
	int64_t count, window_ms;
	enum uf_severity severity; /* 0: the rule is off. */
	bool unhealthy;		   /* Its alarm takes the labels of the hosts that it concerns. */
};

struct uf_alarm_config {
	struct uf_rule_config rules[UF_N_RULES];
	int64_t limit; /* Of FabricAlarms. */
};

const char *uf_rule_name(enum uf_alarm_rule rule);

/* Returns UF_N_RULES for a name that this version does not know. */
enum uf_alarm_rule uf_rule_named(const char *name);
