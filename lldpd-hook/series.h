/* A sample of the host's counters as Prometheus's text. docs/host-metrics.md lists the metrics. */
#pragma once

#include <stdio.h>

#include "common/host/sample.h"

/* Labels come from 'roster', which may be newer than 'sample'. Returns 0 or -ENOMEM. Any other
 * failure shows in the stream. */
int uf_series_write(FILE *out, const struct uf_roster *roster, const struct uf_sample *sample,
		    enum uf_detail detail);
