/* Sets of leaves, as their positions in a 'struct uf_leaves', in rising order. */
#pragma once

#include "common/derive/leaves.h"

struct uf_leaf_set UF_LIST(size_t);

/* Adds the leaf with this ID, if there is one. Returns whether there is. */
bool uf_leaf_set_add_id(struct uf_arena *arena, struct uf_leaf_set *set,
			const struct uf_leaves *leaves, const char *id);
void uf_leaf_set_add(struct uf_arena *arena, struct uf_leaf_set *set, size_t leaf);
void uf_leaf_set_remove(struct uf_leaf_set *set, size_t leaf);
bool uf_leaf_set_has(struct uf_leaf_set set, size_t leaf);
size_t uf_leaf_set_shared(struct uf_leaf_set a, struct uf_leaf_set b);

/* An order that depends only on IDs. 0 for equal sets. */
int uf_leaf_set_compare(struct uf_leaf_set a, struct uf_leaf_set b);
