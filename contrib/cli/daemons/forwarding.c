#include "contrib/cli/daemons/forwarding.h"

#include "common/base/text.h"
#include "common/routes/recall.h"
#include "contrib/cli/daemons/consult.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"

/* A scan has LIDs, which a dump may lack. */
static struct uf_subnet *subnet_of(const struct uf_inventory *inventory, const char *fabric)
{
	for (size_t i = 0; i < inventory->views.n; i++)
		if (uf_same(inventory->views.items[i]->fabric.meta.name, fabric))
			return uf_subnet_clone(inventory->subnets.items[i]);
	return uf_subnet_recall(fabric, inventory->switches);
}

static int load_dumps(struct uf_forwarding *forwarding)
{
	struct uf_cli *cli = forwarding->cli;
	struct uf_strings paths = cli->flags[UF_FLAG_ROUTES];
	size_t strangers;

	UF_RESERVE(&cli->arena, &forwarding->dumped, forwarding->inventory->fabrics.n);
	UF_EACH (fabric, forwarding->inventory->fabrics) {
		struct uf_routes *routes = cli->arena.failed
						   ? NULL
						   : uf_routes_new(subnet_of(forwarding->inventory,
									     fabric->meta.name));

		if (!routes)
			return uf_cli_no_memory(cli);
		UF_APPEND(&cli->arena, &forwarding->dumped, routes);
	}
	uf_progress("Reading the forwarding tables");

	int rc = uf_dumps_load(paths, forwarding->dumped, &strangers, &cli->err);

	uf_progress_end();
	if (rc < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--routes");
	if (strangers)
		uf_log(UF_LOG_WARNING,
		       "--routes has the tables of %s that the cabling lacks: one of the two is "
		       "old",
		       uf_counted(&cli->arena, (int64_t)strangers, "switch"));
	return 0;
}

int uf_forwarding_open(struct uf_cli *cli, const struct uf_inventory *inventory,
		       struct uf_forwarding *forwarding)
{
	*forwarding = (struct uf_forwarding){ cli, inventory, .asks = uf_daemons_may_ask(cli) };

	int status = forwarding->asks ? uf_daemons_open(cli, false, &forwarding->daemons) : 0;

	return status || !uf_cli_flag(cli, UF_FLAG_ROUTES) ? status : load_dumps(forwarding);
}

void uf_forwarding_close(struct uf_forwarding *forwarding)
{
	if (forwarding->asks)
		uf_daemons_close(&forwarding->daemons);
	UF_EACH (routes, forwarding->dumped)
		uf_routes_free(*routes);
}

const struct uf_routes *uf_forwarding_dumped(const struct uf_forwarding *forwarding,
					     const char *fabric)
{
	for (size_t i = 0; i < forwarding->dumped.n; i++)
		if (uf_same(forwarding->inventory->fabrics.items[i].meta.name, fabric) &&
		    uf_routes_have_tables(forwarding->dumped.items[i]))
			return forwarding->dumped.items[i];
	return NULL;
}

const cJSON *uf_forwarding_ask(struct uf_forwarding *forwarding, const char *fabric,
			       const char *route, struct uf_error *why)
{
	if (!forwarding->asks) {
		uf_error_set(why, uf_cli_flag(forwarding->cli, UF_FLAG_ROUTES)
					  ? "--routes has no table of its switches"
					  : "with --from, give what dump_fts prints with --routes");
		return NULL;
	}

	return uf_daemons_consult_opensm(&forwarding->daemons, fabric, route, why);
}

static void check_fabric(struct uf_forwarding *forwarding, const char *fabric,
			 const struct uf_cabling *cabling, struct uf_flaws *flaws)
{
	struct uf_arena *arena = &forwarding->cli->arena;
	const struct uf_routes *routes = uf_forwarding_dumped(forwarding, fabric);
	struct uf_route_audit audit = { 0 };
	struct uf_error why;

	if (routes) {
		audit = uf_routes_audit(arena, routes, fabric);
	} else {
		const cJSON *items = uf_forwarding_ask(forwarding, fabric, "routes", &why);

		if (!items) {
			uf_audit_missing(arena, fabric, why.text, flaws);
			return;
		}
		uf_decode(arena, &uf_route_audit_schema, items->child, &audit);
		audit.fabric = fabric;
	}
	uf_audit_flaws(arena, &audit, cabling, flaws);
}

int uf_forwarding_check(struct uf_cli *cli, const struct uf_inventory *inventory,
			const struct uf_cabling *cabling, struct uf_flaws *flaws)
{
	struct uf_forwarding forwarding;
	int status = uf_forwarding_open(cli, inventory, &forwarding);

	UF_EACH (fabric, inventory->fabrics)
		if (!status)
			check_fabric(&forwarding, fabric->meta.name, cabling, flaws);
	uf_forwarding_close(&forwarding);
	return status ?: cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}
