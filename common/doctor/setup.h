/* The doctor's checks of what the hook needs on its host. docs/doctor.md describes each. */
#pragma once

#include "common/doctor/diagnosis.h"
#include "common/machine/machine.h"

/* Finds settings that are valid but cannot be meant. The filters are held against 'machine', unless
 * that is NULL. */
void uf_examine_config(struct uf_exam *exam, const struct uf_config *config,
		       const struct uf_machine *machine);

/* 'error' is the negative errno that goes with 'machine->lldpd_problem', or 0. */
void uf_examine_lldpd(struct uf_exam *exam, const struct uf_machine *machine, int error,
		      bool as_root);
