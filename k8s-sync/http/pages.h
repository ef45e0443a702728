/* What /healthz, /readyz and /metrics say. These read no clock, and return an HTTP status. */
#pragma once

#include <stdio.h>

#include "common/base/timing.h"
#include "k8s-sync/sync.h"

/* Each loop turns at least once a minute, whatever its peers do. */
#define UF_STUCK_MS (3 * UF_MINUTE)

/* How a daemon fares at one moment. */
struct uf_vitals {
	const char *program;
	int64_t now_ms, turned_ms; /* The second is when its main loop last turned. */
	struct uf_sync_status sync;
	const char *metrics; /* The program's own, in the text format, or NULL. */
};

unsigned int uf_page_health(const struct uf_vitals *vitals, FILE *out);
unsigned int uf_page_readiness(const struct uf_vitals *vitals, FILE *out);
unsigned int uf_page_metrics(const struct uf_vitals *vitals, FILE *out);
