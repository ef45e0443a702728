/* Whether a link is slower or narrower than the links that it should be like. */
#pragma once

#include "common/base/list.h"

struct uf_rate {
	const char *width, *speed; /* As a SwitchEndpoint has them: "4x", and "HDR" or "400G". */
	int64_t sort;		   /* Links are compared with those of the same sort. */
};
struct uf_rates UF_LIST(struct uf_rate);

/* Whatever their sorts. */
bool uf_same_rate(const struct uf_rate *a, const struct uf_rate *b);

/* Compares 'link', which is one of 'links', with the others of its sort. If more than half of
 * them, and 'least' at the least, agree on a rate that is faster or wider, returns it. Else NULL.
 */
const struct uf_rate *uf_compare_with_peers(struct uf_rates links, const struct uf_rate *link,
					    int64_t least);
