/* Requests to one API server, multiplexed on one verified TLS connection. A client belongs to one
 * thread, which must block SIGPIPE or ignore it. Callbacks run only inside uf_client_poll() and
 * uf_client_call(), never inside libcurl, and may send and cancel calls. */
#pragma once

#include <cJSON.h>

#include "common/base/error.h"

struct uf_access;
struct uf_client;
struct uf_call;

struct uf_client_options {
	const char *kubeconfig; /* NULL: $KUBECONFIG, in-cluster, ~/.kube/config. */
	const char *context;	/* NULL: the current one. */
	const char *program;	/* For the User-Agent, which is PROGRAM/VERSION. */
	bool interactive; /* A credential plugin may use the terminal, and its time is not a call's.
			   */
};

/* Reads the credentials' files, and does not yet connect. */
int uf_client_open(const struct uf_client_options *options, struct uf_client **client,
		   struct uf_error *err);

/* Drops every call without its callback, and never waits for the network. Accepts NULL. */
void uf_client_close(struct uf_client *client);

/* The server's URL, for messages. */
const char *uf_client_server(const struct uf_client *client);

/* Lends what the kubeconfig says, until the next call is sent. */
const struct uf_access *uf_client_access(const struct uf_client *client);

/* How many calls have failed. Not counted are 404, 409 and 410, which say how an object stands. */
size_t uf_client_failures(const struct uf_client *client);

struct uf_reply {
	long status;		/* 0 if neither a whole answer nor a refusal came. */
	cJSON *json;		/* The body, or NULL if it is not JSON. */
	int64_t retry_after_ms; /* What the server asked for, or 0. */
	/* Unless the status is 2xx, why: the server's message or libcurl's. It is the same text
	 * each time for the same fault, with no timings in it. */
	struct uf_error problem;
};

static inline bool uf_reply_ok(const struct uf_reply *reply)
{
	return reply->status >= 200 && reply->status < 300;
}

/* Its strings are copied. */
struct uf_request {
	const char *method;
	const char *path;   /* With its query, already escaped. */
	const char *accept; /* NULL: JSON. */
	const char *content_type, *body;
	int64_t timeout_ms; /* For the whole call. 0: UF_REQUEST_TIMEOUT_MS. */
	/* If set, a 200 reply is a stream of JSON lines, and each is lent to this. */
	void (*on_event)(void *context, const cJSON *event);
	/* Called once, last. The call is gone by then, and the reply is lent. */
	void (*on_reply)(void *context, const struct uf_reply *reply);
	void *context;
};

enum {
	UF_REQUEST_TIMEOUT_MS = 10000,
	UF_REPLY_SIZE_LIMIT = 64 << 20,
	UF_EVENT_SIZE_LIMIT = 8 << 20,
	UF_JSON_VALUE_LIMIT = 500000, /* In a reply or an event. */
};

/* Starts a call, which goes out with the next poll. Returns NULL only if memory ran out; every
 * other failure comes as a reply. A call that runs out of time, a watch too, shows that the
 * connection is dead: every other call on it then ends with status 0. */
struct uf_call *uf_client_send(struct uf_client *client, const struct uf_request *request);

/* Ends a call with no further callback. Accepts NULL. */
void uf_call_cancel(struct uf_call *call);

/* Moves calls along and runs their callbacks. Returns once any ran, once 'wake_fd' is readable
 * (-1: none), or after at most 'timeout_ms'. It may return sooner. */
void uf_client_poll(struct uf_client *client, int wake_fd, int64_t timeout_ms);

/* Sends 'request', whose callbacks are not used, and waits. The caller deletes 'reply->json'. */
void uf_client_call(struct uf_client *client, const struct uf_request *request,
		    struct uf_reply *reply);

/* Returns 'text' escaped for a query, for the caller to free, or NULL. */
char *uf_url_escape(const char *text);
