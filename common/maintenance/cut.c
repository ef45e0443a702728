#include "common/maintenance/cut.h"

/* Who can reach whom, with some cables out. */
struct reach {
	size_t *islands;   /* For each switch, one of its island, as in union-find. */
	uint64_t *summits; /* For each, a bit for itself and all that it can climb to. */
	size_t words;
};

static size_t island_of(const struct reach *reach, size_t index)
{
	while (reach->islands[index] != index)
		index = reach->islands[index] = reach->islands[reach->islands[index]];
	return index;
}

static uint64_t *summits_of(const struct reach *reach, size_t index)
{
	return reach->summits + index * reach->words;
}

static bool joins_switches(const struct uf_grounds *grounds, struct uf_marks out, size_t index)
{
	const struct uf_cable *cable = grounds->cabling.cables.items[index];

	return cable->b.at && cable->state == UF_UP && !out.cables[index];
}

static int compare_higher(const void *a, const void *b)
{
	const struct uf_cabled_switch *x = *(void *const *)a, *y = *(void *const *)b;

	return UF_ORDER(y->tier, x->tier);
}

static struct reach find_reach(struct uf_arena *arena, const struct uf_grounds *grounds,
			       struct uf_cabled_switches from_the_top, struct uf_marks out)
{
	size_t n = from_the_top.n, words = n / 64 + 1;
	struct reach reach = { UF_NEW(arena, size_t, n), UF_NEW(arena, uint64_t, n * words),
			       words };

	if (!reach.islands || !reach.summits)
		return reach;
	for (size_t i = 0; i < n; i++)
		reach.islands[i] = i;
	UF_EACH (device, from_the_top) {
		size_t own = (*device)->index;

		summits_of(&reach, own)[own / 64] |= UINT64_C(1) << own % 64;
		UF_EACH (index, grounds->cables_of[own]) {
			const struct uf_cable *cable = grounds->cabling.cables.items[*index];

			/* End A is the lower. */
			if (!joins_switches(grounds, out, *index) || cable->a.at != *device)
				continue;

			size_t far = cable->b.at->index, island = island_of(&reach, far);

			reach.islands[island_of(&reach, own)] = island;
			for (size_t i = 0; cable->b.at->tier > (*device)->tier && i < words; i++)
				summits_of(&reach, own)[i] |= summits_of(&reach, far)[i];
		}
	}
	return reach;
}

static bool share_summit(const struct reach *reach, size_t a, size_t b)
{
	for (size_t i = 0; i < reach->words; i++)
		if (summits_of(reach, a)[i] & summits_of(reach, b)[i])
			return true;
	return false;
}

/* The adapters on one switch fare alike, so one stands for them. */
static struct uf_cables find_witnesses(struct uf_arena *arena, const struct uf_grounds *grounds,
				       struct uf_marks after, struct uf_strings spared)
{
	struct uf_cables witnesses = { 0 };

	for (size_t i = 0; i < grounds->cabling.switches.n; i++)
		UF_EACH (index, grounds->cables_of[i]) {
			struct uf_cable *cable = grounds->cabling.cables.items[*index];

			if (uf_cable_has_adapter(cable) && cable->state == UF_UP &&
			    !after.cables[*index] && !uf_set_has(spared, cable->b.device)) {
				UF_APPEND(arena, &witnesses, cable);
				break;
			}
		}
	return witnesses;
}

static bool are_parted(const struct reach *before, const struct reach *after, size_t a, size_t b)
{
	if (island_of(before, a) != island_of(before, b))
		return false;
	return island_of(after, a) != island_of(after, b) ||
	       (!share_summit(after, a, b) && share_summit(before, a, b));
}

static bool loses_trunk(const struct uf_grounds *grounds, struct uf_marks before,
			struct uf_marks after)
{
	for (size_t i = 0; i < grounds->cabling.cables.n; i++)
		if (after.cables[i] && joins_switches(grounds, before, i))
			return true;
	return false;
}

const char *uf_find_cut(struct uf_arena *arena, const struct uf_grounds *grounds,
			struct uf_marks before, struct uf_marks after, struct uf_strings spared)
{
	if (!loses_trunk(grounds, before, after))
		return NULL;

	struct uf_arena scratch = { 0 };
	struct uf_cabled_switches from_the_top = { 0 };

	UF_EACH (device, grounds->cabling.switches)
		UF_APPEND(&scratch, &from_the_top, *device);
	UF_SORT(from_the_top, compare_higher);

	struct uf_cables witnesses = find_witnesses(&scratch, grounds, after, spared);
	struct reach was = { 0 }, is = { 0 };
	const struct uf_cable *one = NULL, *other = NULL;

	if (!scratch.failed) {
		was = find_reach(&scratch, grounds, from_the_top, before);
		is = find_reach(&scratch, grounds, from_the_top, after);
	}
	/* Two ports of one host will do, but two hosts say more. */
	for (size_t i = 0; was.summits && is.summits && !scratch.failed && !one && i < witnesses.n;
	     i++)
		for (size_t j = i + 1; j < witnesses.n; j++) {
			const struct uf_cable *a = witnesses.items[i], *b = witnesses.items[j];

			if ((!other || uf_same(a->b.device, other->b.device)) &&
			    are_parted(&was, &is, a->a.at->index, b->a.at->index)) {
				one = a;
				other = b;
			}
		}

	bool detour = one && island_of(&is, one->a.at->index) == island_of(&is, other->a.at->index);

	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	if (!one)
		return NULL;
	return uf_sprintf(arena, "%s on %s from %s on %s%s", uf_cable_end_words(arena, &one->b),
			  one->a.device, uf_cable_end_words(arena, &other->b), other->a.device,
			  detour ? ", but for paths that go down and up again" : "");
}
