#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/echo.h"
#include "contrib/cli/cluster/inventory.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

static const char *accepted(const void *fabric)
{
	return ((const struct uf_fabric *)fabric)->status.accepted;
}

/* It asks even when nothing is held, since a publisher that found another fabric stored under its
 * name leaves no mark on it. */
static int accept_fabric(struct uf_cli *cli, struct uf_fabric fabric)
{
	const char *token = uf_new_token(&cli->arena), *name = fabric.meta.name;
	bool held = uf_condition_holds(fabric.status.conditions, UF_HELD), answered;
	int status = uf_cluster_set_spec(cli, &uf_fabric_kind, &fabric.meta, "accept",
					 token ? cJSON_CreateString(token) : NULL, NULL);

	if (!status)
		status = uf_await_echo(cli, &uf_fabric_kind, &fabric, accepted, token,
				       uf_monotonic_ms() + UF_ANSWER_MS, &answered);
	if (status)
		return status;
	if (!answered)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE,
				   "%sno publisher of fabric %s answered. The request is stored: "
				   "whatever the next import or plugin sees is taken as it is",
				   held ? "" : "nothing was held, and ", name);
	uf_outcome_add(cli, "fabric", name, "%s; it has %s, %s and %s",
		       held ? "accepted" : "nothing was held",
		       uf_counted(&cli->arena, fabric.status.counts.switches, "switch"),
		       uf_counted(&cli->arena, fabric.status.counts.adapters, "adapter"),
		       uf_counted(&cli->arena, fabric.status.counts.links, "link"));
	return 0;
}

static int accept_host(struct uf_cli *cli, const struct uf_host *host)
{
	struct uf_strings ids = { 0 }, names = { 0 }, down = { 0 };

	UF_EACH (nic, host->facts.compute) {
		if (!nic->neighbor.switch_id)
			continue;
		uf_strings_add(&cli->arena, &ids, nic->neighbor.switch_id);
		uf_strings_add(&cli->arena, &names,
			       uf_or(nic->neighbor.hostname, nic->neighbor.switch_id));
		if (nic->state != UF_UP)
			uf_strings_add(&cli->arena, &down, nic->name);
	}
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (!ids.n)
		return uf_cli_fail(
			cli, UF_EXIT_FINDINGS,
			"no compute NIC of host %s is on a switch, so there is no cabling to "
			"accept",
			host->meta.name);
	uf_strings_make_set(&ids);
	uf_strings_make_set(&names);

	int status = uf_cluster_set_spec(cli, &uf_host_kind, &host->meta, "acceptedLeaves",
					 cJSON_CreateStringArray(ids.items, ids.n), NULL);

	if (status)
		return status;
	uf_outcome_add(cli, "host", host->meta.name, "its cabling to %s is accepted",
		       uf_some_of(&cli->arena, names));
	if (down.n)
		uf_outcome_add(cli, "host", host->meta.name,
			       "it stays unhealthy until this is up or forgotten: %s",
			       uf_some_of(&cli->arena, down));
	return 0;
}

static int accept_named(struct uf_cli *cli, struct uf_inventory *inventory, const char *argument)
{
	const char *only_fabric = uf_after(argument, "fabric/");
	const char *only_host = uf_after(argument, "host/");
	const char *name = only_fabric ?: only_host ?: argument;
	int status = only_host ? 0 : uf_inventory_fetch(cli, inventory, &uf_fabric_kind, false);

	if (!status && !only_fabric)
		status = uf_inventory_fetch(cli, inventory, &uf_host_kind, false);
	if (status)
		return status;

	const struct uf_fabric *fabric =
		UF_FIND(inventory->fabrics, uf_object_name(&cli->arena, name));
	const struct uf_host *host = uf_inventory_find_host(cli, inventory, name);
	struct uf_guess guess = { .typed = name };

	if (fabric && host)
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "'%s' is both a fabric and a host: say fabric/%s or host/%s",
				   name, name, name);
	if (fabric)
		return accept_fabric(cli, *fabric);
	if (host)
		return accept_host(cli, host);
	uf_inventory_guess(inventory, &uf_fabric_kind, &guess);
	uf_inventory_guess(inventory, &uf_host_kind, &guess);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no %s '%s'%s",
			   only_fabric ? "fabric"
			   : only_host ? "host"
				       : "fabric or host",
			   name, uf_guess_hint(&cli->arena, &guess));
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };

	if (cli->arguments.n != 1)
		return uf_cli_misuse(cli, "name one fabric or host to accept");

	int status = accept_named(cli, &inventory, cli->arguments.items[0]);

	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_accept_command = {
	.name = "accept",
	.summary = "Take a held fabric, or a host's odd cabling, as it is",
	.usage = "accept [fabric/]FABRIC [flags]\n"
		 "accept [host/]HOST [flags]\n",
	.help = "A fabric is held when much of it vanishes at once, or a scan is partial.\n"
		"Accepting publishes what is seen now, and what is missing goes down.\n"
		"\n"
		"A host is MissingRail or Miscabled when its leaves differ from its group's.\n"
		"Accepting makes it healthy for as long as it keeps exactly these leaves.\n",
	.examples = "# Half of the switches really were turned off\n"
		    "accept ib0\n"
		    "# gpu-07 is meant to have one rail less\n"
		    "accept gpu-07\n",
	.run = run,
};
