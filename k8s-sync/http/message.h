/* A request as a page sees it, and its reply. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "common/base/text.h"
#include "common/model/resources.h"

enum {
	UF_HTTP_LATER = 1, /* No answer yet: the handler is to be called again in a moment. */
	UF_HTTP_OK = 200,
	UF_HTTP_BAD_REQUEST = 400,
	UF_HTTP_UNAUTHORIZED = 401,
	UF_HTTP_FORBIDDEN = 403,
	UF_HTTP_NOT_FOUND = 404,
	UF_HTTP_SERVER_ERROR = 500,
	UF_HTTP_UNAVAILABLE = 503,
};

/* How a daemon signs its answers. A hook has no one fabric. */
struct uf_daemon_names {
	char daemon[UF_TEXT_LIMIT + 1], fabric[UF_TEXT_LIMIT + 1];
};

/* Its text is decoded, and untrusted. */
struct uf_http_request {
	const char *path;
	struct uf_pairs query;
	const char *host, *authorization; /* Those headers, or NULL. */
	bool from_loopback, encrypted;
	uint64_t number; /* No other request to this server has it. */
};

/* Text that is made only as fast as the client takes it. */
struct uf_http_stream {
	/* As read(), with a negative errno for a failure. It should take a millisecond at most. */
	ssize_t (*read)(void *context, char *buffer, size_t size);
	void (*close)(void *context);
	void *context;
};

struct uf_http_reply {
	FILE *body;		    /* In memory. */
	const char *content_type;   /* Plain text, unless the page says otherwise. */
	struct uf_http_stream rest; /* What follows the body, if 'read' is set. */
};

/* Replaces what 'body' holds with an error, and returns 'status'. 'why' is not escaped. */
unsigned int uf_http_refuse(FILE *body, unsigned int status, const char *why);

/* Fills in 'reply' for a GET, and returns the status. It runs on the server's thread. */
typedef unsigned int uf_http_handler(void *context, const struct uf_http_request *request,
				     struct uf_http_reply *reply);
