/* Not knowing is not down: when a look at the subnet is not to be believed. */
#include "common/base/text.h"
#include "common/infiniband/survey.h"

static struct uf_condition hold(struct uf_survey *survey, const char *reason, const char *cause)
{
	const char *message = uf_sprintf(
		&survey->scratch,
		"%s %s until that is repaired. To publish the subnet as it is now, run: "
		"unifabric accept %s",
		uf_or(cause, ""),
		uf_same(reason, UF_PARTIAL_SCAN) ? "They stay as they were" : "Nothing is changed",
		survey->input->fabric);

	return (struct uf_condition){ UF_HELD, UF_TRUE, reason, message, 0 };
}

static bool was_accepted_without_links(const struct uf_fabric_status *before)
{
	const struct uf_condition *held = uf_condition_find(before->conditions, UF_HELD);

	return held && held->status == UF_FALSE && !before->counts.links;
}

/* Adapters cabled back to back may follow switches that are all known to be gone. */
static bool is_another_fabric(const struct uf_survey *survey)
{
	return survey->previous->switches.n && !survey->shared_switches &&
	       (survey->live_switches || survey->view->fabric.status.counts.switches);
}

int uf_survey_judge(struct uf_survey *survey, struct uf_condition *held, struct uf_error *err)
{
	const struct uf_fabric_status *before = &survey->previous->fabric.status;
	const char *accept = uf_or(survey->input->spec.accept, before->accepted);
	const char *fabric = survey->input->fabric, *partial = survey->subnet->partial;
	struct uf_arena *scratch = &survey->scratch;

	*held = (struct uf_condition){ UF_HELD, UF_FALSE, "Published", NULL, 0 };
	survey->view->fabric.status.accepted = uf_strdup(survey->arena, accept);
	if (!uf_same(accept, before->accepted))
		return 0;

	if (!survey->view->fabric.status.counts.links) {
		if (!was_accepted_without_links(before))
			*held = hold(
				survey, "NoLinks",
				"No link is in sight: check the cable of the machine that runs "
				"the subnet manager or the scan.");
	} else if (is_another_fabric(survey)) {
		return uf_fail(
			err, -EEXIST,
			"this subnet shares no switch with the fabric stored as %s: give it a "
			"name of its own in infiniband.fabric or, if %s was rebuilt, run: "
			"unifabric accept %s",
			fabric, fabric, fabric);
	} else if (survey->vanished_switches * 2 > survey->live_switches) {
		*held = hold(
			survey, "SwitchesVanished",
			uf_sprintf(scratch,
				   "%zu of %zu switches vanished at once: check the uplinks of "
				   "the switch that the subnet manager or the scan is on.",
				   survey->vanished_switches, survey->live_switches));
	} else if (*partial && survey->losses) {
		*held = hold(survey, UF_PARTIAL_SCAN,
			     uf_sprintf(scratch,
					"Links that were up are missing, but may only have "
					"been overlooked, because %s.",
					uf_text_clean(scratch, partial) ?: ""));
	}
	return 0;
}
