/* A fabric's hosts, sorted by how they are cabled. Private to this folder.
 *
 * Hosts of one **layout** have as many NICs on the same leaves. Those of one **wiring** also call
 * the NIC on each leaf by the same name. A host's storage NICs count as a host of their own. */
#pragma once

#include "common/check/inspection.h"

struct uf_wired_host {
	const char *name;
	const struct uf_host *resource; /* NULL if only switches have heard of it. */
	bool storage;
	size_t rank;		 /* By name. */
	struct uf_cables cables; /* Those to leaves, by the NIC's name. There is at least one. */
	struct uf_cables aloft;	 /* Those to other switches. */
	const size_t *leaves;	 /* The index of the leaf of each cable, sorted. */
	const char *port;	 /* The port that it has on most of its leaves, or NULL. */
	struct uf_nic_wiring *wiring;
};
struct uf_wired_hosts UF_LIST(struct uf_wired_host);

struct uf_nic_wiring {
	struct uf_wired_hosts hosts;
	struct uf_layout *layout;
};
struct uf_wirings UF_LIST(struct uf_nic_wiring);

struct uf_layout {
	struct uf_wired_hosts hosts;
	struct uf_wirings wirings;
	const struct uf_nic_wiring *usual; /* The one that most hosts have. */
	bool aligned; /* Half its hosts or more have one port on all their leaves. */
};
struct uf_layouts UF_LIST(struct uf_layout);
struct uf_layout_refs UF_LIST(struct uf_layout *);

struct uf_layout_index {
	struct uf_layouts all;
	struct uf_layout_refs *by_leaf; /* By the index of a switch. */
};

/* Returns false if memory ran out. */
bool uf_layouts_find(struct uf_inspection *inspection, struct uf_layout_index *index);

/* Returns the layout that 'host' was meant to have, which is its own unless it is an outlier. */
const struct uf_layout *uf_layout_meant(const struct uf_layout_index *index,
					const struct uf_wired_host *host);

/* Whether every NIC name of 'few' is one of 'many'. */
bool uf_nic_names_within(const struct uf_wired_host *few, const struct uf_wired_host *many);

/* A leaf counts as often as both have a NIC on it. */
size_t uf_count_shared_leaves(const struct uf_wired_host *a, const struct uf_wired_host *b);
