/* The resources that a command looks at, from the cluster or made from saved scans. */
#pragma once

#include "common/base/map.h"
#include "common/cabling/cables.h"
#include "common/infiniband/view.h"
#include "common/inventory/details.h"
#include "common/model/alarm.h"
#include "common/snapshot/snapshot.h"
#include "contrib/cli/cluster/cluster.h"

struct uf_view_refs UF_LIST(struct uf_view *);
struct uf_subnet_refs UF_LIST(struct uf_subnet *);

/* All zero is empty. Each list is in the order of uf_meta_compare(), and lives in 'cli->arena'. */
struct uf_inventory {
	struct uf_hosts hosts;
	struct uf_groups groups;
	struct uf_switches switches;
	struct uf_fabrics fabrics;
	struct uf_alarms alarms;

	bool leaderless;
	struct uf_strings stale_fabrics; /* Those that nobody publishes. */
	bool switches_unfollowed;	 /* No hook follows switches over gNMI. */

	struct uf_map served;	       /* The server's JSON by name, where it was asked for. */
	struct uf_name_index names;    /* Of 'hosts', once one was looked for. */
	struct uf_view_refs views;     /* What the lists point into, when they come from scans. */
	struct uf_subnet_refs subnets; /* The scan behind each view, owned. */
	struct uf_details details;     /* A snapshot's. details.h gives all that is known. */
	struct uf_gathered {
		bool done;
		struct uf_details details;
		struct uf_strings gaps;
	} gathered; /* What details.h gave, so that no daemon is asked twice. */
	/* With --from, the snapshot that the lists are of. If it was merged with other files, this
	 * has only the subnet managers, and no origin. */
	const struct uf_snapshot *snapshot;
	/* For scans, and owned. Unless set, the one in force is read. */
	struct uf_guid_map *name_map;
};

void uf_inventory_free(struct uf_inventory *inventory);

static inline struct uf_cabling_input
uf_inventory_cabling_input(const struct uf_inventory *inventory)
{
	return (struct uf_cabling_input){ inventory->hosts, inventory->switches,
					  inventory->stale_fabrics,
					  inventory->switches_unfollowed };
}

/* Returns the list that holds 'kind'. */
struct uf_list *uf_inventory_list(struct uf_inventory *inventory, const struct uf_kind *kind);

/* Fills the list of 'kind' from the cluster, and with 'keep_json' also 'served'. */
int uf_inventory_fetch(struct uf_cli *cli, struct uf_inventory *inventory,
		       const struct uf_kind *kind, bool keep_json);

/* The same for the fabrics, switches, hosts and groups. */
int uf_inventory_fetch_all(struct uf_cli *cli, struct uf_inventory *inventory);

/* Finds out, and warns of, what in the cluster is not being kept current. The fabrics must have
 * been fetched. Leases that cannot be read cost only another warning. */
void uf_inventory_check_leases(struct uf_cli *cli, struct uf_inventory *inventory);

/* The same with no request. 'holders' has each Lease that was read, by name: its holder, or NULL.
 */
void uf_inventory_check_holders(struct uf_cli *cli, struct uf_inventory *inventory,
				const struct uf_map *holders);

/* Whether nobody keeps the status of 'device' current. */
bool uf_inventory_is_stale_switch(const struct uf_inventory *inventory,
				  const struct uf_switch *device);

/* Whether any NIC of 'host' is on one of the stale fabrics. */
bool uf_inventory_is_on_stale_fabric(const struct uf_inventory *inventory,
				     const struct uf_host *host);

/* Finds a host by its name or its Node's, in any letter case, or by a short name that fits only
 * it. Returns NULL if there is none. */
const struct uf_host *uf_inventory_find_host(struct uf_cli *cli, struct uf_inventory *inventory,
					     const char *name);

/* Whether 'name' is that of the switch or of its resource, or its ID. */
bool uf_switch_answers_to(const struct uf_switch *device, const char *name);

/* Returns the object called exactly 'name' in a list of the inventory, or NULL. */
#define UF_FIND(list, wanted) \
	UF_SEARCH(list, &(struct uf_meta){ .name = (wanted) }, uf_meta_compare)

/* Offers the name of each object of 'kind' to 'guess'. */
struct uf_guess;
void uf_inventory_guess(struct uf_inventory *inventory, const struct uf_kind *kind,
			struct uf_guess *guess);
