#include "common/maintenance/course.h"

#include <string.h>

#include "common/alarms/wording.h"
#include "common/base/timing.h"
#include "common/maintenance/sitting.h"
#include "common/maintenance/target.h"

/* Admitting */

static const char *name_others(struct sitting *s)
{
	struct uf_strings names = { 0 };

	UF_EACH (other, s->all)
		if (uf_maintenance_is_active(&other->status) &&
		    !uf_same(other->meta.name, s->stored->meta.name))
			uf_strings_add(s->arena, &names, other->meta.name);
	if (!names.n)
		return "";
	return uf_sprintf(s->arena, ", with %s in maintenance too",
			  uf_some_names(s->arena, names, names.n))
		       ?: "";
}

static void begin_waiting(struct sitting *s)
{
	const struct uf_meta *meta = &s->stored->meta;

	uf_sitting_enter(s, UF_MAINTENANCE_WAITING, NULL, NULL);
	s->status.forced = false;
	s->status.drained_ms = 0;
	s->status.request = uf_sitting_digest(s, uf_sprintf(s->arena, "%s %s", uf_or(meta->uid, ""),
							    uf_or(meta->resource_version, "")));
}

static void admit(struct sitting *s)
{
	struct uf_error err;

	uf_sitting_give_up(s, 0, NULL, NULL);

	int rc = uf_target_resolve(s->arena, s->grounds, &s->stored->spec, &s->status.scope, &err);

	if (rc < 0) {
		uf_sitting_refuse(s,
				  rc == -ENOENT	    ? UF_REFUSED_NOT_FOUND
				  : rc == -ENOTUNIQ ? UF_REFUSED_AMBIGUOUS
						    : "TooLarge",
				  uf_strdup(s->arena, err.text));
		return;
	}

	const char *cut = uf_sitting_find_hosts(s) ? uf_sitting_find_cut(s, ALL_ACTIVE) : NULL;

	if (cut)
		uf_sitting_refuse(s, "WouldCut",
				  uf_sprintf(s->arena, "it would cut %s%s", cut, name_others(s)));
	else
		begin_waiting(s);
}

/* Waiting */

/* A fault that came while it waited may be mended, so that refuses nothing. */
static void try_to_release(struct sitting *s)
{
	if (!s->stored->spec.force && !uf_sitting_await_hosts(s))
		return;

	const char *cut = uf_sitting_find_cut(s, ALL_RELEASED);

	s->status.busy = (struct uf_busy_hosts){ 0 };
	if (cut) {
		uf_sitting_enter(s, UF_MAINTENANCE_WAITING, "WouldCut",
				 uf_sprintf(s->arena, "as things stand now, it would cut %s", cut));
		return;
	}
	s->status.phase = UF_MAINTENANCE_ISOLATING;
	s->status.forced = s->stored->spec.force &&
			   (s->strangers.n || memchr(s->linked, true, s->grounds->hosts.n));
}

/* Hearing the publishers */

/* Whether it has more in the fabric than the links of hosts that are known to be idle. */
static bool may_carry_traffic(const struct sitting *s, const char *fabric)
{
	UF_EACH (piece, s->status.scope.switches)
		if (uf_same(piece->fabric, fabric))
			return true;
	UF_EACH (piece, s->status.scope.links)
		if (uf_same(piece->fabric, fabric) && piece->peer.id)
			return true;
	return s->status.forced;
}

/* Returns false, having set the phase, if the answer keeps it from being drained. */
static bool accept_answer(struct sitting *s, const char *fabric, const struct uf_isolation *answer)
{
	if (answer && (answer->state == UF_ISOLATION_DONE || answer->state == UF_ISOLATION_OFF))
		return true;

	const char *words = uf_sprintf(s->arena, "%s: %s", fabric,
				       answer ? uf_or(answer->message, "moving the routes")
					      : "waiting for its publisher to move the routes");

	if (!answer || answer->state < UF_ISOLATION_DONE)
		uf_sitting_enter(s, UF_MAINTENANCE_ISOLATING, "MovingRoutes", words);
	else if (s->status.drained_ms || answer->state == UF_ISOLATION_LIFTED)
		uf_sitting_enter(s, UF_MAINTENANCE_ISOLATING, UF_DRAIN_LIFTED, words);
	else
		uf_sitting_refuse(
			s, answer->state == UF_ISOLATION_REFUSED ? "RoutesRefused" : "RolledBack",
			words);
	return false;
}

static void hear_fabrics(struct sitting *s)
{
	struct uf_strings fabrics = uf_scope_fabrics(&s->scratch, &s->status.scope),
			  remarks = { 0 };
	bool all_isolated = fabrics.n, unsafe = false;
	struct uf_maintenance asked = { .status = s->status, .answers = s->stored->answers };

	UF_EACH (fabric, fabrics) {
		bool ethernet = uf_same(*fabric, UF_ETHERNET);
		const struct uf_isolation *answer =
			ethernet ? NULL : uf_maintenance_isolation(&asked, *fabric);

		if (!ethernet && !accept_answer(s, *fabric, answer))
			return;

		bool moved = answer && answer->state == UF_ISOLATION_DONE;

		all_isolated &= moved;
		unsafe |= !moved && may_carry_traffic(s, *fabric);
		uf_strings_add(s->arena, &remarks,
			       !answer ? "on Ethernet a drain moves no traffic"
				       : uf_sprintf(s->arena, "%s: %s%s", *fabric,
						    moved ? "" : "no traffic was moved, since ",
						    uf_or(answer->message, "isolated")));
	}

	const char *message =
		remarks.n ? uf_strings_join(s->arena, remarks, "; ") : "it has no cable";
	const char *cut =
		unsafe && s->status.drained_ms ? uf_sitting_find_cut(s, OLDER_RELEASED) : NULL;

	if (cut) {
		uf_sitting_enter(s, UF_MAINTENANCE_ISOLATING, UF_DRAIN_LIFTED,
				 uf_sprintf(s->arena,
					    "it is needed now, and taking it out would cut %s",
					    cut));
	} else if (unsafe && uf_maintenance_is_automatic(s->stored)) {
		uf_sitting_refuse(s, UF_DRAINED_UNMOVED,
				  message); /* It would only hide the alarm. */
	} else {
		uf_sitting_enter(s, UF_MAINTENANCE_DRAINED,
				 unsafe		? UF_DRAINED_UNMOVED
				 : all_isolated ? UF_DRAINED_ISOLATED
						: UF_DRAINED_IDLE,
				 message);
		s->status.drained_ms =
			s->status.drained_ms ?: s->course->wall_ms / UF_SECOND * UF_SECOND;
	}
}

/* Deciding */

static void decide(struct sitting *s)
{
	const struct uf_maintenance_spec *spec = &s->stored->spec;

	if (uf_maintenance_has_expired(s->stored, s->course->wall_ms)) {
		uf_sitting_give_up(s, UF_MAINTENANCE_ENDED, "Expired", "its end has come");
		return;
	}
	if (uf_maintenance_is_active(&s->status)) {
		if (s->status.forced && !spec->force)
			begin_waiting(s);
		if (!uf_sitting_find_hosts(s))
			return;
	} else if (spec->device_group && s->course->groups_unknown) {
		if (!s->status.phase)
			s->status.message = "the leader has not been able to list DeviceGroups";
		return;
	} else if (!s->status.spec || !uf_same(s->status.spec, uf_sitting_spec_digest(s))) {
		admit(s);
	}
	if (s->scratch.failed || s->arena->failed)
		return;
	if (s->status.phase == UF_MAINTENANCE_WAITING)
		try_to_release(s);
	if (uf_maintenance_is_released(&s->status) && uf_sitting_await_latecomers(s))
		hear_fabrics(s);
}

static struct uf_maintenance_status adjourn(struct sitting *s)
{
	s->status.target = uf_target_words(s->arena, &s->stored->spec);
	s->arena->failed |= s->scratch.failed;
	uf_arena_free(&s->scratch);
	return s->status;
}

void uf_course_decide(struct uf_arena *arena, const struct uf_course *course,
		      struct uf_maintenances all)
{
	UF_SORT(all, uf_meta_compare_ages);
	for (size_t i = 0; i < all.n && !arena->failed; i++) {
		struct uf_maintenance *each = &all.items[i];
		struct sitting s = { arena,	 .course = course, .grounds = course->grounds,
				     .all = all, .stored = each,   .status = each->status };

		decide(&s);
		each->status = adjourn(&s);
	}
}

struct uf_maintenance_status uf_course_admit(struct uf_arena *arena,
					     const struct uf_grounds *grounds,
					     struct uf_maintenances others,
					     const struct uf_maintenance *wish)
{
	struct sitting s = { arena, .grounds = grounds, .all = others, .stored = wish };

	admit(&s);
	if (s.status.phase == UF_MAINTENANCE_WAITING)
		s.status.busy = uf_sitting_list_strangers(&s);
	s.status.request = NULL;
	return adjourn(&s);
}

int64_t uf_course_next_end(struct uf_maintenances all)
{
	int64_t end_ms = UF_NEVER;

	UF_EACH (each, all)
		if (each->spec.until_ms && each->status.phase != UF_MAINTENANCE_ENDED)
			end_ms = MIN(end_ms, each->spec.until_ms);
	return end_ms;
}
