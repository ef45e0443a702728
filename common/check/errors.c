/* Links whose error counters are rising, as whoever reads the counters has found. */
#include "common/check/inspection.h"
#include "common/model/rules.h"

/* Returns whether the source of 'telemetry' reads counters. */
static bool relay(struct uf_inspection *inspection, const struct uf_telemetry_status *telemetry)
{
	UF_EACH (symptom, telemetry->symptoms) {
		enum uf_alarm_rule rule = uf_rule_named(symptom->rule);

		if (rule != UF_RULE_LINK_ERRORS && rule != UF_RULE_LINK_FLAPS)
			continue;
		UF_FLAW(inspection, .severity = UF_MINOR, .at = symptom->at, .peer = symptom->peer,
			.title = rule == UF_RULE_LINK_ERRORS ? "Links whose errors are rising"
							     : "Links that keep going down",
			.message =
				uf_sprintf(inspection->arena, "%s.", uf_or(symptom->message, "?")),
			.remedy = "Clean and reseat the cable, and else replace it.");
	}
	return telemetry->endpoint || telemetry->symptoms.n;
}

void uf_check_errors(struct uf_inspection *inspection)
{
	const struct uf_check_input *input = inspection->input;
	bool counted = inspection->resource && relay(inspection, &inspection->resource->telemetry);

	UF_EACH (box, inspection->boxes)
		if (box->device->endpoint)
			counted |= relay(inspection, &box->device->endpoint->telemetry);
	UF_EACH (host, input->hosts)
		if (inspection->ethernet)
			counted |= relay(inspection, &host->telemetry);
	UF_EACH (flaw, input->given)
		if (uf_same(flaw->check, UF_CHECK_ERRORS) &&
		    uf_same(flaw->fabric, inspection->fabric))
			return; /* The daemon has told more. */
	if (!counted)
		UF_UNCHECKED(inspection, "No daemon is known to read error counters.");
}
