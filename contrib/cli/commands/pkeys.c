#include "common/base/text.h"
#include "common/schedule/hostlist.h"
#include "contrib/cli/daemons/catalog.h"
#include "contrib/cli/output/document.h"
#include "k8s-sync/codec.h"

static const struct uf_column member_columns[] = {
	{ .title = "FABRIC" },
	{ .title = "PKEY" },
	{ .title = "NAME" },
	{ .title = "DEVICE" },
	{ .title = "PORT" },
	{ .title = "MEMBERSHIP" },
	{ .title = "GUID", .wide = true },
	{ .title = "LID", .wide = true },
	{ 0 },
};

static void add_member(struct uf_table *table, const struct uf_entry *entry)
{
	uf_table_add(table, entry->fabric);
	uf_table_add(table, entry->membership.pkey);
	uf_table_add(table, entry->membership.name);
	uf_table_add(table, entry->at.device);
	uf_table_add(table, entry->at.port);
	uf_table_add(table, entry->membership.full ? "full" : "limited");
	uf_table_add(table, entry->at.guid);
	uf_table_add_nonzero(table, entry->at.lid);
}

static const struct uf_column partition_columns[] = {
	{ .title = "FABRIC" },
	{ .title = "PKEY" },
	{ .title = "NAME" },
	{ .title = "FULL" },
	{ .title = "LIMITED" },
	{ .title = "HOSTS" },
	{ 0 },
};

static cJSON *encode(const void *context, size_t index)
{
	return uf_encode(&uf_pkey_summary_schema,
			 &((const struct uf_pkey_summaries *)context)->items[index],
			 UF_ENCODE_PLAIN);
}

static int print_partitions(struct uf_cli *cli, struct uf_entries members)
{
	struct uf_pkey_summaries partitions = uf_summarize_pkeys(&cli->arena, members);
	struct uf_table table = { .arena = &cli->arena, .columns = partition_columns };

	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "pkeys", partitions.n, encode, &partitions);
	UF_EACH (partition, partitions) {
		uf_table_add(&table, partition->fabric);
		uf_table_add(&table, partition->pkey);
		uf_table_add(&table, partition->name);
		uf_table_add_number(&table, partition->full);
		uf_table_add_number(&table, partition->limited);
		uf_table_add(&table, uf_hostlist_compress(&cli->arena, partition->hosts));
	}
	if (partitions.n || cli->format == UF_CSV)
		uf_table_print(&table, cli->format);
	return 0;
}

static int run(struct uf_cli *cli)
{
	const struct uf_catalog catalog = {
		.key = "members",
		.noun = "partitions",
		.list = uf_list_members,
		.schema = &uf_member_entry_schema,
		.columns = member_columns,
		.add_row = add_member,
		.from_opensm = true,
		.print = uf_cli_flag(cli, UF_FLAG_MEMBERS) ? NULL : print_partitions,
	};

	return uf_catalog_run(cli, &catalog);
}

const struct uf_command uf_pkeys_command = {
	.name = "pkeys",
	.summary = "List InfiniBand's partitions, and their members",
	.usage = "pkeys [DEVICE...] [--members] [flags]\n",
	.help = "Counts the full and limited members of each partition, by the P_Key tables that\n"
		"OpenSM has set in the ports. Only the plugin knows them. Filters choose members,\n"
		"by the columns of --members. A P_Key is shown without its top bit.\n"
		"\n" UF_CATALOG_HELP,
	.examples = "pkeys\n"
		    "# Which partitions is each port of gpu-07 in?\n"
		    "pkeys gpu-07 --members\n"
		    "pkeys --members --where pkey=0x0012 --where membership=limited\n",
	.takes = { UF_TAKES_CATALOG, UF_TAKES(MEMBERS) },
	.flag_help = uf_catalog_flag_help,
	.run = run,
};
