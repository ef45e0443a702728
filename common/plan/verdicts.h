/* The flaws that either kind of plan finds. */
#pragma once

#include "common/plan/plan.h"
#include "common/snapshot/pairing.h"

enum uf_verdict { UF_MISSING, UF_MISPLACED, UF_EXTRA, UF_CONFLICT, UF_OUT_OF_SCOPE };

struct uf_verdicts {
	struct uf_arena *arena;
	struct uf_flaws *flaws;
};

/* Returns the new flaw for the caller to add a remedy to, or NULL. */
struct uf_flaw *uf_verdict_add(struct uf_verdicts to, enum uf_verdict verdict, const char *fabric,
			       struct uf_end at, struct uf_end peer, const char *message);

void uf_verdict_extra(struct uf_verdicts to, const struct uf_cable *cable);
void uf_verdict_scope(struct uf_verdicts to, const char *fabric, const char *message);

static inline struct uf_end uf_planned_end_of(const struct uf_cable_end *end)
{
	return (struct uf_end){ end->device, uf_end_host(end) ? NULL : end->id, end->port };
}
