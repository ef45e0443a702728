/* One visit to a peer: connect, time a few empty messages, and leave. A message completes when the
 * peer's NIC has acknowledged it, so the peer's CPU is no part of the time. */
#pragma once

#include "lldpd-hook/latency/connection.h"

/* All zero is idle. */
struct uf_visit {
	struct uf_connection_end end;
	enum uf_latency_cause stage; /* What a failure would now count as. */
	int n_sent;
	int64_t sent_ns;
	bool over;			 /* The caller sends the report, and closes the visit. */
	struct uf_latency_report report; /* Its ticket is set unless the visit is idle. */
};

void uf_visit_begin(struct uf_visit *visit, struct rdma_event_channel *channel,
		    struct uf_latency_order order);

/* Takes an event of its own ID. */
void uf_visit_notice(struct uf_visit *visit, const struct rdma_cm_event *event);

/* Call this when its completion channel is readable. */
void uf_visit_wake(struct uf_visit *visit);

/* Call this once its deadline has passed. */
void uf_visit_expire(struct uf_visit *visit);

void uf_visit_close(struct uf_visit *visit);
