/* The doctor's checks of Ceph. docs/ceph.md describes each. */
#pragma once

#include "common/ceph/ceph.h"
#include "common/doctor/diagnosis.h"
#include "common/machine/machine.h"

/* Says nothing of a host with no Ceph. 'machine' is NULL if the hardware could not be read. The
 * diagnoses point into neither of the two. A lack of memory shows in the exam's arena. */
void uf_examine_ceph(struct uf_exam *exam, const struct uf_ceph *ceph,
		     const struct uf_machine *machine);
