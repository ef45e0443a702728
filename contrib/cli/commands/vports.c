#include "contrib/cli/daemons/catalog.h"

static const struct uf_column columns[] = {
	{ .title = "FABRIC" },
	{ .title = "DEVICE" },
	{ .title = "PORT" },
	{ .title = "ALIAS-GUID" },
	{ .title = "GUID" },
	{ .title = "LID" },
	{ .title = "ID", .wide = true },
	{ 0 },
};

static void add_row(struct uf_table *table, const struct uf_entry *entry)
{
	uf_table_add(table, entry->fabric);
	uf_table_add(table, entry->at.device);
	uf_table_add(table, entry->at.port);
	uf_table_add(table, entry->alias);
	uf_table_add(table, entry->at.guid);
	uf_table_add_nonzero(table, entry->at.lid);
	uf_table_add(table, entry->at.id);
}

static int run(struct uf_cli *cli)
{
	static const struct uf_catalog catalog = {
		.key = "vports",
		.noun = "virtual ports",
		.list = uf_list_vports,
		.schema = &uf_vport_entry_schema,
		.columns = columns,
		.add_row = add_row,
		.from_opensm = true,
	};

	return uf_catalog_run(cli, &catalog);
}

const struct uf_command uf_vports_command = {
	.name = "vports",
	.summary = "List InfiniBand's virtual ports, and the ports that they are on",
	.usage = "vports [DEVICE...] [flags]\n",
	.help = "A virtual port is an alias GUID that a port has registered with OpenSM, as for\n"
		"an SR-IOV function. Only the plugin knows them.\n"
		"\n" UF_CATALOG_HELP,
	.examples = "vports gpu-07\n"
		    "# Which host has this GUID?\n"
		    "vports 0x0014050000000a01\n",
	.takes = { UF_TAKES_CATALOG },
	.flag_help = uf_catalog_flag_help,
	.run = run,
};
