#include "common/isolation/forecast.h"

#include "common/model/rows.h"

/* clang-format off */

#define T uf_forecast
const struct uf_schema uf_forecast_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("engine", engine, STRING),
	ROW("refusal", refusal, STRING),
	ROW("pairs", pairs, INT, ALWAYS),
	ROW("movedPairs", moved_pairs, INT, ALWAYS),
	ROW("changedEntries", changed_entries, INT, ALWAYS),
);
#undef T

/* clang-format on */

struct uf_forecast uf_forecast_make(struct uf_arena *arena, const struct uf_routed *routed,
				    struct uf_parts parts, const char *fabric)
{
	struct uf_detour detour = { 0 };
	struct uf_error why;
	int rc = uf_detour_plan(arena, routed, parts, &detour, &why);

	arena->failed |= rc == -ENOMEM;
	return (struct uf_forecast){
		.fabric = fabric,
		.engine = routed->engine,
		.refusal = rc < 0 ? uf_strdup(arena, why.text) : NULL,
		.pairs = (int64_t)detour.pairs,
		.moved_pairs = (int64_t)detour.moved,
		.changed_entries = (int64_t)detour.moves.n,
	};
}
