/* Diagnoses, cut down to what a hook reports. */
#pragma once

#include "common/doctor/diagnosis.h"
#include "common/ethernet/report.h"

/* Fills in the findings and the unknowns of 'checkup', whose text is then in 'arena'. */
void uf_checkup_sum_up(struct uf_arena *arena, struct uf_checkup *checkup,
		       struct uf_diagnoses diagnoses);
