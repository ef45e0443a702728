/* Requests to the /api/v1/ of daemons, several at a time. It knows no command line. A client
 * belongs to one thread, which must block SIGPIPE or ignore it, and libcurl must have been loaded.
 */
#pragma once

#include "common/base/list.h"
#include "k8s-sync/client/client.h"

enum { UF_API_TIMEOUT_MS = 5000, UF_FOREIGN_TIMEOUT_MS = 30000 };

/* For https. Each may be NULL. */
struct uf_api_keys {
	const char *token;
	const char *authority;	 /* PEM, and then all that is trusted. */
	const char *server_name; /* What certificates must be for, in place of a URL's host. */
};

/* Its strings are copied. */
struct uf_api_request {
	const char *url; /* A daemon's, with no /api/v1/. */
	bool published;	 /* The URL is from a status, which any host may have written. */
	/* The URL is not a daemon's but Prometheus's, whose answer has no "items". */
	bool foreign;
	struct uf_api_keys keys;
	const char *route; /* As in "ports?limit=5", already escaped. */
	/* Called once, and only inside uf_api_client_poll(). Either the reply is a success, whose
	 * JSON has a list of "items", or it has a 'problem'. It is lent, and all of it untrusted.
	 */
	void (*on_reply)(void *context, const struct uf_reply *reply);
	void *context;
};

/* All zero is idle. */
struct uf_api_client {
	void *multi;
	struct uf_api_call *calls;
};

/* Returns whether 'url' names this machine, or a negative errno if it is no daemon's URL. */
int uf_api_url_check(const char *url, struct uf_error *err);

/* The token goes only over TLS, to a server whose certificate is verified, and no redirect is
 * followed. Returns 0 or -ENOMEM; every other failure comes as a reply. */
int uf_api_client_get(struct uf_api_client *client, const struct uf_api_request *request);

/* Drops the calls that have this context, without their callbacks. Not from a callback. */
void uf_api_client_cancel(struct uf_api_client *client, const void *context);

/* As uf_client_poll(). */
void uf_api_client_poll(struct uf_api_client *client, int wake_fd, int64_t timeout_ms);

/* Drops every call without its callback. */
void uf_api_client_close(struct uf_api_client *client);
