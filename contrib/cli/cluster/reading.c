#include "contrib/cli/cluster/reading.h"

#include "common/base/log.h"
#include "contrib/cli/cluster/saved.h"

/* What only tells whether the listing is current must not stop it. */
static void fetch_context(struct uf_cli *cli, struct uf_inventory *inventory,
			  const struct uf_kind *kind)
{
	if (uf_inventory_fetch(cli, inventory, kind, false))
		uf_log(UF_LOG_WARNING, "cannot tell whether this is current: %s", cli->err.text);
}

static int fetch_current(struct uf_cli *cli, struct uf_inventory *inventory,
			 const struct uf_kind *kind, bool keep_json)
{
	int status = uf_inventory_fetch(cli, inventory, kind, keep_json);

	if (status)
		return status;
	if (kind != &uf_fabric_kind)
		fetch_context(cli, inventory, &uf_fabric_kind);
	uf_inventory_check_leases(cli, inventory);
	/* Only its hosts tell which fabric a group is on. */
	if (kind == &uf_group_kind && inventory->stale_fabrics.n && !inventory->leaderless)
		fetch_context(cli, inventory, &uf_host_kind);
	return 0;
}

int uf_inventory_load(struct uf_cli *cli, const struct uf_kind *kind, bool keep_json,
		      struct uf_inventory *inventory)
{
	return uf_cli_flag(cli, UF_FLAG_FROM) ? uf_saved_scans_read(cli, kind, inventory)
					      : fetch_current(cli, inventory, kind, keep_json);
}

int uf_inventory_load_cabling(struct uf_cli *cli, struct uf_inventory *inventory,
			      struct uf_cabling *cabling)
{
	int status = uf_inventory_load(cli, &uf_switch_kind, false, inventory);

	if (!status && !uf_cli_flag(cli, UF_FLAG_FROM))
		status = uf_inventory_fetch(cli, inventory, &uf_host_kind, false)
				 ?: uf_inventory_fetch(cli, inventory, &uf_group_kind, false);
	if (status)
		return status;

	const struct uf_cabling_input input = uf_inventory_cabling_input(inventory);

	*cabling = uf_cabling_build(&cli->arena, &input);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}
