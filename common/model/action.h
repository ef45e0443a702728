/* FabricAction, in the manner of resources.h. */
#pragma once

#include "common/model/schemas.h"

enum uf_action_type { UF_RENAME = 1, UF_FIRMWARE_UPGRADE, UF_FIRMWARE_RESET };

/* Only 'name' can change. */
struct uf_action_spec {
	enum uf_action_type type;
	const char *fabric;
	const char *device;	   /* A node GUID. */
	const char *name;	   /* Of a rename, which stands for as long as its object does. */
	const char *image;	   /* A file in infiniband.actions.firmwareDir. */
	const char *image_version; /* Optional. An image with another is refused. */
	const char *maintenance;   /* The FabricMaintenance that has drained the device. */
	bool check_only;	   /* It needs no drain, and changes nothing. */
};

/* A firmware action never leaves the last two. */
enum uf_action_phase {
	UF_ACTION_PENDING,
	UF_ACTION_RUNNING,
	UF_ACTION_SUCCEEDED,
	UF_ACTION_FAILED,
};

/* The fabric's publisher writes all of it. */
struct uf_action_status {
	enum uf_action_phase phase;
	const char *reason, *message;
	const char *name;     /* The one of a rename's spec that this speaks of. */
	const char *executor; /* The process that began a firmware action. */
	int64_t started_ms, finished_ms;
	const char *psid, *version, *image_version; /* The first two as the device had them. */
};

struct uf_action {
	struct uf_meta meta;
	struct uf_action_spec spec;
	struct uf_action_status status;
};
struct uf_actions UF_LIST(struct uf_action);

extern const struct uf_schema uf_action_schema, uf_action_spec_schema, uf_action_status_schema;
