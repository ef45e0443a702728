#include "common/actions/order.h"
#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "contrib/cli/maintenance/renames.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"

static int find_switch(struct uf_cli *cli, const struct uf_inventory *inventory, const char *name,
		       struct uf_switch **found)
{
	struct uf_guess guess = { .typed = name };

	*found = NULL;
	UF_EACH (device, inventory->switches) {
		uf_guess_consider(&guess, uf_or(device->status.name, device->meta.name));
		if (!uf_switch_answers_to(device, name))
			continue;
		if (*found)
			return uf_cli_fail(cli, UF_EXIT_USAGE,
					   "'%s' fits both %s and %s: say which", name,
					   (*found)->meta.name, device->meta.name);
		*found = device;
	}
	if (!*found)
		return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no switch '%s'%s", name,
				   uf_guess_hint(&cli->arena, &guess));
	if (uf_is_gnmi_switch(*found) || !(*found)->status.switch_id ||
	    uf_same((*found)->status.fabric, UF_ETHERNET))
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "%s is an Ethernet switch: change its host name, and we follow",
				   name);
	return 0;
}

#define SAY(...) uf_outcome_add(cli, "switch", device->status.switch_id, __VA_ARGS__)

/* The plugin's config is not in the cluster, so a write is never certain. */
static const char *foresee_write(const struct uf_switch *device, const struct uf_fabric *fabric)
{
	if (fabric->status.publisher && !fabric->status.manager.engines.n)
		return "would not be written to, since an import publishes its fabric";
	if (uf_after(device->status.description, "MF0;"))
		return "would not be written to, since it is a managed switch";
	if (device->status.down_since_ms)
		return "is down, and would get that as its description when it is back, if the "
		       "plugin's config has infiniband.actions.rename";
	return "would get that as its description too, if the plugin's config has "
	       "infiniband.actions.rename and the switch takes it";
}

static int foretell_delay(struct uf_cli *cli, const struct uf_switch *device)
{
	const char *fabric = device->status.fabric, *holder;
	int status = uf_cluster_lease_holder(cli, UF_FABRIC_LEASE_PREFIX, fabric, &holder);

	if (!status && !holder)
		SAY("would keep its name until a plugin or an import publishes fabric %s", fabric);
	return status;
}

static int foretell_name(struct uf_cli *cli, const struct uf_switch *device, const char *name)
{
	struct uf_fabric fabric;
	int status = uf_cluster_get(cli, &uf_fabric_kind, device->status.fabric, &fabric);

	if (status)
		return status;
	SAY("would be named %s in place of %s, and no group, domain or label would change", name,
	    uf_or(device->status.name, device->status.switch_id));
	SAY("%s", foresee_write(device, &fabric));
	return foretell_delay(cli, device);
}

static int foretell_clearing(struct uf_cli *cli, const struct uf_switch *device)
{
	const struct uf_switch_status *status = &device->status;
	const char *own = uf_description_switch_name(&cli->arena, status->description);

	SAY("would lose the name %s, and go by the node name map or else by %s. No group, domain "
	    "or label would change",
	    uf_or(status->name, ""), own ?: status->switch_id);
	if (own && uf_same(own, status->assigned_name))
		SAY("would keep %s as its description until it reboots", own);
	return foretell_delay(cli, device);
}

static int give_name(struct uf_cli *cli, const struct uf_inventory *inventory,
		     const struct uf_switch *device, const char *name)
{
	struct uf_action action;
	int status = uf_switch_rename(cli, inventory, device, name, &action);

	if (status || cli->rehearsing)
		return status ?: foretell_name(cli, device, name);
	if (uf_same(action.status.reason, UF_ACTION_WRITTEN))
		SAY("named %s, on the switch too", name);
	else
		SAY("named %s, but only in Unifabric. %s", name, uf_or(action.status.message, ""));
	return 0;
}

static int clear_name(struct uf_cli *cli, const struct uf_switch *device)
{
	struct uf_switch cleared = *device;
	bool was_named;
	int status = uf_switch_unname(cli, &cleared, &was_named);

	if (status)
		return status;
	if (!was_named)
		SAY("was not renamed");
	else if (cli->rehearsing)
		return foretell_clearing(cli, device);
	else
		SAY("goes by %s; a description that was written lasts until it reboots",
		    uf_or(cleared.status.name, device->status.switch_id));
	return 0;
}

static int run(struct uf_cli *cli)
{
	bool clear = uf_cli_flag(cli, UF_FLAG_CLEAR);
	struct uf_inventory inventory = { 0 };
	struct uf_switch *device = NULL;

	if (cli->arguments.n != (clear ? 1 : 2))
		return uf_cli_misuse(cli, "give one switch, and either its new name or --clear");
	cli->rehearsing = uf_cli_flag(cli, UF_FLAG_DRY_RUN);

	int status = uf_inventory_fetch(cli, &inventory, &uf_switch_kind, false);

	if (!status)
		status = find_switch(cli, &inventory, cli->arguments.items[0], &device);
	if (!status)
		status = clear ? clear_name(cli, device)
			       : give_name(cli, &inventory, device, cli->arguments.items[1]);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_rename_command = {
	.name = "rename",
	.summary = "Give an InfiniBand switch a name",
	.usage = "rename SWITCH NAME [flags]\n"
		 "rename SWITCH --clear [flags]\n",
	.help = "SWITCH is its present name or its GUID. The new name holds in all that Unifabric\n"
		"shows, and wins over the node name map. No group or label changes.\n"
		"\n"
		"With infiniband.actions.rename, the plugin also sets an unmanaged switch's\n"
		"description, reads it back, and sets it again after the switch reboots.\n",
	.examples = "# Name a switch that has only its factory text\n"
		    "rename 0x0002c90300a1b2c0 leaf-07\n"
		    "# Go by its description or the node name map again\n"
		    "rename leaf-07 --clear\n",
	.takes = { UF_TAKES(CLEAR), UF_TAKES(DRY_RUN) },
	.run = run,
};
