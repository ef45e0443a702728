#include "contrib/cli/daemons/forecast.h"

#include "contrib/cli/daemons/consult.h"
#include "k8s-sync/codec.h"

/* The endpoint bounds the size of a request. */
enum { MOST_PARTS = 256 };

bool uf_forecast_ask(struct uf_daemons *daemons, struct uf_arena *arena, const char *fabric,
		     const struct uf_scope *scope, struct uf_forecast *forecast,
		     struct uf_error *problem)
{
	struct uf_parts parts = { 0 };

	if (!uf_parts_add_scope(arena, &parts, scope, fabric) || !parts.n)
		return uf_fail(problem, false, "it has no InfiniBand switch or link there");
	if (parts.n > MOST_PARTS)
		return uf_fail(problem, false, "it has more than %d switches and links there",
			       MOST_PARTS);

	const char *text = uf_parts_text(arena, parts);
	const char *route = text ? uf_sprintf(arena, "drain?parts=%s", text) : NULL;

	if (arena->failed)
		return uf_fail(problem, false, "out of memory");

	const cJSON *items = uf_daemons_consult(daemons, fabric, route, problem);

	*forecast = (struct uf_forecast){ 0 };
	if (items)
		uf_decode(arena, &uf_forecast_schema, items->child, forecast);
	return items;
}
