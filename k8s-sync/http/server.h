/* A read-only HTTP server on a thread of its own, which has a low priority and blocks every signal.
 * One port speaks both plain HTTP and TLS. A connection carries one request. It is cut off when it
 * stands still, or to make room for a newer one, so clients that are slow can keep nobody out. */
#pragma once

#include "common/config/config.h"
#include "k8s-sync/http/message.h"

enum { UF_HTTP_REQUEST_LIMIT = 16 << 10, UF_HTTP_PATIENCE_MS = 10000 };

struct uf_http_options {
	uf_http_handler *handler;
	void *context; /* It must outlive the server. */
	/* How long a client has for its whole request, and then for each block of the answer. */
	int64_t patience_ms;
};

struct uf_http_server;

/* It listens nowhere at first. A process can have only one at a time. */
int uf_http_start(const struct uf_http_options *options, struct uf_http_server **server,
		  struct uf_error *err);

/* Says where to listen from now on, and returns at once. Port 0 is nowhere. A place that cannot be
 * had is logged once and tried again. */
void uf_http_listen(struct uf_http_server *server, const struct uf_endpoint_config *where);

/* Says what to use for TLS from now on, in PEM, or with NULLs that there is none. A change cuts off
 * the clients that use TLS. Returns 0 or -ENOMEM. */
int uf_http_set_certificate(struct uf_http_server *server, const char *certificate,
			    const char *key);

/* Cuts every client off. Accepts NULL. */
void uf_http_stop(struct uf_http_server *server);
