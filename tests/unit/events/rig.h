/* What the tests of the journal share. */
#pragma once

#include "tests/unit/unit.h"

#include "k8s-sync/events/journal.h"

/* Loads a config whose 'outputs' has these members, in YAML's flow style, and no Kubernetes Events.
 * Relative paths are in the scratch folder. The caller frees it. */
struct uf_setup *rig_setup(const char *outputs);

/* Returns the value of a series, given with its labels, or -1 if there is none. */
long rig_metric(struct uf_journal *journal, const char *series);

/* Binds a datagram socket in the scratch folder. */
int rig_syslog(const char *name);
