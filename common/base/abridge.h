/* Long lists of names, in a sentence. */
#pragma once

#include "common/base/list.h"

/* "a, b, c and 5 more", with 'most' names at the most. 'names' are the first of 'total'. A failure
 * shows in the arena, and the result is never NULL. */
const char *uf_abridge(struct uf_arena *arena, struct uf_strings names, size_t most, size_t total);
