#include "common/check/check.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/check/inspection.h"
#include "common/plan/plan.h"
#include "common/routes/audit.h"

/* In the order in which flaws of one severity are listed. Checks that share a function are in a
 * row, and those with none are made elsewhere. */
static const struct {
	const char *name;
	uf_checker *run;
} checks[] = {
	{ "incomplete", uf_check_coverage },
	{ "duplicate-guid", uf_check_duplicates },
	{ "duplicate-lid", uf_check_duplicates },
	{ "duplicate-name", uf_check_duplicates },
	{ UF_CHECK_UNREACHABLE, NULL },
	{ UF_CHECK_ROUTING_LOOP, NULL },
	{ "switch-down", uf_check_down },
	{ "link-down", uf_check_down },
	{ UF_CHECK_ERRORS, uf_check_errors },
	{ UF_CHECK_PLAN_CONFLICT, NULL },
	{ UF_CHECK_PLAN_MISPLACED, NULL },
	{ UF_CHECK_PLAN_MISSING, NULL },
	{ UF_CHECK_PLAN_EXTRA, NULL },
	{ UF_CHECK_PLAN_SCOPE, NULL },
	{ "missing-rail", uf_check_rails },
	{ "crossed-rail", uf_check_rails },
	{ "missing-nic", uf_check_rails },
	{ "host-port-order", uf_check_rails },
	{ "slow-link", uf_check_rates },
	{ "narrow-link", uf_check_rates },
	{ "crossed-uplink", uf_check_uplinks },
	{ "missing-uplink", uf_check_uplinks },
	{ "uneven-uplinks", uf_check_uplinks },
	{ "uplink-port-order", uf_check_uplinks },
	{ "stray-cable", uf_check_stray_cables },
	{ "loopback-cable", uf_check_loopbacks },
	{ "host-on-spine", uf_check_hosts_on_spines },
	{ "unnamed-adapter", uf_check_unnamed_adapters },
	{ "unnamed-switch", uf_check_unnamed_switches },
	{ UF_CHECK_FIRMWARE, uf_check_firmware },
	{ "oversubscription", uf_check_oversubscription },
	{ "routing-fallback", uf_check_fallback },
	{ UF_CHECK_UNEVEN_ROUTES, NULL },
	{ UF_CHECK_ENGINE, uf_check_engine },
	{ "no-standby", uf_check_standby },
};

const char *uf_check_name(size_t index)
{
	return index < UF_COUNT(checks) ? checks[index].name : NULL;
}

bool uf_check_term_names(const char *term, const char *check)
{
	char glob[64];

	snprintf(glob, sizeof(glob), "%.*s", (int)strcspn(term, ":"), term);
	return !fnmatch(glob, check, FNM_CASEFOLD);
}

bool uf_flaw_is_at(const struct uf_flaw *flaw, const char *glob)
{
	const char *names[] = { flaw->subject, flaw->at.device, flaw->at.id, flaw->peer.device,
				flaw->peer.id };

	for (size_t i = 0; i < UF_COUNT(names); i++)
		if (names[i] &&
		    (!strcasecmp(glob, names[i]) || !fnmatch(glob, names[i], FNM_CASEFOLD)))
			return true;
	return false;
}

bool uf_check_is_chosen(const struct uf_check_choice *choice, const char *check)
{
	bool chosen = !choice->only.n;

	UF_EACH (term, choice->only)
		chosen |= uf_check_term_names(*term, check);
	UF_EACH (term, choice->skip)
		chosen &= strchr(*term, ':') || !uf_check_term_names(*term, check);
	return chosen;
}

static bool any_covers(struct uf_strings terms, const struct uf_flaw *flaw)
{
	UF_EACH (term, terms) {
		const char *colon = strchr(*term, ':');

		if (uf_check_term_names(*term, flaw->check) &&
		    (!colon || uf_flaw_is_at(flaw, colon + 1)))
			return true;
	}
	return false;
}

static void inspect(struct uf_inspection *inspection)
{
	const struct uf_cabling *cabling = inspection->input->cabling;
	uf_checker *last = NULL;

	UF_EACH (fabric, inspection->input->fabrics)
		if (uf_same(fabric->meta.name, inspection->fabric))
			inspection->resource = fabric;
	inspection->ethernet = uf_same(inspection->fabric, UF_ETHERNET);
	UF_EACH (device, cabling->switches)
		if (uf_same((*device)->fabric, inspection->fabric) && !inspection->boxes.n++)
			inspection->boxes.items = &inspection->all[(*device)->index];
	UF_EACH (cable, cabling->cables)
		if (uf_same((*cable)->a.at->fabric, inspection->fabric) && !inspection->cables.n++)
			inspection->cables.items = cable;
	for (size_t i = 0; i < UF_COUNT(checks) && !inspection->arena->failed; i++) {
		if (!checks[i].run || checks[i].run == last ||
		    !uf_check_is_chosen(&inspection->input->choice, checks[i].name))
			continue;
		last = checks[i].run;
		for (size_t first = i + 1; first-- && checks[first].run == last;)
			inspection->check = checks[first].name;
		last(inspection);
	}
}

static struct uf_strings fabrics_of(struct uf_arena *arena, const struct uf_check_input *input)
{
	struct uf_strings names = { 0 };

	UF_EACH (fabric, input->fabrics)
		uf_strings_add(arena, &names, fabric->meta.name);
	UF_EACH (device, input->cabling->switches)
		uf_strings_add(arena, &names, (*device)->fabric);
	UF_EACH (host, input->hosts) {
		UF_EACH (nic, host->facts.compute)
			if (nic->state == UF_UP && !nic->neighbor.switch_id)
				uf_strings_add(arena, &names, nic->fabric);
		UF_EACH (nic, host->facts.storage)
			if (nic->state == UF_UP && !nic->neighbor.switch_id)
				uf_strings_add(arena, &names, nic->fabric);
	}
	uf_strings_make_set(&names);
	return names;
}

static const char *clean(struct uf_arena *arena, const char *text)
{
	return uf_text_clean_long(arena, uf_or(text, NULL), SIZE_MAX);
}

static struct uf_end clean_end(struct uf_arena *arena, struct uf_end end)
{
	return (struct uf_end){ clean(arena, end.device), clean(arena, end.id),
				clean(arena, end.port) };
}

static void finish(struct uf_arena *arena, struct uf_flaw *flaw)
{
	if (!flaw->subject)
		flaw->subject = flaw->at.device || flaw->at.id ? uf_place_text(arena, flaw->at)
							       : flaw->fabric;
	flaw->fabric = clean(arena, flaw->fabric);
	flaw->subject = clean(arena, flaw->subject) ?: "";
	flaw->title = clean(arena, flaw->title);
	flaw->message = clean(arena, flaw->message) ?: "";
	flaw->remedy = clean(arena, flaw->remedy);
	flaw->at = clean_end(arena, flaw->at);
	flaw->peer = clean_end(arena, flaw->peer);
}

static size_t rank_of(const char *check)
{
	size_t i = 0;

	while (i < UF_COUNT(checks) && strcmp(checks[i].name, check))
		i++;
	return i;
}

static int compare_kinds(const struct uf_flaw *a, const struct uf_flaw *b)
{
	int order = UF_ORDER(b->severity, a->severity) ?: UF_ORDER(a->unknown, b->unknown);

	if (!order && strcmp(a->check, b->check))
		order = UF_ORDER(rank_of(a->check), rank_of(b->check))
				?: strcmp(a->check, b->check);
	return order ?: uf_text_compare(a->fabric, b->fabric) ?: uf_text_compare(a->title, b->title);
}

static int compare_flaws(const void *left, const void *right)
{
	const struct uf_flaw *a = left, *b = right;
	int order = compare_kinds(a, b) ?: uf_text_compare_natural(a->subject, b->subject);

	return order ?: uf_text_compare_natural(a->message, b->message);
}

struct uf_flaws uf_flaws_like(struct uf_flaws flaws, size_t first)
{
	size_t end = first + 1;

	while (end < flaws.n && !compare_kinds(&flaws.items[first], &flaws.items[end]))
		end++;
	return (struct uf_flaws){ .items = flaws.items + first, .n = end - first };
}

struct uf_flaws uf_check(struct uf_arena *arena, const struct uf_check_input *input)
{
	const struct uf_check_choice *choice = &input->choice;
	struct uf_box *all = uf_boxes_build(arena, input->cabling);
	struct uf_strings fabrics = fabrics_of(arena, input);
	struct uf_flaws flaws = { 0 };
	size_t kept = 0;

	if (!all)
		return flaws;
	UF_EACH (fabric, fabrics)
		inspect(&(struct uf_inspection){ .arena = arena,
						 .input = input,
						 .flaws = &flaws,
						 .fabric = *fabric,
						 .all = all });
	if (!fabrics.n)
		UF_APPEND(arena, &flaws,
			  { "incomplete", UF_WARNING, .subject = "cluster",
			    .title = "There is nothing to check", .message = "No fabric is known.",
			    .remedy = "Run 'unifabric doctor', or give a scan with --from." });
	UF_EACH (flaw, input->given)
		UF_APPEND(arena, &flaws, *flaw);
	UF_EACH (flaw, flaws) {
		finish(arena, flaw);
		if ((!choice->only.n || any_covers(choice->only, flaw)) &&
		    !any_covers(choice->skip, flaw))
			flaws.items[kept++] = *flaw;
	}
	flaws.n = kept;
	UF_SORT(flaws, compare_flaws);
	return flaws;
}
