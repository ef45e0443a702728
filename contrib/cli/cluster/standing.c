#include "contrib/cli/cluster/standing.h"

#include "common/base/text.h"
#include "common/derive/health.h"
#include "contrib/cli/words.h"

const char *uf_status_text(struct uf_arena *arena, const char *fine, const char *fault, bool stale)
{
	if (fault && stale)
		return uf_sprintf(arena, "%s,Stale", fault);
	return fault ?: stale ? "Stale" : fine;
}

void uf_details_add(struct uf_arena *arena, struct uf_strings *details,
		    struct uf_conditions conditions, const char *type, enum uf_truth status)
{
	const struct uf_condition *condition = uf_condition_find(conditions, type);

	if (condition && condition->status == status)
		uf_strings_add(arena, details, condition->message ?: condition->reason);
}

bool uf_host_is_stale(const struct uf_inventory *inventory, const struct uf_host *host)
{
	return inventory->leaderless || uf_inventory_is_on_stale_fabric(inventory, host) ||
	       uf_condition_holds(host->verdict.conditions, UF_STALE);
}

const char *uf_host_status(struct uf_arena *arena, const struct uf_inventory *inventory,
			   const struct uf_host *host)
{
	return uf_status_text(arena, "Healthy", uf_host_fault(&host->verdict),
			      uf_host_is_stale(inventory, host));
}

const char *uf_host_detail(struct uf_arena *arena, const struct uf_inventory *inventory,
			   const struct uf_host *host, int64_t now_ms)
{
	const struct uf_host_verdict *verdict = &host->verdict;
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);
	struct uf_hold_down hold = verdict->hold_down;
	struct uf_strings details = { 0 };

	uf_strings_add(arena, &details, ready ? ready->message : "no leader has judged it yet");
	if (hold.withdrawn && hold.until_ms)
		uf_strings_add(arena, &details,
			       uf_sprintf(arena, "its label returns %s %s, after %s",
					  now_ms ? "in" : "at",
					  now_ms ? uf_span(arena, hold.until_ms - now_ms)
						 : uf_moment(arena, hold.until_ms),
					  uf_counted(arena, hold.flaps, "recent flap")));
	uf_details_add(arena, &details, verdict->conditions, UF_STALE, UF_TRUE);
	if (uf_inventory_is_on_stale_fabric(inventory, host) &&
	    !uf_condition_holds(verdict->conditions, UF_STALE))
		uf_strings_add(arena, &details, "its fabric is not being published");
	uf_details_add(arena, &details, verdict->conditions, UF_NODE_LINKED, UF_FALSE);
	uf_details_add(arena, &details, verdict->conditions, UF_NAME_CLASH, UF_TRUE);
	uf_details_add(arena, &details, verdict->conditions, UF_CEPH_DEVICES_DIFFER, UF_TRUE);
	UF_EACH (finding, host->facts.findings)
		if (finding->severity > UF_INFO)
			uf_strings_add(arena, &details,
				       uf_sprintf(arena, "%s: %s", uf_or(finding->subject, "?"),
						  uf_or(finding->message, "?")));
	return uf_strings_join(arena, details, "; ");
}

const char *uf_inventory_state(const struct uf_inventory *inventory)
{
	return inventory->snapshot ? "Saved" : inventory->views.n ? "Scanned" : "Current";
}

const char *uf_fabric_state(const struct uf_inventory *inventory, const struct uf_fabric *fabric)
{
	if (uf_condition_holds(fabric->status.conditions, UF_HELD))
		return "Held";
	if (uf_condition_holds(fabric->status.conditions, UF_STALE) ||
	    uf_strings_have(inventory->stale_fabrics, fabric->meta.name))
		return "Stale";
	return uf_inventory_state(inventory);
}

const char *uf_fabric_detail(const struct uf_fabric *fabric)
{
	struct uf_conditions conditions = fabric->status.conditions;
	const struct uf_condition *cause = uf_condition_find(
		conditions, uf_condition_holds(conditions, UF_HELD) ? UF_HELD : UF_STALE);

	return cause && cause->status == UF_TRUE ? cause->message ?: cause->reason : NULL;
}

int uf_alarm_refs_compare(const void *a, const void *b)
{
	const struct uf_alarm *x = *(const void *const *)a, *y = *(const void *const *)b;

	return UF_ORDER(x->status.state, y->status.state)
		       ?: UF_ORDER(y->status.severity, x->status.severity)
			  ?: UF_ORDER(x->spec.acknowledged, y->spec.acknowledged)
			     ?: UF_ORDER(y->status.since_ms, x->status.since_ms)
					?: uf_text_compare_natural(x->meta.name, y->meta.name);
}
