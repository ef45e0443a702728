/* The trace of the tables that the switches have confirmed, after a drain. */
#pragma once

#include "common/isolation/detour.h"

/* 'actual' is like the tables of 'meant'. Each pair of adapters that is not behind a part, and that
 * 'meant' connects, must connect in 'actual', over active links, and avoid the parts. Returns 0,
 * -ENOMEM, or -EIO with the number of routes that do not and an example. */
int uf_proof_trace(const struct uf_routed *meant, const struct uf_lft *actual,
		   struct uf_parts parts, struct uf_error *err);
