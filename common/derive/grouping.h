/* Groups hosts by the leaves behind their compute NICs. docs/grouping.md gives the promises, and
 * the rules that keep them. */
#pragma once

#include "common/derive/leaves.h"

enum uf_standing {
	UF_UNGROUPED,	 /* It has no leaf, or is still hearing its first ones. */
	UF_REGULAR,	 /* It has its group's leaves. */
	UF_TOLERATED,	 /* It has others, but they were accepted or do no harm. */
	UF_MISSING_RAIL, /* It has only some of them. */
	UF_MISCABLED,
};

/* Where one host ended up. */
struct uf_placement {
	enum uf_standing standing;
	struct uf_group *group;	   /* NULL if it is ungrouped. */
	struct uf_member *member;  /* The host's line in the group. */
	struct uf_strings tiers;   /* Its group's domains, once uf_derive_tiers() has run. */
	struct uf_strings missing; /* The names of the group's leaves that it is not on. */
	struct uf_strings strays;  /* The names of its NICs that are on other leaves. */
	/* The names of its NICs that have no neighbour, where most of the group has one. */
	struct uf_strings expected;
	/* Whether the result rests on a switch being dead or alive, so that a link going down or up
	 * in this group is a reason to group again. */
	bool fragile;
};

/* It points to nothing outside itself. Members start out unhealthy. */
struct uf_grouping {
	struct uf_arena arena;
	struct uf_groups groups;	 /* In the order of uf_meta_compare(). */
	struct uf_placement *placements; /* In the order in which the hosts were given. */
	struct uf_leaves leaves;

	/* For districts.c. */
	struct uf_district_tie *ties;
	size_t amendments;
};

struct uf_grouping_input {
	struct uf_hosts hosts; /* With the group that each had before in its verdict. */
	struct uf_group_refs previous;
	const struct uf_leaves *previous_leaves; /* May be NULL. */
};

/* Returns a grouping that the caller owns, or NULL if memory ran out. */
struct uf_grouping *uf_group_hosts(const struct uf_grouping_input *input);

/* Accepts NULL. */
void uf_grouping_free(struct uf_grouping *grouping);

/* Notes a host's health in its group, if it has one. Returns whether that changed anything. */
bool uf_placement_set_health(const struct uf_placement *placement, bool healthy);

/* Whether a host that changed from 'before' to 'after' may now be placed differently. */
bool uf_recabled(const struct uf_host *before, const struct uf_host *after, bool fragile);

/* Whether the NIC has carrier, and its first neighbour may yet be heard. */
bool uf_nic_is_discovering(const struct uf_nic *nic);

/* A name for a group or a domain: the digest of 'text'. Given NULL, returns NULL. */
const char *uf_hash_name(struct uf_arena *arena, const char *text);

/* Whether 'text' has the form of a group's name: 16 hex digits. */
bool uf_is_group_name(const char *text);
