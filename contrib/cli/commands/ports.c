#include "common/base/text.h"
#include "contrib/cli/daemons/catalog.h"

static const struct uf_column columns[] = {
	{ .title = "FABRIC" },
	{ .title = "DEVICE" },
	{ .title = "PORT" },
	{ .title = "STATE" },
	{ .title = "WIDTH" },
	{ .title = "SPEED" },
	{ .title = "LID" },
	{ .title = "PEER" },
	{ .title = "PEER-PORT" },
	{ .title = "KIND", .wide = true },
	{ .title = "ID", .wide = true },
	{ .title = "GUID", .wide = true },
	{ .title = "PART", .wide = true },
	{ .title = "SERIAL", .wide = true },
	{ 0 },
};

static void add_row(struct uf_table *table, const struct uf_entry *entry)
{
	uf_table_add(table, entry->fabric);
	uf_table_add(table, entry->at.device);
	uf_table_add(table, entry->at.port);
	uf_table_add_state(table, entry);
	uf_table_add(table, entry->width);
	uf_table_add(table, entry->speed);
	uf_table_add_nonzero(table, entry->at.lid);
	uf_table_add(table, entry->peer.device);
	uf_table_add(table, entry->peer.port);
	uf_table_add(table, uf_device_kinds[entry->at.kind]);
	uf_table_add(table, entry->at.id);
	uf_table_add(table, entry->at.guid);
	uf_table_add(table, uf_or(entry->at.plug.part, UF_UNKNOWN_CELL));
	uf_table_add(table, uf_or(entry->at.plug.serial, UF_UNKNOWN_CELL));
}

static int run(struct uf_cli *cli)
{
	static const struct uf_catalog catalog = {
		.key = "ports",
		.noun = "ports",
		.list = uf_list_ports,
		.schema = &uf_port_entry_schema,
		.columns = columns,
		.add_row = add_row,
	};

	return uf_catalog_run(cli, &catalog);
}

const struct uf_command uf_ports_command = {
	.name = "ports",
	.summary = "List ports, with their state, rate, LID and peer",
	.usage = "ports [DEVICE...] [flags]\n",
	.help = "Both ends of every cable, every NIC, and every port of a switch that is followed\n"
		"over gNMI. An InfiniBand port that never had a link is not listed.\n"
		"\n" UF_CATALOG_HELP,
	.examples = "ports leaf-01\n"
		    "# Who has LID 412?\n"
		    "ports --where lid=412\n"
		    "# Switch ports that are down\n"
		    "ports --where kind=switch --where state=down\n",
	.takes = { UF_TAKES_CATALOG },
	.flag_help = uf_catalog_flag_help,
	.run = run,
};
