#include "common/inventory/entries.h"
#include "common/model/rows.h"

/* clang-format off */

#define T uf_outlet
static const struct uf_schema outlet_schema = SCHEMA(
	ROW("device", device, STRING),
	ROW("port", port, STRING),
	ROW("id", id, STRING),
	ROW("kind", kind, ENUM, .words = uf_device_kinds),
	ROW("guid", guid, STRING),
	ROW("lid", lid, INT),
	ROW("module", plug, OBJECT, .schema = &uf_plug_schema),
);
#undef T

#define T uf_entry
#define PLACE \
	ROW("fabric", fabric, STRING), \
	ROW("device", at.device, STRING), \
	ROW("port", at.port, STRING), \
	ROW("id", at.id, STRING), \
	ROW("kind", at.kind, ENUM, .words = uf_device_kinds), \
	ROW("guid", at.guid, STRING), \
	ROW("lid", at.lid, INT)
#define LINK \
	ROW("state", state, ENUM, WORDS("", "up", "down")), \
	ROW("width", width, STRING), \
	ROW("speed", speed, STRING), \
	ROW("stale", stale, BOOL, ALWAYS)

const struct uf_schema uf_port_entry_schema = SCHEMA(
	PLACE,
	LINK,
	ROW("module", at.plug, OBJECT, .schema = &uf_plug_schema),
	ROW("peer", peer, OBJECT, .schema = &outlet_schema),
);

const struct uf_schema uf_cable_entry_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("a", at, OBJECT, .schema = &outlet_schema),
	ROW("b", peer, OBJECT, .schema = &outlet_schema),
	LINK,
);

const struct uf_schema uf_member_entry_schema = SCHEMA(
	PLACE,
	ROW("pkey", membership.pkey, STRING),
	ROW("name", membership.name, STRING),
	ROW("full", membership.full, BOOL, ALWAYS),
);

const struct uf_schema uf_vport_entry_schema = SCHEMA(
	PLACE,
	ROW("aliasGUID", alias, STRING),
);
#undef T

#define T uf_pkey_summary
const struct uf_schema uf_pkey_summary_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("pkey", pkey, STRING),
	ROW("name", name, STRING),
	ROW("fullMembers", full, INT, ALWAYS),
	ROW("limitedMembers", limited, INT, ALWAYS),
	ROW("hosts", hosts, STRINGS, ALWAYS),
);
#undef T

/* clang-format on */
