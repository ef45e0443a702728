/* The hook's main loop. It does all that may be slow: reading the config, sysfs and lldpd. */
#pragma once

#include "k8s-sync/sync.h"

#define UF_HOOK_PROGRAM "unifabric-lldpd-hook"

/* Reports to 'sync' until the signalfd 'signals' gives any signal but SIGHUP, which makes it read
 * everything again. It fails only at the start. */
int uf_hook_run(struct uf_sync *sync, int signals, struct uf_error *err);
