#include "contrib/cli/details.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/inventory/join.h"
#include "common/inventory/nodes.h"
#include "common/scan/scan.h"
#include "contrib/cli/terminal.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/http/message.h"

/* OpenSM keeps its tables to itself while it routes. */
#define LONGEST_BUSY_MS (15 * UF_SECOND)

struct gathering {
	struct uf_cli *cli;
	const struct uf_inventory *inventory;
	struct uf_details *details;
	struct uf_daemons daemons;
	struct uf_strings covered; /* The fabrics that a daemon has answered for. */
	struct uf_pairs problems;  /* By fabric, and under "" that of any. */
};

/* Lends the answer until the next poll, or returns NULL. A daemon may move while it is asked. */
static const cJSON *ask(struct uf_daemons *daemons, const char *url, const char *route,
			struct uf_error *err)
{
	int64_t until_ms = uf_monotonic_ms() + LONGEST_BUSY_MS;
	bool asked = false;

	for (struct uf_daemon *daemon; (daemon = uf_map_get(&daemons->by_url, url));) {
		const struct uf_question *question = &daemon->questions[0];

		if (daemons->cli->arena.failed)
			break;
		if (question->pending) {
			uf_daemons_poll(daemons, -1, UF_SECOND);
		} else if (!asked || (question->status == UF_HTTP_UNAVAILABLE &&
				      uf_monotonic_ms() < until_ms)) {
			uf_daemon_ask(daemon, 0, route);
			asked = true;
		} else {
			*err = question->problem;
			if (question->status == UF_HTTP_NOT_FOUND)
				uf_error_set(err,
					     "%s has no inventory: it is a hook, or is older than "
					     "this program",
					     url);
			return question->items;
		}
	}
	uf_error_set(err, "the daemon at %s has gone", url);
	return NULL;
}

static int read_pages(struct uf_daemons *daemons, const char *url,
		      struct uf_device_details_list *devices, struct uf_error *err)
{
	struct uf_arena *arena = &daemons->cli->arena;

	for (uint64_t last = 0, guid;;) {
		const char *route =
			uf_sprintf(arena, "inventory?after=%s", uf_guid_text(last).text);
		const cJSON *items = ask(daemons, url, route, err), *item;

		if (!items || !items->child)
			return items ? 0 : -EIO;
		cJSON_ArrayForEach (item, items) {
			struct uf_device_details *device = UF_PUSH(arena, devices);

			if (!device)
				return uf_no_memory(err);
			uf_decode(arena, &uf_device_details_schema, item, device);
			if (!uf_guid_parse(device->id, &guid) || guid <= last ||
			    devices->n > UF_SCAN_NODE_LIMIT)
				return uf_fail(err, -EPROTO,
					       "the answer of %s is not a subnet's inventory", url);
			last = guid;
		}
		uf_progress("Reading devices from %s: %zu", url, devices->n);
	}
}

/* With no 'fabric', the daemon may answer for any that has resources. */
static void read_daemon(struct gathering *g, const char *url, const char *fabric)
{
	struct uf_arena *arena = &g->cli->arena;
	struct uf_device_details_list devices = { 0 };
	struct uf_error err;
	int rc = read_pages(&g->daemons, url, &devices, &err);
	const char *told = devices.n ? uf_or(devices.items[0].fabric, "") : NULL;

	uf_progress_end();
	if (!rc && !told)
		rc = uf_fail(&err, -ENOENT, "%s sees no subnet: it may be a standby", url);
	if (!rc && (fabric ? !uf_same(fabric, told) : !UF_FIND(g->inventory->fabrics, told)))
		rc = uf_fail(&err, -ENOENT, "%s answers for fabric %s", url, told);
	if (rc < 0) {
		UF_APPEND(arena, &g->problems, { uf_or(fabric, ""), uf_strdup(arena, err.text) });
		return;
	}
	if (uf_strings_have(g->covered, told))
		return;
	uf_strings_add(arena, &g->covered, told);
	UF_EACH (device, devices)
		if (uf_same(device->fabric, told))
			UF_APPEND(arena, &g->details->devices, *device);
}

static void read_daemons(struct gathering *g)
{
	struct uf_arena *arena = &g->cli->arena;
	struct uf_pairs urls = { 0 }; /* By fabric. */

	while (!g->daemons.surveyed)
		uf_daemons_poll(&g->daemons, -1, UF_SECOND);
	UF_EACH (url, g->cli->flags[UF_FLAG_ENDPOINT])
		UF_APPEND(arena, &urls, { NULL, *url });
	UF_EACH (sighting, g->daemons.known->sightings)
		if (sighting->fabric)
			UF_APPEND(arena, &urls,
				  { uf_strdup(arena, sighting->fabric),
				    uf_strdup(arena, sighting->url) });
	UF_EACH (pair, urls)
		if (pair->value)
			read_daemon(g, pair->value, pair->key);
}

static void tell_gaps(const struct gathering *g, struct uf_strings *gaps)
{
	UF_EACH (fabric, g->inventory->fabrics) {
		const char *name = fabric->meta.name;
		const char *why = uf_pairs_get(g->problems, name) ?: uf_pairs_get(g->problems, "");

		if (uf_strings_have(g->covered, name))
			continue;
		if (!why && uf_cli_flag(g->cli, UF_FLAG_ENDPOINT))
			why = "no --endpoint answers for it";
		why = why
			      ?: uf_or(g->daemons.problem.text,
				       "no OpenSM plugin or 'import --scan --watch' has published "
				       "an endpoint");
		uf_strings_add(&g->cli->arena, gaps,
			       uf_sprintf(&g->cli->arena,
					  "the firmware, cables and partitions of fabric %s are "
					  "not known: %s",
					  name, why));
	}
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

int uf_details_read(struct uf_cli *cli, const struct uf_inventory *inventory,
		    struct uf_details *details, struct uf_strings *gaps)
{
	struct gathering g = { cli, inventory, .details = details };
	int status = 0;

	*details = (struct uf_details){ 0 };
	if (inventory->fabrics.n &&
	    (!uf_cli_flag(cli, UF_FLAG_FROM) || uf_cli_flag(cli, UF_FLAG_ENDPOINT))) {
		status = uf_daemons_open(cli, false, &g.daemons);
		if (!status) {
			read_daemons(&g);
			tell_gaps(&g, gaps);
		}
		uf_daemons_close(&g.daemons);
	}
	if (status)
		return status;
	add_saved(&g);
	uf_details_join(&cli->arena, details, inventory->hosts, inventory->switches);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}
