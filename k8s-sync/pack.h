/* An object that will not change, in one block of just its size. */
#pragma once

#include "common/model/schema.h"

/* Returns a block for free(), or NULL. It has 'head' bytes for the caller, a multiple of 8, and
 * then a copy of 'object' and of all that this points to. Most strings that repeat are there once.
 */
void *uf_pack(const struct uf_schema *schema, const void *object, size_t head);
