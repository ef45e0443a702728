/* Chooses hosts for a job: as close together as can be, and so that large domains stay whole. */
#pragma once

#include "common/model/resources.h"

struct uf_choice {
	struct uf_host_refs hosts; /* By name. None if they do not fit. */
	/* The lowest tier at which all have one domain. If none has, it is 1 more than they have.
	 */
	int64_t tier;
	/* When they do not fit: the fabric with the most healthy candidates, if any has one. */
	const char *largest;
	size_t largest_size;
};

/* Takes 'count' healthy hosts, at least 1, that share a fabric. Of the domains that are large
 * enough it uses one of the lowest tier, and of those the one with the fewest to spare. Inside it,
 * it uses as few children as it can, and of the ways to do so the one whose largest is smallest.
 *
 * The result does not depend on the order of 'candidates', which has no host twice. It lives in
 * 'arena', where a failure shows. */
struct uf_choice uf_place(struct uf_arena *arena, struct uf_host_refs candidates, size_t count);
