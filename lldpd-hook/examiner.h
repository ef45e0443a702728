/* Runs the doctor's checks for the hook. It reads files, so no lock may be held meanwhile. */
#pragma once

#include "common/base/log.h"
#include "common/ceph/ceph.h"
#include "lldpd-hook/lldpd.h"
#include "lldpd-hook/reporter.h"

/* All zero has examined nothing. */
struct uf_examiner {
	struct uf_ceph files; /* Only what uf_ceph_changed() needs. */
	struct uf_log_memory rack_fault;
};

/* Examines the host, and hands the result to 'reporter'. A failure leaves the last one in force. */
int uf_examiner_run(struct uf_examiner *examiner, const struct uf_config *config,
		    struct uf_lldpd *lldpd, struct uf_reporter *reporter, struct uf_error *err);

/* Whether a file that the last run read has changed. */
bool uf_examiner_is_outdated(const struct uf_examiner *examiner);

void uf_examiner_close(struct uf_examiner *examiner);
