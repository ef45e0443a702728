/* The doctor's checks of a host's NICs. docs/checks.md describes each. */
#pragma once

#include "common/doctor/diagnosis.h"
#include "common/ethernet/findings.h"
#include "common/machine/machine.h"

/* Like UF_CHECK_LINK, it repeats what a FabricNode says in the state of its NICs. */
#define UF_CHECK_NEIGHBOR "neighbor"

/* Infos and unknowns that read alike are folded into one, with this between their subjects. */
#define UF_SUBJECT_SEPARATOR ", "

/* Judges the NICs and InfiniBand ports that have a role. Of one that is down, only UF_CHECK_LINK
 * speaks. A warning has one subject, and its message does not depend on the state of other NICs.
 *
 * The diagnoses do not point into 'machine'. A lack of memory shows in the exam's arena. */
void uf_examine_machine(struct uf_exam *exam, const struct uf_machine *machine);
