/* DeviceGroup, in the manner of resources.h. */
#pragma once

#include "common/model/schemas.h"

/* A device must meet all that is given. One that gives nothing selects nothing. */
struct uf_device_selector {
	struct uf_pairs labels; /* Of its SwitchEndpoint or FabricNode. */
	enum uf_peer_kind kind;
	int64_t tier;
};

/* The members are all that any of the three names. */
struct uf_device_group_spec {
	struct uf_strings devices; /* Names, IDs, globs or host lists. */
	struct uf_strings ports;   /* As DEVICE:PORT, each part in the same way. */
	struct uf_device_selector selector;
};

struct uf_device_group {
	struct uf_meta meta;
	struct uf_device_group_spec spec;
};
struct uf_device_groups UF_LIST(struct uf_device_group);

extern const struct uf_schema uf_device_group_schema, uf_device_group_spec_schema;
