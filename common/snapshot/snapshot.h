/* All that is known of the fabrics at one moment, in the manner of resources.h. */
#pragma once

#include "common/cabling/cables.h"
#include "common/infiniband/manager.h"
#include "common/inventory/details.h"
#include "common/model/action.h"
#include "common/model/alarm.h"
#include "common/model/device-group.h"
#include "common/model/maintenance.h"

enum uf_origin { UF_FROM_SCANS = 1, UF_FROM_CLUSTER };

/* The parts that a snapshot may lack, by their keys in the file. */
#define UF_PART_SETTINGS "settings"
#define UF_PART_LEADER_SETTINGS "leaderSettings"
#define UF_PART_NAME_MAP "nodeNameMap"
#define UF_PART_ALARMS "fabricAlarms"
#define UF_PART_DEVICE_GROUPS "deviceGroups"
#define UF_PART_MAINTENANCES "fabricMaintenances"
#define UF_PART_RENAMES "renames"

/* Resources are in the order of uf_meta_compare(). */
struct uf_snapshot {
	int64_t taken_ms;
	const char *taken_by; /* The program and its version. */
	enum uf_origin origin;
	struct uf_strings parts;   /* Those that were read. Any other is unknown, and not empty. */
	struct uf_strings missing; /* What could not be had, and why. */

	/* What nobody kept current. */
	bool leaderless, switches_unfollowed;
	struct uf_strings stale_fabrics;

	struct uf_pairs settings, leader_settings; /* As settings.h makes them. */
	struct uf_pairs name_map;		   /* By GUID. */
	struct uf_manager_reports managers;

	struct uf_fabrics fabrics;
	struct uf_switches switches;
	struct uf_hosts hosts;
	struct uf_groups groups;
	struct uf_alarms alarms;
	struct uf_device_groups device_groups;
	struct uf_maintenances maintenances;
	struct uf_actions renames;
	struct uf_details details;
};

/* A row that is added here adds a key to the file, which older releases skip. */
extern const struct uf_schema uf_snapshot_schema;

/* The result is as that of uf_cabling_build(). */
struct uf_cabling uf_snapshot_cabling(struct uf_arena *arena, const struct uf_snapshot *snapshot);

/* Gives its one InfiniBand fabric another name, in all that sources published. What the leader
 * derived from that is left as it was. */
void uf_snapshot_name_fabric(struct uf_snapshot *snapshot, const char *name);
