/* How a device or a port is named to people. A failure shows in the arena: no result is NULL. */
#pragma once

#include "common/model/resources.h"

/* In a sentence: "gpu-01 mlx5_0", "leaf-1 port 7" or "leaf-1". */
const char *uf_end_text(struct uf_arena *arena, const struct uf_end *end);

/* As one word: "DEVICE/PORT", or the device alone. */
const char *uf_place_text(struct uf_arena *arena, struct uf_end end);
