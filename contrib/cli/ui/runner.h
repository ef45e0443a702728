/* Runs our own commands as children, a few at a time, and never waits for one. */
#pragma once

#include "common/base/timing.h"
#include "contrib/cli/cli.h"
#include "contrib/cli/ui/exchange.h"
#include "contrib/cli/ui/invocation.h"
#include "k8s-sync/client/child.h"

enum { UF_RUNNING_LIMIT = 4, UF_QUEUE_LIMIT = 32, UF_OUTPUT_LIMIT = 192 << 20 };
#define UF_CHILD_PATIENCE_MS UF_MINUTE

/* What a command that has ended left behind. Its strings live as long as the exchange. */
struct uf_result {
	int status;
	struct uf_buffer *output; /* It may be taken. */
	struct uf_strings warnings, notes;
	const char *error; /* Or NULL. */
};

struct uf_order {
	struct uf_invocation call;
	bool writes; /* Once started, it goes on if the client leaves. */
	/* Must reply. It is not called if the child could not be run, or did not exit. */
	void (*on_end)(struct uf_exchange *exchange, struct uf_result *result, const void *context);
	const void *context;
};

/* The owner sets the first three, and zeroes the rest. It must wake on SIGCHLD. */
struct uf_runner {
	const struct uf_cli *cli;
	const char *path; /* Of the program. */
	int epoll_fd;	  /* The children's output is added to it. */
	struct uf_job *jobs;
};

/* Adds those flags of the server that say where the fabric is. */
bool uf_runner_prepare(const struct uf_runner *runner, struct uf_invocation *call,
		       struct uf_exchange *exchange);

/* The order lives in the exchange's arena, and its call has been prepared. */
void uf_runner_submit(struct uf_runner *runner, const struct uf_order *order,
		      struct uf_exchange *exchange);

/* Returns when to be called again at the latest. */
int64_t uf_runner_run(struct uf_runner *runner, int64_t now_ms);

/* Every exchange must have ended. Children that write get a few seconds to finish. */
void uf_runner_close(struct uf_runner *runner);
