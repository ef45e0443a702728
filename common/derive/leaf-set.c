#include "common/derive/leaf-set.h"

bool uf_leaf_set_add_id(struct uf_arena *arena, struct uf_leaf_set *set,
			const struct uf_leaves *leaves, const char *id)
{
	const struct uf_leaf *leaf = uf_map_get(&leaves->by_id, id);

	if (leaf)
		uf_leaf_set_add(arena, set, leaf - leaves->items);
	return leaf;
}

void uf_leaf_set_add(struct uf_arena *arena, struct uf_leaf_set *set, size_t leaf)
{
	size_t *slot = uf_leaf_set_has(*set, leaf) ? NULL : UF_PUSH(arena, set);

	if (!slot)
		return;
	for (; slot > set->items && slot[-1] > leaf; slot--)
		slot[0] = slot[-1];
	*slot = leaf;
}

void uf_leaf_set_remove(struct uf_leaf_set *set, size_t leaf)
{
	size_t kept = 0;

	UF_EACH (each, *set)
		if (*each != leaf)
			set->items[kept++] = *each;
	set->n = kept;
}

bool uf_leaf_set_has(struct uf_leaf_set set, size_t leaf)
{
	UF_EACH (each, set)
		if (*each == leaf)
			return true;
	return false;
}

size_t uf_leaf_set_shared(struct uf_leaf_set a, struct uf_leaf_set b)
{
	size_t shared = 0;

	for (size_t i = 0, j = 0; i < a.n && j < b.n;) {
		int order = UF_ORDER(a.items[i], b.items[j]);

		shared += order == 0;
		i += order <= 0;
		j += order >= 0;
	}
	return shared;
}

int uf_leaf_set_compare(struct uf_leaf_set a, struct uf_leaf_set b)
{
	for (size_t i = 0; i < a.n && i < b.n; i++)
		if (a.items[i] != b.items[i])
			return UF_ORDER(a.items[i], b.items[i]);
	return UF_ORDER(a.n, b.n);
}
