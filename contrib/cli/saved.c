#include "contrib/cli/saved.h"

#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/derive/fresh.h"
#include "common/scan/scan.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

struct scans UF_LIST(struct uf_saved_scan);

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

int uf_saved_scan_load(struct uf_cli *cli, const char *path, struct uf_subnet **subnet)
{
	uf_progress("Reading %s", uf_file_name(path));

	int rc = uf_scan_load(path, subnet, &cli->err);

	uf_progress_end();
	if (rc < 0)
		return UF_EXIT_USAGE;
	if (*(*subnet)->partial)
		uf_log(UF_LOG_WARNING, "%s: the scan is partial and may lack devices, because %s",
		       uf_file_name(path), (*subnet)->partial);
	return 0;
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
		      struct uf_view **view, struct uf_subnet **subnet)
{
	int status = uf_saved_scan_load(cli, path, subnet);

	if (status)
		return status;
	input.subnet = *subnet;
	if (uf_view_build(&input, view, &cli->err) < 0)
		status = uf_wrap(&cli->err, UF_EXIT_USAGE, "%s", uf_file_name(path));
	else if (uf_condition_holds((*view)->fabric.status.conditions, UF_HELD))
		uf_log(UF_LOG_WARNING,
		       "%s: the scan saw no link, so it says nothing of fabric %s: check the cable "
		       "of "
		       "the host that made it",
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
		struct uf_subnet **subnet = UF_PUSH(&cli->arena, &inventory->subnets);
		struct uf_view_input input = {
			.fabric = scans.items[i].fabric,
			.config = cli->config,
			.name_map = inventory->name_map,
			.host_map = hosts,
			.now_ms = uf_wall_ms(),
			.skip_ports = shown == &uf_group_kind,
		};

		status = view && subnet ? build_view(cli, input, scans.items[i].path, view, subnet)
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
	APPEND_ALL(arena, &to->sources, from->sources);
	APPEND_ALL(arena, &to->findings, from->findings);
	uf_host_facts_sort(to);
}

static int add_view(struct uf_cli *cli, struct uf_inventory *inventory, const struct uf_view *view)
{
	size_t n_hosts = inventory->hosts.n;

	UF_EACH (device, view->switches) {
		const struct uf_switch *twin = UF_FIND(inventory->switches, device->meta.name);

		if (twin)
			return uf_cli_fail(
				cli, UF_EXIT_USAGE,
				"fabrics %s and %s are scans of the same subnet, since both "
				"have switch %s: read one at a time",
				twin->status.fabric, device->status.fabric,
				device->status.switch_id);
	}
	UF_RESERVE(&cli->arena, &inventory->hosts, n_hosts + view->hosts.n);
	UF_RESERVE(&cli->arena, &inventory->switches, inventory->switches.n + view->switches.n);
	UF_EACH (host, view->hosts) {
		struct uf_hosts earlier = { .items = inventory->hosts.items, .n = n_hosts };
		struct uf_host *same = UF_FIND(earlier, host->meta.name);

		if (same)
			merge_facts(&cli->arena, &same->facts, &host->facts);
		else
			UF_APPEND(&cli->arena, &inventory->hosts, *host);
	}
	APPEND_ALL(&cli->arena, &inventory->switches, view->switches);
	UF_APPEND(&cli->arena, &inventory->fabrics, view->fabric);
	UF_SORT(inventory->hosts, uf_meta_compare);
	UF_SORT(inventory->switches, uf_meta_compare);
	UF_SORT(inventory->fabrics, uf_meta_compare);
	return 0;
}

int uf_saved_scans_read(struct uf_cli *cli, const struct uf_kind *shown,
			struct uf_inventory *inventory)
{
	struct scans scans = { 0 };
	int status = 0;

	UF_EACH (argument, cli->flags[UF_FLAG_FROM]) {
		struct uf_saved_scan *scan = UF_PUSH(&cli->arena, &scans);

		status = scan ? uf_saved_scan_split(cli, *argument, scan) : uf_cli_no_memory(cli);
		if (status)
			return status;
	}
	status = name_scans(cli, scans) ?: build_views(cli, scans, shown, inventory);
	UF_EACH (view, inventory->views)
		status = status ?: add_view(cli, inventory, *view);
	if (status)
		return status;
	if (cli->arena.failed ||
	    uf_derive_fresh(&cli->arena, &cli->config->derive, inventory->hosts,
			    shown == &uf_group_kind ? NULL : &inventory->switches, uf_wall_ms(),
			    &inventory->groups) < 0)
		return uf_cli_no_memory(cli);
	return 0;
}
