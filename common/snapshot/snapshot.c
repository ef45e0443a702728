#include "common/snapshot/snapshot.h"

#include "common/base/text.h"
#include "common/model/rows.h"

/* clang-format off */

#define T uf_snapshot
const struct uf_schema uf_snapshot_schema = SCHEMA(
	ROW("takenAt", taken_ms, TIME),
	ROW("takenBy", taken_by, STRING),
	ROW("origin", origin, ENUM, WORDS("", "scans", "cluster")),
	ROW("parts", parts, STRINGS),
	ROW("missing", missing, STRINGS),
	ROW("leaderless", leaderless, BOOL),
	ROW("switchesUnfollowed", switches_unfollowed, BOOL),
	ROW("staleFabrics", stale_fabrics, STRINGS),
	ROW(UF_PART_SETTINGS, settings, PAIRS),
	ROW(UF_PART_LEADER_SETTINGS, leader_settings, PAIRS),
	ROW(UF_PART_NAME_MAP, name_map, PAIRS),
	ROW("managers", managers, LIST, .schema = &uf_manager_report_schema),
	ROW("fabrics", fabrics, LIST, .schema = &uf_fabric_schema, ALWAYS),
	ROW("switchEndpoints", switches, LIST, .schema = &uf_switch_schema, ALWAYS),
	ROW("fabricNodes", hosts, LIST, .schema = &uf_host_schema, ALWAYS),
	ROW("scaleoutLeafGroups", groups, LIST, .schema = &uf_group_schema, ALWAYS),
	ROW(UF_PART_ALARMS, alarms, LIST, .schema = &uf_alarm_schema),
	ROW(UF_PART_DEVICE_GROUPS, device_groups, LIST, .schema = &uf_device_group_schema),
	ROW(UF_PART_MAINTENANCES, maintenances, LIST, .schema = &uf_maintenance_schema),
	ROW(UF_PART_RENAMES, renames, LIST, .schema = &uf_action_schema),
	ROW("devices", details.devices, LIST, .schema = &uf_device_details_schema),
);
#undef T

/* clang-format on */

struct uf_cabling uf_snapshot_cabling(struct uf_arena *arena, const struct uf_snapshot *snapshot)
{
	return uf_cabling_build(arena,
				&(struct uf_cabling_input){ snapshot->hosts, snapshot->switches,
							    snapshot->stale_fabrics,
							    snapshot->switches_unfollowed });
}

void uf_snapshot_name_fabric(struct uf_snapshot *snapshot, const char *name)
{
	struct uf_fabric *fabric = snapshot->fabrics.items;
	const char *old = fabric->meta.name;

#define RENAME(list, member) \
	UF_EACH (item, list) \
	item->member = uf_same(item->member, old) ? name : item->member

	UF_EACH (host, snapshot->hosts) {
		RENAME(host->facts.compute, fabric);
		RENAME(host->facts.storage, fabric);
		RENAME(host->facts.sources, name);
		RENAME(host->facts.findings, source);
		uf_host_facts_sort(&host->facts);
	}
	RENAME(snapshot->switches, status.fabric);
	RENAME(snapshot->managers, fabric);
	RENAME(snapshot->details.devices, fabric);
	RENAME(fabric->status.findings, source);
	UF_EACH (stale, snapshot->stale_fabrics)
		if (uf_same(*stale, old))
			*stale = name;
	fabric->meta.name = name;
}
