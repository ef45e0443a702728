/* What one InfiniBand subnet publishes: its share of each FabricNode, its SwitchEndpoints and its
 * Fabric. A view is built from a look at the subnet and the view before it, which is how it
 * remembers what is down. */
#pragma once

#include "common/config/config.h"
#include "common/infiniband/guid-index.h"
#include "common/infiniband/guid-map.h"
#include "common/model/names.h"
#include "common/model/resources.h"
#include "common/scan/subnet.h"

/* It points to nothing outside its arena. Hosts and switches are in the order of
 * uf_meta_compare(). A host has only its name and this fabric's sorted facts, with one source. */
struct uf_view {
	struct uf_arena arena;
	struct uf_hosts hosts;
	struct uf_switches switches;
	struct uf_fabric fabric; /* Its name and status, with only the condition Held. */
	int64_t expires_ms;	 /* When something is due to be forgotten, or UF_NEVER. */
	/* The IDs of switches that cuts took. The next build counts them among those it lost. */
	struct uf_strings cut_switches;
	/* The node GUID of every adapter in sight that has no host. The values are NULL. */
	struct uf_guid_index unresolved;

	struct uf_view *original; /* Of a snapshot, which points into that one's arena too. */
	_Atomic unsigned snapshots;
};

struct uf_view_input {
	const char *fabric;
	const struct uf_subnet *subnet;
	const struct uf_config *config;
	const struct uf_guid_map *name_map, *host_map; /* Either may be NULL. */
	int64_t now_ms;				       /* Since the epoch. */

	/* Lists the switches without their ports, the largest part of a view. Such a view lacks
	 * the findings about ports, and is neither to be published nor built upon. */
	bool skip_ports;

	/* These are all zero where there is no cluster. */
	const struct uf_view *previous;
	struct uf_fabric_spec spec;
	struct uf_host_refs stored;	   /* Every FabricNode: hooks' claims, and names in use. */
	const struct uf_name_index *nodes; /* The Nodes. */
	/* As uf_renames_add() fills it. With NULL, switches keep the names that they were given. */
	const struct uf_map *renames;
};

/* Builds a view that the caller owns. The result does not depend on the order of the input, and
 * building again from it and the same input gives the same.
 *
 * If the subnet cannot be trusted, the result is the previous view with Held true. If it shares no
 * switch with the previous view, it is another fabric's and the result is -EEXIST. */
int uf_view_build(const struct uf_view_input *input, struct uf_view **view, struct uf_error *err);

/* Returns the view that the stored resources amount to, or NULL if memory ran out. What belongs to
 * other fabrics is left out. 'stored_fabric' may be NULL. */
struct uf_view *uf_view_recall(const char *fabric, const struct uf_fabric *stored_fabric,
			       struct uf_host_refs hosts, struct uf_switch_refs switches);

/* Returns a copy that later cuts leave alone, or NULL if memory ran out. It shares the lists of
 * ports and NICs, which are left with no room, so that a cut copies one before it changes it.
 * Another thread may own it, and it may outlive 'view'. */
struct uf_view *uf_view_snapshot(struct uf_view *view);

/* Accepts NULL. */
void uf_view_free(struct uf_view *view);
