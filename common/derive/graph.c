#include "common/derive/graph.h"

#include "common/base/text.h"
#include "common/model/names.h"

struct builder {
	struct uf_graph *graph;
	const struct uf_leaves *leaves;
	struct uf_map by_name; /* Ethernet SwitchEndpoints, or NULL where several have the name. */
};

/* Some switches send a chassis ID for each port. Hosts tell that these are one leaf, and otherwise
 * the name tells which SwitchEndpoint they are. */
static struct uf_vertex *vertex_of(struct builder *builder, const char *id, const char *name)
{
	struct uf_graph *graph = builder->graph;
	struct uf_vertex *vertex = uf_map_get(&graph->by_id, id);

	if (vertex || !id)
		return vertex;

	const struct uf_leaf *leaf = uf_map_get(&builder->leaves->by_id, id);

	vertex = uf_map_get(&graph->by_id, leaf ? leaf->id : NULL)
			 ?: uf_map_get(&builder->by_name, name);
	if (!vertex && (vertex = UF_NEW(&graph->arena, struct uf_vertex, 1))) {
		vertex->id = leaf ? leaf->id : id;
		vertex->name = uf_is_factory_system_name(name) ? vertex->id : name;
		UF_APPEND(&graph->arena, &graph->vertices, vertex);
	}
	uf_map_set(&graph->arena, &graph->by_id, id, vertex);
	if (leaf)
		uf_map_set(&graph->arena, &graph->by_id, leaf->id, vertex);
	return vertex;
}

static void add_endpoints(struct builder *builder, struct uf_switch_refs switches)
{
	struct uf_map by_name = { 0 };

	UF_EACH (each, switches) {
		const struct uf_switch_status *status = &(*each)->status;
		struct uf_vertex *vertex = vertex_of(builder, status->switch_id, status->name);

		if (vertex && uf_same(status->fabric, UF_ETHERNET) &&
		    !uf_is_factory_system_name(status->name))
			uf_map_set(&builder->graph->arena, &by_name, status->name,
				   uf_map_find(&by_name, status->name) ? NULL : vertex);
	}
	builder->by_name = by_name;
}

static void add_nics(struct builder *builder, const struct uf_host *host, struct uf_nics nics,
		     struct uf_strings strays)
{
	UF_EACH (nic, nics) {
		struct uf_vertex *vertex =
			vertex_of(builder, nic->neighbor.switch_id, nic->neighbor.hostname);

		if (!vertex)
			continue;
		vertex->nics++;
		if (vertex->last_host != host && !uf_strings_have(strays, nic->name)) {
			vertex->last_host = host;
			vertex->hosts++;
		}
		if (!vertex->fabric || uf_text_compare(nic->fabric, vertex->fabric) < 0)
			vertex->fabric = nic->fabric;
	}
}

static bool has(struct uf_vertices vertices, const struct uf_vertex *vertex)
{
	UF_EACH (each, vertices)
		if (*each == vertex)
			return true;
	return false;
}

static void add_once(struct uf_graph *graph, struct uf_vertices *vertices, struct uf_vertex *vertex)
{
	if (!has(*vertices, vertex))
		UF_APPEND(&graph->arena, vertices, vertex);
}

static void join(struct uf_graph *graph, struct uf_vertex *a, struct uf_vertex *b)
{
	add_once(graph, &a->neighbors, b);
	add_once(graph, &b->neighbors, a);
}

static void add_ports(struct builder *builder, const struct uf_switch_status *status)
{
	struct uf_graph *graph = builder->graph;
	struct uf_vertex *vertex = uf_map_get(&graph->by_id, status->switch_id);
	size_t host_ports = 0;

	if (!vertex)
		return;
	UF_EACH (port, status->ports) {
		const struct uf_peer *peer = &port->peer;
		struct uf_vertex *other = peer->kind == UF_PEER_SWITCH
						  ? vertex_of(builder, peer->id, peer->sys_name)
						  : NULL;

		host_ports += peer->kind == UF_PEER_HOST;
		if (!other || other == vertex)
			continue;
		add_once(graph, &vertex->heard, other);
		if (port->state == UF_UP)
			join(graph, vertex, other);
	}
	/* Two SwitchEndpoints may follow one switch. */
	vertex->host_ports = MAX(vertex->host_ports, host_ports);
}

static void finish(struct uf_graph *graph, struct uf_vertex *vertex)
{
	vertex->hosts += MAX(vertex->host_ports, vertex->nics) - vertex->nics;
	/* A switch remembers its links, so one that hears others and not us has been recabled. */
	UF_EACH (other, vertex->heard)
		if (!(*other)->heard.n || has((*other)->heard, vertex))
			join(graph, vertex, *other);
}

static int compare_ids(const void *a, const void *b)
{
	return strcmp((*(struct uf_vertex *const *)a)->id, (*(struct uf_vertex *const *)b)->id);
}

int uf_vertex_compare(const void *a, const void *b)
{
	return UF_ORDER((*(struct uf_vertex *const *)a)->index,
			(*(struct uf_vertex *const *)b)->index);
}

void uf_graph_build(struct uf_graph *graph, const struct uf_tiers_input *input,
		    const struct uf_grouping *grouping)
{
	struct builder builder = { graph, .leaves = &grouping->leaves };

	add_endpoints(&builder, input->switches);
	for (size_t i = 0; i < grouping->leaves.n; i++)
		vertex_of(&builder, grouping->leaves.items[i].id, grouping->leaves.items[i].name);
	for (size_t i = 0; i < input->hosts.n; i++) {
		const struct uf_host *host = &input->hosts.items[i];

		add_nics(&builder, host, host->facts.compute, grouping->placements[i].strays);
		add_nics(&builder, host, host->facts.storage, (struct uf_strings){ 0 });
	}
	UF_EACH (each, input->switches)
		add_ports(&builder, &(*each)->status);
	uf_map_clear(&builder.by_name, NULL);
	UF_EACH (vertex, graph->vertices)
		finish(graph, *vertex);

	UF_SORT(graph->vertices, compare_ids);
	for (size_t i = 0; i < graph->vertices.n; i++)
		graph->vertices.items[i]->index = i;
	UF_EACH (vertex, graph->vertices)
		UF_SORT((*vertex)->neighbors, uf_vertex_compare);
}

void uf_graph_free(struct uf_graph *graph)
{
	uf_map_clear(&graph->by_id, NULL);
	uf_arena_free(&graph->arena);
}
