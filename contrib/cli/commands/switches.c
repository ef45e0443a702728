#include "common/base/text.h"
#include "contrib/cli/cluster/lister.h"
#include "contrib/cli/words.h"

static const struct uf_column columns[] = {
	{ "NAME", false },     { "STATUS", false },	 { "FABRIC", false }, { "ID", false },
	{ "TO-HOSTS", false }, { "TO-SWITCHES", false }, { "DOWN", false },   { "TIER", false },
	{ "RESOURCE", true },  { "DESCRIPTION", true },	 { "DETAIL", true },  { 0 },
};
static const char *const newer[] = { "TIER", NULL };

static const char *name_of(const struct uf_switch *device)
{
	return uf_or(device->status.name, device->meta.name);
}

static void add_row(struct uf_table *table, const struct uf_inventory *inventory,
		    const void *object)
{
	const struct uf_switch *device = object;
	const struct uf_switch_status *status = &device->status;
	struct uf_strings details = { 0 }, lost = { 0 };
	struct uf_arena *arena = table->arena;
	int64_t to_hosts = 0, to_switches = 0;

	UF_EACH (port, status->ports) {
		const char *peer = uf_or(port->peer.sys_name, port->peer.id);

		if (port->state == UF_UP) {
			to_hosts += port->peer.kind == UF_PEER_HOST;
			to_switches += port->peer.kind == UF_PEER_SWITCH;
		} else if (peer) {
			uf_strings_add(
				arena, &lost,
				uf_sprintf(arena, "port %s to %s", uf_or(port->name, "?"), peer));
		}
	}
	uf_details_add(arena, &details, status->conditions, "Connected", UF_FALSE);
	if (uf_is_gnmi_switch(device) && inventory->switches_unfollowed)
		uf_strings_add(arena, &details, "no hook that may lead is following it");
	if (lost.n && !details.n)
		uf_strings_add(arena, &details,
			       uf_sprintf(arena, "down: %s", uf_some_of(arena, lost)));

	uf_table_add(table, name_of(device));
	uf_table_add_status(table, "Connected", uf_switch_fault(status),
			    uf_inventory_is_stale_switch(inventory, device));
	uf_table_add(table, status->fabric);
	uf_table_add(table, status->switch_id);
	uf_table_add_number(table, to_hosts);
	uf_table_add_number(table, to_switches);
	uf_table_add_number(table, lost.n);
	uf_table_add_nonzero(table, device->verdict.tier);
	uf_table_add(table, device->meta.name);
	uf_table_add(table, status->description);
	uf_table_add(table, uf_strings_join(arena, details, "; "));
}

static int compare(const void *a, const void *b)
{
	const struct uf_switch *x = *(const void *const *)a, *y = *(const void *const *)b;
	int order = uf_text_compare(x->status.fabric, y->status.fabric);

	return order ?: uf_text_compare_natural(name_of(x), name_of(y)) ?: uf_meta_compare(x, y);
}

static int run(struct uf_cli *cli)
{
	static const struct uf_lister lister = {
		.kind = &uf_switch_kind,
		.noun = "switch",
		.columns = columns,
		.newer = newer,
		.add_row = add_row,
		.compare = compare,
		.none_in_cluster =
			"No switches. InfiniBand switches appear with their fabric. A RoCE "
			"switch has no SwitchEndpoint unless an operator makes one; "
			"'groups' names the leaves.",
		.none_in_scan = "No switches are in the scan.",
	};

	return uf_lister_run(cli, &lister);
}

const struct uf_command uf_switches_command = {
	.name = "switches",
	.summary = "List switches and count their links",
	.usage = "switches [NAME|GUID...] [flags]\n",
	.help = "TO-HOSTS and TO-SWITCHES count the links that are up, and DOWN those that were\n"
		"lost. With -o wide, DETAIL says where each of those led. TIER is 1 for a leaf.\n",
	.examples = "# Which links are down?\n"
		    "switches -o wide\n"
		    "# Each port of one switch, with its peer, width and speed\n"
		    "switches leaf-01 -o yaml\n",
	.takes = { UF_TAKES(FROM) },
	.run = run,
};
