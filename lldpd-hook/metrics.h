/* The hook's own metrics, which need no cluster. */
#pragma once

#include "common/ethernet/memory.h"

/* All zero is ready. One thread owns it. */
struct uf_hook_metrics {
	struct uf_host_memory *memory; /* So that a NIC that is down keeps its role and switch. */
};

/* Returns them in the text format, for the caller to free. Returns NULL if there are none, or if
 * memory ran out. */
char *uf_hook_metrics_update(struct uf_hook_metrics *metrics, const struct uf_report *report,
			     const struct uf_config *config, int64_t now_ms);

void uf_hook_metrics_close(struct uf_hook_metrics *metrics);
