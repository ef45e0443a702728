/* Two machines that would publish under one name. */
#pragma once

#include "common/ethernet/report.h"

/* Whether what a hook stored in 'facts' tells of other hardware than 'report' does. */
bool uf_is_other_hooks(const struct uf_host_facts *facts, const struct uf_report *report);

/* Whether the storage host that made 'report' must leave 'stored', which may be NULL, to a machine
 * that is no storage host: one that has a hook, or a Node with InfiniBand NICs. */
bool uf_storage_host_must_yield(const struct uf_host *stored, const struct uf_report *report);
