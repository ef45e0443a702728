/* Puts what lldpd hears beside a machine's NICs. */
#pragma once

#include "common/ethernet/neighbor.h"
#include "common/machine/machine.h"

/* Returns the interfaces to ask lldpd about. */
struct uf_strings uf_machine_nic_names(struct uf_machine *machine);

/* Copies from 'listing' or, if that could not be had, 'problem'. The caller checks the arena. */
void uf_machine_hear(struct uf_machine *machine, const struct uf_listing *listing,
		     const char *problem);
