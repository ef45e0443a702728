/* The routes of /api/v1/ that take long, or must wait for something. A thread of their own answers
 * them one at a time, while the server's goes on with other clients. After each answer it rests
 * four times as long as that took. It holds no memory while nobody asks. */
#pragma once

#include <cJSON.h>

#include "common/base/error.h"
#include "common/model/schema.h"
#include "k8s-sync/http/message.h"

enum {
	UF_OFFICE_QUEUE = 8,	      /* Any more are refused at once. */
	UF_OFFICE_PATIENCE_MS = 4000, /* Less than the CLI's. */
};

/* One attempt at an answer. */
struct uf_query {
	void *context;		   /* The office's. */
	const char *fabric;	   /* This daemon's. A request for another never gets here. */
	const char *daemon;	   /* How it calls itself. */
	struct uf_pairs arguments; /* Decoded, and untrusted. */
	struct uf_arena arena;	   /* Freed after the attempt. If it has failed, so has that. */
	struct uf_error err;

	FILE *body;
	size_t n_items;
};

struct uf_office_route {
	const char *name; /* What follows /api/v1/. NULL ends a list of routes. */
	/* Adds the items and returns 0. Or it drops them by setting 'query->err' and returning:
	 *   -EBUSY   to be called again in a moment, and for a 503 once the patience is over
	 *   -EAGAIN  for a 503 at once
	 *   -EINVAL  for a 400, -ENOENT for a 404, and anything else for a 500 */
	int (*answer)(struct uf_query *query);
};

/* Each writes an item of the answer. The second deletes 'item', and takes NULL as a failure. */
void uf_query_add(struct uf_query *query, const struct uf_schema *schema, const void *item);
void uf_query_add_json(struct uf_query *query, cJSON *item);

struct uf_office;

/* 'routes' and 'context' must outlive the office. */
int uf_office_open(const struct uf_office_route *routes, void *context, struct uf_office **office,
		   struct uf_error *err);

/* Waits for the attempt that is under way. The server must have stopped. Accepts NULL. */
void uf_office_close(struct uf_office *office);

/* Copies them. For any thread. */
void uf_office_set_names(struct uf_office *office, const struct uf_daemon_names *names);

/* For the server's thread. Returns 0 if 'route' is not the office's, UF_HTTP_LATER until the answer
 * to this request is ready, and then its status. */
unsigned int uf_office_serve(struct uf_office *office, const char *route,
			     const struct uf_http_request *request, struct uf_http_reply *reply);
