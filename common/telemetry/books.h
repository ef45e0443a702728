/* The inside of a ledger, which the files of this folder share. */
#pragma once

#include "common/base/text.h"
#include "common/telemetry/directory.h"
#include "common/telemetry/ledger.h"

/* How one port stands with one rule. It exists only while there is something to note. */
enum { UF_WINDOW_PARTS = 10 };
struct uf_watch {
	struct uf_watch *next;
	enum uf_alarm_rule rule;
	enum uf_counter counter; /* The one to blame. */
	bool raised;
	float excess;	/* How many times over its count it was when it was raised. */
	int64_t hot_ms; /* When it last reached half of its count. */
	int64_t noted_ms;
	/* For rules on a level: since when every reading has reached the count, or UF_NEVER. */
	int64_t over_ms;
	/* For rules on a count. Errors wait in 'pending' for word that the link went down. */
	float parts[UF_WINDOW_PARTS], pending, largest;
	int64_t pending_ms;
};

struct uf_sensor_state {
	char name[64];
	enum uf_sensor_kind kind;
	float celsius;
	int64_t faults; /* In a row. */
	int64_t read_ms, hot_ms;
	bool raised;
};

struct uf_sensor_set {
	int64_t first_ms, read_ms;
	size_t n;
	struct uf_sensor_state items[];
};

enum { UF_GROUP_LIMIT = 256, UF_NOT_FOUND_LIMIT = 32 };

struct uf_group_account {
	const char *name;
	uint8_t *members; /* A bit for each port of the directory. NULL until they are known. */
	uint32_t n_ports, n_devices, n_not_found;
	struct uf_strings not_found;
	int64_t alarms;
	uint64_t sums[UF_N_SUMS];
	struct uf_usage usage;
};

struct uf_stored_symptom {
	struct uf_owned_symptom owned;
	int64_t until_ms; /* 0 until there is a layout. */
	bool adopted;	  /* A port or sensor now carries it. */
};

struct uf_census {
	uint32_t up, down, read, stale, saturated;
};

struct uf_ledger {
	enum uf_monitor_scope scope;
	const char *cluster;
	struct uf_ledger_settings settings;
	char problem[512];

	struct uf_account *accounts; /* A uthash table. */
	struct uf_history history;
	struct uf_directory directory;
	uint64_t edition;      /* Grows when ports, devices or groups change places. */
	struct uf_map sensors; /* Of struct uf_sensor_set, by object. */
	uint32_t given;	       /* By any port. */
	bool has_pauses, has_modules;
	int64_t read_ms;
	uint64_t lost;

	struct uf_alarm_counts alarms;
	struct uf_group_input group_input;
	struct uf_arena group_arena;
	struct uf_group_accounts UF_LIST(struct uf_group_account) groups; /* By name. */
	bool groups_outdated;

	struct uf_arena stored_arena, symptom_arena;
	struct uf_stored_symptoms UF_LIST(struct uf_stored_symptom) stored;
	struct uf_owned_symptoms symptoms;
	size_t n_broken; /* With those over the limit. */

	/* As of uf_ledger_summarize(), like the usage of devices and groups. */
	struct uf_usage tiers[UF_N_TIERS];
	struct uf_census census;
	uint64_t summed_edition;
};

const char *uf_scope_name(enum uf_monitor_scope scope);

/* Finds it, or opens it. Returns NULL if memory ran out. */
struct uf_account *uf_ledger_account(struct uf_ledger *ledger, struct uf_port_key key);

/* usage.c */

/* Whether something read at 'read_ms', and again every 'interval_ms', is still current. */
bool uf_is_current(int64_t read_ms, int64_t interval_ms, int64_t now_ms);

/* The time between its readings. */
int64_t uf_account_pace(const struct uf_ledger *ledger, const struct uf_account *account);

/* Whether it has been read, and has not missed too many readings since. Takes NULL. */
bool uf_account_is_current(const struct uf_ledger *ledger, const struct uf_account *account,
			   int64_t now_ms);
bool uf_module_is_current(const struct uf_ledger *ledger, int64_t read_ms, int64_t now_ms);

/* Returns NULL unless it has a current reading. */
const struct uf_module *uf_port_module(const struct uf_ledger *ledger,
				       const struct uf_link_end *port, int64_t now_ms);

/* Where a counter of a port is kept: in its own account, or mirrored in its peer's. */
struct uf_origin {
	const struct uf_account *account; /* NULL if neither end gives it. */
	enum uf_counter counter;
};
struct uf_origin uf_port_origin(const struct uf_ledger *ledger, const struct uf_link_end *port,
				enum uf_counter counter);

/* The counter that tells how long a port waits, or UF_N_COUNTERS. */
enum uf_counter uf_port_wait_counter(const struct uf_ledger *ledger,
				     const struct uf_link_end *port);

/* Each is NAN if it is not known, or no longer current. */
struct uf_gauges {
	double tx_rate, rx_rate, load, congestion;
	bool current; /* Its totals are, even if they give no rate yet. */
};
struct uf_gauges uf_port_gauges(const struct uf_ledger *ledger, const struct uf_link_end *port,
				int64_t now_ms);

/* NAN if the port gives no error counter. */
double uf_port_errors_in_hour(const struct uf_ledger *ledger, const struct uf_link_end *port,
			      int64_t now_ms);

/* Brings the census, and the usage of tiers, devices and groups, up to date. */
void uf_ledger_summarize(struct uf_ledger *ledger, int64_t now_ms);

/* groups.c */

/* Finds the members, if the groups or the layout have changed. Returns 0 or -ENOMEM. */
int uf_groups_resolve(struct uf_ledger *ledger);

static inline bool uf_group_has(const struct uf_group_account *group, size_t port)
{
	return group->members && group->members[port / 8] & 1 << port % 8;
}

/* watch.c */

void uf_watch_gain(struct uf_ledger *ledger, const struct uf_link_end *port,
		   const struct uf_gain *gain);
void uf_watch_flaps(struct uf_ledger *ledger, struct uf_account *account, double downs,
		    int64_t now_ms);

/* Notes at both ends that the link went down or came up. */
void uf_watch_disturbance(struct uf_ledger *ledger, const struct uf_link_end *port, int64_t now_ms);

/* Raises a stored symptom again. Returns false if memory ran out. */
bool uf_watch_adopt(struct uf_account *account, enum uf_alarm_rule rule, int64_t now_ms);

/* Raises and clears what is due. Returns when to do so again. */
int64_t uf_watch_review(struct uf_ledger *ledger, const struct uf_link_end *port, int64_t now_ms);

struct uf_watch *uf_watch_find(const struct uf_account *account, enum uf_alarm_rule rule);
void uf_watch_drop_all(struct uf_account *account);

/* sensors.c */

enum uf_alarm_rule uf_sensor_rule(enum uf_sensor_kind kind);
const char *uf_sensor_kind_name(enum uf_sensor_kind kind);

/* Raises a stored symptom again. Returns false if the device has no such sensor. */
bool uf_sensors_adopt(struct uf_ledger *ledger, const char *object, const char *name,
		      enum uf_alarm_rule rule);

/* Clears what is due, and drops what has expired. Returns when to do so again. */
int64_t uf_sensors_review(struct uf_ledger *ledger, int64_t now_ms);

/* symptoms.c */

/* Hands stored symptoms to their ports and sensors. Returns when the next of them expires. */
int64_t uf_symptoms_adopt(struct uf_ledger *ledger, int64_t now_ms);

/* Makes 'ledger->symptoms' of what is raised. Returns 1 if they changed, 0, or -ENOMEM. */
int uf_symptoms_collect(struct uf_ledger *ledger, int64_t wall_ms);
