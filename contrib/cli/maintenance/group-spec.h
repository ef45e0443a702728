/* The spec of a DeviceGroup, as the command line gives it. */
#pragma once

#include "common/model/device-group.h"
#include "contrib/cli/cli.h"

/* Reads --device, --port and --selector, and refuses all that the CRD would. */
int uf_group_spec_read(struct uf_cli *cli, struct uf_device_group_spec *spec);

/* As --selector takes it, or NULL if it selects nothing. */
const char *uf_selector_text(struct uf_arena *arena, const struct uf_device_selector *selector);
