/* What a hook publishes of the doctor's checks. */
#pragma once

#include "common/doctor/diagnosis.h"
#include "common/ethernet/report.h"

/* So many are published, the gravest first. */
enum { UF_FINDING_LIMIT = 16 };

/* Fills in the findings and the unknowns of 'checkup', whose text is then in 'arena'. */
void uf_checkup_sum_up(struct uf_arena *arena, struct uf_checkup *checkup,
		       struct uf_diagnoses diagnoses);

/* Adds the report's checkup to 'facts', and from 'before' whatever it could not look at. Strings
 * are lent. */
void uf_checkup_publish(struct uf_arena *arena, struct uf_host_facts *facts,
			const struct uf_report *report, const struct uf_host_facts *before);
