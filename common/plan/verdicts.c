#include "common/plan/verdicts.h"

static const struct uf_flaw forms[] = {
	[UF_MISSING] = { UF_CHECK_PLAN_MISSING, UF_MINOR,
			 .title = "Planned cables that are missing" },
	[UF_MISPLACED] = { UF_CHECK_PLAN_MISPLACED, UF_MINOR,
			   .title = "Cables that are not where the plan has them" },
	[UF_EXTRA] = { UF_CHECK_PLAN_EXTRA, UF_WARNING, .title = "Cables that the plan lacks" },
	[UF_CONFLICT] = { UF_CHECK_PLAN_CONFLICT, UF_MINOR,
			  .title = "Rows of the plan that cannot be followed" },
	[UF_OUT_OF_SCOPE] = { UF_CHECK_PLAN_SCOPE, UF_INFO, .unknown = true,
			      .title = "What was not compared with the plan" },
};

struct uf_flaw *uf_verdict_add(struct uf_verdicts to, enum uf_verdict verdict, const char *fabric,
			       struct uf_end at, struct uf_end peer, const char *message)
{
	struct uf_flaw *flaw = message ? UF_PUSH(to.arena, to.flaws) : NULL;

	if (!flaw)
		return NULL;
	*flaw = forms[verdict];
	flaw->fabric = fabric;
	flaw->subject = at.device ? uf_place_text(to.arena, at) : fabric;
	flaw->at = at;
	flaw->peer = peer;
	flaw->message = message;
	return flaw;
}

void uf_verdict_extra(struct uf_verdicts to, const struct uf_cable *cable)
{
	uf_verdict_add(to, UF_EXTRA, cable->fabric, uf_planned_end_of(&cable->a),
		       uf_planned_end_of(&cable->b),
		       uf_sprintf(to.arena, "the cable to %s is extra",
				  uf_cable_place(to.arena, &cable->b)));
}

void uf_verdict_scope(struct uf_verdicts to, const char *fabric, const char *message)
{
	uf_verdict_add(to, UF_OUT_OF_SCOPE, fabric, (struct uf_end){ 0 }, (struct uf_end){ 0 },
		       message);
}
