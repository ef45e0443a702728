/* All that is known of the fabrics at one moment, in the manner of resources.h. */
#pragma once

#include "common/cabling/cables.h"
#include "common/inventory/details.h"
#include "common/model/alarm.h"
#include "common/model/device-group.h"

enum uf_origin { UF_FROM_SCANS = 1, UF_FROM_CLUSTER };

/* Resources are in the order of uf_meta_compare(). */
struct uf_snapshot {
	int64_t taken_ms;
	const char *taken_by; /* The program and its version. */
	enum uf_origin origin;
	struct uf_strings missing; /* What could not be had, each a sentence. */

	/* What nobody kept current. */
	bool leaderless, switches_unfollowed;
	struct uf_strings stale_fabrics;

	struct uf_fabrics fabrics;
	struct uf_switches switches;
	struct uf_hosts hosts;
	struct uf_groups groups;
	struct uf_alarms alarms;
	struct uf_device_groups device_groups;
	struct uf_details details;
};

/* The result is as that of uf_cabling_build(). */
struct uf_cabling uf_snapshot_cabling(struct uf_arena *arena, const struct uf_snapshot *snapshot);
