/* /api/v1/drain: what draining some parts would do, on top of the drains in force. */
#include "common/isolation/forecast.h"
#include "opensm-plugin/isolator.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/steering.h"

int uf_lookup_drain(struct uf_query *query)
{
	const struct uf_lookups *lookups = query->context;
	struct uf_parts parts = { 0 };
	struct uf_steering steering;
	struct osm_opensm *osm;

	if (!uf_parts_add_text(&query->arena, &parts, uf_pairs_get(query->arguments, "parts")))
		return uf_fail(&query->err, -EINVAL,
			       "parts: expected GUID or GUID/PORT, joined by commas");

	int rc = uf_lookup_lock(query, UF_AT_REST, &osm);

	if (rc < 0)
		return rc;

	struct uf_isolator_view view = uf_isolator_look(lookups->isolator, &query->arena);

	uf_parts_add(&query->arena, &parts, view.parts);
	rc = uf_steering_open(&steering, osm, view.engine) ?: uf_routes_adopt(steering.confirmed);
	uf_lookup_unlock(query);
	if (!rc) {
		struct uf_routed routed = steering.meant;

		routed.tables = steering.confirmed->tables;
		routed.namer = view.namer;

		struct uf_forecast forecast =
			uf_forecast_make(&query->arena, &routed, parts, query->fabric);

		uf_query_add(query, &uf_forecast_schema, &forecast);
	}
	uf_steering_close(&steering);
	return rc < 0 ? uf_no_memory(&query->err) : 0;
}
