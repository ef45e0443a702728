/* A snapshot as a plan. It knows devices by their IDs, so new names and new parts are no flaws. */
#include "common/base/text.h"
#include "common/plan/verdicts.h"

static void report_move(struct uf_verdicts to, const struct uf_cable_pair *pair)
{
	struct uf_arena *arena = to.arena;
	const char *from = uf_cable_place(arena, pair->from);
	struct uf_flaw *flaw = uf_verdict_add(
		to, UF_MISPLACED, pair->after->fabric, uf_planned_end_of(pair->to),
		uf_planned_end_of(pair->stayed),
		uf_sprintf(arena, "the cable from %s is misplaced: the snapshot has it at %s",
			   uf_cable_place(arena, pair->stayed), from));

	if (flaw)
		flaw->remedy = uf_sprintf(arena, "Move it to %s.", from);
}

static void judge(struct uf_verdicts to, const struct uf_cable_pair *pair)
{
	const struct uf_cable *old = pair->before, *new = pair->after, *known = new ?: old;
	bool was_up = old && old->state == UF_UP, is_up = new &&new->state == UF_UP;
	struct uf_arena *arena = to.arena;

	if (!is_up) {
		if (was_up)
			uf_verdict_add(to, UF_MISSING, known->fabric, uf_planned_end_of(&known->a),
				       uf_planned_end_of(&known->b),
				       uf_sprintf(arena, "the cable to %s is %s",
						  uf_cable_place(arena, &known->b),
						  new ? "missing: its link is down" : "missing"));
	} else if (!old) {
		uf_verdict_extra(to, new);
	} else if (pair->stayed) {
		report_move(to, pair);
	} else if (pair->new_adapter && uf_end_host(&old->b) && uf_end_host(&new->b) &&
		   !uf_same(old->b.device, new->b.device)) {
		uf_verdict_add(
			to, UF_MISPLACED, new->fabric, uf_planned_end_of(&new->a),
			uf_planned_end_of(&new->b),
			uf_sprintf(arena, "the cable to %s is misplaced: the snapshot has %s here",
				   uf_cable_place(arena, &new->b), uf_cable_place(arena, &old->b)));
	}
}

void uf_plan_compare_earlier(struct uf_arena *arena, const struct uf_snapshot *earlier,
			     const struct uf_plan_site *site, struct uf_flaws *flaws)
{
	struct uf_verdicts to = { arena, flaws };
	struct uf_cabling cabling = uf_snapshot_cabling(arena, earlier);
	struct uf_wiring before = { earlier->hosts, .cabling = &cabling };
	struct uf_wiring after = { site->hosts, site->cabling,
				   uf_fabrics_apart(arena, site->cabling, &cabling) };

	if (site->scanned)
		before.left_out = uf_fabrics_apart(arena, &cabling, site->cabling);
	UF_EACH (fabric, before.left_out)
		uf_verdict_scope(to, *fabric, "the snapshot has this fabric, but no scan shows it");
	UF_EACH (fabric, after.left_out)
		uf_verdict_scope(to, *fabric, "the snapshot does not have this fabric");

	struct uf_pairing pairing = uf_pair_up(arena, &before, &after);

	UF_EACH (pair, pairing.cables)
		judge(to, pair);
	uf_cabling_clear(&cabling);
}
