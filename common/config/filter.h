/* Filters that select NICs, such as "interface=ens*,!ens2;cidr=172.17.0.0/16". */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

/* Globs, each of which may start with '!' to exclude. */
struct uf_globs {
	struct uf_strings patterns;
};

/* Reads globs that are separated by commas or spaces. */
int uf_globs_parse(struct uf_arena *arena, const char *text, struct uf_globs *globs,
		   struct uf_error *err);

/* Whether a glob matches 'name', in any letter case, and no exclusion does. Exclusions alone admit
 * the rest. */
bool uf_globs_match(const struct uf_globs *globs, const char *name);

/* What a filter can ask about a NIC. */
struct uf_nic_traits {
	const char *fabric;
	struct uf_strings devices;    /* Its spellings: mlx5_0, mlx5_0:1, HCA-2. */
	struct uf_strings interfaces; /* Its own, and the bonds and VLANs above it. */
	struct uf_strings addresses;  /* Of all those, as ADDRESS/PREFIX. */
};

/* All zero is no filter. */
struct uf_filter UF_LIST(struct uf_filter_term);

int uf_filter_parse(struct uf_arena *arena, const char *text, struct uf_filter *filter,
		    struct uf_error *err);

/* Whether any term matches. A term of exclusions alone also matches a NIC that has nothing to
 * compare them with, such as one with no address. */
bool uf_filter_matches(const struct uf_filter *filter, const struct uf_nic_traits *nic);
