/* A cable as programs get it. */
#pragma once

#include <cJSON.h>

#include "common/cabling/cables.h"

/* Returns NULL for a kind that is not known. */
const char *uf_peer_kind_name(enum uf_peer_kind kind);

/* Returns JSON for the caller to delete, or NULL if memory ran out. */
cJSON *uf_link_encode(const struct uf_cable *cable);
