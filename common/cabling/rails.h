/* Which rail each leaf of a group is. */
#pragma once

#include "common/cabling/outline.h"

/* Returns a number for each switch, by its index: its rail from 1 up, or 0 if it is not a leaf of
 * one of 'groups'. Rails are in the order of the NICs' names. It lives in 'arena', or is NULL. */
size_t *uf_number_rails(struct uf_arena *arena, struct uf_branches groups,
			const struct uf_cabling *cabling);
