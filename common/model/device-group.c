#include "common/model/device-group.h"

#include "common/model/rows.h"

/* clang-format off */

#define T uf_device_selector
static const struct uf_schema selector = SCHEMA(
	ROW("matchLabels", labels, PAIRS),
	ROW("kind", kind, ENUM, WORDS("", "switch", "host")),
	ROW("tier", tier, INT),
);
#undef T

#define T uf_device_group_spec
const struct uf_schema uf_device_group_spec_schema = SCHEMA(
	ROW("devices", devices, STRINGS),
	ROW("ports", ports, STRINGS),
	ROW("selector", selector, OBJECT, .schema = &selector),
);
#undef T

#define T uf_device_group
const struct uf_schema uf_device_group_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_device_group_spec_schema, ALWAYS),
);
#undef T

/* clang-format on */
