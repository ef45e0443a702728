#include "common/isolation/turns.h"

#include <string.h>

struct uf_turns uf_turns_new(struct uf_arena *arena, const struct uf_mesh *mesh)
{
	return (struct uf_turns){
		.mesh = mesh,
		.taken = uf_alloc(arena, mesh->exits.n, sizeof(uint64_t[4])),
		.used = UF_NEW(arena, bool, mesh->switches.n),
		.waiting = UF_NEW(arena, uint32_t, mesh->exits.n),
		.ready = UF_NEW(arena, uint32_t, mesh->exits.n),
	};
}

void uf_turns_add(struct uf_turns *turns, const struct uf_column *column)
{
	const struct uf_mesh *mesh = turns->mesh;

	if (!column->target->port)
		return;
	memset(turns->used, 0, mesh->switches.n * sizeof(*turns->used));
	for (size_t place = column->n_reaching; place--;) {
		uint32_t at = column->order[place];
		const struct uf_mesh_switch *from = &mesh->switches.items[at];

		if (column->steps[at].hops < 2 || !(from->adapters || turns->used[at]))
			continue;

		uint32_t exit = from->first_exit + column->steps[at].port;
		uint32_t next = mesh->exits.items[exit].to;
		uint8_t onward = column->steps[next].port;

		turns->used[next] = true;
		turns->taken[exit][onward / 64] |= UINT64_C(1) << onward % 64;
	}
}

/* Adds 'change' to the count of each exit that follows 'exit', and lists those that reach 0. */
static void count_onward(struct uf_turns *turns, uint32_t exit, int change, size_t *n_ready)
{
	const struct uf_mesh *mesh = turns->mesh;

	for (unsigned word = 0; word < UF_COUNT(*turns->taken); word++) {
		for (uint64_t bits = turns->taken[exit][word]; bits; bits &= bits - 1) {
			uint32_t onward =
				mesh->switches.items[mesh->exits.items[exit].to].first_exit +
				word * 64 + __builtin_ctzll(bits);

			turns->waiting[onward] += change;
			if (!turns->waiting[onward])
				turns->ready[(*n_ready)++] = onward;
		}
	}
}

/* Kahn's algorithm. */
bool uf_turns_take_loop(struct uf_turns *turns)
{
	size_t n = turns->mesh->exits.n, n_ready = 0;

	for (uint32_t exit = 0; exit < n; exit++)
		count_onward(turns, exit, 1, &n_ready);
	for (uint32_t exit = 0; exit < n; exit++)
		if (!turns->waiting[exit])
			turns->ready[n_ready++] = exit;
	for (size_t i = 0; i < n_ready; i++)
		count_onward(turns, turns->ready[i], -1, &n_ready);
	memset(turns->taken, 0, n * sizeof(*turns->taken));
	memset(turns->waiting, 0, n * sizeof(*turns->waiting));
	return n_ready < n;
}
