/* The hook's own metrics, which need no cluster. It has the host's counters sampled in time, feeds
 * them to the host's monitor, and writes those that the monitor does not keep. The main loop calls
 * these functions, and none of them waits for hardware. */
#pragma once

#include "common/ethernet/memory.h"
#include "k8s-sync/http/endpoint.h"
#include "lldpd-hook/latency/prober.h"

struct uf_hook_metrics;

/* 'sync', 'endpoint' and 'prober' must outlive it. */
int uf_hook_metrics_open(struct uf_sync *sync, struct uf_endpoint *endpoint,
			 const struct uf_latency_prober *prober, struct uf_hook_metrics **metrics,
			 struct uf_error *err);

/* Accepts NULL. */
void uf_hook_metrics_close(struct uf_hook_metrics *metrics);

/* Follows the host's NICs and the config. If memory runs out, the old ones stand. */
void uf_hook_metrics_update(struct uf_hook_metrics *metrics, const struct uf_report *report);

/* Adds the modules that were last read to a new inventory. The caller checks its arena. */
void uf_hook_metrics_fit_plugs(const struct uf_hook_metrics *metrics, struct uf_report *inventory);

/* Hands the endpoint the metrics as they now stand. */
void uf_hook_metrics_publish(const struct uf_hook_metrics *metrics);

/* Does what is due. Call it again by the time that it returns, or when the descriptor is readable.
 */
int64_t uf_hook_metrics_run(struct uf_hook_metrics *metrics);
int uf_hook_metrics_fd(const struct uf_hook_metrics *metrics);
