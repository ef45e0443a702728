/* Whether a link is slower or narrower than the links that it should be like. */
#pragma once

#include "common/base/list.h"

struct uf_rate {
	const char *width, *speed; /* As a SwitchEndpoint has them: "4x", and "HDR" or "400G". */
	int64_t sort;		   /* Links are compared with those of the same sort. */
};
struct uf_rates UF_LIST(struct uf_rate);

struct uf_shortfall {
	const struct uf_rate *norm; /* NULL if the link is as good as its peers. */
	size_t peers;		    /* How many have that rate. */
	bool slower, narrower;
};

/* Compares 'link', which is one of 'links', with the others of its sort. It falls short if more
 * than half of them, and 'least' at the least, agree on a rate that is faster or wider. */
struct uf_shortfall uf_compare_with_peers(struct uf_rates links, const struct uf_rate *link,
					  int64_t least);
