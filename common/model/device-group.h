/* DeviceGroup, in the manner of resources.h. */
#pragma once

#include "common/model/schemas.h"

struct uf_device_group_spec {
	struct uf_strings devices; /* Names or IDs. */
	struct uf_strings ports;   /* As DEVICE:PORT. */
};

struct uf_device_group {
	struct uf_meta meta;
	struct uf_device_group_spec spec;
};
struct uf_device_groups UF_LIST(struct uf_device_group);

extern const struct uf_schema uf_device_group_schema;
