#include "common/isolation/closures.h"

#include "common/base/text.h"

void uf_closures_clear(struct uf_closures *closures)
{
	uf_arena_free(&closures->arena);
	*closures = (struct uf_closures){ 0 };
}

static int compare_age(const void *a, const void *b)
{
	const struct uf_maintenance *x = *(const struct uf_maintenance *const *)a;
	const struct uf_maintenance *y = *(const struct uf_maintenance *const *)b;

	return uf_meta_compare_ages(x, y);
}

static void add(struct uf_closures *closures, const struct uf_maintenance *drain,
		const char *fabric)
{
	struct uf_arena *arena = &closures->arena;
	const struct uf_isolation *answer = uf_maintenance_isolation(drain, fabric);
	enum uf_isolation_state stored = answer ? answer->state : 0;
	struct uf_closure closure = {
		.name = uf_strdup(arena, drain->meta.name),
		.request = uf_strdup(arena, drain->status.request),
		.held = stored == UF_ISOLATION_DONE ||
			(stored == UF_ISOLATION_WORKING && drain->status.drained_ms),
		.told = stored,
	};

	closure.proven = closure.held || stored == UF_ISOLATION_LIFTED;
	if (!uf_parts_add_scope(arena, &closure.parts, &drain->status.scope, fabric))
		closure.parts.n = 0;
	UF_APPEND(arena, &closures->list, closure);
}

int uf_closures_order(struct uf_closures *closures, struct uf_maintenances drains,
		      const char *fabric)
{
	struct uf_maintenance_refs by_age = { 0 };

	UF_EACH (drain, drains)
		if (uf_or(drain->status.request, NULL))
			UF_APPEND(&closures->arena, &by_age, drain);
	UF_SORT(by_age, compare_age);
	UF_EACH (drain, by_age)
		add(closures, *drain, fabric);
	if (!closures->arena.failed)
		return 0;
	uf_closures_clear(closures);
	return -ENOMEM;
}

struct uf_closure *uf_closures_find(const struct uf_closures *closures,
				    const struct uf_closure *like)
{
	UF_EACH (closure, closures->list)
		if (uf_same(closure->request, like->request) &&
		    uf_parts_equal(closure->parts, like->parts))
			return closure;
	return NULL;
}

bool uf_closures_are_alike(const struct uf_closures *a, const struct uf_closures *b)
{
	UF_EACH (closure, a->list)
		if (!uf_closures_find(b, closure))
			return false;
	return a->list.n == b->list.n;
}

void uf_closures_replace(struct uf_closures *closures, struct uf_closures *newer)
{
	UF_EACH (closure, newer->list) {
		const struct uf_closure *old = uf_closures_find(closures, closure);

		if (!old)
			continue;
		closure->proven |= old->proven;
		closure->in_force = old->in_force;
		closure->failed = old->failed;
		closure->state = old->state;
		closure->why = old->why;
		if (old->state) {
			closure->held = old->held;
			closure->told = old->told;
		}
	}
	uf_closures_clear(closures);
	*closures = *newer;
	*newer = (struct uf_closures){ 0 };
}

struct uf_parts uf_closures_parts(const struct uf_closures *closures, struct uf_arena *arena)
{
	struct uf_parts parts = { 0 };

	UF_EACH (closure, closures->list)
		if (closure->in_force)
			uf_parts_add(arena, &parts, closure->parts);
	return parts;
}

struct hearing {
	struct uf_closures *closures;
	const struct uf_routed *routed;
	struct uf_arena arena; /* Holds 'detour', which is that of the last set that passed. */
	struct uf_detour detour;
};

/* Returns 0, -EPERM or -ENOMEM. */
static int try_those_in_force(struct hearing *hearing, struct uf_error *why)
{
	struct uf_arena arena = { 0 };
	struct uf_parts parts = uf_closures_parts(hearing->closures, &arena);
	struct uf_detour detour = { 0 };
	int rc = arena.failed ? -ENOMEM : 0;

	if (!rc && parts.n)
		rc = uf_detour_plan(&arena, hearing->routed, parts, &detour, why);
	uf_arena_free(rc ? &arena : &hearing->arena);
	if (!rc) {
		hearing->arena = arena;
		hearing->detour = detour;
	}
	return rc;
}

static bool is_candidate(const struct uf_closure *closure)
{
	return !closure->failed && closure->parts.n;
}

static void dismiss_all(struct uf_closures *closures)
{
	UF_EACH (closure, closures->list)
		closure->in_force = false;
}

/* Some drains pass only together, such as those of a leaf and of its last uplink. */
static int try_together(struct hearing *hearing, bool only_held)
{
	struct uf_error why;

	UF_EACH (closure, hearing->closures->list)
		closure->in_force = is_candidate(closure) && (closure->held || !only_held);

	int rc = try_those_in_force(hearing, &why);

	if (rc < 0)
		dismiss_all(hearing->closures);
	return rc;
}

static int try_each(struct hearing *hearing, bool held)
{
	UF_EACH (closure, hearing->closures->list) {
		if (closure->in_force || closure->held != held || !is_candidate(closure))
			continue;
		closure->in_force = true;

		int rc = try_those_in_force(hearing, &closure->why);

		closure->in_force = !rc;
		if (rc == -ENOMEM)
			return rc;
	}
	return 0;
}

int uf_closures_judge(struct uf_closures *closures, struct uf_arena *arena,
		      const struct uf_routed *routed, struct uf_detour *detour)
{
	struct hearing hearing = { closures, .routed = routed };
	int rc = try_together(&hearing, false);

	if (rc == -EPERM) {
		rc = try_together(&hearing, true);
		if (rc != -ENOMEM)
			rc = try_each(&hearing, true) ?: try_each(&hearing, false);
	}
	if (rc < 0) {
		dismiss_all(closures);
		uf_arena_free(&hearing.arena);
		return rc;
	}
	*arena = hearing.arena;
	*detour = hearing.detour;
	return 0;
}

bool uf_closures_lift(struct uf_closures *closures)
{
	bool any = false;

	UF_EACH (closure, closures->list) {
		if (closure->in_force || !closure->held || !is_candidate(closure))
			continue;
		closure->state = UF_ISOLATION_LIFTED;
		any = true;
	}
	return any;
}

static void give(struct uf_closure *closure, enum uf_isolation_state state, const char *why)
{
	closure->state = state;
	uf_error_set(&closure->why, "%s", why);
}

/* One that is held stays, since somebody may be working on its parts. A table that was not
 * confirmed is sent again by OpenSM's next sweep. */
static bool settle_in_force(struct uf_closure *closure, const char *fault)
{
	if (fault) {
		give(closure, UF_ISOLATION_WORKING, fault);
		closure->failed = !closure->proven;
		return closure->failed;
	}
	give(closure, UF_ISOLATION_DONE, "no route between other hosts crosses it");
	closure->proven = closure->held = true;
	return false;
}

bool uf_closures_settle(struct uf_closures *closures, const char *fault, bool whole)
{
	bool roll_back = false;

	UF_EACH (closure, closures->list) {
		if (closure->in_force) {
			roll_back |= settle_in_force(closure, fault);
			continue;
		}
		closure->held = false;
		if (!closure->parts.n)
			give(closure, UF_ISOLATION_REFUSED,
			     "its scope has a switch with no GUID, or a link with no port number");
		else if (closure->failed)
			closure->state = UF_ISOLATION_ROLLED_BACK;
		else if (closure->proven)
			closure->state = UF_ISOLATION_LIFTED;
		else
			closure->state = whole ? UF_ISOLATION_REFUSED : UF_ISOLATION_WORKING;
	}
	return roll_back;
}

void uf_closures_stall(struct uf_closures *closures, const char *why)
{
	UF_EACH (closure, closures->list)
		if (is_candidate(closure) && (closure->held || !closure->proven))
			give(closure, UF_ISOLATION_WORKING, why);
}

void uf_closures_resign(struct uf_closures *closures)
{
	UF_EACH (closure, closures->list) {
		closure->state = 0;
		closure->in_force = closure->failed = false;
	}
}
