/* The drains that a subnet manager was given, and how each fares from one routing to the next. */
#pragma once

#include "common/isolation/detour.h"

struct uf_closure {
	const char *name, *request; /* Of the FabricMaintenance. */
	struct uf_parts parts;	    /* None if its scope cannot be read. */
	bool proven;		    /* It has been isolated, here or by another manager. */
	bool held;		    /* And has not been lifted since. */

	bool in_force; /* In the tables of the last routing. */
	bool failed;   /* Its trace did, so it is never tried again. */
	/* Our own verdict, which is 0 until there is one, and the last that an event told of. */
	enum uf_isolation_state state, told;
	struct uf_error why;
};

/* Oldest first. All zero is empty. */
struct uf_closures {
	struct uf_arena arena;
	struct UF_LIST(struct uf_closure) list;
};

void uf_closures_clear(struct uf_closures *closures);

/* Fills the empty 'closures' from drains that are released. Returns 0 or -ENOMEM. */
int uf_closures_order(struct uf_closures *closures, struct uf_maintenances drains,
		      const char *fabric);

/* Lends the one with the same request and parts, or returns NULL. */
struct uf_closure *uf_closures_find(const struct uf_closures *closures,
				    const struct uf_closure *like);
bool uf_closures_are_alike(const struct uf_closures *a, const struct uf_closures *b);

/* Moves 'newer' to 'closures'. Those that stay keep how they fare. */
void uf_closures_replace(struct uf_closures *closures, struct uf_closures *newer);

/* Decides which are in force, and plans the detour round all of those. Where they do not go
 * together, those that are held come first, and then the oldest. The detour lives in the empty
 * 'arena'. Returns 0, or -ENOMEM with none in
 * force. */
int uf_closures_judge(struct uf_closures *closures, struct uf_arena *arena,
		      const struct uf_routed *routed, struct uf_detour *detour);

/* Lifts those that were held and are no longer in force. Returns whether there were any. */
bool uf_closures_lift(struct uf_closures *closures);

/* The parts of those in force. A failure shows in 'arena->failed'. */
struct uf_parts uf_closures_parts(const struct uf_closures *closures, struct uf_arena *arena);

/* Gives the verdicts, once the tables that were judged have been sent. 'fault' is NULL, or what the
 * trace found. A new drain is refused only if the sweep was 'whole'. Returns whether one has failed
 * just now, so that the subnet must be routed again without it. */
bool uf_closures_settle(struct uf_closures *closures, const char *fault, bool whole);

/* Says that a routing passed them by. */
void uf_closures_stall(struct uf_closures *closures, const char *why);

/* Drops the verdicts, which are another manager's to give. */
void uf_closures_resign(struct uf_closures *closures);
