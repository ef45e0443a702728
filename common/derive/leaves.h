/* The switches behind compute NICs: which IDs are one switch, and what each is called. */
#pragma once

#include "common/base/map.h"
#include "common/model/resources.h"

struct uf_leaf {
	const char *id;	  /* The smallest of its IDs. */
	const char *name; /* Unique among the leaves that hosts are on. */
	bool alive;	  /* Some NIC on it is up. */
	bool joined;	  /* It has several IDs. */
	bool known;	  /* It was among the leaves before. */
};

struct uf_leaves {
	struct uf_leaf *items; /* In the order of their IDs. */
	size_t n;
	struct uf_map by_id; /* From each of a leaf's IDs. */
};

/* Finds the leaves of 'hosts' and of 'groups'. Switches that send a chassis ID for each port are
 * joined when system name and management address both agree. What was joined in 'before', which may
 * be NULL, stays so while either agrees, since hosts hear of a new name one at a time.
 *
 * The leaves live in 'arena', and the caller clears 'by_id' whatever the result. Returns 0 or
 * -ENOMEM. */
int uf_leaves_identify(struct uf_arena *arena, struct uf_hosts hosts, struct uf_group_refs groups,
		       const struct uf_leaves *before, struct uf_leaves *leaves);
