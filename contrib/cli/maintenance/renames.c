#include "contrib/cli/maintenance/renames.h"

#include "common/actions/renames.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/echo.h"
#include "k8s-sync/clock.h"

static int find_renames(struct uf_cli *cli, const struct uf_switch *device,
			struct uf_actions *found)
{
	struct uf_actions all = { 0 };
	int status = uf_cluster_list(cli, &uf_action_kind, (struct uf_list *)&all);

	*found = (struct uf_actions){ 0 };
	UF_EACH (action, all)
		if (action->spec.type == UF_RENAME &&
		    uf_same(action->spec.device, device->status.switch_id))
			UF_APPEND(&cli->arena, found, *action);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

static const char *answered_name(const void *action)
{
	return ((const struct uf_action *)action)->status.name;
}

static const char *assigned_name(const void *device)
{
	return ((const struct uf_switch *)device)->status.assigned_name;
}

static int await_name(struct uf_cli *cli, const char *fabric, const struct uf_kind *kind,
		      void *object, uf_echo *echo, const char *name)
{
	const char *holder;
	bool answered = false;
	int status = uf_cluster_lease_holder(cli, UF_FABRIC_LEASE_PREFIX, fabric, &holder);

	if (!status)
		status = uf_await_echo(cli, kind, object, echo, name,
				       uf_monotonic_ms() + (holder ? UF_ACTION_PATIENCE_MS : 0),
				       &answered);
	if (status || answered)
		return status;
	return uf_cli_fail(
		cli, UF_EXIT_UNREACHABLE,
		"no publisher of fabric %s answered. The request is stored, and the next "
		"import or plugin follows it",
		fabric);
}

static int check_rename(struct uf_cli *cli, const struct uf_inventory *inventory,
			const struct uf_switch *device, const char *name)
{
	if (uf_rename_check(name, &cli->err) < 0)
		return UF_EXIT_USAGE;
	UF_EACH (other, inventory->switches)
		if (other != device && uf_switch_answers_to(other, name))
			return uf_cli_fail(cli, UF_EXIT_USAGE, "'%s' is taken by the switch %s",
					   name, uf_or(other->status.switch_id, other->meta.name));
	return 0;
}

int uf_switch_rename(struct uf_cli *cli, const struct uf_inventory *inventory,
		     const struct uf_switch *device, const char *name, struct uf_action *action)
{
	const struct uf_action_spec spec = { UF_RENAME, device->status.fabric,
					     device->status.switch_id, .name = name };
	const char *object = uf_sprintf(&cli->arena, "rename-%s", device->meta.name);
	struct uf_switch renamed = *device;
	struct uf_actions others = { 0 };
	bool exists = false, moved = false;
	int status =
		check_rename(cli, inventory, device, name) ?: find_renames(cli, device, &others);

	/* A spec cannot follow its switch to another fabric. */
	UF_EACH (other, others) {
		bool namesake = uf_same(other->meta.name, object);

		if (namesake && uf_same(other->spec.fabric, spec.fabric)) {
			exists = true;
		} else {
			moved |= namesake;
			status =
				status ?: uf_cluster_delete(cli, &uf_action_kind, other->meta.name);
		}
	}
	*action = (struct uf_action){ .meta.name = object };
	if (cli->rehearsing)
		return status || moved ? status : uf_action_store(cli, object, &spec, exists);
	status = status ?: uf_action_store(cli, object, &spec, exists);
	status = status
			 ?: await_name(cli, spec.fabric, &uf_action_kind, action, answered_name,
				       name);
	if (!status && !action->meta.name)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS, "the FabricAction %s was deleted",
				   object);
	return status
		       ?: await_name(cli, spec.fabric, &uf_switch_kind, &renamed, assigned_name,
				     name);
}

int uf_switch_unname(struct uf_cli *cli, struct uf_switch *device, bool *was_named)
{
	struct uf_actions renames;
	int status = find_renames(cli, device, &renames);

	*was_named = renames.n;
	UF_EACH (each, renames)
		status = status ?: uf_cluster_delete(cli, &uf_action_kind, each->meta.name);
	if (status || cli->rehearsing)
		return status;
	return await_name(cli, device->status.fabric, &uf_switch_kind, device, assigned_name, NULL);
}
