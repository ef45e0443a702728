#include "contrib/cli/cluster/retire.h"

#include "common/base/text.h"
#include "contrib/cli/cluster/inventory.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"

/* A large fabric takes a minute, in which a publisher may start. */
enum { WRITES_PER_CHECK = 100 };

/* What is stored of one fabric. An operator may have deleted its Fabric and left the rest. */
struct remains {
	const char *fabric;
	struct uf_strings hosts, switches;
	bool has_fabric;
};

static bool has_share(struct uf_arena *arena, const struct uf_host *host, const char *fabric)
{
	struct uf_host_facts share = uf_host_facts_of(arena, &host->facts, fabric);

	return share.sources.n || share.compute.n || share.storage.n || share.findings.n;
}

static int find_remains(struct uf_cli *cli, struct uf_inventory *inventory, struct remains *remains)
{
	int status = uf_inventory_fetch(cli, inventory, &uf_fabric_kind, false);

	status = status ?: uf_inventory_fetch(cli, inventory, &uf_host_kind, false);
	status = status ?: uf_inventory_fetch(cli, inventory, &uf_switch_kind, false);
	if (status)
		return status;
	remains->has_fabric = UF_FIND(inventory->fabrics, remains->fabric);
	UF_EACH (host, inventory->hosts)
		if (has_share(&cli->arena, host, remains->fabric))
			uf_strings_add(&cli->arena, &remains->hosts, host->meta.name);
	UF_EACH (device, inventory->switches)
		if (uf_same(device->status.fabric, remains->fabric))
			uf_strings_add(&cli->arena, &remains->switches, device->meta.name);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (remains->has_fabric || remains->hosts.n || remains->switches.n)
		return 0;

	struct uf_guess guess = { .typed = remains->fabric };

	uf_inventory_guess(inventory, &uf_fabric_kind, &guess);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no fabric '%s'%s", remains->fabric,
			   uf_guess_hint(&cli->arena, &guess));
}

static int check_unpublished(struct uf_cli *cli, const char *fabric)
{
	const char *holder;
	int status = uf_cluster_lease_holder(cli, UF_FABRIC_LEASE_PREFIX, fabric, &holder);

	if (status || !holder)
		return status;
	return uf_cli_fail(cli, UF_EXIT_FINDINGS,
			   "fabric %s is being published by %s: stop that OpenSM plugin or import, "
			   "or give it another infiniband.fabric, and try again",
			   fabric, holder);
}

/* The hosts come first, because a publisher under a new name waits only for the switches to go. The
 * Fabric comes last, so that it is listed for as long as anything is left. */
static int remove_remains(struct uf_cli *cli, const struct remains *remains)
{
	size_t n_hosts = remains->hosts.n, total = n_hosts + remains->switches.n + 1;
	const char *fabric = remains->fabric;
	int status = 0;

	for (size_t i = 0; i < total && !status; i++) {
		uf_progress("Forgetting fabric %s: %zu of %zu objects", fabric, i, total);
		if (i % WRITES_PER_CHECK == 0 && (status = check_unpublished(cli, fabric)))
			break;
		if (i < n_hosts)
			status = uf_cluster_withdraw(cli, remains->hosts.items[i], fabric);
		else if (i + 1 < total)
			status = uf_cluster_delete(cli, &uf_switch_kind,
						   remains->switches.items[i - n_hosts]);
		else
			status = uf_cluster_delete(cli, &uf_fabric_kind, fabric);
	}
	uf_progress_end();
	if (status == UF_EXIT_UNREACHABLE)
		return uf_wrap(&cli->err, status, "run this again to finish with fabric %s",
			       fabric);
	return status;
}

static int warn_if_leaderless(struct uf_cli *cli)
{
	const char *leader;
	int status = uf_cluster_lease_holder(cli, "", UF_LEADER_NAME, &leader);

	if (!status && !leader)
		uf_log(UF_LOG_WARNING, "no leader is alive, so Node labels, groups and FabricNodes "
				       "with no NIC left "
				       "stay until the next plugin, import or hook leads");
	return status;
}

int uf_retire_fabric(struct uf_cli *cli, const char *typed)
{
	struct remains remains = { .fabric = uf_object_name(&cli->arena, typed) ?: typed };
	struct uf_inventory inventory = { 0 };

	if (uf_config_check_fabric_name(remains.fabric, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "fabric/%s", typed);

	int status = find_remains(cli, &inventory, &remains) ?: remove_remains(cli, &remains);

	uf_inventory_free(&inventory);
	if (status)
		return status;
	uf_outcome_add(cli, "fabric", remains.fabric, "forgot it, with %s and its NICs on %s",
		       uf_counted(&cli->arena, remains.switches.n, "switch"),
		       uf_counted(&cli->arena, remains.hosts.n, "host"));
	return remains.hosts.n ? warn_if_leaderless(cli) : 0;
}
