/* Cabling plans, and how a fabric differs from one. docs/snapshots.md gives the rules. */
#pragma once

#include "common/base/error.h"
#include "common/cabling/cables.h"
#include "common/model/flaw.h"
#include "common/snapshot/snapshot.h"

#define UF_CHECK_PLAN_MISSING "plan-missing"
#define UF_CHECK_PLAN_MISPLACED "plan-misplaced"
#define UF_CHECK_PLAN_EXTRA "plan-extra"
#define UF_CHECK_PLAN_CONFLICT "plan-conflict"
#define UF_CHECK_PLAN_SCOPE "plan-scope"

enum {
	UF_PLAN_SIZE_LIMIT = 64 << 20,
	UF_PLAN_CABLE_LIMIT = 1 << 19,
	UF_PLAN_COLUMN_LIMIT = 256, /* Further ones are not read. */
	UF_PLAN_TITLE_LIMIT = 100,  /* Of lines above the header. */
};

/* Each end has a device, and its text is cleaned. */
struct uf_planned_cable {
	size_t line;
	const char *fabric; /* May be NULL. */
	struct uf_end ends[2];
	bool optional; /* It was down when the plan was written. */
};
struct uf_plan UF_LIST(struct uf_planned_cable);

/* Reads CSV into an empty plan, which then has at least one cable. An error gives 'name', the line
 * and the cause. */
int uf_plan_parse(struct uf_arena *arena, const char *name, const char *text, struct uf_plan *plan,
		  struct uf_error *err);

/* What is really there. */
struct uf_plan_site {
	struct uf_hosts hosts;
	const struct uf_cabling *cabling;
	bool scanned; /* So there may be further fabrics. */
};

/* Both append to 'flaws', which live in 'arena', where a failure shows. */
void uf_plan_compare(struct uf_arena *arena, struct uf_plan plan, const struct uf_plan_site *site,
		     struct uf_flaws *flaws);
void uf_plan_compare_earlier(struct uf_arena *arena, const struct uf_snapshot *earlier,
			     const struct uf_plan_site *site, struct uf_flaws *flaws);
