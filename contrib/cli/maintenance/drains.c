#include "contrib/cli/maintenance/drains.h"

#include <poll.h>

#include "common/alarms/wording.h"
#include "common/maintenance/course.h"
#include "common/maintenance/target.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

enum { FIRST_POLL_MS = 100, LONGEST_POLL_MS = 1000 };

static int fetch_all(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list)
{
	*list = (struct uf_list){ 0 };
	return uf_cluster_connect(cli) ?: uf_cluster_list_if_known(cli, kind, list);
}

int uf_drains_fetch(struct uf_cli *cli, struct uf_maintenances *maintenances)
{
	return fetch_all(cli, &uf_maintenance_kind, (struct uf_list *)maintenances);
}

int uf_drains_read(struct uf_cli *cli, struct uf_inventory *inventory,
		   struct uf_device_groups *groups, struct uf_maintenances *maintenances)
{
	int status = uf_inventory_load(cli, &uf_switch_kind, false, inventory);
	const struct uf_snapshot *snapshot = inventory->snapshot ?: &(struct uf_snapshot){ 0 };

	if (status || uf_cli_flag(cli, UF_FLAG_FROM)) {
		if (groups)
			*groups = snapshot->device_groups;
		*maintenances = snapshot->maintenances;
		return status;
	}
	status = groups ? fetch_all(cli, &uf_device_group_kind, (struct uf_list *)groups) : 0;
	status = status ?: uf_inventory_fetch(cli, inventory, &uf_host_kind, false);
	return status ?: uf_drains_fetch(cli, maintenances);
}

struct uf_grounds uf_inventory_grounds(struct uf_arena *arena, const struct uf_inventory *inventory,
				       struct uf_device_groups groups)
{
	const struct uf_cabling_input input = uf_inventory_cabling_input(inventory);

	return uf_grounds_build(arena, &input, groups);
}

int uf_device_group_find(struct uf_cli *cli, struct uf_device_groups groups, const char *name,
			 const struct uf_device_group **found)
{
	struct uf_guess guess = { .typed = name };

	if ((*found = UF_FIND(groups, name)))
		return 0;
	UF_EACH (each, groups)
		uf_guess_consider(&guess, each->meta.name);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no DeviceGroup '%s'%s", name,
			   uf_guess_hint(&cli->arena, &guess));
}

/* Digits are added only where the name had to be changed to be an object's. */
const char *uf_drain_name(struct uf_arena *arena, const struct uf_maintenance_spec *spec)
{
	const char *kind = spec->link.device   ? "link"
			   : spec->switch_name ? "switch"
			   : spec->host	       ? "host"
			   : spec->domain      ? "domain"
					       : "device-group";
	const struct uf_end end = { spec->link.device ?: spec->switch_name ?: spec->host ?: spec->domain ?: spec->device_group,
				    .port = spec->link.port };
	const char *plain =
		uf_object_name(arena, uf_sprintf(arena, "%s-%s%s%s", kind, uf_or(end.device, ""),
						 end.port ? "." : "", uf_or(end.port, ""))
					      ?: "");

	plain = plain ?: uf_alarm_name(arena, kind, &end);
	return arena->failed ? NULL : plain;
}

int uf_drain_preview(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_device_groups groups, struct uf_maintenances others,
		     struct uf_maintenance *wish)
{
	struct uf_grounds grounds = uf_inventory_grounds(&cli->arena, inventory, groups);

	if (!cli->arena.failed)
		wish->status = uf_course_admit(&cli->arena, &grounds, others, wish);
	uf_grounds_clear(&grounds);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

/* It inherits the cordons of the one that it replaces. */
static int create(struct uf_cli *cli, const char *name, const struct uf_maintenance_spec *spec,
		  const struct uf_meta *replaced)
{
	const struct uf_kind *kind = &uf_maintenance_kind;
	struct uf_maintenance maintenance = { .meta.name = name, .spec = *spec };

	if (uf_pairs_get(replaced->annotations, UF_CORDON_ANNOTATION))
		UF_APPEND(&cli->arena, &maintenance.meta.annotations,
			  { UF_CORDON_ANNOTATION, name });
	return uf_cluster_write(cli, kind, NULL, uf_kind_encode(kind, &maintenance));
}

static int amend(struct uf_cli *cli, const char *name, const struct uf_maintenance_spec *spec)
{
	cJSON *json = cJSON_CreateObject();

	cli->arena.failed |= !uf_json_add(
		json, "spec", uf_encode(&uf_maintenance_spec_schema, spec, UF_ENCODE_MERGE));
	return uf_cluster_write(cli, &uf_maintenance_kind, name, json);
}

int uf_drain_check_target(struct uf_cli *cli, const struct uf_maintenance *stored,
			  const struct uf_maintenance_spec *spec)
{
	if (uf_same_target(&stored->spec, spec))
		return 0;
	return uf_cli_fail(cli, UF_EXIT_USAGE, "the FabricMaintenance %s exists, and is of %s",
			   stored->meta.name, uf_target_words(&cli->arena, &stored->spec));
}

int uf_drain_begin(struct uf_cli *cli, const char *name, const struct uf_maintenance_spec *spec,
		   bool *existed)
{
	struct uf_maintenance stored;
	int status =
		uf_cluster_connect(cli) ?: uf_cluster_get(cli, &uf_maintenance_kind, name, &stored);

	*existed = false;
	if (status)
		return status;
	if (!stored.meta.name)
		return create(cli, name, spec, &(struct uf_meta){ 0 });
	if (uf_drain_is_over(&stored))
		return uf_drain_end(cli, name) ?: create(cli, name, spec, &stored.meta);
	if ((status = uf_drain_check_target(cli, &stored, spec)))
		return status;
	*existed = true;
	return uf_equal(&uf_maintenance_spec_schema, &stored.spec, spec) ? 0
									 : amend(cli, name, spec);
}

static bool has_outcome(const struct uf_maintenance *maintenance)
{
	enum uf_maintenance_phase phase = maintenance->status.phase;

	return phase == UF_MAINTENANCE_REFUSED || phase >= UF_MAINTENANCE_DRAINED;
}

/* A wait can take days, so only what is new is kept. */
static int look_again(struct uf_cli *cli, const char *name, struct uf_maintenance *maintenance,
		      bool *changed)
{
	struct uf_arena kept = cli->arena;
	struct uf_maintenance now;

	cli->arena = (struct uf_arena){ 0 };

	int status = uf_cluster_get(cli, &uf_maintenance_kind, name, &now);

	*changed =
		!status && !uf_same(now.meta.resource_version, maintenance->meta.resource_version);
	/* Another of that name may be of anything. */
	if (*changed && maintenance->meta.uid && !uf_same(now.meta.uid, maintenance->meta.uid)) {
		*maintenance = (struct uf_maintenance){ 0 };
	} else if (*changed) {
		uf_adopt(&kept, &uf_maintenance_schema, &now);
		*maintenance = now;
	}
	uf_arena_free(&cli->arena);
	cli->arena = kept;
	if (status || kept.failed)
		return status ?: uf_cli_no_memory(cli);
	return maintenance->meta.name ? 0
				      : uf_cli_fail(cli, UF_EXIT_FINDINGS,
						    "the FabricMaintenance %s was deleted", name);
}

int uf_drain_await(struct uf_cli *cli, const char *name, int64_t deadline_ms,
		   uf_drain_watcher *watcher, void *context, struct uf_maintenance *maintenance)
{
	*maintenance = (struct uf_maintenance){ 0 };
	for (int64_t pause_ms = FIRST_POLL_MS;;
	     pause_ms = MIN(pause_ms + pause_ms / 16, LONGEST_POLL_MS)) {
		bool changed;
		int status = look_again(cli, name, maintenance, &changed);
		int64_t left_ms = deadline_ms - uf_monotonic_ms();

		if (status || (changed && watcher && !watcher(context, maintenance)) ||
		    has_outcome(maintenance) || left_ms <= 0)
			return status;
		poll(NULL, 0, (int)MIN(pause_ms, left_ms));
	}
}

int uf_drain_end(struct uf_cli *cli, const char *name)
{
	return uf_cluster_connect(cli) ?: uf_cluster_delete(cli, &uf_maintenance_kind, name);
}
