/* What follows from the stored maintenances: which hosts are without their label, which alarms are
 * kept away, and the events. */

#include "common/alarms/wording.h"
#include "common/maintenance/target.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/lead/term.h"

/* Events */

static void tell(struct uf_leader *leader, const struct uf_maintenance *maintenance,
		 struct uf_event event, const char *what, const char *why)
{
	const struct uf_scope *scope = &maintenance->status.scope;
	const struct uf_piece *piece =
		scope->switches.n ? scope->switches.items : scope->links.items;
	struct uf_arena arena = { 0 };

	if (scope->switches.n + scope->links.n == 1) {
		event.fabric = piece->fabric;
		event.at = piece->at;
		event.peer = piece->peer;
	}
	event.hosts = maintenance->status.hosts;
	event.hosts.n = MIN(event.hosts.n, UF_MOST_LISTED_HOSTS);
	event.maintenance = maintenance->meta.name;
	event.cluster = leader->cluster->name;
	event.message = uf_sprintf(&arena, "The maintenance of %s %s%s%s",
				   uf_target_words(&arena, &maintenance->spec), what,
				   why ? ": " : "", uf_or(why, ""));
	uf_log(UF_LOG_INFO, "maintenance %s: %s", event.maintenance,
	       uf_or(event.message, event.kind));
	if (leader->cluster->journal)
		uf_journal_add(leader->cluster->journal, &event);
	uf_arena_free(&arena);
}

static struct uf_event event_of(const char *kind, bool alarming)
{
	return (struct uf_event){ .kind = kind, .severity = alarming ? UF_WARNING : UF_INFO };
}

static void tell_change(struct uf_leader *leader, const struct uf_maintenance *before,
			const struct uf_maintenance *after)
{
	const struct uf_maintenance_status *was = &before->status, *is = &after->status;

	if (uf_maintenance_is_active(is) && !uf_maintenance_is_active(was))
		tell(leader, after,
		     event_of(UF_EVENT_MAINTENANCE_BEGUN, uf_maintenance_is_automatic(after)),
		     after->spec.force ? "has begun, by force" : "has begun", after->spec.reason);
	if (is->phase == was->phase && uf_same(is->reason, was->reason))
		return;
	if (is->phase == UF_MAINTENANCE_DRAINED)
		tell(leader, after, event_of(UF_EVENT_MAINTENANCE_DRAINED, false), "is in force",
		     is->message);
	else if (uf_same(is->reason, UF_DRAIN_LIFTED))
		tell(leader, after, event_of(UF_EVENT_MAINTENANCE_LIFTED, true), "is lifted",
		     is->message);
	else if (is->phase == UF_MAINTENANCE_REFUSED)
		tell(leader, after, event_of(UF_EVENT_MAINTENANCE_REFUSED, true), "is refused",
		     is->message);
	else if (is->phase == UF_MAINTENANCE_ENDED && uf_maintenance_is_active(was))
		tell(leader, before, event_of(UF_EVENT_MAINTENANCE_ENDED, false), "has ended",
		     "its time is up");
}

void uf_holds_notice(struct uf_leader *leader, const struct uf_maintenance *before,
		     const struct uf_maintenance *after)
{
	bool same = before && after && uf_same(before->meta.uid, after->meta.uid);

	leader->foreman.holds.outdated = true;
	if (same)
		tell_change(leader, before, after);
	else if (before && uf_maintenance_is_active(&before->status))
		tell(leader, before, event_of(UF_EVENT_MAINTENANCE_ENDED, false), "has ended",
		     NULL);
}

/* Labels and alarms */

static const char *last_complaint(const struct uf_host_verdict *verdict)
{
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

	return ready && uf_same(ready->reason, UF_IN_MAINTENANCE) ? uf_or(ready->message, "")
								  : NULL;
}

/* Until the maintenances have been read, our predecessor's word stands. */
const char *uf_holds_complaint(const struct uf_holds *holds, const char *host,
			       const struct uf_host_verdict *verdict)
{
	return holds->open ? uf_map_get(&holds->hosts, host) : last_complaint(verdict);
}

/* Of several, the first by name speaks, whatever the order in which they were read. */
static void hold_hosts(struct uf_leader *leader, const struct uf_maintenance *maintenance)
{
	struct uf_holds *holds = &leader->foreman.holds;
	const char *reason = maintenance->spec.reason;
	char *message = uf_sprintf(&holds->arena, "drained for %s%s%s", maintenance->meta.name,
				   reason ? ": " : "", uf_or(reason, ""));

	UF_EACH (host, maintenance->status.hosts) {
		const char *other = uf_map_get(&holds->hosts, *host);

		if (!other || uf_text_compare(message, other) < 0)
			uf_leader_put(leader, &holds->hosts, *host, message);
	}
}

/* An automatic drain may yet be refused, and its alarm must then still be there. */
static bool keeps_alarms_away(const struct uf_maintenance *maintenance)
{
	return !uf_maintenance_is_automatic(maintenance) ||
	       maintenance->status.phase == UF_MAINTENANCE_DRAINED;
}

bool uf_holds_update(struct uf_leader *leader)
{
	const struct uf_cache *cache = &leader->cluster->caches[UF_MAINTENANCES];
	struct uf_holds *holds = &leader->foreman.holds;
	struct uf_map quiet = { 0 };

	if (!uf_cache_is_known(cache))
		return holds->open || *cache->problem.text;
	if (holds->open && !holds->outdated)
		return true;
	uf_holds_close(holds);
	holds->open = true;
	holds->outdated = false;
	UF_MAP_EACH (each, &cache->objects) {
		const struct uf_maintenance *maintenance = each->value;

		if (!uf_maintenance_is_active(&maintenance->status))
			continue;
		hold_hosts(leader, maintenance);
		if (keeps_alarms_away(maintenance))
			leader->broken |= uf_quiet_add(&quiet, &maintenance->status.scope) < 0;
	}
	leader->broken |= holds->arena.failed;
	if (uf_roster_set_quiet(&leader->warden.roster, &quiet))
		uf_settle_touch(&leader->warden.settle, uf_monotonic_ms());
	UF_MAP_EACH (each, &leader->records) {
		struct record *record = each->value;

		if (!uf_same(last_complaint(&record->verdict),
			     uf_map_get(&holds->hosts, each->key)))
			uf_record_judge(leader, record);
	}
	return true;
}

void uf_holds_close(struct uf_holds *holds)
{
	uf_map_clear(&holds->hosts, NULL);
	uf_arena_free(&holds->arena);
}
