#include "contrib/cli/daemons/details.h"

#include "common/base/text.h"
#include "common/inventory/join.h"
#include "common/inventory/nodes.h"
#include "common/scan/scan.h"
#include "contrib/cli/daemons/consult.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/terminal.h"
#include "k8s-sync/codec.h"

struct gathering {
	struct uf_cli *cli;
	const struct uf_inventory *inventory;
	struct uf_details *details;
	struct uf_daemons daemons;
	struct uf_strings covered; /* The fabrics that a daemon has answered for. */
};

static int read_pages(struct gathering *g, const char *fabric, struct uf_error *err)
{
	struct uf_arena *arena = &g->cli->arena;
	struct uf_device_details_list *devices = &g->details->devices;
	size_t first = devices->n;

	for (uint64_t after = 0;;) {
		const char *route =
			uf_sprintf(arena, "inventory?after=%s", uf_guid_text(after).text);
		const cJSON *items =
			route ? uf_daemons_consult(&g->daemons, fabric, route, err) : NULL;
		struct uf_details page = { 0 };

		if (!items)
			return route ? -EIO : uf_no_memory(err);
		uf_decode(arena, &uf_details_schema, items->child, &page);
		UF_EACH (device, page.devices) {
			device->fabric = fabric;
			UF_APPEND(arena, devices, *device);
		}

		const char *next = uf_json_string(items->child, "next");

		if (!next)
			return 0;
		if (!page.devices.n || !uf_guid_parse(next, &after) ||
		    devices->n - first > UF_SCAN_NODE_LIMIT)
			return uf_fail(err, -EPROTO,
				       "its daemon's answer is not a subnet's inventory");
		uf_progress("Reading the devices of %s: %zu", fabric, devices->n - first);
	}
}

static void read_daemon(struct gathering *g, const char *fabric, struct uf_strings *gaps)
{
	struct uf_arena *arena = &g->cli->arena;
	size_t before = g->details->devices.n;
	struct uf_error err;
	int rc = read_pages(g, fabric, &err);

	uf_progress_end();
	if (rc == 0) {
		uf_strings_add(arena, &g->covered, fabric);
		return;
	}
	g->details->devices.n = before;
	uf_strings_add(
		arena, gaps,
		uf_sprintf(arena,
			   "the firmware, cables and partitions of fabric %s are not known: %s",
			   fabric, err.text));
}

static void add_saved(struct gathering *g)
{
	const struct uf_inventory *inventory = g->inventory;
	struct uf_arena *arena = &g->cli->arena;
	struct uf_device_details_list *devices = &g->details->devices;

	UF_EACH (device, inventory->details.devices)
		if (!uf_strings_have(g->covered, device->fabric))
			UF_APPEND(arena, devices, *device);
	for (size_t i = 0; i < MIN(inventory->subnets.n, inventory->views.n); i++) {
		const struct uf_subnet *subnet = inventory->subnets.items[i];
		const char *fabric = inventory->views.items[i]->fabric.meta.name;

		if (uf_strings_have(g->covered, fabric))
			continue;
		UF_RESERVE(arena, devices, devices->n + subnet->n_nodes);
		for (size_t j = 0; j < subnet->n_nodes; j++)
			UF_APPEND(arena, devices,
				  uf_node_details(arena, fabric, subnet, &subnet->nodes[j]));
	}
}

static int gather(struct uf_cli *cli, const struct uf_inventory *inventory,
		  struct uf_details *details, struct uf_strings *gaps)
{
	struct gathering g = { cli, inventory, .details = details };
	int status = 0;

	if (inventory->fabrics.n && uf_daemons_may_ask(cli)) {
		status = uf_daemons_open(cli, false, &g.daemons);
		for (size_t i = 0; !status && i < inventory->fabrics.n; i++)
			read_daemon(&g, inventory->fabrics.items[i].meta.name, gaps);
		uf_daemons_close(&g.daemons);
	}
	if (status)
		return status;
	add_saved(&g);
	uf_details_join(&cli->arena, details, inventory->hosts, inventory->switches);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

int uf_details_read(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_details *details,
		    struct uf_strings *gaps)
{
	struct uf_gathered *known = &inventory->gathered;
	int status = known->done ? 0 : gather(cli, inventory, &known->details, &known->gaps);

	known->done = !status;
	*details = known->details;
	UF_EACH (gap, known->gaps)
		uf_strings_add(&cli->arena, gaps, *gap);
	return status;
}
