#include <stdio.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/lister.h"
#include "contrib/cli/words.h"

static const struct uf_column columns[] = {
	{ "NAME", false },
	{ "STATUS", false },
	{ "SWITCHES", false },
	{ "ADAPTERS", false },
	{ "ROUTERS", true },
	{ "LINKS", false },
	{ "IN-HOSTS", true },
	{ "AGGREGATION", true },
	{ "UNRESOLVED", false },
	{ "FINDINGS", false },
	{ "PUBLISHER", true },
	{ "DETAIL", true },
	{ 0 },
};

static void add_row(struct uf_table *table, const struct uf_inventory *inventory,
		    const void *object)
{
	const struct uf_fabric *fabric = object;
	const struct uf_fabric_status *status = &fabric->status;

	uf_table_add(table, fabric->meta.name);
	uf_table_add(table, uf_fabric_state(inventory, fabric));
	uf_table_add_number(table, status->counts.switches);
	uf_table_add_number(table, status->counts.adapters);
	uf_table_add_number(table, status->counts.routers);
	uf_table_add_number(table, status->counts.links);
	uf_table_add_number(table, status->counts.host_adapters);
	uf_table_add_number(table, status->counts.aggregation_nodes);
	uf_table_add_number(table, status->counts.unresolved_adapters);
	uf_table_add_number(table, status->findings.n);
	uf_table_add(table, status->publisher);
	uf_table_add(table, uf_fabric_detail(fabric));
}

static void print_unresolved(struct uf_arena *arena, const struct uf_fabric *fabric)
{
	static const struct uf_column titles[] = {
		{ "GUID", false },   { "SWITCH", false },      { "PORT", false },
		{ "REASON", false }, { "DESCRIPTION", false }, { 0 },
	};
	struct uf_table table = { .arena = arena, .columns = titles };
	int64_t unlisted = fabric->status.counts.unresolved_adapters - fabric->status.unresolved.n;

	UF_EACH (adapter, fabric->status.unresolved) {
		uf_table_add(&table, adapter->guid);
		uf_table_add(&table, uf_or(adapter->switch_name, adapter->switch_id));
		uf_table_add(&table, adapter->switch_port);
		uf_table_add(&table, adapter->reason);
		uf_table_add(&table, adapter->description);
	}
	printf("\nAdapters of %s that have no host (infiniband.hostMap can give them one):\n",
	       fabric->meta.name);
	uf_table_print(&table, UF_TABLE);
	if (unlisted > 0)
		printf("and %s\n", uf_counted(arena, unlisted, "other"));
}

static void print_findings(struct uf_arena *arena, const struct uf_fabric *fabric)
{
	static const struct uf_column titles[] = {
		{ "SEVERITY", false },
		{ "CHECK", false },
		{ "SUBJECT", false },
		{ "MESSAGE", false },
		{ 0 },
	};
	struct uf_table table = { .arena = arena, .columns = titles };

	UF_EACH (finding, fabric->status.findings) {
		uf_table_add(&table,
			     finding->severity ? uf_severity_name(finding->severity) : NULL);
		uf_table_add(&table, finding->check);
		uf_table_add(&table, finding->subject);
		uf_table_add(&table, finding->message);
	}
	printf("\nFindings in %s:\n", fabric->meta.name);
	uf_table_print(&table, UF_TABLE);
}

static void print_more(struct uf_arena *arena, struct uf_objects objects)
{
	UF_EACH (object, objects) {
		const struct uf_fabric *fabric = *object;

		if (fabric->status.unresolved.n)
			print_unresolved(arena, fabric);
		if (fabric->status.findings.n)
			print_findings(arena, fabric);
	}
}

static int run(struct uf_cli *cli)
{
	static const struct uf_lister lister = {
		.kind = &uf_fabric_kind,
		.noun = "fabric",
		.columns = columns,
		.add_row = add_row,
		.print_more = print_more,
		.none_in_cluster =
			"No fabrics. The OpenSM plugin or 'unifabric import' makes one for "
			"each InfiniBand subnet; RoCE has none.",
	};

	return uf_lister_run(cli, &lister);
}

const struct uf_command uf_fabrics_command = {
	.name = "fabrics",
	.summary = "List InfiniBand subnets, and the adapters that have no host",
	.usage = "fabrics [NAME...] [flags]\n",
	.help = "Each adapter is in a host, is a switch's aggregation node, or is UNRESOLVED.\n"
		"-o wide lists the unresolved ones with switch and port, and the findings.\n"
		"A Held fabric keeps its old data, because the last look at it is in doubt.\n",
	.examples = "# Which adapters could not be tied to a host?\n"
		    "fabrics -o wide\n"
		    "# The same for a scan on standard input\n"
		    "fabrics -o wide --from - < scan.txt\n",
	.takes = { UF_TAKES(FROM) },
	.run = run,
};
