/* What the hook and its child say to each other, in packets on the child's standard input. The hook
 * asks for one visit to a peer at a time, and the child reports on each. */
#pragma once

#include <netinet/in.h>

#include "common/base/util.h"

/* The child's first argument. It changes with these structs, since an upgrade can replace the child
 * under a running hook. */
#define UF_LATENCY_DIALECT "1"

enum {
	UF_LATENCY_MOST_PEERS = 8,
	UF_LATENCY_SAMPLES = 16, /* In a visit. */
	UF_LATENCY_VISIT_MS = 8000,
};

union uf_latency_socket {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct uf_latency_order {
	uint64_t ticket;
	union uf_latency_socket source, target;
};

enum uf_latency_cause {
	UF_LATENCY_FINE,
	UF_LATENCY_LOCAL,
	UF_LATENCY_RESOLVE,
	UF_LATENCY_CONNECT,
	UF_LATENCY_REFUSED,
	UF_LATENCY_TRANSFER,
	UF_LATENCY_N_CAUSES,
};

/* The first has the ticket 0, and says that the child listens. */
struct uf_latency_report {
	uint64_t ticket;
	uint32_t cause, n_samples;
	int64_t samples_ns[UF_LATENCY_SAMPLES];
	char detail[128];
};
