/* Which cables to swap. */
#include "common/check/inspection.h"

static bool is_one_host(const struct uf_stray *a, const struct uf_stray *b)
{
	return !a->cable->b.at && uf_same(a->cable->b.device, b->cable->b.device);
}

/* Any two that each have the other's switch would do. Those that have its port too are best. */
static int fitness(const struct uf_stray *a, const struct uf_stray *b)
{
	if (b->remedy || a->wanted != b->plug->at || b->wanted != a->plug->at)
		return 0;
	return 1 + is_one_host(a, b) +
	       2 * (a->wanted_port && uf_same(a->wanted_port, b->plug->port));
}

static const char *swap_advice(struct uf_arena *arena, const struct uf_stray *a,
			       const struct uf_stray *b)
{
	const char *first = uf_cable_place(arena, a->plug);
	const char *second = uf_cable_place(arena, b->plug);

	if (!is_one_host(a, b))
		return uf_sprintf(arena, "Swap the cables in %s and %s.", first, second);
	return uf_sprintf(arena, "Swap the cables in %s and %s, or at the host those of %s and %s.",
			  first, second, uf_or(a->cable->b.port, "?"),
			  uf_or(b->cable->b.port, "?"));
}

static void advise(struct uf_arena *arena, struct uf_strays strays, struct uf_stray *stray)
{
	struct uf_stray *partner = NULL;
	int best = 0;

	UF_EACH (other, strays) {
		int fit = fitness(stray, other);

		if (fit > best) {
			best = fit;
			partner = other;
		}
	}
	if (partner)
		stray->remedy = partner->remedy = swap_advice(arena, stray, partner);
	else
		stray->remedy = uf_sprintf(
			arena, "Move the cable from %s to %s.", uf_cable_place(arena, stray->plug),
			uf_place_text(arena, uf_end_on(stray->wanted, stray->wanted_port)));
}

void uf_strays_report(struct uf_inspection *inspection, struct uf_strays strays, const char *check,
		      const char *title)
{
	UF_EACH (stray, strays) {
		if (!stray->remedy)
			advise(inspection->arena, strays, stray);
		UF_FLAW(inspection, check, UF_ON_CABLE(stray->cable), .title = title,
			.message = stray->message, .remedy = stray->remedy);
	}
}
