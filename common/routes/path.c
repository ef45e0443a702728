#include "common/routes/path.h"

#include "common/base/text.h"
#include "common/model/rows.h"

/* clang-format off */

#define T uf_hop
static const struct uf_schema hop_schema = SCHEMA(
	ROW("step", step, INT),
	ROW("from", from, OBJECT, .schema = &uf_end_schema),
	ROW("to", to, OBJECT, .schema = &uf_end_schema),
	ROW("width", width, STRING),
	ROW("speed", speed, STRING),
);
#undef T

#define T uf_path
const struct uf_schema uf_path_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("from", from, OBJECT, .schema = &uf_end_schema),
	ROW("to", to, OBJECT, .schema = &uf_end_schema),
	ROW("fromGuid", from_guid, STRING),
	ROW("toGuid", to_guid, STRING),
	ROW("traced", traced, BOOL, ALWAYS),
	ROW("lid", lid, INT),
	ROW("ways", ways, INT),
	ROW("outcome", fate, ENUM, .words = uf_fate_names),
	ROW("stop", stop, OBJECT, .schema = &uf_end_schema),
	ROW("message", message, STRING),
	ROW("hops", hops, LIST, .schema = &hop_schema, ALWAYS),
);
#undef T

/* clang-format on */

static struct uf_end end_of(struct uf_arena *arena, const struct uf_ib_node *node, unsigned port)
{
	return (struct uf_end){ .id = uf_strdup(arena, uf_guid_text(node->guid).text),
				.port = port ? uf_sprintf(arena, "%u", port) : NULL };
}

static struct uf_hop hop_of(struct uf_arena *arena, const struct uf_subnet *subnet,
			    const struct uf_ib_port *exit, size_t step)
{
	const struct uf_ib_port *entry = &subnet->ports[exit->peer];
	unsigned lanes = exit->lanes ?: entry->lanes;

	return (struct uf_hop){ .step = (int64_t)step,
				.from = end_of(arena, &subnet->nodes[exit->node], exit->number),
				.to = end_of(arena, &subnet->nodes[entry->node], entry->number),
				.width = lanes ? uf_sprintf(arena, "%ux", lanes) : NULL,
				.speed = uf_ib_speed_name(exit->speed ?: entry->speed) };
}

void uf_paths_trace(struct uf_arena *arena, const struct uf_routes *routes, const char *fabric,
		    struct uf_endport from, struct uf_endport to, struct uf_paths *paths)
{
	for (unsigned i = 0; i < MAX(uf_lid_count(to), 1); i++) {
		unsigned lid = uf_first_lid(to) + i;
		struct uf_trail trail = uf_routes_trace(arena, routes, from, to, lid);
		struct uf_path path = {
			.fabric = fabric,
			.from = end_of(arena, from.node, from.port ? from.port->number : 0),
			.to = end_of(arena, to.node, to.port ? to.port->number : 0),
			.from_guid = uf_strdup(arena, uf_guid_text(uf_endport_guid(from)).text),
			.to_guid = uf_strdup(arena, uf_guid_text(uf_endport_guid(to)).text),
			.traced = true,
			.lid = lid,
			.fate = trail.fate,
		};

		if (trail.stop)
			path.stop = end_of(arena, trail.stop, trail.stop_port);
		UF_EACH (exit, trail.exits)
			UF_APPEND(arena, &path.hops,
				  hop_of(arena, routes->subnet, *exit, path.hops.n + 1));
		UF_APPEND(arena, paths, path);
	}
}

const char *uf_fate_phrase(enum uf_fate fate)
{
	switch (fate) {
	case UF_NO_ENTRY:
		return "has no route to the destination";
	case UF_DEAD_PORT:
		return "is on the route, but has no active link";
	case UF_WRONG_END:
		return "delivers to the wrong device";
	case UF_LOOP:
		return "sends packets round in a loop";
	case UF_NO_TABLE:
		return "is on the route, but its table is not known";
	case UF_NO_LID:
		return "has no LID that the tables know";
	default:
		return "does not pass packets on";
	}
}
