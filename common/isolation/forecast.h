/* What a drain would do to the routes, in the manner of resources.h: an item of /api/v1/drain. */
#pragma once

#include "common/isolation/detour.h"

struct uf_forecast {
	const char *fabric, *engine;
	const char *refusal; /* NULL if it would pass. The counts are then as in uf_detour. */
	int64_t pairs, moved_pairs, changed_entries;
};

extern const struct uf_schema uf_forecast_schema;

/* The result lives in 'arena', where a failure shows, and lends the names. */
struct uf_forecast uf_forecast_make(struct uf_arena *arena, const struct uf_routed *routed,
				    struct uf_parts parts, const char *fabric);
