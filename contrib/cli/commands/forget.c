/* Chooses what to forget. Every name is checked before anything is written. */
#include <string.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/schedule/hostlist.h"
#include "contrib/cli/cluster/farewell.h"
#include "contrib/cli/cluster/retire.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"

struct plan {
	struct uf_cli *cli;
	struct uf_arena *arena;
	struct uf_inventory inventory;
	struct uf_farewells farewells;
	struct uf_strings hookless; /* Hosts whose hook is gone, and cannot clear up itself. */
	struct uf_strings up;	    /* What was named, and stays. */
};

/* Asks whoever owns 'fabric' on 'host' to forget a device or, with NULL, the whole host. */
static void ask(struct plan *plan, const char *fabric, const char *host, const char *device,
		const char *label)
{
	bool hook = uf_same(fabric, UF_ETHERNET);
	struct uf_farewell wanted = { .kind = hook ? &uf_host_kind : &uf_fabric_kind,
				      .name = hook ? host : fabric };
	struct uf_farewell *farewell = NULL;

	UF_EACH (known, plan->farewells)
		if (known->kind == wanted.kind && uf_same(known->name, wanted.name))
			farewell = known;
	if (!farewell && (farewell = UF_PUSH(plan->arena, &plan->farewells)))
		*farewell = wanted;
	if (!farewell)
		return;
	uf_strings_add(plan->arena, device ? &farewell->forget.devices : &farewell->forget.hosts,
		       device ?: host);
	uf_strings_add(plan->arena, &farewell->labels, label);
}

/* Returns the compute and storage NICs in one list. */
static struct uf_nics nics_of(struct plan *plan, const struct uf_host *host)
{
	struct uf_nics nics = { 0 };

	UF_EACH (nic, host->facts.compute)
		UF_APPEND(plan->arena, &nics, *nic);
	UF_EACH (nic, host->facts.storage)
		UF_APPEND(plan->arena, &nics, *nic);
	return nics;
}

static void choose_nic(struct plan *plan, const struct uf_host *host, const struct uf_nic *nic)
{
	const char *name = host->meta.name;
	const char *label = uf_sprintf(plan->arena, "%s/%s", name, uf_or(nic->name, "?"));

	if (nic->state == UF_UP)
		uf_strings_add(plan->arena, &plan->up, label);
	else if (uf_same(nic->fabric, UF_ETHERNET))
		ask(plan, nic->fabric, name, uf_or(nic->name, "?"), label);
	else
		ask(plan, nic->fabric, name, uf_or(nic->guid, label), label);
}

/* What a hook that is gone last said counts for nothing. */
static int choose_host(struct plan *plan, const struct uf_host *host)
{
	struct uf_nics nics = nics_of(plan, host);
	const char *name = host->meta.name, *live_hook = NULL;
	bool hooked = uf_source_find(&host->facts, UF_ETHERNET);
	int status =
		hooked ? uf_cluster_lease_holder(plan->cli, UF_HOST_LEASE_PREFIX, name, &live_hook)
		       : 0;

	if (status)
		return status;
	UF_EACH (nic, nics) {
		if (nic->state == UF_UP && (live_hook || !uf_same(nic->fabric, UF_ETHERNET))) {
			uf_strings_add(
				plan->arena, &plan->up,
				uf_sprintf(plan->arena, "%s (on %s)", name, uf_or(nic->name, "?")));
			return 0;
		}
	}
	UF_EACH (source, host->facts.sources)
		if (!uf_same(source->name, UF_ETHERNET))
			ask(plan, source->name, name, NULL, name);
	UF_EACH (nic, nics)
		if (live_hook && uf_same(nic->fabric, UF_ETHERNET))
			choose_nic(plan, host, nic);
	if (hooked && !live_hook)
		uf_strings_add(plan->arena, &plan->hookless, name);
	return 0;
}

static int choose_switch(struct plan *plan, const struct uf_switch *device)
{
	const struct uf_switch_status *status = &device->status;
	const char *label = uf_or(status->name, device->meta.name);

	if (!UF_FIND(plan->inventory.fabrics, status->fabric))
		return uf_cli_fail(
			plan->cli, UF_EXIT_USAGE,
			"an operator made the SwitchEndpoint of %s: remove it with 'kubectl "
			"delete switchendpoint %s'",
			label, device->meta.name);
	if (status->down_since_ms)
		ask(plan, status->fabric, NULL, status->switch_id, label);
	else
		uf_strings_add(plan->arena, &plan->up, label);
	return 0;
}

static int choose_nic_by_name(struct plan *plan, const struct uf_host *host, const char *name)
{
	struct uf_nics nics = nics_of(plan, host);
	struct uf_strings others = { 0 };

	UF_EACH (nic, nics) {
		if (!strcasecmp(uf_or(nic->name, ""), name))
			choose_nic(plan, host, nic);
		else
			uf_strings_add(plan->arena, &others, uf_or(nic->name, "?"));
	}
	if (others.n < nics.n)
		return 0;
	return uf_cli_fail(plan->cli, UF_EXIT_USAGE, "host %s has no NIC '%s'; it has %s",
			   host->meta.name, name, uf_or(uf_some_of(plan->arena, others), "none"));
}

/* Returns whether 'name' is a known GUID. */
static bool choose_adapter_by_guid(struct plan *plan, const char *name)
{
	uint64_t number;

	if (!uf_guid_parse(name, &number))
		return false;

	const char *guid = uf_strdup(plan->arena, uf_guid_text(number).text);

	UF_EACH (host, plan->inventory.hosts) {
		struct uf_nics nics = nics_of(plan, host);

		UF_EACH (nic, nics) {
			if (guid && uf_same(nic->guid, guid)) {
				choose_nic(plan, host, nic);
				return true;
			}
		}
	}
	/* One that has no host is remembered only by its switch. */
	UF_EACH (device, plan->inventory.switches) {
		UF_EACH (port, device->status.ports) {
			if (!guid ||
			    (!uf_same(port->peer.port_id, guid) && !uf_same(port->peer.id, guid)))
				continue;
			if (port->state == UF_UP)
				uf_strings_add(plan->arena, &plan->up, guid);
			else
				ask(plan, device->status.fabric, NULL, guid, guid);
			return true;
		}
	}
	return false;
}

static int choose_device(struct plan *plan, const char *name)
{
	const struct uf_host *host = uf_inventory_find_host(plan->cli, &plan->inventory, name);
	const struct uf_switch *found = NULL;
	struct uf_guess guess = { .typed = name };

	UF_EACH (device, plan->inventory.switches) {
		if (!uf_switch_answers_to(device, name))
			continue;
		if (found || host)
			return uf_cli_fail(
				plan->cli, UF_EXIT_USAGE,
				"'%s' fits more than one device: give a switch by its GUID, "
				"or a host with --hosts",
				name);
		found = device;
	}
	if (found)
		return choose_switch(plan, found);
	if (host)
		return choose_host(plan, host);
	if (choose_adapter_by_guid(plan, name))
		return 0;

	const char *slash = strchr(name, '/');

	if (slash)
		host = uf_inventory_find_host(plan->cli, &plan->inventory,
					      uf_strndup(plan->arena, name, slash - name) ?: "");
	if (host)
		return choose_nic_by_name(plan, host, slash + 1);
	if (UF_FIND(plan->inventory.fabrics, name))
		return uf_cli_fail(plan->cli, UF_EXIT_USAGE,
				   "%s is a fabric: to remove all of it, say fabric/%s", name,
				   name);
	uf_inventory_guess(&plan->inventory, &uf_host_kind, &guess);
	uf_inventory_guess(&plan->inventory, &uf_switch_kind, &guess);
	return uf_cli_fail(plan->cli, UF_EXIT_USAGE, "there is no host, NIC or switch '%s'%s", name,
			   uf_guess_hint(plan->arena, &guess));
}

static int choose_hosts(struct plan *plan, struct uf_strings names)
{
	struct uf_strings unknown = { 0 };
	int status = 0;

	for (size_t i = 0; i < names.n && !status; i++) {
		const struct uf_host *host =
			uf_inventory_find_host(plan->cli, &plan->inventory, names.items[i]);

		if (host)
			status = choose_host(plan, host);
		else
			uf_strings_add(plan->arena, &unknown, names.items[i]);
	}
	if (status || !unknown.n)
		return status;
	return uf_cli_fail(plan->cli, UF_EXIT_USAGE,
			   "nothing was forgotten, since there is no host %s",
			   uf_some_of(plan->arena, unknown));
}

/* Switches that are up may well serve others, and were not named, so they go unmentioned. */
static int choose_group(struct plan *plan, const char *name)
{
	const struct uf_group *group =
		UF_FIND(plan->inventory.groups, uf_object_name(plan->arena, name));
	struct uf_guess guess = { .typed = name };
	struct uf_strings members = { 0 };

	if (!group) {
		uf_inventory_guess(&plan->inventory, &uf_group_kind, &guess);
		return uf_cli_fail(plan->cli, UF_EXIT_USAGE, "there is no group '%s'%s", name,
				   uf_guess_hint(plan->arena, &guess));
	}
	UF_EACH (member, group->status.nodes)
		if (UF_FIND(plan->inventory.hosts, member->name))
			uf_strings_add(plan->arena, &members, member->name);

	int status = choose_hosts(plan, members);

	UF_EACH (device, plan->inventory.switches)
		if (device->status.down_since_ms &&
		    uf_strings_have(group->status.switch_ids, device->status.switch_id))
			status = status ?: choose_switch(plan, device);
	return status;
}

static int choose(struct plan *plan)
{
	struct uf_cli *cli = plan->cli;
	struct uf_strings hosts = { 0 };
	int status = 0;

	UF_EACH (list, cli->flags[UF_FLAG_HOSTS])
		if (uf_hostlist_expand(plan->arena, *list, &hosts, &cli->err) < 0)
			return uf_wrap(&cli->err, UF_EXIT_USAGE, "--hosts %.60s", *list);
	if (!hosts.n && !cli->arguments.n && !uf_cli_flag(cli, UF_FLAG_GROUP))
		return uf_cli_misuse(cli, "name a device, a --group or --hosts to forget");
	uf_strings_make_set(&hosts);
	status = uf_inventory_fetch_all(cli, &plan->inventory);
	UF_EACH (name, cli->arguments)
		status = status ?: choose_device(plan, *name);
	UF_EACH (name, cli->flags[UF_FLAG_GROUP])
		status = status ?: choose_group(plan, *name);
	status = status ?: choose_hosts(plan, hosts);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

static int carry_out(struct plan *plan)
{
	struct uf_cli *cli = plan->cli;

	/* Any hook can write any text as a NIC's fabric, and it must not become a request's path.
	 */
	UF_EACH (farewell, plan->farewells)
		if (farewell->kind == &uf_fabric_kind &&
		    !UF_FIND(plan->inventory.fabrics, farewell->name))
			return uf_cli_fail(cli, UF_EXIT_FINDINGS,
					   "there is no Fabric '%s' to forget %s",
					   uf_or(farewell->name, ""),
					   uf_some_of(plan->arena, farewell->labels));
	if (!plan->hookless.n && !plan->farewells.n && !plan->up.n)
		uf_log(UF_LOG_INFO, "Nothing is left to forget.");
	UF_EACH (host, plan->hookless) {
		int status = uf_cluster_withdraw(cli, *host, UF_ETHERNET);

		if (status)
			return status;
		uf_outcome_add(cli, "host", *host,
			       "its hook is gone; forgot what it had published");
	}
	return uf_farewells_send(cli, plan->farewells);
}

static int forget_devices(struct uf_cli *cli)
{
	struct plan plan = { .cli = cli, .arena = &cli->arena };
	int status = choose(&plan);

	if (!status && plan.up.n)
		uf_log(UF_LOG_ERROR, "only what is down can be forgotten, and %s %s up",
		       uf_some_of(plan.arena, plan.up), plan.up.n == 1 ? "is" : "are");
	status = status ?: carry_out(&plan);
	uf_inventory_free(&plan.inventory);
	return status ?: plan.up.n ? UF_EXIT_FINDINGS : 0;
}

static int run(struct uf_cli *cli)
{
	const char *fabric = NULL;

	UF_EACH (argument, cli->arguments)
		fabric = fabric ?: uf_after(*argument, "fabric/");
	if (!fabric)
		return forget_devices(cli);
	if (cli->arguments.n > 1 || uf_cli_flag(cli, UF_FLAG_GROUP) ||
	    uf_cli_flag(cli, UF_FLAG_HOSTS))
		return uf_cli_misuse(cli, "forget one fabric at a time, and nothing else with it");
	return uf_retire_fabric(cli, fabric);
}

const struct uf_command uf_forget_command = {
	.name = "forget",
	.summary = "Drop hosts, NICs, switches or a fabric that will not return",
	.usage = "forget DEVICE... [flags]\n"
		 "forget --group GROUP [flags]\n"
		 "forget --hosts LIST [flags]\n"
		 "forget fabric/NAME [flags]\n",
	.help = "DEVICE is a host, HOST/NIC, an adapter's port GUID, or a switch's name or GUID.\n"
		"A switch takes the NICs that were on it along. What is up stays, and makes the\n"
		"exit status 1. What is forgotten comes back by itself when its link does.\n"
		"\n"
		"fabric/NAME removes a whole InfiniBand subnet: its NICs, switches and Fabric.\n"
		"That is refused while a plugin or an import is publishing it.\n",
	.examples = "# gpu-07 had an adapter taken out\n"
		    "forget gpu-07/mlx5_3\n"
		    "# These were retired\n"
		    "forget --hosts 'gpu-[09-16]'\n"
		    "forget leaf-12\n"
		    "# This subnet was imported under the wrong name\n"
		    "forget fabric/ib0\n",
	.takes = { UF_TAKES(GROUP), UF_TAKES(HOSTS) },
	.run = run,
};
