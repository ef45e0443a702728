/* How long it takes from an event to the label that follows from it. */
#pragma once

#include "common/metrics/exposition.h"

struct uf_label_delays {
	struct uf_histogram withdrawals, others;
};

extern const struct uf_histogram_metric uf_label_delay_metric;
