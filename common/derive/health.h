/* The verdict on one host: its conditions, its totals, and whether its Node has the group label. */
#pragma once

#include "common/derive/ceph-names.h"
#include "common/derive/grouping.h"
#include "common/derive/link.h"

#define UF_DISCOVERING "Discovering"
#define UF_SOURCE_SILENT "SourceSilent"
#define UF_LLDPD_IS_UNREADABLE "LldpdUnreadable"
#define UF_ALARMED "Alarm"
/* The message by which a silent hook is told from a silent fabric. */
#define UF_HOOK_IS_SILENT "its hook is not running, or cannot reach the cluster"

struct uf_hearing {
	const struct uf_host_facts *facts;
	const struct uf_host_verdict *before;
	const struct uf_placement *placement;
	struct uf_link link;
	const char *clique;	   /* Its Node's NVLink domain. */
	const char *silent_source; /* One of its sources whose Lease has lapsed. */
	bool has_namesake;	   /* A storage host would publish under its name. */
	const char *ceph_complaint;
	const char *alarm_complaint; /* An alarm makes it unhealthy. */
	const char *maintenance;     /* The message, while it is drained. */
	int64_t restore_delay_ms;
	int64_t now_ms; /* Since the epoch. */
};

/* Returns the new verdict, which points to nothing outside 'arena'. If its 'hold_down.until_ms' is
 * set, judge again then. */
struct uf_host_verdict uf_judge(struct uf_arena *arena, const struct uf_hearing *hearing);

/* For when groups are turned off. */
static inline void uf_verdict_drop_group(struct uf_host_verdict *verdict)
{
	verdict->group = NULL;
	verdict->tiers.n = 0;
}

enum uf_labelling {
	UF_LABELS_UNKNOWN,   /* Too early to say: leave them as they are. */
	UF_LABELS_NONE,	     /* It has no compute NICs. */
	UF_LABELS_UNHEALTHY, /* No group label, and healthy is false. */
	UF_LABELS_HEALTHY,
};

enum uf_labelling uf_labelling(const struct uf_host_facts *facts,
			       const struct uf_host_verdict *verdict);

/* Both return one word for what is wrong, or NULL if all is well. */
const char *uf_host_fault(const struct uf_host_verdict *verdict);
const char *uf_switch_fault(const struct uf_switch_status *status);
