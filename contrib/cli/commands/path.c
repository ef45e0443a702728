#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/alarms/wording.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/daemons/journey.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"

/* In a table, a heading says what CSV has in the first columns. */
enum { PATH_COLUMNS = 7 };
static const struct uf_column columns[] = {
	{ .title = "FABRIC" },
	{ .title = "SOURCE" },
	{ .title = "SOURCE-PORT" },
	{ .title = "DESTINATION" },
	{ .title = "DESTINATION-PORT" },
	{ .title = "LID" },
	{ .title = "OUTCOME" },
	{ .title = "HOP" },
	{ .title = "FROM" },
	{ .title = "OUT" },
	{ .title = "TO" },
	{ .title = "IN" },
	{ .title = "LOAD" },
	{ .title = "CONGESTION" },
	{ .title = "ERRORS" },
	{ .title = "WIDTH", .wide = true },
	{ .title = "SPEED", .wide = true },
	{ .title = "FROM-ID", .wide = true },
	{ .title = "TO-ID", .wide = true },
	{ 0 },
};

/* Finding the ends */

static struct uf_terminals look_up(struct uf_cli *cli, struct uf_inventory *inventory,
				   const struct uf_cabling *cabling, const char *name)
{
	const struct uf_host *host = uf_inventory_find_host(cli, inventory, name);

	return host ? uf_host_terminals(&cli->arena, cabling, host)
		    : uf_device_terminals(&cli->arena, cabling, name);
}

static int refuse(struct uf_cli *cli, struct uf_inventory *inventory,
		  const struct uf_cabling *cabling, const char *name)
{
	struct uf_guess guess = { .typed = name };

	if (uf_inventory_find_host(cli, inventory, name))
		return uf_cli_fail(cli, UF_EXIT_USAGE, "host '%s' has no compute or storage NIC",
				   name);
	uf_inventory_guess(inventory, &uf_host_kind, &guess);
	UF_EACH (device, cabling->switches)
		uf_guess_consider(&guess, (*device)->name);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no host, switch or GUID '%s'%s", name,
			   uf_guess_hint(&cli->arena, &guess));
}

static int choose_nic(struct uf_cli *cli, const char *device, const char *nic,
		      struct uf_terminals *terminals)
{
	struct uf_strings names = { 0 };
	size_t kept = 0;

	UF_EACH (terminal, *terminals) {
		uf_strings_add(&cli->arena, &names, terminal->end.port);
		if (terminal->end.port && uf_same(terminal->end.port, nic))
			terminals->items[kept++] = *terminal;
	}
	terminals->n = kept;
	if (kept)
		return 0;
	if (!names.n)
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "a path ends at switch %s itself: leave out '/%s'", device, nic);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "%s has no NIC '%s', but %s", device, nic,
			   uf_strings_join(&cli->arena, names, ", ") ?: "");
}

/* A switch's name may have a slash in it. */
static int find_end(struct uf_cli *cli, struct uf_inventory *inventory,
		    const struct uf_cabling *cabling, const char *typed,
		    struct uf_terminals *terminals)
{
	const char *slash = strrchr(typed, '/');

	*terminals = slash ? uf_device_terminals(&cli->arena, cabling, typed)
			   : look_up(cli, inventory, cabling, typed);
	if (terminals->n)
		return 0;
	if (!slash)
		return refuse(cli, inventory, cabling, typed);

	const char *device = uf_strndup(&cli->arena, typed, slash - typed) ?: "";

	*terminals = look_up(cli, inventory, cabling, device);
	return terminals->n ? choose_nic(cli, device, slash + 1, terminals)
			    : refuse(cli, inventory, cabling, device);
}

static void keep_fabric(struct uf_terminals *terminals, const char *fabric)
{
	size_t kept = 0;

	UF_EACH (terminal, *terminals)
		if (!fabric || uf_same(terminal->fabric, fabric))
			terminals->items[kept++] = *terminal;
	terminals->n = kept;
}

static int find_pairs(struct uf_cli *cli, struct uf_inventory *inventory,
		      const struct uf_cabling *cabling, struct uf_terminal_pairs *pairs)
{
	const char *a = cli->arguments.items[0], *b = cli->arguments.items[1];
	const char *fabric = uf_cli_flag(cli, UF_FLAG_FABRIC);
	struct uf_terminals from, to;
	int status = find_end(cli, inventory, cabling, a, &from)
			     ?: find_end(cli, inventory, cabling, b, &to);

	if (status)
		return status;
	if (from.n == to.n && uf_equal(&uf_end_schema, &from.items->end, &to.items->end))
		return uf_cli_misuse(cli, "'%s' and '%s' are the same: give two hosts, or two NICs",
				     a, b);
	keep_fabric(&from, fabric);
	*pairs = uf_pair_terminals(&cli->arena, from, to);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (pairs->n)
		return 0;
	if (fabric)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS, "%s and %s are not both on fabric %s", a,
				   b, fabric);
	return uf_cli_fail(cli, UF_EXIT_FINDINGS, "%s and %s share no fabric", a, b);
}

/* Printing */

static void add_share(struct uf_table *table, double share)
{
	uf_table_add(table,
		     share < 0 ? NULL : uf_sprintf(table->arena, "%.0f%%", 100 * MIN(share, 1)));
}

/* One end of the cables of a step. */
static void add_side(struct uf_table *table, struct uf_hops hops, bool from)
{
	struct uf_strings devices = { 0 };

	UF_EACH (hop, hops) {
		struct uf_end end = from ? hop->from : hop->to;

		uf_strings_add(table->arena, &devices, uf_or(end.device, end.id));
	}
	uf_strings_make_set(&devices);
	if (hops.n == 1) {
		uf_table_add_end(table, from ? hops.items->from : hops.items->to);
		return;
	}
	uf_table_add(table, devices.n > 2 ? uf_counted(table->arena, (int64_t)devices.n, "switch")
					  : uf_strings_join(table->arena, devices, ","));
	uf_table_add(table, uf_counted(table->arena, (int64_t)hops.n, "port"));
}

/* Several cables have the load of the busiest, and all their errors. */
static void add_hops(struct uf_table *table, struct uf_hops hops)
{
	struct uf_hop_figures worst = { -1, -1, -1, -1 };
	const struct uf_hop *first = hops.items;

	UF_EACH (hop, hops) {
		if (!hop->figures)
			continue;
		worst.load = MAX(worst.load, hop->figures->load);
		worst.congestion = MAX(worst.congestion, hop->figures->congestion);
		if (hop->figures->errors >= 0)
			worst.errors = MAX(worst.errors, 0) + hop->figures->errors;
	}
	uf_table_add_number(table, first->step);
	add_side(table, hops, true);
	add_side(table, hops, false);
	add_share(table, worst.load);
	add_share(table, worst.congestion);
	uf_table_add(table,
		     worst.errors < 0 ? NULL : uf_sprintf(table->arena, "%.0f", worst.errors));
	uf_table_add(table, first->width);
	uf_table_add(table, first->speed);
	uf_table_add(table, first->from.id);
	uf_table_add(table, first->to.id);
}

static void add_path(struct uf_table *table, const struct uf_path *path)
{
	uf_table_add(table, path->fabric);
	uf_table_add_end(table, path->from);
	uf_table_add_end(table, path->to);
	uf_table_add_nonzero(table, path->lid);
	uf_table_add(table, uf_fate_names[path->fate]);
}

static void print_csv(struct uf_cli *cli, struct uf_paths paths)
{
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	UF_EACH (path, paths) {
		UF_EACH (hop, path->hops) {
			add_path(&table, path);
			add_hops(&table, (struct uf_hops){ .items = hop, .n = 1 });
		}
		if (path->hops.n)
			continue;
		add_path(&table, path);
		for (size_t i = PATH_COLUMNS; columns[i].title; i++)
			uf_table_add(&table, NULL);
	}
	uf_table_print(&table, UF_CSV);
}

/* Returns whether it has folded any cables. */
static bool print_path(struct uf_cli *cli, const struct uf_path *path)
{
	struct uf_arena *arena = &cli->arena;
	struct uf_table table = { .arena = arena, .columns = columns + PATH_COLUMNS };
	bool folded = false;

	printf("%s to %s, on %s", uf_end_text(arena, &path->from), uf_end_text(arena, &path->to),
	       path->fabric);
	if (path->lid)
		printf(", LID %" PRId64, path->lid);
	putchar('\n');
	for (size_t i = 0, n; i < path->hops.n; i += n) {
		struct uf_hop *first = &path->hops.items[i];

		for (n = 1; cli->format == UF_TABLE && i + n < path->hops.n &&
			    first[n].step == first->step;)
			n++;
		add_hops(&table, (struct uf_hops){ .items = first, .n = n });
		folded |= n > 1;
	}
	if (path->hops.n)
		uf_table_print(&table, cli->format);
	if (path->message)
		puts(path->message);
	return folded;
}

static int print(struct uf_cli *cli, const struct uf_journey *journey)
{
	bool folded = false, arrives = true;
	int status = 0;

	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	UF_EACH (path, journey->paths) {
		arrives &= path->fate == UF_DELIVERED || path->fate == UF_POSSIBLE;
		if (cli->format != UF_TABLE && cli->format != UF_WIDE)
			continue;
		if (path != journey->paths.items)
			putchar('\n');
		folded |= print_path(cli, path);
	}
	if (uf_document_wanted(cli))
		status = uf_document_print(cli, "items", journey->paths.n, uf_path_encode,
					   &journey->paths);
	else if (cli->format == UF_CSV)
		print_csv(cli, journey->paths);
	if (!status)
		*cli->err.text = '\0'; /* A path that does not arrive has said why. */
	fflush(stdout);
	UF_EACH (gap, journey->gaps)
		uf_log(UF_LOG_INFO, "%s", *gap);
	if (folded)
		uf_log(UF_LOG_INFO, "-o wide lists each cable.");
	return status ?: arrives ? 0 : UF_EXIT_FINDINGS;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_cabling cabling = { 0 };
	struct uf_forwarding forwarding = { 0 };
	struct uf_terminal_pairs pairs = { 0 };

	if (cli->arguments.n != 2)
		return uf_cli_misuse(cli, "give the two ends, as in: path gpu-01 gpu-07/mlx5_3");

	int status = uf_inventory_load_cabling(cli, &inventory, &cabling)
			     ?: find_pairs(cli, &inventory, &cabling, &pairs);

	status = status ?: uf_forwarding_open(cli, &inventory, &forwarding);
	if (!status) {
		struct uf_journey journey = uf_journey_plan(&forwarding, &cabling, pairs);

		status = print(cli, &journey);
	}
	uf_forwarding_close(&forwarding);
	uf_cabling_clear(&cabling);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_path_command = {
	.name = "path",
	.summary = "Show the hops from one host to another, with their load and errors",
	.usage = "path A B [flags]\n",
	.help = "A and B are each a host, HOST/NIC, a switch or a GUID. Two hosts have a path for\n"
		"each rail. The way back may differ.\n"
		"\n"
		"On InfiniBand the hops are those of OpenSM's forwarding tables, or of --routes.\n"
		"On Ethernet, or with no tables, it shows the possible shortest ways and says so.\n"
		"LOAD and CONGESTION are the sending port's, and ERRORS those of both ends in the\n"
		"last hour. If a path does not arrive, the exit status is 1.\n",
	.examples = "# Every rail between two hosts\n"
		    "path gpu-01 gpu-07\n"
		    "# From one rail to another\n"
		    "path gpu-01/mlx5_0 gpu-07/mlx5_3\n"
		    "# From what ibnetdiscover and dump_fts printed\n"
		    "path gpu-01 gpu-07 --from scan.txt --routes tables.txt\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(ROUTES), UF_TAKES(FABRIC), UF_TAKES_DAEMONS },
	.flag_help = (const char *const[UF_N_FLAGS]){ [UF_FLAG_FABRIC] = "only on this fabric" },
	.run = run,
};
