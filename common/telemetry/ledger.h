/* A ledger keeps the counters of one source's ports, an hour of their history, and the symptoms
 * that they show. It has no lock, and reads no clock: 'now_ms' is monotonic, as readings are. */
#pragma once

#include "common/config/config.h"
#include "common/telemetry/layout.h"
#include "common/telemetry/symptoms.h"

enum uf_monitor_scope { UF_MONITOR_SUBNET, UF_MONITOR_HOST, UF_MONITOR_SWITCHES };

struct uf_ledger;

struct uf_ledger_settings {
	enum uf_detail detail;
	int64_t interval_ms, cable_interval_ms;
	struct uf_alarm_config alarms;
	bool names_cluster; /* Its series need a label that tells them from another cluster's. */
};

/* 'cluster' may be NULL, and must outlive the ledger. Returns NULL if memory ran out. */
struct uf_ledger *uf_ledger_new(enum uf_monitor_scope scope, const char *cluster);
void uf_ledger_free(struct uf_ledger *ledger); /* Accepts NULL. */

/* Forgets all that the source has said. */
void uf_ledger_clear(struct uf_ledger *ledger);

void uf_ledger_configure(struct uf_ledger *ledger, const struct uf_ledger_settings *settings);

/* Copies what it needs. Returns 0, or -ENOMEM with the old layout still in force. */
int uf_ledger_set_layout(struct uf_ledger *ledger, const struct uf_layout *layout, int64_t now_ms);

/* These copy. What they cannot keep for lack of memory is counted as lost. */
void uf_ledger_feed(struct uf_ledger *ledger, const struct uf_reading *reading);
void uf_ledger_feed_pauses(struct uf_ledger *ledger, const struct uf_pause_reading *reading,
			   int64_t now_ms);
void uf_ledger_feed_module(struct uf_ledger *ledger, const struct uf_module_reading *reading,
			   int64_t now_ms);
void uf_ledger_feed_sensors(struct uf_ledger *ledger, const char *object, struct uf_sensors sensors,
			    int64_t now_ms);
void uf_ledger_count_lost(struct uf_ledger *ledger, uint64_t readings);
void uf_ledger_set_problem(struct uf_ledger *ledger, const char *problem);

/* These take the arena. Groups get their members at the next review. */
void uf_ledger_set_groups(struct uf_ledger *ledger, struct uf_group_input *input);
void uf_ledger_set_alarms(struct uf_ledger *ledger, struct uf_alarm_counts *counts);

/* Copies the symptoms of an earlier run, which stay until their ports have been watched for a whole
 * window. Returns 0 or -ENOMEM. */
int uf_ledger_restore(struct uf_ledger *ledger, struct uf_owned_symptoms stored);

struct uf_review {
	bool failed; /* Memory ran out, and the symptoms are those of before. */
	bool speaks; /* It has ports. */
	bool changed;
	struct uf_owned_symptoms symptoms; /* Lent until the next review. */
	int64_t due_ms;			   /* Of the next, if nothing is fed. It may be UF_NEVER. */
};

/* Applies the rules to what has been fed, and drops what has expired. It visits every port. */
struct uf_review uf_ledger_review(struct uf_ledger *ledger, int64_t now_ms, int64_t wall_ms);
