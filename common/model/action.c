#include "common/model/action.h"

#include "common/model/rows.h"

/* clang-format off */
#define T uf_action_spec
const struct uf_schema uf_action_spec_schema = SCHEMA(
	ROW("type", type, ENUM, WORDS("", "rename", "firmwareUpgrade", "firmwareReset")),
	ROW("fabric", fabric, STRING),
	ROW("device", device, STRING),
	ROW("name", name, STRING),
	ROW("image", image, STRING),
	ROW("imageVersion", image_version, STRING),
	ROW("maintenance", maintenance, STRING),
	ROW("checkOnly", check_only, BOOL),
);
#undef T

#define T uf_action_status
const struct uf_schema uf_action_status_schema = SCHEMA(
	ROW("phase", phase, ENUM, WORDS("", "Running", "Succeeded", "Failed")),
	ROW("reason", reason, STRING),
	ROW("message", message, STRING),
	ROW("name", name, STRING),
	ROW("executor", executor, STRING),
	ROW("startedAt", started_ms, TIME),
	ROW("finishedAt", finished_ms, TIME),
	ROW("psid", psid, STRING),
	ROW("version", version, STRING),
	ROW("imageVersion", image_version, STRING),
);
#undef T

#define T uf_action
const struct uf_schema uf_action_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_action_spec_schema),
	ROW("status", status, OBJECT, .schema = &uf_action_status_schema),
);
#undef T
/* clang-format on */
