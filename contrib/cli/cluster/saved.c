#include "contrib/cli/cluster/saved.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/derive/fresh.h"
#include "common/scan/scan.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

struct scans UF_LIST(struct uf_saved_scan);

struct files {
	struct scans scans; /* Their subnets are the inventory's. */
	struct UF_LIST(struct uf_snapshot) snapshots;
	bool renamed; /* A snapshot's fabric was. */
};

int uf_saved_scan_split(struct uf_cli *cli, const char *argument, struct uf_saved_scan *scan)
{
	size_t length = strcspn(argument, "=/");

	*scan = (struct uf_saved_scan){ .path = argument };
	if (argument[length] != '=' || !access(argument, F_OK))
		return 0;
	scan->fabric = uf_strndup(&cli->arena, argument, length);
	scan->path = argument + length + 1;
	if (!scan->fabric)
		return uf_cli_no_memory(cli);
	if (!*scan->path)
		return uf_cli_misuse(cli, "'%s' names no file", argument);
	if (uf_config_check_fabric_name(scan->fabric, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "%s", argument);
	return 0;
}

/* Without a 'snapshot' to fill, it reads only scans. */
static int load(struct uf_cli *cli, const char *path, struct uf_subnet **subnet,
		struct uf_snapshot *snapshot)
{
	struct uf_json_file json = { .limit = UF_SNAPSHOT_SIZE_LIMIT };
	const char *name = uf_file_name(path);

	uf_progress("Reading %s", name);

	int rc = (cli->command->reads_twins ? uf_scan_load_twins : uf_scan_load_either)(
		path, snapshot ? &json : NULL, subnet, &cli->err);

	if (json.text)
		rc = uf_is_snapshot(json.text)
			     ? uf_snapshot_parse(&cli->arena, name, json.text, snapshot, &cli->err)
			     : uf_scan_parse(name, json.text, subnet, &cli->err);
	free(json.text);
	uf_progress_end();
	if (rc < 0)
		return UF_EXIT_USAGE;
	if (*subnet && *(*subnet)->partial)
		uf_log(UF_LOG_WARNING, "%s: the scan is partial and may lack devices, because %s",
		       name, (*subnet)->partial);
	return 0;
}

int uf_saved_scan_load(struct uf_cli *cli, const char *path, struct uf_subnet **subnet)
{
	return load(cli, path, subnet, NULL);
}

static int keep_snapshot(struct uf_cli *cli, struct uf_saved_scan file,
			 struct uf_snapshot *snapshot, struct files *files)
{
	const char *name = uf_file_name(file.path);

	if (file.fabric && snapshot->fabrics.n != 1)
		return uf_cli_fail(
			cli, UF_EXIT_USAGE, "%s: the snapshot has %s, so leave out '%s='", name,
			uf_counted(&cli->arena, snapshot->fabrics.n, "InfiniBand fabric"),
			file.fabric);
	if (snapshot->leaderless)
		uf_log(UF_LOG_WARNING,
		       "%s: no leader was alive, so health and groups were not current", name);
	UF_EACH (fabric, snapshot->stale_fabrics)
		uf_log(UF_LOG_WARNING, "%s: fabric %s was stale", name, *fabric);
	if (file.fabric && !UF_FIND(snapshot->fabrics, file.fabric)) {
		uf_snapshot_name_fabric(snapshot, file.fabric);
		files->renamed = true;
	}
	UF_APPEND(&cli->arena, &files->snapshots, *snapshot);
	return 0;
}

static int read_file(struct uf_cli *cli, const char *argument, struct uf_inventory *inventory,
		     struct files *files)
{
	struct uf_subnet **subnet = UF_PUSH(&cli->arena, &inventory->subnets);
	struct uf_snapshot snapshot = { 0 };
	struct uf_saved_scan file;

	if (!subnet)
		return uf_cli_no_memory(cli);

	int status = uf_saved_scan_split(cli, argument, &file)
			     ?: load(cli, file.path, subnet, &snapshot);

	if (status)
		return status;
	if (*subnet) {
		UF_APPEND(&cli->arena, &files->scans, file);
	} else {
		inventory->subnets.n--;
		status = keep_snapshot(cli, file, &snapshot, files);
	}
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

static int name_after_file(struct uf_cli *cli, struct uf_saved_scan *scan)
{
	const char *base = basename(scan->path);
	const char *stem = uf_strndup(&cli->arena, base, strcspn(base, "."));

	scan->fabric = stem ? uf_object_name(&cli->arena, stem) : NULL;
	if (scan->fabric && !uf_config_check_fabric_name(scan->fabric, &cli->err))
		return 0;
	return uf_cli_fail(cli, UF_EXIT_USAGE, "say which fabric %s is, with --from NAME=%s",
			   uf_file_name(scan->path), scan->path);
}

/* One scan without a name is the config's fabric. Several are named after their files. */
static int name_scans(struct uf_cli *cli, struct scans scans)
{
	struct uf_strings names = { 0 };
	size_t unnamed = 0;

	UF_EACH (scan, scans)
		unnamed += !scan->fabric;
	UF_EACH (scan, scans) {
		if (!scan->fabric && unnamed == 1)
			scan->fabric = cli->config->infiniband.fabric;
		if (!scan->fabric && name_after_file(cli, scan))
			return UF_EXIT_USAGE;
		if (uf_strings_have(names, scan->fabric))
			return uf_cli_fail(
				cli, UF_EXIT_USAGE,
				"two scans would both be fabric %s: give each a name of its "
				"own, with --from NAME=FILE",
				scan->fabric);
		uf_strings_add(&cli->arena, &names, scan->fabric);
	}
	if (unnamed > 1)
		uf_log(UF_LOG_INFO,
		       "The fabrics are %s; --from NAME=FILE sets a name. To keep one out of the "
		       "groups, set storageRdmaNicFilter to fabric=NAME in the config.",
		       uf_some_of(&cli->arena, names));
	return 0;
}

/* With no earlier view to protect, only a scan with no link is held. */
static int build_view(struct uf_cli *cli, struct uf_view_input input, const char *path,
		      struct uf_view **view)
{
	int status = 0;

	if (uf_view_build(&input, view, &cli->err) < 0)
		status = uf_wrap(&cli->err, UF_EXIT_USAGE, "%s", uf_file_name(path));
	else if (uf_condition_holds((*view)->fabric.status.conditions, UF_HELD))
		uf_log(UF_LOG_WARNING,
		       "%s: the scan saw no link, so it says nothing of fabric %s: check the cable "
		       "of the host that made it",
		       uf_file_name(path), input.fabric);
	return status;
}

static int load_map(struct uf_cli *cli, const char *path, enum uf_guid_map_format format,
		    struct uf_guid_map **map)
{
	return path && uf_guid_map_load(path, format, map, &cli->err) < 0 ? UF_EXIT_USAGE : 0;
}

const char *uf_saved_name_map(const struct uf_cli *cli)
{
	const char *path =
		uf_cli_flag(cli, UF_FLAG_NODE_NAME_MAP) ?: cli->config->infiniband.node_name_map;

	return !path && !access(UF_DEFAULT_NODE_NAME_MAP, F_OK) ? UF_DEFAULT_NODE_NAME_MAP : path;
}

static int build_views(struct uf_cli *cli, struct scans scans, const struct uf_kind *shown,
		       struct uf_inventory *inventory)
{
	const char *path = inventory->name_map ? NULL : uf_saved_name_map(cli);
	struct uf_guid_map *hosts = NULL;
	int status =
		load_map(cli, path, UF_NODE_NAME_MAP, &inventory->name_map)
			?: load_map(cli, cli->config->infiniband.host_map, UF_HOST_MAP, &hosts);

	for (size_t i = 0; i < scans.n && !status; i++) {
		struct uf_view **view = UF_PUSH(&cli->arena, &inventory->views);
		struct uf_view_input input = {
			.subnet = inventory->subnets.items[i],
			.fabric = scans.items[i].fabric,
			.config = cli->config,
			.name_map = inventory->name_map,
			.host_map = hosts,
			.now_ms = uf_wall_ms(),
			.skip_ports = shown == &uf_group_kind,
		};

		status = view ? build_view(cli, input, scans.items[i].path, view)
			      : uf_cli_no_memory(cli);
	}
	uf_guid_map_free(hosts);
	return status;
}

#define APPEND_ALL(arena, to, from) \
	UF_EACH (item, from)        \
	UF_APPEND(arena, to, *item)

static void merge_facts(struct uf_arena *arena, struct uf_host_facts *to,
			const struct uf_host_facts *from)
{
	APPEND_ALL(arena, &to->compute, from->compute);
	APPEND_ALL(arena, &to->storage, from->storage);
	APPEND_ALL(arena, &to->adapters, from->adapters);
	APPEND_ALL(arena, &to->sources, from->sources);
	APPEND_ALL(arena, &to->findings, from->findings);
	uf_host_facts_sort(to);
}

static int refuse_overlap(struct uf_cli *cli, const struct uf_inventory *inventory,
			  const struct uf_snapshot *part)
{
	UF_EACH (device, part->switches) {
		const struct uf_switch *twin = UF_FIND(inventory->switches, device->meta.name);

		if (twin)
			return uf_cli_fail(
				cli, UF_EXIT_USAGE,
				"fabrics %s and %s are scans of the same subnet, since both "
				"have switch %s: read one at a time",
				uf_or(twin->status.fabric, UF_ETHERNET),
				uf_or(device->status.fabric, UF_ETHERNET),
				uf_or(device->status.switch_id, device->meta.name));
	}
	UF_EACH (fabric, part->fabrics)
		if (UF_FIND(inventory->fabrics, fabric->meta.name))
			return uf_cli_fail(cli, UF_EXIT_USAGE,
					   "two files would both be fabric %s: give each a name of "
					   "its own, with --from NAME=FILE",
					   fabric->meta.name);
	UF_EACH (host, part->hosts) {
		const struct uf_host *twin = uf_source_find(&host->facts, UF_ETHERNET)
						     ? UF_FIND(inventory->hosts, host->meta.name)
						     : NULL;

		if (twin && uf_source_find(&twin->facts, UF_ETHERNET))
			return uf_cli_fail(cli, UF_EXIT_USAGE,
					   "two snapshots have the hook's report of host %s: read "
					   "one at a time",
					   host->meta.name);
	}
	return 0;
}

static int add_part(struct uf_cli *cli, struct uf_inventory *inventory,
		    const struct uf_snapshot *part)
{
	size_t n_hosts = inventory->hosts.n;

	if (refuse_overlap(cli, inventory, part))
		return UF_EXIT_USAGE;
	UF_RESERVE(&cli->arena, &inventory->hosts, n_hosts + part->hosts.n);
	UF_RESERVE(&cli->arena, &inventory->switches, inventory->switches.n + part->switches.n);
	UF_EACH (host, part->hosts) {
		struct uf_hosts earlier = { .items = inventory->hosts.items, .n = n_hosts };
		struct uf_host *same = UF_FIND(earlier, host->meta.name);

		if (same)
			merge_facts(&cli->arena, &same->facts, &host->facts);
		else
			UF_APPEND(&cli->arena, &inventory->hosts, *host);
	}
	APPEND_ALL(&cli->arena, &inventory->switches, part->switches);
	APPEND_ALL(&cli->arena, &inventory->fabrics, part->fabrics);
	APPEND_ALL(&cli->arena, &inventory->details.devices, part->details.devices);
	APPEND_ALL(&cli->arena, &inventory->stale_fabrics, part->stale_fabrics);
	inventory->switches_unfollowed |= part->switches_unfollowed;
	UF_SORT(inventory->hosts, uf_meta_compare);
	UF_SORT(inventory->switches, uf_meta_compare);
	UF_SORT(inventory->fabrics, uf_meta_compare);
	return 0;
}

static int add_view(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_view *view)
{
	return add_part(cli, inventory,
			&(struct uf_snapshot){ .hosts = view->hosts,
					       .switches = view->switches,
					       .fabrics = { .items = &view->fabric, .n = 1 } });
}

static int add_snapshots(struct uf_cli *cli, struct uf_inventory *inventory,
			 const struct files *files)
{
	struct uf_snapshot *merged = UF_NEW(&cli->arena, struct uf_snapshot, 1);
	int status = 0;

	if (!merged)
		return uf_cli_no_memory(cli);
	UF_EACH (snapshot, files->snapshots) {
		status = status ?: add_part(cli, inventory, snapshot);
		APPEND_ALL(&cli->arena, &merged->managers, snapshot->managers);
	}
	uf_details_sort(&inventory->details);
	inventory->snapshot = merged;
	return status;
}

static void take_whole(struct uf_inventory *inventory, const struct uf_snapshot *snapshot)
{
	inventory->snapshot = snapshot;
	inventory->hosts = snapshot->hosts;
	inventory->groups = snapshot->groups;
	inventory->switches = snapshot->switches;
	inventory->fabrics = snapshot->fabrics;
	inventory->alarms = snapshot->alarms;
	inventory->details = snapshot->details;
	inventory->leaderless = snapshot->leaderless;
	inventory->stale_fabrics = snapshot->stale_fabrics;
	inventory->switches_unfollowed = snapshot->switches_unfollowed;
}

int uf_saved_read(struct uf_cli *cli, struct uf_strings arguments, const struct uf_kind *shown,
		  struct uf_inventory *inventory)
{
	struct files files = { 0 };
	int status = 0;

	UF_EACH (argument, arguments)
		status = status ?: read_file(cli, *argument, inventory, &files);
	if (!status && arguments.n == 1 && files.snapshots.n && !files.renamed) {
		take_whole(inventory, files.snapshots.items);
		return 0;
	}
	if (!status && files.scans.n)
		status = name_scans(cli, files.scans)
				 ?: build_views(cli, files.scans, shown, inventory);
	UF_EACH (view, inventory->views)
		status = status ?: add_view(cli, inventory, *view);
	if (!status && files.snapshots.n)
		status = add_snapshots(cli, inventory, &files);
	if (status)
		return status;
	if (cli->arena.failed ||
	    uf_derive_fresh(&cli->arena, &cli->config->derive, inventory->hosts,
			    shown == &uf_group_kind ? NULL : &inventory->switches, uf_wall_ms(),
			    &inventory->groups) < 0)
		return uf_cli_no_memory(cli);
	return 0;
}

int uf_saved_scans_read(struct uf_cli *cli, const struct uf_kind *shown,
			struct uf_inventory *inventory)
{
	return uf_saved_read(cli, cli->flags[UF_FLAG_FROM], shown, inventory);
}
