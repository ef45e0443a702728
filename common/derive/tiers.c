/* Each switch's tier, from the cables alone. */

#include "common/derive/tiers.h"

#include "common/base/text.h"
#include "common/derive/graph.h"
#include "common/model/names.h"

/* What is known of a switch, given the leaves found so far. */
struct rank {
	bool is_leaf;
	size_t leaves; /* Among its neighbours. */
	int64_t steps; /* 1 more than its distance from a leaf, or 0. */
	bool joins;    /* The switches nearer to the leaves would fall apart without its like. */
	bool rises;    /* It is above its neighbours that are nearer to the leaves. */
	struct rank *part; /* Towards the root of those that are joined below the present step. */
};

struct ranking {
	struct uf_graph *graph;
	struct rank *ranks;
	struct uf_vertices order; /* By steps. */
};

static struct rank *rank_of(const struct ranking *ranking, const struct uf_vertex *vertex)
{
	return &ranking->ranks[vertex->index];
}

static struct rank *part_of(struct rank *rank)
{
	while (rank->part != rank)
		rank = rank->part = rank->part->part;
	return rank;
}

static void reach(struct ranking *ranking, struct uf_vertex *vertex, int64_t steps)
{
	if (rank_of(ranking, vertex)->steps)
		return;
	rank_of(ranking, vertex)->steps = steps;
	ranking->order.items[ranking->order.n++] = vertex;
}

/* A core with a border leaf on it is no spine: its neighbours have many more. */
static bool is_spine(const struct ranking *ranking, const struct uf_vertex *vertex)
{
	size_t leaves = rank_of(ranking, vertex)->leaves, larger = 0;

	UF_EACH (other, vertex->neighbors)
		larger += !rank_of(ranking, *other)->is_leaf &&
			  rank_of(ranking, *other)->leaves >= 2 * leaves;
	return leaves && larger < 2;
}

static void count_steps(struct ranking *ranking)
{
	struct uf_vertices all = ranking->graph->vertices;

	ranking->order.n = 0;
	UF_EACH (vertex, all) {
		struct rank *rank = rank_of(ranking, *vertex);

		*rank = (struct rank){ rank->is_leaf, .part = rank };
		UF_EACH (other, (*vertex)->neighbors)
			rank->leaves += rank_of(ranking, *other)->is_leaf;
		if (rank->is_leaf)
			reach(ranking, *vertex, 1);
	}

	size_t next = ranking->order.n;

	UF_EACH (vertex, all)
		if (is_spine(ranking, *vertex))
			reach(ranking, *vertex, 2);
	for (; next < ranking->order.n; next++) {
		const struct uf_vertex *vertex = ranking->order.items[next];

		UF_EACH (other, vertex->neighbors)
			reach(ranking, *other, rank_of(ranking, vertex)->steps + 1);
	}
}

static bool is_within(struct uf_vertices few, struct uf_vertices many)
{
	size_t found = 0;

	UF_EACH (vertex, many)
		found += found < few.n && few.items[found] == *vertex;
	return found == few.n;
}

/* It is a dead end, or has most of some leaf's neighbours and no others. */
static bool is_empty_leaf(const struct ranking *ranking, const struct uf_vertex *vertex)
{
	struct uf_vertices own = vertex->neighbors;

	if (!own.items || own.n == 1)
		return true;
	UF_EACH (other, own.items[0]->neighbors)
		if (rank_of(ranking, *other)->is_leaf && 2 * own.n > (*other)->neighbors.n &&
		    is_within(own, (*other)->neighbors))
			return true;
	return false;
}

/* Above tier 3, only what joins several parts is a tier. The rest is an island with few hosts or
 * none, which folds back down. */
static void place(const struct ranking *ranking, struct uf_vertex *vertex)
{
	struct rank *rank = rank_of(ranking, vertex), *first_part = NULL;
	int64_t nearer_tier = 0;

	UF_EACH (other, vertex->neighbors) {
		struct rank *nearer = rank_of(ranking, *other);

		if (!nearer->steps || nearer->steps != rank->steps - 1)
			continue;
		nearer_tier = MAX(nearer_tier, (*other)->tier);
		if (nearer->rises) {
			first_part = first_part ?: part_of(nearer);
			rank->joins |= first_part != part_of(nearer);
		}
	}
	rank->rises = rank->steps < 3 || rank->joins ||
		      (rank->steps == 3 && !is_empty_leaf(ranking, vertex));
	vertex->tier = rank->rises ? rank->steps : MAX(nearer_tier - 1, 1);
}

static void join_parts(const struct ranking *ranking, const struct uf_vertex *vertex)
{
	struct rank *rank = rank_of(ranking, vertex);

	UF_EACH (other, vertex->neighbors)
		if (rank->rises && rank_of(ranking, *other)->rises)
			part_of(rank)->part = part_of(rank_of(ranking, *other));
}

static void rank_all(struct ranking *ranking)
{
	size_t joined = 0;

	count_steps(ranking);
	UF_EACH (vertex, ranking->order) {
		while (rank_of(ranking, ranking->order.items[joined])->steps <
		       rank_of(ranking, *vertex)->steps)
			join_parts(ranking, ranking->order.items[joined++]);
		place(ranking, *vertex);
	}
}

static bool is_spine_with_hosts(const struct ranking *ranking, const struct uf_vertex *vertex)
{
	size_t larger = 0;

	UF_EACH (other, vertex->neighbors)
		larger += rank_of(ranking, *other)->steps == 1 &&
			  (*other)->hosts >= 2 * vertex->hosts;
	return larger >= 2;
}

static bool looks_like_core(const struct ranking *ranking, const struct uf_vertex *vertex)
{
	return rank_of(ranking, vertex)->steps > 2 && rank_of(ranking, vertex)->joins;
}

/* Judges the switches that have at most 'most' hosts, and more than half as many. */
static void find_leaves(struct ranking *ranking, size_t most)
{
	struct uf_vertices candidates = { 0 };
	size_t on_leaves = 0, on_cores = 0;

	UF_EACH (vertex, ranking->graph->vertices) {
		size_t hosts = (*vertex)->hosts;

		on_leaves += rank_of(ranking, *vertex)->is_leaf ? hosts : 0;
		if (hosts > most || hosts <= most / 2)
			continue;
		on_cores += looks_like_core(ranking, *vertex) ? hosts : 0;
		UF_APPEND(&ranking->graph->arena, &candidates, *vertex);
	}
	/* Cores have few hosts. Many show that the leaves so far were only a part of the tree. */
	UF_EACH (vertex, candidates)
		rank_of(ranking, *vertex)->is_leaf =
			!is_spine_with_hosts(ranking, *vertex) &&
			!(looks_like_core(ranking, *vertex) && 2 * on_cores <= on_leaves);
}

/* Leaves are found in rounds, from the fullest down. So a few hosts on a spine are judged by the
 * tree that the many make. */
static void find_tiers(struct uf_graph *graph)
{
	size_t n = graph->vertices.n;
	struct ranking ranking = { graph,
				   UF_NEW(&graph->arena, struct rank, n),
				   { .items = UF_NEW(&graph->arena, struct uf_vertex *, n) } };

	for (size_t limit = SIZE_MAX, most; !graph->arena.failed; limit = most / 2) {
		most = 0;
		UF_EACH (vertex, graph->vertices)
			if ((*vertex)->hosts <= limit)
				most = MAX(most, (*vertex)->hosts);
		if (!most)
			return;
		find_leaves(&ranking, most);
		rank_all(&ranking);
	}
}

struct uf_switch_verdict *uf_derive_tiers(const struct uf_tiers_input *input,
					  struct uf_grouping *grouping)
{
	struct uf_switch_verdict *verdicts =
		UF_NEW(&grouping->arena, struct uf_switch_verdict, input->switches.n);
	struct uf_graph graph = { 0 };

	uf_graph_build(&graph, input, grouping);
	find_tiers(&graph);
	if (!graph.arena.failed)
		uf_find_domains(&graph, input, grouping);
	for (size_t i = 0; verdicts && i < input->switches.n; i++) {
		const struct uf_switch *device = input->switches.items[i];
		const struct uf_vertex *vertex = uf_map_get(&graph.by_id, device->status.switch_id);

		if (uf_strings_have(input->incomplete, device->status.fabric))
			verdicts[i] = device->verdict;
		else if (vertex)
			verdicts[i].tier = vertex->tier;
	}
	grouping->arena.failed |= graph.arena.failed;
	uf_graph_free(&graph);
	return grouping->arena.failed ? NULL : verdicts;
}

static const struct uf_port *next_uplink(const struct uf_switch *device, const struct uf_port *port,
					 size_t *host_ports)
{
	const struct uf_ports *ports = &device->status.ports;

	for (size_t i = port ? (size_t)(port - ports->items) + 1 : 0; i < ports->n; i++) {
		if (ports->items[i].peer.kind == UF_PEER_SWITCH)
			return &ports->items[i];
		*host_ports += ports->items[i].peer.kind == UF_PEER_HOST;
	}
	return NULL;
}

bool uf_switch_recabled(const struct uf_switch *before, const struct uf_switch *after)
{
	const struct uf_port *was = NULL, *is = NULL;
	size_t hosts_before = 0, hosts_after = 0;

	if (!uf_same(before->status.switch_id, after->status.switch_id) ||
	    !uf_same(before->status.name, after->status.name) ||
	    !uf_same(before->status.fabric, after->status.fabric))
		return true;
	do {
		was = next_uplink(before, was, &hosts_before);
		is = next_uplink(after, is, &hosts_after);
	} while (was && is && uf_same(was->peer.id, is->peer.id));
	/* A leaf stays one as hosts come and go. */
	return was || is ||
	       (hosts_before != hosts_after &&
		(after->verdict.tier != 1 || !hosts_before || !hosts_after));
}

const char *uf_fabric_domain(const char *fabric)
{
	return uf_is_dns_label(fabric) ? fabric : UF_ETHERNET;
}

const char *uf_tier_label(const struct uf_host_facts *facts, const struct uf_host_verdict *verdict,
			  size_t tier)
{
	if (tier <= verdict->tiers.n)
		return verdict->tiers.items[tier - 1];
	return uf_fabric_domain(facts->compute.n ? facts->compute.items[0].fabric : NULL);
}
