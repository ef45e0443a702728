/* The hook's end of the latency probe. It keeps a child running, which does all the RDMA work, and
 * has it visit each peer in turn. The main loop calls these functions, and none waits for RDMA. */
#pragma once

#include "common/base/log.h"
#include "common/base/timing.h"
#include "k8s-sync/client/child.h"
#include "k8s-sync/sync.h"
#include "lldpd-hook/latency/tally.h"

/* All zero is off. */
struct uf_latency_prober {
	bool has_news; /* For its metrics. The owner resets it. */

	struct uf_latency_config config;
	struct uf_latency_tally tally;
	uint64_t last_ticket;

	struct uf_child child;
	int socket; /* While there is a child. -1 once that has closed its end. */
	bool listening;
	int64_t awaited_ms; /* Since when the child has owed a report and sent none. */
	struct uf_backoff backoff;
	struct uf_log_memory fault;
};

/* Does what is due. Call it every second or two, by the time that it returns, and when the
 * descriptor is readable. That may be -1. */
int64_t uf_latency_prober_run(struct uf_latency_prober *prober, struct uf_sync *sync);
int uf_latency_prober_fd(const struct uf_latency_prober *prober);

void uf_latency_prober_write(const struct uf_latency_prober *prober, FILE *out);
void uf_latency_prober_close(struct uf_latency_prober *prober);
