#include <stdio.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/replace.h"
#include "common/base/text.h"
#include "common/cabling/naming.h"
#include "common/infiniband/map-draft.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/cluster/saved.h"
#include "contrib/cli/host/process.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"

static const struct uf_column columns[] = {
	{ .title = "GUID" }, { .title = "NAME" }, { .title = "NEW" }, { 0 }
};

static int merge(struct uf_cli *cli, struct uf_map_lines *draft, const char *path)
{
	struct uf_map_lines lines = { 0 };

	if (uf_name_map_read_lines(&cli->arena, path, &lines, &cli->err) < 0)
		return UF_EXIT_USAGE;
	uf_map_draft_merge(&cli->arena, draft, uf_file_name(path), lines);
	return 0;
}

/* The file that is replaced comes first, so that none of its names changes. It may be the map in
 * force too, even if it does not exist yet. */
static int read_maps(struct uf_cli *cli, struct uf_map_lines *draft)
{
	const char *target = uf_cli_flag(cli, UF_FLAG_FILE), *in_force = uf_saved_name_map(cli);
	struct stat old;
	bool exists = target && !stat(target, &old);

	if (uf_same(target, "-"))
		return uf_cli_misuse(cli, "for standard output, leave -f out");
	if (exists && !S_ISREG(old.st_mode))
		return uf_cli_fail(cli, UF_EXIT_USAGE, "%s is not a regular file", target);
	if (exists && merge(cli, draft, target))
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "the file stays as it is");
	if (!in_force || (target && uf_same_file(in_force, target)))
		return 0;
	return merge(cli, draft, in_force);
}

static void add_names(struct uf_arena *arena, struct uf_map_lines *draft,
		      const struct uf_naming *naming)
{
	const struct uf_cabled_switch *last = NULL;

	UF_EACH (each, naming->names) {
		const struct uf_cabled_switch *device = each->device;

		if (!last || last->tier != device->tier || !uf_same(last->fabric, device->fabric))
			uf_map_draft_add_heading(arena, draft,
						 uf_sprintf(arena, "Fabric %s, tier %d",
							    device->fabric, (int)device->tier));
		uf_map_draft_add_name(arena, draft, each->guid, each->name);
		last = device;
	}
}

static void sum_up(struct uf_cli *cli, const struct uf_naming *naming)
{
	size_t made = 0;

	UF_EACH (each, naming->names)
		made += !each->published;
	if (naming->tierless)
		uf_log(UF_LOG_WARNING,
		       "no name for %s with no tier: no host leads there, or no leader has run",
		       uf_counted(&cli->arena, naming->tierless, "switch"));
	uf_log(UF_LOG_INFO, "Named %s.%s", uf_counted(&cli->arena, made, "InfiniBand switch"),
	       naming->self_named
		       ? uf_sprintf(&cli->arena, " Left out %s whose description is a name.",
				    uf_counted(&cli->arena, naming->self_named, "switch"))
				 ?: ""
		       : "");
}

/* The lines that are in force, in the order of the map. */
struct listing {
	struct uf_map_lines lines;
	size_t n_kept; /* The rest are new. */
};

static struct listing list_names(struct uf_arena *arena, struct uf_map_lines draft, size_t n_kept)
{
	struct uf_guid_map *map = uf_name_map_of(draft);
	struct listing listing = { 0 };

	arena->failed |= !map;
	for (size_t i = 0; i < draft.n; i++) {
		const struct uf_guid_name *first = uf_guid_map_find(map, draft.items[i].guid);

		if (first && first->line == i) {
			UF_APPEND(arena, &listing.lines, draft.items[i]);
			listing.n_kept += i < n_kept;
		}
	}
	uf_guid_map_free(map);
	return listing;
}

static cJSON *encode(const void *context, size_t index)
{
	const struct listing *listing = context;
	const struct uf_map_line *line = &listing->lines.items[index];
	cJSON *json = cJSON_CreateObject();

	if (uf_document_add_text(json, "guid", uf_guid_text(line->guid).text) &&
	    uf_document_add_text(json, "name", line->name) &&
	    cJSON_AddBoolToObject(json, "new", index >= listing->n_kept))
		return json;
	cJSON_Delete(json);
	return NULL;
}

static int print_listing(struct uf_cli *cli, struct listing listing)
{
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "names", listing.lines.n, encode, &listing);
	for (size_t i = 0; i < listing.lines.n; i++) {
		uf_table_add(&table, uf_guid_text(listing.lines.items[i].guid).text);
		uf_table_add(&table, listing.lines.items[i].name);
		uf_table_add(&table, i >= listing.n_kept ? "true" : "false");
	}
	uf_table_print(&table, cli->format);
	return 0;
}

static int generate(struct uf_cli *cli, const struct uf_inventory *inventory,
		    const struct uf_cabling *cabling, struct uf_map_lines draft)
{
	const char *target = uf_cli_flag(cli, UF_FLAG_FILE);
	struct uf_naming naming =
		uf_name_switches(&cli->arena, inventory->hosts, inventory->groups, cabling, draft);
	size_t n_kept = draft.n;

	add_names(&cli->arena, &draft, &naming);

	const char *text = uf_map_draft_text(&cli->arena, draft);

	if (!text || cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (target && uf_replace_file(target, text, &cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	sum_up(cli, &naming);
	if (cli->format != UF_TABLE && cli->format != UF_WIDE)
		return print_listing(cli, list_names(&cli->arena, draft, n_kept));
	if (!target)
		fputs(text, stdout);
	return 0;
}

static int run(struct uf_cli *cli)
{
	if (cli->arguments.n != 1 || !uf_same(cli->arguments.items[0], "generate"))
		return uf_cli_misuse(cli, "expected 'names generate'");

	struct uf_map_lines draft = { 0 };
	int status = read_maps(cli, &draft);

	if (status)
		return status;

	struct uf_inventory inventory = { .name_map = uf_name_map_of(draft) };
	struct uf_cabling cabling = { 0 };

	status = inventory.name_map ? uf_inventory_load_cabling(cli, &inventory, &cabling)
				    : uf_cli_no_memory(cli);
	status = status ?: generate(cli, &inventory, &cabling, draft);
	uf_cabling_clear(&cabling);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_names_command = {
	.name = "names",
	.summary = "Write a node name map for InfiniBand switches",
	.usage = "names generate [-f FILE] [flags]\n",
	.help = "Names each switch that has no name after its place, as in leaf-p1-g03-r2 (pod,\n"
		"group and rail), spine-p1-04 and core-007. All names and comments of the node\n"
		"name map and of FILE are kept. To update a map use -f, never '>': the shell\n"
		"would empty the file before it is read.\n",
	.examples = "# Add what is missing to OpenSM's map\n"
		    "names generate -f /etc/opensm/ib-node-name-map\n"
		    "# See the names for a saved scan\n"
		    "names generate --from scan.txt\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(FILE) },
	.run = run,
};
