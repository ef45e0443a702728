#include "common/schedule/place.h"

#include <bsd/stdlib.h>
#include <stdio.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/derive/tiers.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/cluster/selection.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"

enum { COUNT_LIMIT = 1000000 };

static const struct uf_column columns[] = {
	{ .title = "NAME" },
	{ .title = "TIER-1" },
	{ .title = "TIER-2" },
	{ .title = "TIER-3" },
	{ 0 },
};

static int read_request(struct uf_cli *cli, size_t *count, struct uf_strings *names)
{
	if (cli->arguments.n != 1)
		return uf_cli_misuse(cli, "give one number: how many hosts the job needs");
	*count = strtonum(cli->arguments.items[0], 1, COUNT_LIMIT, NULL);
	if (!*count)
		return uf_cli_misuse(cli, "COUNT must be a whole number from 1 to %d, not '%s'",
				     COUNT_LIMIT, cli->arguments.items[0]);
	return uf_selection_parse(cli, names);
}

static int refuse(struct uf_cli *cli, const struct uf_choice *choice, size_t count)
{
	const char *among = uf_cli_flag(cli, UF_FLAG_HOSTS) ? " among --hosts" : "";
	const char *wanted = uf_counted(&cli->arena, count, "healthy host");

	if (!choice->largest)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS, "no domain has %s%s: the largest has 0",
				   wanted, among);
	return uf_cli_fail(cli, UF_EXIT_FINDINGS,
			   "no domain has %s%s: the largest, fabric %s, has %zu", wanted, among,
			   choice->largest, choice->largest_size);
}

static void print_table(struct uf_cli *cli, struct uf_host_refs hosts)
{
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	UF_EACH (host, hosts) {
		uf_table_add(&table, (*host)->meta.name);
		for (size_t tier = 1; columns[tier].title; tier++)
			uf_table_add(&table,
				     uf_tier_label(&(*host)->facts, &(*host)->verdict, tier));
	}
	uf_table_print(&table, cli->format);
}

static int print_document(struct uf_cli *cli, struct uf_strings names, int64_t tier)
{
	cJSON *json = cJSON_CreateObject();

	cli->arena.failed |= !uf_document_add_texts(json, "nodes", names) ||
			     !cJSON_AddNumberToObject(json, "tier", (double)tier);
	return uf_document_print_object(cli, json);
}

/* The plain list has each host as --hosts spelt it, which is what its scheduler calls it. */
static int print(struct uf_cli *cli, const struct uf_choice *choice, const struct uf_map *spellings)
{
	struct uf_strings names = { 0 }, stale = { 0 };

	UF_EACH (host, choice->hosts) {
		uf_strings_add(&cli->arena, &names, (*host)->meta.name);
		if (uf_condition_holds((*host)->verdict.conditions, UF_STALE))
			uf_strings_add(&cli->arena, &stale, (*host)->meta.name);
	}
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (stale.n)
		uf_log(UF_LOG_WARNING, "what is known of these hosts is stale: %s",
		       uf_some_of(&cli->arena, stale));
	if (uf_document_wanted(cli))
		return print_document(cli, names, choice->tier);
	if (cli->format != UF_TABLE) {
		print_table(cli, choice->hosts);
		return 0;
	}
	/* Spaces separate hosts for both Slurm and the shell. Slurm 22.05 takes no line breaks. */
	for (size_t i = 0; i < names.n; i++)
		printf("%s%c", uf_or(uf_map_get(spellings, names.items[i]), names.items[i]),
		       i + 1 < names.n ? ' ' : '\n');
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_strings names = { 0 };
	struct uf_host_refs candidates = { 0 };
	struct uf_map spellings = { 0 };
	size_t count = 0;
	int status = read_request(cli, &count, &names)
			     ?: uf_inventory_load(cli, &uf_host_kind, false, &inventory);

	if (!status)
		status = uf_selection_find(cli, &inventory, names, &candidates, &spellings);
	if (!status) {
		struct uf_choice choice = uf_place(&cli->arena, candidates, count);

		status = choice.hosts.n ? print(cli, &choice, &spellings)
					: refuse(cli, &choice, count);
	}
	uf_map_clear(&spellings, NULL);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_place_command = {
	.name = "place",
	.summary = "Choose healthy hosts that are close together",
	.usage = "place COUNT [--hosts LIST] [flags]\n",
	.help = "Prints COUNT hosts, on one line, from the smallest domain that has enough. It\n"
		"does not know which hosts are busy, and reserves none: name the free ones with\n"
		"--hosts. If no fabric has enough, the exit status is 1.\n",
	.examples = "# Sixteen of the hosts that Slurm has idle\n"
		    "place 16 --hosts \"$(sinfo -h -t idle -o %N)\"\n"
		    "# With the tier that a job on them would span\n"
		    "place 16 -o json\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(HOSTS) },
	.run = run,
};
