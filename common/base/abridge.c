#include "common/base/abridge.h"

const char *uf_abridge(struct uf_arena *arena, struct uf_strings names, size_t most, size_t total)
{
	names.n = MIN(names.n, most);

	const char *text = uf_strings_join(arena, names, ", ") ?: "";

	if (names.n == total)
		return text;
	return uf_sprintf(arena, "%s and %zu more", text, total - names.n) ?: "";
}
