/* /api/v1/: who may ask, and the pages of docs/api.md. */
#pragma once

#include "k8s-sync/http/message.h"

#define UF_API_PREFIX "/api/v1/"

struct uf_journal;
struct uf_monitors;
struct uf_office;

struct uf_http_api {
	const char *token;	      /* NULL while only loopback may ask. */
	struct uf_monitors *monitors; /* May be NULL. */
	struct uf_journal *journal;
	struct uf_office *office; /* May be NULL. */
	struct uf_daemon_names names;
};

/* For a request whose path starts with UF_API_PREFIX. Returns the status. */
unsigned int uf_http_serve_api(const struct uf_http_api *api, const struct uf_http_request *request,
			       struct uf_http_reply *reply);
