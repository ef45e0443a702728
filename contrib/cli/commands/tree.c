#include <stdio.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/cabling/outline.h"
#include "common/derive/health.h"
#include "common/schedule/hostlist.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/cluster/standing.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"

/* Lists are wrapped to this many columns, and switches get so many lines unless it is wide. */
enum { WIDTH = 100, SWITCH_LINES = 2 };

static const struct uf_column columns[] = {
	{ .title = "FABRIC" },	{ .title = "KIND" },	  { .title = "NAME" },
	{ .title = "TIER" },	{ .title = "PARENT" },	  { .title = "HEALTHY" },
	{ .title = "TOTAL" },	{ .title = "STALE" },	  { .title = "SWITCHES" },
	{ .title = "MEMBERS" }, { .title = "UNHEALTHY" }, { 0 },
};

static const char *const kinds[] = {
	[UF_BRANCH_FABRIC] = "fabric",	 [UF_BRANCH_DOMAIN] = "domain",
	[UF_BRANCH_GROUP] = "group",	 [UF_BRANCH_UNGROUPED] = "ungrouped",
	[UF_BRANCH_STORAGE] = "storage",
};

struct view {
	struct uf_cli *cli;
	struct uf_arena *arena;
	const struct uf_inventory *inventory;
	const struct uf_cabling *cabling;
	struct uf_branches fabrics;
};

/* What is wrong with a host. 'reason' is NULL if nothing is. */
struct fault {
	const char *reason, *message;
};

static struct fault fault_of(const struct view *view, const struct uf_branch *branch,
			     const struct uf_host *host)
{
	const struct uf_condition *ready = uf_condition_find(host->verdict.conditions, UF_READY);
	const struct uf_nic *nic = uf_faulty_storage_nic(host, branch->fabric);

	if (uf_branch_finds_healthy(branch, host))
		return (struct fault){ 0 };
	if (branch->kind != UF_BRANCH_STORAGE)
		return (struct fault){ uf_host_fault(&host->verdict) ?: "NoGroup",
				       ready && ready->status != UF_TRUE ? ready->message : NULL };
	if (nic->state == UF_UP)
		return (struct fault){ "NoNeighbor", uf_sprintf(view->arena, "%s hears no switch",
								uf_or(nic->name, "?")) };
	return (struct fault){ "LinkDown",
			       uf_sprintf(view->arena, "%s is down: check %s port %s",
					  uf_or(nic->name, "?"),
					  uf_or(nic->neighbor.hostname, nic->neighbor.switch_id),
					  uf_or(nic->neighbor.port, "?")) };
}

static bool is_stale(const struct view *view, const struct uf_branch *branch)
{
	bool stale = view->inventory->leaderless ||
		     uf_strings_have(view->inventory->stale_fabrics, branch->fabric);

	UF_EACH (host, branch->hosts)
		stale |= uf_host_is_stale(view->inventory, *host);
	UF_EACH (child, branch->children)
		stale = stale || is_stale(view, *child);
	return stale;
}

static const char *switch_fault(const struct uf_cabled_switch *device)
{
	return device->endpoint ? uf_switch_fault(&device->endpoint->status) : NULL;
}

/* For a terminal */

/* Names that would not survive as a host list, and IDs, stay as they are. */
static const char *compress(const struct view *view, struct uf_strings names)
{
	struct uf_strings plain = { 0 }, parts = { 0 };

	UF_EACH (name, names)
		uf_strings_add(view->arena,
			       strpbrk(*name, " ,[]:") || uf_after(*name, "0x") ? &parts : &plain,
			       *name);
	uf_strings_make_set(&parts);
	if (plain.n)
		uf_strings_add(view->arena, &parts, uf_hostlist_compress(view->arena, plain));
	return uf_strings_join(view->arena, parts, ",") ?: "";
}

/* Breaks 'list' after commas. With 'most_lines' above 0, the rest is left out. */
static void print_list(const char *indent, const char *title, const char *list, size_t most_lines)
{
	size_t room = MAX(WIDTH - (int)(strlen(indent) + strlen(title)) - 1, WIDTH / 4);

	for (size_t line = 1; *list; line++) {
		bool last = line == most_lines;
		size_t length = strnlen(list, room + 1);

		if (length > room) {
			const char *comma = memrchr(list, ',', last ? room - strlen("...") : room);

			comma = comma ?: strchrnul(list, ',');
			length = comma - list + (*comma != '\0');
		}
		printf("%s%-*s %.*s%s\n", indent, (int)strlen(title), line == 1 ? title : "",
		       (int)length, list, last && list[length] ? "..." : "");
		list = last ? "" : list + length;
	}
}

static void print_switches(const struct view *view, const struct uf_branch *branch,
			   const char *indent)
{
	struct uf_strings names = { 0 };

	for (size_t i = 0; i < branch->switches.n; i++) {
		int64_t tier = branch->switches.items[i]->tier;

		uf_strings_add(view->arena, &names, branch->switches.items[i]->name);
		if (i + 1 < branch->switches.n && branch->switches.items[i + 1]->tier == tier)
			continue;
		uf_strings_make_set(&names);

		const char *count = uf_counted(view->arena, names.n, "switch"), *title;

		if (tier && tier == branch->tier)
			title = uf_sprintf(view->arena, "%s:", count);
		else if (tier)
			title = uf_sprintf(view->arena, "%s of tier %d:", count, (int)tier);
		else
			title = uf_sprintf(view->arena, "%s of no known tier:", count);
		print_list(indent, title ?: "", compress(view, names),
			   view->cli->format == UF_WIDE ? 0 : SWITCH_LINES);
		names.n = 0;
	}
	UF_EACH (device, branch->switches)
		if (switch_fault(*device))
			printf("%s! switch %s %s\n", indent, (*device)->name,
			       switch_fault(*device));
}

static void print_hosts(const struct view *view, const struct uf_branch *branch, const char *indent)
{
	struct uf_strings names = { 0 }, stale = { 0 };

	UF_EACH (host, branch->hosts) {
		uf_strings_add(view->arena, &names, (*host)->meta.name);
		if (uf_host_is_stale(view->inventory, *host))
			uf_strings_add(view->arena, &stale, (*host)->meta.name);
	}
	print_list(indent, "hosts:", compress(view, names), 0);
	if (stale.n < names.n)
		print_list(indent, "stale:", compress(view, stale), 0);
	UF_EACH (host, branch->hosts) {
		struct fault fault = fault_of(view, branch, *host);

		if (fault.reason)
			printf("%s! %s %s%s%s\n", indent, (*host)->meta.name, fault.reason,
			       fault.message ? ": " : "", fault.message ?: "");
	}
}

static void print_fabric_totals(const struct view *view, const char *name)
{
	const struct uf_fabric *fabric = UF_FIND(view->inventory->fabrics, name);
	int64_t links = 0, down = 0;

	UF_EACH (cable, view->cabling->cables)
		if (uf_same((*cable)->fabric, name)) {
			links++;
			down += (*cable)->state != UF_UP;
		}
	printf(", %s", uf_counted(view->arena, links, "link"));
	if (down)
		printf(" (%jd down)", (intmax_t)down);
	if (fabric && fabric->status.counts.unresolved_adapters)
		printf(", %s with no host",
		       uf_counted(view->arena, fabric->status.counts.unresolved_adapters,
				  "adapter"));
}

static void print_heading(const struct view *view, const struct uf_branch *branch)
{
	if (branch->kind == UF_BRANCH_DOMAIN)
		printf("tier %d ", (int)branch->tier);
	printf("%s%s%s: %zu/%zu healthy",
	       branch->kind == UF_BRANCH_UNGROUPED ? "in no domain" : kinds[branch->kind],
	       branch->name ? " " : "", branch->name ?: "", branch->healthy, branch->total);
	if (is_stale(view, branch))
		fputs(" (stale)", stdout);
	if (branch->kind == UF_BRANCH_FABRIC)
		print_fabric_totals(view, branch->name);
	putchar('\n');
}

/* 'indent' starts each line below the heading. */
static void print_branch(const struct view *view, const struct uf_branch *branch,
			 const char *indent)
{
	const char *inside =
		uf_sprintf(view->arena, "%s%s", indent, branch->children.n ? "| " : "  ");

	if (!inside)
		return;
	print_heading(view, branch);
	print_switches(view, branch, inside);
	print_hosts(view, branch, inside);
	for (size_t i = 0; i < branch->children.n; i++) {
		bool last = i + 1 == branch->children.n;

		printf("%s%s", indent, last ? "`-- " : "|-- ");
		print_branch(view, branch->children.items[i],
			     uf_sprintf(view->arena, "%s%s", indent, last ? "    " : "|   ") ?: "");
	}
}

/* For programs */

static void add_rows(const struct view *view, struct uf_table *table, struct uf_branches branches)
{
	UF_EACH (each, branches) {
		const struct uf_branch *branch = *each;
		struct uf_strings switches = { 0 }, members = { 0 }, unhealthy = { 0 };

		UF_EACH (device, branch->switches)
			uf_strings_add(view->arena, &switches, (*device)->name);
		UF_EACH (host, branch->hosts) {
			uf_strings_add(view->arena, &members, (*host)->meta.name);
			if (!uf_branch_finds_healthy(branch, *host))
				uf_strings_add(view->arena, &unhealthy, (*host)->meta.name);
		}
		uf_table_add(table, branch->fabric);
		uf_table_add(table, kinds[branch->kind]);
		uf_table_add(table, branch->name);
		uf_table_add_nonzero(table, branch->tier);
		uf_table_add(table, branch->parent ? branch->parent->name : NULL);
		uf_table_add_number(table, branch->healthy);
		uf_table_add_number(table, branch->total);
		uf_table_add(table, is_stale(view, branch) ? "true" : "false");
		uf_table_add(table, uf_strings_join(view->arena, switches, ","));
		uf_table_add(table, uf_strings_join(view->arena, members, ","));
		uf_table_add(table, uf_strings_join(view->arena, unhealthy, ","));
		add_rows(view, table, branch->children);
	}
}

static cJSON *add_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();

	if (cJSON_AddItemToArray(array, object))
		return object;
	cJSON_Delete(object);
	return NULL;
}

static bool add_tier(cJSON *json, int64_t tier)
{
	return !tier || cJSON_AddNumberToObject(json, "tier", (double)tier);
}

static bool fill_switch(cJSON *json, const struct uf_cabled_switch *device)
{
	return uf_document_add_text(json, "name", device->name) &&
	       uf_document_add_text(json, "id", device->id) && add_tier(json, device->tier) &&
	       uf_document_add_text(json, "reason", switch_fault(device));
}

static bool fill_host(const struct view *view, cJSON *json, const struct uf_branch *branch,
		      const struct uf_host *host)
{
	struct fault fault = fault_of(view, branch, host);

	return uf_document_add_text(json, "name", host->meta.name) &&
	       cJSON_AddBoolToObject(json, "healthy", !fault.reason) &&
	       cJSON_AddBoolToObject(json, "stale", uf_host_is_stale(view->inventory, host)) &&
	       uf_document_add_text(json, "reason", fault.reason) &&
	       uf_document_add_text(json, "message", fault.message);
}

static bool fill_branch(const struct view *view, cJSON *json, const struct uf_branch *branch)
{
	bool fine = uf_document_add_text(json, "kind", kinds[branch->kind]) &&
		    uf_document_add_text(json, "name", branch->name) &&
		    add_tier(json, branch->tier) &&
		    cJSON_AddNumberToObject(json, "healthyNodes", (double)branch->healthy) &&
		    cJSON_AddNumberToObject(json, "totalNodes", (double)branch->total) &&
		    cJSON_AddBoolToObject(json, "stale", is_stale(view, branch));
	cJSON *switches = cJSON_AddArrayToObject(json, "switches");
	cJSON *nodes = cJSON_AddArrayToObject(json, "nodes");
	cJSON *children = cJSON_AddArrayToObject(json, "children");

	UF_EACH (device, branch->switches)
		fine = fine && fill_switch(add_object(switches), *device);
	UF_EACH (host, branch->hosts)
		fine = fine && fill_host(view, add_object(nodes), branch, *host);
	UF_EACH (child, branch->children)
		fine = fine && fill_branch(view, add_object(children), *child);
	return fine && switches && nodes && children;
}

static cJSON *encode(const void *context, size_t index)
{
	const struct view *view = context;
	cJSON *json = cJSON_CreateObject();

	if (fill_branch(view, json, view->fabrics.items[index]))
		return json;
	cJSON_Delete(json);
	return NULL;
}

static int narrow(struct uf_cli *cli, struct uf_branches *fabrics)
{
	struct uf_branches chosen = { 0 };

	UF_EACH (name, cli->arguments) {
		struct uf_guess guess = { .typed = *name };
		size_t before = chosen.n;

		UF_EACH (fabric, *fabrics) {
			if (!strcasecmp((*fabric)->name, *name))
				UF_APPEND(&cli->arena, &chosen, *fabric);
			uf_guess_consider(&guess, (*fabric)->name);
		}
		if (chosen.n == before)
			return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no fabric '%s'%s", *name,
					   uf_guess_hint(&cli->arena, &guess));
	}
	*fabrics = chosen;
	return 0;
}

static int print(struct view *view)
{
	struct uf_cli *cli = view->cli;
	struct uf_table table = { .arena = view->arena, .columns = columns };

	view->fabrics = uf_outline_build(view->arena, view->inventory->hosts,
					 view->inventory->groups, view->cabling);
	if (view->arena->failed)
		return uf_cli_no_memory(cli);
	if (cli->arguments.n && narrow(cli, &view->fabrics))
		return UF_EXIT_USAGE;
	if (!view->fabrics.n)
		uf_log(UF_LOG_INFO, "No hosts or switches are known.");
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "fabrics", view->fabrics.n, encode, view);
	if (cli->format == UF_CSV) {
		add_rows(view, &table, view->fabrics);
		uf_table_print(&table, UF_CSV);
		return 0;
	}
	for (size_t i = 0; i < view->fabrics.n; i++) {
		if (i)
			putchar('\n');
		print_branch(view, view->fabrics.items[i], "");
	}
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_cabling cabling = { 0 };
	struct view view = { cli, &cli->arena, &inventory, .cabling = &cabling };
	int status = uf_inventory_load_cabling(cli, &inventory, &cabling) ?: print(&view);

	uf_cabling_clear(&cabling);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_tree_command = {
	.name = "tree",
	.summary = "Show the hierarchy of domains, with their health",
	.usage = "tree [FABRIC...] [flags]\n",
	.help = "Each domain has its switches, and counts its healthy hosts. A line that starts\n"
		"with '!' is a host or a switch in trouble. Switches that are in no domain stand\n"
		"right below their fabric. -o wide cuts no list of switches short.\n",
	.examples = "# The whole cluster\n"
		    "tree\n"
		    "# A saved scan\n"
		    "tree --from scan.txt\n",
	.takes = { UF_TAKES(FROM) },
	.run = run,
};
