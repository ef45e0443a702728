#include "contrib/cli/daemons/capture.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/config/yaml.h"
#include "common/snapshot/settings.h"
#include "common/snapshot/wishes.h"
#include "contrib/cli/cluster/saved.h"
#include "contrib/cli/daemons/details.h"
#include "contrib/cli/daemons/managers.h"
#include "k8s-sync/clock.h"

/* With a 'status', the reason is in 'cli->err'. */
static void note_part(struct uf_cli *cli, struct uf_snapshot *snapshot, const char *part,
		      int status)
{
	if (status)
		uf_strings_add(
			&cli->arena, &snapshot->missing,
			uf_sprintf(&cli->arena, "the snapshot has no %s: %s", part, cli->err.text));
	else
		uf_strings_add(&cli->arena, &snapshot->parts, part);
	*cli->err.text = '\0';
}

int uf_settings_read(struct uf_cli *cli, struct uf_pairs *settings)
{
	const char *path = uf_cli_config_path(cli);
	char *text;
	int rc = uf_file_read(path, UF_YAML_SIZE_LIMIT, &text, &cli->err);

	rc = rc ?: uf_settings_flatten(&cli->arena, path, text, settings, &cli->err);
	free(text);
	return rc;
}

static int read_leader_settings(struct uf_cli *cli, struct uf_pairs *settings)
{
	struct uf_config_map map;
	int status = uf_cluster_get(cli, &uf_config_map_kind, UF_LEADER_NAME, &map);

	return status
		       ?: uf_settings_flatten(&cli->arena, "ConfigMap " UF_LEADER_NAME,
					      uf_or(uf_pairs_get(map.data, "unifabric.yaml"), ""),
					      settings, &cli->err);
}

static int read_name_map(struct uf_cli *cli, const char *path, struct uf_pairs *names)
{
	struct uf_map_lines lines = { 0 };
	int rc = uf_name_map_read_lines(&cli->arena, path, &lines, &cli->err);
	struct uf_guid_map *map = rc ? NULL : uf_name_map_of(lines);

	cli->arena.failed |= !rc && !map;
	for (size_t i = 0; i < lines.n; i++) {
		const struct uf_map_line *line = &lines.items[i];
		const struct uf_guid_name *first = uf_guid_map_find(map, line->guid);

		if (first && first->line == i)
			UF_APPEND(&cli->arena, names,
				  { uf_strdup(&cli->arena, uf_guid_text(line->guid).text),
				    line->name });
	}
	uf_guid_map_free(map);
	return rc;
}

static void read_files(struct uf_cli *cli, struct uf_snapshot *snapshot)
{
	const char *map = uf_saved_name_map(cli);
	int rc = uf_settings_read(cli, &snapshot->settings);

	note_part(cli, snapshot, UF_PART_SETTINGS,
		  rc == -ENOENT && !uf_cli_flag(cli, UF_FLAG_CONFIG) ? 0 : rc);
	if (map)
		note_part(cli, snapshot, UF_PART_NAME_MAP,
			  read_name_map(cli, map, &snapshot->name_map));
}

static void read_objects(struct uf_cli *cli, struct uf_snapshot *snapshot, const char *part,
			 const struct uf_kind *kind, void *objects)
{
	struct uf_list *list = objects;
	int status = uf_cluster_list(cli, kind, list);

	if (status)
		list->n = 0;
	note_part(cli, snapshot, part, status);
}

static void read_cluster(struct uf_cli *cli, struct uf_snapshot *snapshot)
{
	size_t renames = 0;

	note_part(cli, snapshot, UF_PART_LEADER_SETTINGS,
		  read_leader_settings(cli, &snapshot->leader_settings));
	read_objects(cli, snapshot, UF_PART_ALARMS, &uf_alarm_kind, &snapshot->alarms);
	read_objects(cli, snapshot, UF_PART_DEVICE_GROUPS, &uf_device_group_kind,
		     &snapshot->device_groups);
	read_objects(cli, snapshot, UF_PART_MAINTENANCES, &uf_maintenance_kind,
		     &snapshot->maintenances);
	read_objects(cli, snapshot, UF_PART_RENAMES, &uf_action_kind, &snapshot->renames);
	UF_EACH (action, snapshot->renames)
		if (action->spec.type == UF_RENAME)
			snapshot->renames.items[renames++] = *action;
	snapshot->renames.n = renames;
	for (const struct uf_wish_kind *kind = uf_wish_kinds; kind->type; kind++) {
		struct uf_wishes objects = uf_wishes_of(&cli->arena, kind, snapshot);

		UF_EACH (object, objects)
			uf_meta_keep_our_annotations((struct uf_meta *)*object);
	}
	UF_EACH (group, snapshot->groups)
		uf_meta_keep_our_annotations(&group->meta);
	UF_EACH (alarm, snapshot->alarms)
		uf_meta_keep_our_annotations(&alarm->meta);
}

static struct uf_snapshot of_inventory(const struct uf_inventory *inventory, enum uf_origin origin)
{
	struct uf_snapshot snapshot =
		inventory->snapshot ? *inventory->snapshot : (struct uf_snapshot){ 0 };

	if (snapshot.origin)
		return snapshot;
	snapshot.taken_ms = uf_wall_ms();
	snapshot.taken_by = "unifabric " PACKAGE_VERSION;
	snapshot.origin = origin;
	snapshot.leaderless = inventory->leaderless;
	snapshot.switches_unfollowed = inventory->switches_unfollowed;
	snapshot.stale_fabrics = inventory->stale_fabrics;
	snapshot.fabrics = inventory->fabrics;
	snapshot.switches = inventory->switches;
	snapshot.hosts = inventory->hosts;
	snapshot.groups = inventory->groups;
	return snapshot;
}

static int read_inventory(struct uf_cli *cli, struct uf_inventory *inventory)
{
	if (uf_cli_flag(cli, UF_FLAG_FROM))
		return uf_saved_scans_read(cli, &uf_switch_kind, inventory);

	int status = uf_inventory_fetch_all(cli, inventory);

	if (!status)
		uf_inventory_check_leases(cli, inventory);
	return status;
}

int uf_capture(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_snapshot *snapshot)
{
	bool saved = uf_cli_flag(cli, UF_FLAG_FROM);
	int status = read_inventory(cli, inventory);

	if (status)
		return status;
	*snapshot = of_inventory(inventory, saved ? UF_FROM_SCANS : UF_FROM_CLUSTER);
	if (inventory->snapshot && inventory->snapshot->origin)
		return 0;
	read_files(cli, snapshot);
	if (!saved)
		read_cluster(cli, snapshot);
	status = uf_details_read(cli, inventory, &snapshot->details, &snapshot->missing);
	if (!status && !inventory->snapshot)
		status = uf_managers_read(cli, inventory, &snapshot->managers, &snapshot->missing);
	UF_EACH (gap, snapshot->missing)
		uf_log(UF_LOG_WARNING, "%s", *gap);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

int uf_capture_file(struct uf_cli *cli, const char *argument, struct uf_inventory *inventory,
		    struct uf_snapshot *snapshot)
{
	int status = uf_saved_read(cli, (struct uf_strings){ .items = &argument, .n = 1 },
				   &uf_switch_kind, inventory);

	*snapshot = of_inventory(inventory, UF_FROM_SCANS);
	return status;
}
