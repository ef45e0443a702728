/* The working state of uf_group_hosts(). Only grouping.c, outliers.c and succession.c see it. */
#pragma once

#include "common/derive/grouping.h"
#include "common/derive/leaf-set.h"

/* A group of the previous result. */
struct past {
	const char *name;
	struct uf_leaf_set leaves; /* Empty if only its hosts remember it. */
	struct cohort *same;	   /* The cohort that has these leaves now. */
	struct cohort *heir;	   /* The group that takes its name. */
};
struct pasts UF_LIST(struct past *);

/* A host that can be grouped. */
struct entrant {
	const struct uf_host *host;
	struct uf_placement *placement;
	struct uf_leaf_set leaves;
	struct past *past; /* NULL for a newcomer. */
	bool carried;	   /* 'leaves' has a new switch in place of the dead one that it is on. */
};
struct entrants UF_LIST(struct entrant);
struct entrant_refs UF_LIST(struct entrant *);

/* The hosts that have one leaf set. It is either a group or an outlier. */
struct cohort {
	struct uf_leaf_set leaves;
	struct entrants hosts;
	bool existing; /* A previous group had these leaves. */
	bool has_newcomer;

	/* For a group: */
	bool is_group, has_inherited;
	size_t rank; /* In the order in which groups were taken. */
	const char *name;
	struct entrant_refs members; /* Its own hosts, and outliers'. */
};
struct cohorts UF_LIST(struct cohort);
struct cohort_refs UF_LIST(struct cohort *);

struct sorting {
	struct uf_arena scratch; /* 'failed' stands for any allocation. */
	const struct uf_leaves *leaves;
	struct pasts pasts;
	struct entrants entrants;
	struct cohorts cohorts;	     /* By leaf set. */
	struct cohort_refs groups;   /* By rank. */
	struct cohort_refs *serving; /* For each leaf, the groups that it is in. */
};

/* Lets new switches take the place of dead ones, in the pasts' and the entrants' leaves. */
void uf_replace_dead_leaves(struct sorting *sorting);

/* Decides which cohorts are groups. */
void uf_found_groups(struct sorting *sorting);

/* Gives each group a name, a past one where it can. */
void uf_name_groups(struct sorting *sorting);

/* Makes each entrant a member of a group, and sets its standing. */
void uf_assign_members(struct sorting *sorting);
