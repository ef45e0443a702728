/* Switches, cables and hosts to try the rules of tiers on. Switches are known by names, which the
 * code under test never sees. */
#pragma once

#include "common/derive/tiers.h"

struct tree {
	struct uf_arena arena;
	struct uf_switches switches;
	struct uf_hosts hosts;
	struct uf_strings incomplete;
	struct uf_grouping *grouping;
	bool reversed; /* The order in which everything is given. */
};

void tree_free(struct tree *tree);

/* Cables each of the switches in 'lower' to each in 'upper'. Names are separated by spaces, and a
 * switch is made when it is first named. */
void tree_cable(struct tree *tree, const char *lower, const char *upper);

/* Adds 'count' hosts with one NIC on each of 'leaves'. Returns the position of the first. */
size_t tree_add_hosts(struct tree *tree, size_t count, const char *leaves);
void tree_recable(struct tree *tree, size_t host, const char *leaves);

struct uf_switch *tree_switch(struct tree *tree, const char *name);

/* Groups and finds tiers, as a leader would, and stores the result. */
void tree_derive(struct tree *tree);

/* The tiers of the switches in 'names', such as "1 1 2". */
const char *tree_tiers(struct tree *tree, const char *names);

/* How many domains the hosts have at each tier, such as "4 2 1". Checks that they form a tree. */
const char *tree_shape(struct tree *tree);

/* A host's domains, joined by '/'. */
const char *tree_path(struct tree *tree, size_t host);
