/* What a hook publishes of the doctor's checks. */
#pragma once

#include "common/ethernet/report.h"

/* A port that is among a checkup's unknowns under this check was passed over by all the others. */
#define UF_CHECK_LINK "link"

/* So many are published, the gravest first. */
enum { UF_FINDING_LIMIT = 16 };

/* Adds the report's checkup to 'facts', and from 'before' whatever it could not look at. Strings
 * are lent. */
void uf_checkup_publish(struct uf_arena *arena, struct uf_host_facts *facts,
			const struct uf_report *report, const struct uf_host_facts *before);
