/* Keeps a client's credentials fresh. The work is done when a request needs them, so an idle
 * client reads no file and runs no plugin. Times are monotonic. */
#pragma once

#include "common/base/log.h"
#include "common/base/timing.h"
#include "k8s-sync/client/access.h"
#include "k8s-sync/client/child.h"
#include "k8s-sync/client/client.h"

struct uf_credentials {
	struct uf_arena arena;
	const char *kubeconfig, *context, *server; /* These three never change. */
	bool interactive;

	struct uf_access access;
	int64_t loaded_ms, reload_ms;
	struct uf_log_memory reload_news;

	struct {
		struct uf_child child;
		int64_t deadline_ms; /* Of the child. */
		struct uf_arena arena;
		struct uf_identity identity;
		int64_t answered_ms, rerun_ms;
		struct uf_backoff backoff;
		struct uf_error problem; /* Of the last run, while 'backoff' holds. */
	} plugin;
};

/* After a failure there is nothing to close. */
int uf_credentials_open(struct uf_credentials *credentials, const struct uf_client_options *options,
			int64_t now_ms, struct uf_error *err);
void uf_credentials_close(struct uf_credentials *credentials);

/* Lends the identity to send now, which like 'access' lasts until the next call of a function here.
 * Returns -EAGAIN while a plugin works on it. */
int uf_credentials_get(struct uf_credentials *credentials, int64_t now_ms,
		       const struct uf_identity **identity, struct uf_error *err);

/* Looks after a plugin that runs. Call it again by the time that uf_credentials_due() gives. */
void uf_credentials_run(struct uf_credentials *credentials, int64_t now_ms);
int64_t uf_credentials_due(const struct uf_credentials *credentials, int64_t now_ms);

/* These note that a request was refused with 401, or failed in TLS, so that what may have been
 * rotated is soon fetched again. 'sent_ms' is when it got its credentials. */
void uf_credentials_doubt_identity(struct uf_credentials *credentials, int64_t sent_ms);
void uf_credentials_doubt_files(struct uf_credentials *credentials);
