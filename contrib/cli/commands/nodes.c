#include <stdio.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/derive/link.h"
#include "common/model/labels.h"
#include "contrib/cli/cluster/lister.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

static const struct uf_column columns[] = {
	{ "NAME", false },    { "STATUS", false }, { "GROUP", false }, { "COMPUTE", false },
	{ "STORAGE", false }, { "DOWN", false },   { "NODE", true },   { "FABRICS", true },
	{ "TIER-2", true },   { "TIER-3", true },  { "DETAIL", true }, { 0 },
};
static const char *const newer[] = { "TIER-2", "TIER-3", NULL };

/* A NIC that never had a link is unused, not down. */
static int64_t count_down(struct uf_nics nics)
{
	int64_t count = 0;

	UF_EACH (nic, nics)
		count += nic->state != UF_UP && nic->neighbor.switch_id;
	return count;
}

static const char *fabrics_of(struct uf_arena *arena, const struct uf_host *host)
{
	struct uf_strings names = { 0 };

	UF_EACH (source, host->facts.sources)
		uf_strings_add(arena, &names, source->name);
	uf_strings_make_set(&names);
	return uf_strings_join(arena, names, ",");
}

static void add_row(struct uf_table *table, const struct uf_inventory *inventory,
		    const void *object)
{
	const struct uf_host *host = object;
	struct uf_strings tiers = host->verdict.tiers;

	uf_table_add(table, host->meta.name);
	uf_table_add(table, uf_host_status(table->arena, inventory, host));
	uf_table_add(table, host->verdict.group);
	uf_table_add_number(table, host->facts.compute.n);
	uf_table_add_number(table, host->facts.storage.n);
	uf_table_add_number(table,
			    count_down(host->facts.compute) + count_down(host->facts.storage));
	uf_table_add(table, host->verdict.node_name);
	uf_table_add(table, fabrics_of(table->arena, host));
	for (size_t tier = 2; tier <= UF_LABELLED_TIERS; tier++)
		uf_table_add(table, tier <= tiers.n ? tiers.items[tier - 1] : NULL);
	uf_table_add(table, uf_host_detail(table->arena, inventory, host, uf_wall_ms()));
}

static bool has_findings(const struct uf_host *host)
{
	UF_EACH (finding, host->facts.findings)
		if (finding->severity > UF_INFO)
			return true;
	return uf_condition_holds(host->verdict.conditions, UF_NAME_CLASH) ||
	       uf_condition_holds(host->verdict.conditions, UF_CEPH_DEVICES_DIFFER);
}

static void point_to_findings(struct uf_arena *arena, struct uf_objects objects)
{
	struct uf_strings names = { 0 };

	UF_EACH (object, objects) {
		const struct uf_host *host = *object;

		if (has_findings(host))
			uf_strings_add(arena, &names, host->meta.name);
	}
	fflush(stdout);
	if (names.n)
		uf_log(UF_LOG_INFO,
		       "There are findings on %s. '-o wide' shows them, and 'unifabric doctor' on "
		       "the host says more.",
		       uf_some_of(arena, names));
}

static int run(struct uf_cli *cli)
{
	static const struct uf_lister lister = {
		.kind = &uf_host_kind,
		.noun = "host",
		.columns = columns,
		.newer = newer,
		.add_row = add_row,
		.hint = point_to_findings,
		.none_in_cluster =
			"No hosts. They appear once the OpenSM plugin, the lldpd hook or "
			"'unifabric import' has published them.",
		.none_in_scan = "No hosts. 'fabrics -o wide' lists the adapters that name none.",
	};

	return uf_lister_run(cli, &lister);
}

const struct uf_command uf_nodes_command = {
	.name = "nodes",
	.summary = "List hosts, with their health and group",
	.usage = "nodes [NAME...] [flags]\n",
	.help = "COMPUTE and STORAGE count a host's NICs, and DOWN those that lost their link.\n"
		"With -o wide, DETAIL says why a host is unhealthy and which switch port to look\n"
		"at, and TIER-2 and TIER-3 are its domains above the group. A Stale host shows\n"
		"what was last known.\n",
	.examples = "# What is wrong with gpu-07?\n"
		    "nodes gpu-07 -o wide\n"
		    "# Each of its NICs, with switch and port\n"
		    "nodes gpu-07 -o yaml\n"
		    "# The hosts of two saved scans\n"
		    "nodes --from compute=a.txt --from storage=b.txt\n",
	.takes = { UF_TAKES(FROM) },
	.run = run,
};
