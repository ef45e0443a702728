/* A daemon's HTTP endpoint: /healthz, /readyz, /metrics and /api/v1/, as docs/metrics.md describes
 * them. The owner of the sync calls these functions, and none of them waits for a client. */
#pragma once

#include "k8s-sync/sync.h"

struct uf_endpoint;
struct uf_office;

/* It listens nowhere at first. It serves the sync's monitors and journal too. 'sync' and 'program'
 * must outlive it. */
int uf_endpoint_start(struct uf_sync *sync, const char *program, struct uf_endpoint **endpoint,
		      struct uf_error *err);

/* Accepts NULL. */
void uf_endpoint_stop(struct uf_endpoint *endpoint);

/* Call this every second or two from the main loop, which counts as stuck if the calls end. The
 * endpoint follows 'where', and the Secret that it names. */
void uf_endpoint_tend(struct uf_endpoint *endpoint, const struct uf_endpoint_config *where);

/* Replaces the program's own metrics. It takes 'text', which is from malloc(), or NULL for none.
 * Any thread may call this. */
void uf_endpoint_set_metrics(struct uf_endpoint *endpoint, char *text);

/* Serves the routes of 'office' too, which must outlive the endpoint. 'fabric' is copied, and is in
 * force from the next uf_endpoint_tend(). */
void uf_endpoint_set_office(struct uf_endpoint *endpoint, struct uf_office *office,
			    const char *fabric);
