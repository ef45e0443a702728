#include "contrib/cli/cluster/lister.h"

#include "common/base/text.h"

static const struct uf_column columns[] = {
	{ "NAME", false },     { "STATUS", false }, { "HOSTS", false },
	{ "HEALTHY", false },  { "LEAVES", false }, { "SWITCHES", false },
	{ "UNHEALTHY", true }, { "MEMBERS", true }, { 0 },
};

static bool is_stale(const struct uf_inventory *inventory, const struct uf_group *group)
{
	UF_EACH (member, group->status.nodes) {
		const struct uf_host *host = UF_FIND(inventory->hosts, member->name);

		if (host && uf_inventory_is_on_stale_fabric(inventory, host))
			return true;
	}
	return inventory->leaderless;
}

static void add_row(struct uf_table *table, const struct uf_inventory *inventory,
		    const void *object)
{
	const struct uf_group *group = object;
	const struct uf_group_status *status = &group->status;
	struct uf_strings members = { 0 }, unhealthy = { 0 };

	UF_EACH (member, status->nodes) {
		uf_strings_add(table->arena, &members, member->name);
		if (!member->healthy)
			uf_strings_add(table->arena, &unhealthy, member->name);
	}
	uf_table_add(table, group->meta.name);
	uf_table_add_status(table, "Healthy", status->healthy ? NULL : "Degraded",
			    is_stale(inventory, group));
	uf_table_add_number(table, status->total_nodes);
	uf_table_add_number(table, status->healthy_nodes);
	uf_table_add_number(table, status->switches.n);
	uf_table_add(table, uf_strings_join(table->arena, status->switches, ","));
	uf_table_add(table, uf_strings_join(table->arena, unhealthy, ","));
	uf_table_add(table, uf_strings_join(table->arena, members, ","));
}

/* A group's name is a hash, so its first switch makes the better order. */
static int compare(const void *a, const void *b)
{
	const struct uf_group *x = *(const void *const *)a, *y = *(const void *const *)b;
	struct uf_strings xs = x->status.switches, ys = y->status.switches;

	return uf_text_compare_natural(xs.n ? xs.items[0] : NULL, ys.n ? ys.items[0] : NULL)
		       ?: uf_meta_compare(x, y);
}

static int run(struct uf_cli *cli)
{
	static const struct uf_lister lister = {
		.kind = &uf_group_kind,
		.noun = "group",
		.columns = columns,
		.add_row = add_row,
		.compare = compare,
		.none_in_cluster = "No groups. The leader makes them from hosts with compute NICs "
				   "(see 'nodes'), unless enableScaleOutLeafGroup is false.",
		.none_in_scan =
			"No groups. They are made from hosts with compute NICs (see 'nodes'), "
			"unless enableScaleOutLeafGroup is false.",
	};

	return uf_lister_run(cli, &lister);
}

const struct uf_command uf_groups_command = {
	.name = "groups",
	.summary = "List the groups of hosts that share their leaf switches",
	.usage = "groups [NAME...] [flags]\n",
	.help = "A group's name is the value of the group label on its healthy Nodes. It is\n"
		"Degraded while any of its hosts is unhealthy. -o wide names the hosts.\n",
	.examples = "# Who is in each group?\n"
		    "groups -o wide\n"
		    "# The groups that a subnet would have, with no cluster\n"
		    "groups --from scan.txt\n",
	.takes = { UF_TAKES(FROM) },
	.run = run,
};
