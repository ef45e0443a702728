/* Whether taking switches and links out would part two hosts that can reach each other now. */
#pragma once

#include "common/maintenance/grounds.h"

/* 'after' has all the marks of 'before', and more. 'spared' is a set of hosts that do not count.
 * Returns words for one pair of adapters that would lose every path, or every path that goes only
 * up and then down; or NULL. A failure shows in 'arena'. */
const char *uf_find_cut(struct uf_arena *arena, const struct uf_grounds *grounds,
			struct uf_marks before, struct uf_marks after, struct uf_strings spared);
