/* Switches and the cables between them, of every fabric. Only tiers.c, domains.c and graph.c see
 * it. A link that is down counts like any other, unless one of its ends has been cabled elsewhere.
 */
#pragma once

#include "common/derive/tiers.h"

struct uf_vertices UF_LIST(struct uf_vertex *);

/* A switch that has a SwitchEndpoint, or that a NIC or another switch has heard. */
struct uf_vertex {
	const char *id, *name;
	const char *fabric;	      /* As its NICs give it. NULL if it has none. */
	struct uf_vertices neighbors; /* Each once, in the order of 'index'. Never itself. */
	size_t index;		      /* In the graph, which is in the order of IDs. */
	size_t hosts; /* Less outliers that strayed here. An adapter with no host counts as one. */
	int64_t tier; /* 0 if no host leads to it. */

	/* For graph.c. */
	size_t nics, host_ports; /* The same adapters, as hosts and as the switch see them. */
	const struct uf_host *last_host;
	struct uf_vertices heard; /* By its own ports, up or down. */
};

struct uf_graph {
	struct uf_arena arena; /* 'failed' stands for any allocation. */
	struct uf_vertices vertices;
	struct uf_map by_id;
};

/* Orders the items of a 'struct uf_vertices' by index. */
int uf_vertex_compare(const void *a, const void *b);

/* 'graph' starts all zero. Its strings are lent from the input. */
void uf_graph_build(struct uf_graph *graph, const struct uf_tiers_input *input,
		    const struct uf_grouping *grouping);
void uf_graph_free(struct uf_graph *graph);

/* Gives each placement its group's domains. The switches must have their tiers. */
void uf_find_domains(struct uf_graph *graph, const struct uf_tiers_input *input,
		     struct uf_grouping *grouping);
