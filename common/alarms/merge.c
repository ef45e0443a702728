/* One alarm of the claims that share its name: the two ends of a cable, or many stale sources. */

#include "common/alarms/claims.h"
#include "common/alarms/wording.h"
#include "common/base/text.h"

/* What is in sight comes first, and the rest of the order only makes the result certain. */
static bool precedes(const struct uf_claim *a, const struct uf_claim *b)
{
	return (UF_ORDER(a->blind, b->blind)
			?: uf_end_compare(&a->status.at, &b->status.at)
				   ?: uf_text_compare(a->status.message, b->status.message)
					      ?: uf_end_compare(&a->status.peer, &b->status.peer)) < 0;
}

static const char *fold_text(struct uf_arena *arena, const struct uf_claim *claims)
{
	static const char *const troubles[UF_N_STALENESSES] = {
		[UF_HOOK_SILENT] = "hosts' hooks are silent",
		[UF_LLDPD_UNREADABLE] = "hosts cannot read lldpd",
		[UF_NEIGHBOR_SILENT] = "hosts no longer hear a switch",
		[UF_SWITCH_SILENT] = "switches do not answer",
	};
	struct uf_strings names = { 0 };

	if (claims->folded == UF_SWITCH_UNFOLLOWED)
		return "No hook is following the Ethernet switches";
	for (const struct uf_claim *claim = claims; claim; claim = claim->next)
		uf_strings_add(arena, &names, claim->status.message);
	uf_strings_make_set(&names);
	return uf_sprintf(arena, "%zu %s: %s", names.n, troubles[claims->folded],
			  uf_some_names(arena, names, names.n));
}

static const char *symptom_text(struct uf_arena *arena, const struct uf_claim *first,
				const struct uf_claim *claims)
{
	const char *at = uf_end_text(arena, &first->status.at);
	const struct uf_claim *second = NULL;

	if (!first->cable)
		return uf_sprintf(arena, "%s: %s", at, first->status.message);
	for (const struct uf_claim *claim = claims; claim; claim = claim->next)
		if (uf_end_compare(&claim->status.at, &first->status.at) &&
		    (!second || precedes(claim, second)))
			second = claim;
	if (!second)
		return uf_sprintf(arena, "The cable from %s, counted at %s: %s", first->cable, at,
				  first->status.message);
	return uf_sprintf(arena, "The cable from %s, counted at both ends. %s: %s; %s: %s",
			  first->cable, at, first->status.message,
			  uf_end_text(arena, &second->status.at), second->status.message);
}

static void add_all(struct uf_arena *arena, struct uf_strings *all, struct uf_strings more)
{
	UF_EACH (each, more)
		uf_strings_add(arena, all, *each);
}

struct uf_alarm_status uf_claims_merge(struct uf_arena *arena, const struct uf_claim *claims)
{
	struct uf_strings hosts = { 0 }, unhealthy = { 0 }, counted_by = { 0 };
	const struct uf_claim *first = claims;

	if (!first)
		return (struct uf_alarm_status){ 0 };
	for (const struct uf_claim *claim = claims; claim; claim = claim->next) {
		first = precedes(claim, first) ? claim : first;
		add_all(arena, &hosts, claim->status.hosts);
		add_all(arena, &unhealthy, claim->status.unhealthy_hosts);
		add_all(arena, &counted_by, claim->status.counted_by);
	}
	uf_strings_make_set(&hosts);
	uf_strings_make_set(&unhealthy);
	uf_strings_make_set(&counted_by);
	hosts.n = MIN(hosts.n, UF_MOST_LISTED_HOSTS);

	struct uf_alarm_status status = first->status;

	status.hosts = hosts;
	status.unhealthy_hosts = unhealthy;
	status.counted_by = counted_by;
	if (first->folded)
		status.message = fold_text(arena, claims);
	else if (counted_by.n)
		status.message = symptom_text(arena, first, claims);
	return status;
}
