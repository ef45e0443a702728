#include "common/base/text.h"
#include "contrib/cli/daemons/catalog.h"

static const struct uf_column columns[] = {
	{ .title = "FABRIC" },
	{ .title = "DEVICE-A" },
	{ .title = "PORT-A" },
	{ .title = "DEVICE-B" },
	{ .title = "PORT-B" },
	{ .title = "TYPE" },
	{ .title = "LENGTH" },
	{ .title = "VENDOR" },
	{ .title = "PART" },
	{ .title = "SERIAL" },
	{ .title = "FORM", .wide = true },
	{ .title = "STATE", .wide = true },
	{ .title = "WIDTH", .wide = true },
	{ .title = "SPEED", .wide = true },
	{ 0 },
};

/* Two transceivers differ, and the ends of one cable do not. */
static void add_both(struct uf_table *table, const char *a, const char *b, const char *otherwise)
{
	if (a && b && !uf_same(a, b))
		uf_table_add(table, uf_sprintf(table->arena, "%s,%s", a, b));
	else
		uf_table_add(table, uf_or(a ?: b, otherwise));
}

static const char *length_of(struct uf_arena *arena, const struct uf_plug *plug)
{
	return plug->centimeters ? uf_sprintf(arena, "%gm", (double)plug->centimeters / 100) : NULL;
}

static void add_row(struct uf_table *table, const struct uf_entry *entry)
{
	const struct uf_plug *a = &entry->at.plug, *b = &entry->peer.plug;
	const char *otherwise = a->form || b->form ? NULL : UF_UNKNOWN_CELL;

	uf_table_add(table, entry->fabric);
	uf_table_add(table, entry->at.device);
	uf_table_add(table, entry->at.port);
	uf_table_add(table, entry->peer.device);
	uf_table_add(table, entry->peer.port);
	add_both(table, a->kind, b->kind, otherwise);
	add_both(table, length_of(table->arena, a), length_of(table->arena, b), otherwise);
	add_both(table, a->vendor, b->vendor, otherwise);
	add_both(table, a->part, b->part, otherwise);
	add_both(table, a->serial, b->serial, otherwise);
	add_both(table, a->form, b->form, otherwise);
	uf_table_add_state(table, entry);
	uf_table_add(table, entry->width);
	uf_table_add(table, entry->speed);
}

static int run(struct uf_cli *cli)
{
	static const struct uf_catalog catalog = {
		.key = "cables",
		.noun = "cables",
		.list = uf_list_cables,
		.schema = &uf_cable_entry_schema,
		.columns = columns,
		.add_row = add_row,
		.either_end = true,
		.from_probe = true,
	};

	return uf_catalog_run(cli, &catalog);
}

const struct uf_command uf_cables_command = {
	.name = "cables",
	.summary = "List cables, with their type, length and serial number",
	.usage = "cables [DEVICE...] [flags]\n",
	.help = "The cables of 'links', with what the modules at their ends say of themselves.\n"
		"Where the ends differ, as transceivers do, a cell has A's value and then B's.\n"
		"\n" UF_CATALOG_HELP,
	.examples = "cables gpu-07\n"
		    "# Where are the cables of a bad batch?\n"
		    "cables --where 'serial=MT2243*'\n",
	.takes = { UF_TAKES_CATALOG },
	.flag_help = uf_catalog_flag_help,
	.run = run,
};
