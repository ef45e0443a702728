#include "common/isolation/distances.h"

#include <string.h>

/* More than any way round in a fat tree. */
enum { DRAINED_LENGTH = 16, FARTHEST = UF_UNREACHED - 2 };

struct search {
	uint32_t *distance, *ring;
	bool *queued;
};

/* It is the same in both directions. */
static unsigned length_of(const struct uf_mesh *mesh, uint32_t from, const struct uf_exit *exit)
{
	const struct uf_mesh_switch *switches = mesh->switches.items;

	return 1 + MIN(exit->penalty, DRAINED_LENGTH / 2) +
	       DRAINED_LENGTH *
		       (exit->drained + switches[from].drained + switches[exit->to].drained);
}

static bool has_long_link(const struct uf_mesh *mesh)
{
	UF_EACH (at, mesh->switches)
		if (at->drained)
			return true;
	UF_EACH (exit, mesh->exits)
		if (exit->drained)
			return true;
	return false;
}

static void note_lengths(struct uf_distances *distances)
{
	const struct uf_mesh *mesh = &distances->mesh;

	for (uint32_t at = 0; at < mesh->switches.n; at++) {
		for (unsigned port = 1; port < mesh->switches.items[at].n_exits; port++) {
			const struct uf_exit *exit = uf_mesh_exit(mesh, at, port);

			if (exit)
				distances->lengths[exit - mesh->exits.items] =
					length_of(mesh, at, exit);
		}
	}
}

/* Bellman and Ford's algorithm, with a queue. */
static void search_from(const struct uf_distances *distances, struct search search, uint32_t start)
{
	const struct uf_exit *exits = distances->mesh.exits.items;
	const uint8_t *lengths = distances->lengths;
	size_t n = distances->mesh.switches.n, head = 0, tail = 0;

	memset(search.distance, 0xff, n * sizeof(*search.distance));
	search.distance[start] = 0;
	search.ring[tail++] = start;
	while (head < tail) {
		uint32_t at = search.ring[head++ % n], so_far = search.distance[at];
		struct uf_mesh_switch from = distances->mesh.switches.items[at];

		search.queued[at] = false;
		for (uint32_t i = from.first_exit; i < from.first_exit + from.n_exits; i++) {
			uint32_t to = exits[i].to;

			if (!lengths[i] || so_far + lengths[i] >= search.distance[to])
				continue;
			search.distance[to] = so_far + lengths[i];
			if (!search.queued[to])
				search.ring[tail++ % n] = to;
			search.queued[to] = true;
		}
	}
}

int uf_distances_measure(struct uf_arena *arena, const struct uf_routed *routed,
			 struct uf_parts parts, struct uf_distances *distances)
{
	const struct uf_mesh *mesh = &distances->mesh;

	if (uf_mesh_build(arena, routed, parts, &distances->mesh) < 0)
		return -ENOMEM;
	if (!has_long_link(mesh))
		return -ENOENT;

	size_t n = mesh->switches.n;
	struct search search = { UF_NEW(arena, uint32_t, n), UF_NEW(arena, uint32_t, n),
				 UF_NEW(arena, bool, n) };

	distances->lengths = UF_NEW(arena, uint8_t, mesh->exits.n);
	distances->matrix = uf_alloc_raw(arena, n, n);
	if (arena->failed)
		return -ENOMEM;
	note_lengths(distances);
	for (uint32_t from = 0; from < n; from++) {
		search_from(distances, search, from);
		for (uint32_t to = 0; to < n; to++) {
			if (search.distance[to] > FARTHEST && search.distance[to] != UINT32_MAX)
				return -ERANGE;
			distances->matrix[from * n + to] = MIN(search.distance[to], UF_UNREACHED);
		}
	}
	return 0;
}

void uf_distances_fill(const struct uf_distances *distances, uint32_t from, uint32_t to,
		       uint8_t *by_port, size_t n)
{
	const struct uf_mesh *mesh = &distances->mesh;
	const struct uf_mesh_switch *at = &mesh->switches.items[from];
	const struct uf_exit *exits = mesh->exits.items + at->first_exit;
	const uint8_t *lengths = distances->lengths + at->first_exit;
	const uint8_t *rest = distances->matrix + to * mesh->switches.n;

	memset(by_port, UF_UNREACHED, n);
	by_port[0] = rest[from];
	if (from == to || rest[from] == UF_UNREACHED)
		return;
	for (size_t port = 1, end = MIN(n, at->n_exits); port < end; port++)
		if (lengths[port])
			by_port[port] = MIN(rest[exits[port].to] + lengths[port], FARTHEST + 1);
}
