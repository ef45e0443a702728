/* A counter's history from Prometheus: what to ask, and what its answer means. There is no I/O. */
#pragma once

#include <cJSON.h>

#include "common/base/arena.h"
#include "common/base/error.h"

/* The names are untrusted, and all but 'counter' may be NULL or empty. */
struct uf_history_question {
	const char *counter, *fabric, *device, *port, *group;
	int64_t range_s;
	int64_t now_s; /* Since the epoch. */
};

/* Sets '*path' to what must be appended to Prometheus's URL for a GET: "/api/v1/query_range?...".
 * Returns -EINVAL for a bad question, or -ENOMEM. */
int uf_prometheus_path(struct uf_arena *arena, const struct uf_history_question *question,
		       const char **path, struct uf_error *err);

/* Turns Prometheus's answer to that, of any status, into {"items": [...]} as the daemons' history
 * has them, with "problems" if there is none. The caller deletes '*history'. Returns -EPROTO if
 * 'answer' is a refusal, is NULL or is not Prometheus's, or -ENOMEM. */
int uf_prometheus_history(const struct uf_history_question *question, const cJSON *answer,
			  cJSON **history, struct uf_error *err);
