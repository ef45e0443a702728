/* A reliable connection that carries only empty messages. No memory is ever registered, so there is
 * none that a peer could read or write. */
#pragma once

#include <rdma/rdma_cma.h>

#include "lldpd-hook/latency/messages.h"

/* The private data of a request, by which strangers are told from hooks. */
#define UF_LATENCY_GREETING "unifabric-latency-1"

/* The first message warms both NICs up, and is not timed. */
enum { UF_LATENCY_MESSAGES = UF_LATENCY_SAMPLES + 1 };

#define UF_NS_PER_MS INT64_C(1000000)

/* All zero is none. */
struct uf_connection_end {
	struct rdma_cm_id *id;
	struct ibv_comp_channel *completions; /* Only the asker waits for any. */
	struct ibv_cq *cq;
	int64_t deadline_ns;
};

int64_t uf_monotonic_ns(void);

/* Gives it a queue pair, once its device is known. Returns false and sets errno on failure. */
bool uf_connection_equip(struct uf_connection_end *end, bool asking);

void uf_connection_close(struct uf_connection_end *end);
