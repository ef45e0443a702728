/* The hosts' domains as a tree, for schedulers and for people. It is read from the hosts' verdicts,
 * so it is the same whether they come from a cluster or from a scan. */
#pragma once

#include "common/model/resources.h"

/* Any host can write its own domains, so a deeper tree is not believed. */
enum { UF_MOST_TIERS = 16 };

struct uf_domains UF_LIST(struct uf_domain *);

/* Each name stands once, so a tier that repeats the one below has no domain. A root is a fabric,
 * and has its name. Names are DNS labels. */
struct uf_domain {
	const char *name;
	int64_t tier; /* 1 for a group. A root's is 1 more than its highest child's. */
	struct uf_domain *parent;
	struct uf_domains children; /* In the order of their first hosts. */
	struct uf_host_refs hosts;  /* All below it, in the natural order of their names. */
	size_t healthy;		    /* How many of them are. */
};

struct uf_tree {
	struct uf_domains roots;   /* By name. */
	struct uf_host_refs loose; /* Hosts with compute NICs that are in no domain. */
};

/* The tree lives in 'arena', where a failure shows, and lends the hosts. It is strict even if the
 * verdicts disagree, as they may while the leader is writing. */
struct uf_tree uf_tree_build(struct uf_arena *arena, struct uf_host_refs hosts);

/* Whether its Node has, or would have, the group label. */
bool uf_host_is_schedulable(const struct uf_host *host);

/* Orders the items of a 'struct uf_host_refs' by name, as people would. */
int uf_host_refs_compare(const void *a, const void *b);
