#include <string.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/cabling/cables.h"
#include "contrib/cli/cluster/lister.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/link.h"
#include "contrib/cli/words.h"

/* The first five say what is cabled, and make a cabling plan. */
static const struct uf_column columns[] = {
	{ .title = "FABRIC" },
	{ .title = "DEVICE-A" },
	{ .title = "PORT-A" },
	{ .title = "DEVICE-B" },
	{ .title = "PORT-B" },
	{ .title = "STATE" },
	{ .title = "WIDTH" },
	{ .title = "SPEED" },
	{ .title = "ID-A", .wide = true },
	{ .title = "ID-B", .wide = true },
	{ .title = "KIND-B", .wide = true },
	{ .title = "DESCRIPTION-B", .wide = true },
	{ 0 },
};

static void add_row(struct uf_table *table, const struct uf_cable *cable)
{
	uf_table_add(table, cable->fabric);
	uf_table_add(table, cable->a.device);
	uf_table_add(table, cable->a.port);
	uf_table_add(table, cable->b.device);
	uf_table_add(table, cable->b.port);
	uf_table_add_status(table, "Up", cable->state == UF_UP ? NULL : "Down", cable->stale);
	uf_table_add(table, cable->width);
	uf_table_add(table, cable->speed);
	uf_table_add(table, cable->a.id);
	uf_table_add(table, cable->b.id);
	uf_table_add(table, uf_peer_kind_name(cable->b.kind));
	uf_table_add(table, cable->b.description);
}

static cJSON *encode(const void *cables, size_t index)
{
	return uf_link_encode(((const struct uf_cables *)cables)->items[index]);
}

/* What an argument may stand for. */
struct device {
	const char *typed, *host;
	struct uf_guid_text guid;
	bool known;
};

static bool is_at(const struct device *device, const struct uf_cable_end *end)
{
	if (end->at && end->at->endpoint && uf_switch_answers_to(end->at->endpoint, device->typed))
		return true;
	if (end->id && (!strcasecmp(end->id, device->typed) || uf_same(end->id, device->guid.text)))
		return true;
	return end->device && (!strcasecmp(end->device, device->typed) ||
			       (!end->at && uf_same(end->device, device->host)));
}

static struct device look_up(struct uf_cli *cli, struct uf_inventory *inventory, const char *typed)
{
	const struct uf_host *host = uf_inventory_find_host(cli, inventory, typed);
	struct device device = { typed, host ? host->meta.name : NULL, .known = host };
	uint64_t guid;

	if (uf_guid_parse(typed, &guid))
		device.guid = uf_guid_text(guid);
	UF_EACH (each, inventory->switches)
		device.known |= uf_switch_answers_to(each, typed);
	return device;
}

static int refuse(struct uf_cli *cli, struct uf_cables cables, const char *typed)
{
	struct uf_guess guess = { .typed = typed };

	UF_EACH (cable, cables) {
		uf_guess_consider(&guess, uf_or((*cable)->a.device, ""));
		uf_guess_consider(&guess, uf_or((*cable)->b.device, ""));
	}
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no device '%s'%s", typed,
			   uf_guess_hint(&cli->arena, &guess));
}

/* Keeps the cables that have an end at one of the arguments. */
static int narrow(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_cables *cables)
{
	bool *wanted = UF_NEW(&cli->arena, bool, cables->n);
	size_t kept = 0;

	if (!wanted)
		return uf_cli_no_memory(cli);
	UF_EACH (typed, cli->arguments) {
		struct device device = look_up(cli, inventory, *typed);

		for (size_t i = 0; i < cables->n; i++)
			if (is_at(&device, &cables->items[i]->a) ||
			    is_at(&device, &cables->items[i]->b))
				wanted[i] = device.known = true;
		if (!device.known)
			return refuse(cli, *cables, *typed);
	}
	for (size_t i = 0; i < cables->n; i++)
		if (wanted[i])
			cables->items[kept++] = cables->items[i];
	cables->n = kept;
	return 0;
}

static int print(struct uf_cli *cli, const struct uf_cabling *cabling)
{
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	if (cabling->silent_nics && !cli->arguments.n)
		uf_log(UF_LOG_WARNING, "not listed: the cables of %s with carrier and no switch",
		       uf_counted(&cli->arena, cabling->silent_nics, "NIC"));
	if (!cabling->cables.n)
		uf_log(UF_LOG_INFO, "No cables are known.");
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "links", cabling->cables.n, encode, &cabling->cables);
	UF_EACH (cable, cabling->cables)
		add_row(&table, *cable);
	if (cabling->cables.n || cli->format == UF_CSV)
		uf_table_print(&table, cli->format);
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_cabling cabling = { 0 };
	int status = uf_inventory_load_cabling(cli, &inventory, &cabling);

	if (!status && cli->arguments.n)
		status = narrow(cli, &inventory, &cabling.cables);
	status = status ?: print(cli, &cabling);
	uf_cabling_clear(&cabling);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_links_command = {
	.name = "links",
	.summary = "List cables, with both ends, width and speed",
	.usage = "links [DEVICE...] [flags]\n",
	.help = "Each cable is one row. End A is a switch: of two, the one of the lower tier. A\n"
		"device with no name is shown by its GUID or chassis ID. DEVICE is a host, a\n"
		"switch or such an ID.\n",
	.examples = "# Where is gpu-07 plugged in?\n"
		    "links gpu-07\n"
		    "# Every cable of a saved scan, for a spreadsheet\n"
		    "links --from scan.txt -o csv\n",
	.takes = { UF_TAKES(FROM) },
	.run = run,
};
