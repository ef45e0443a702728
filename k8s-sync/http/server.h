/* A read-only HTTP server on a thread of its own, which blocks every signal. A connection carries
 * one request. It is cut off when its time is over, or to make room for a newer one, so clients
 * that are slow can keep nobody out. */
#pragma once

#include <stdio.h>

#include "common/config/config.h"

enum { UF_HTTP_MOST_CLIENTS = 32, UF_HTTP_REQUEST_LIMIT = 16 << 10, UF_HTTP_CLIENT_MS = 10000 };

struct uf_http_page {
	const char *path;
	const char *content_type; /* NULL: plain text. */
	/* Writes the body and returns the status. It runs on the server's thread. */
	unsigned int (*write)(void *context, FILE *body);
};

/* What it points to must outlive the server. */
struct uf_http_options {
	const struct uf_http_page *pages;
	size_t n_pages;
	void *context;
	int64_t client_ms; /* How long a connection may last. */
};

struct uf_http_server;

/* It listens nowhere at first. */
int uf_http_start(const struct uf_http_options *options, struct uf_http_server **server,
		  struct uf_error *err);

/* Says where to listen from now on, and returns at once. Port 0 is nowhere. A place that cannot be
 * had is logged once and tried again. */
void uf_http_listen(struct uf_http_server *server, const struct uf_endpoint_config *where);

/* Cuts every client off. Accepts NULL. */
void uf_http_stop(struct uf_http_server *server);
