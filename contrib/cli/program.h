/* Running other programs, and waiting for them. */
#pragma once

#include "contrib/cli/cli.h"
#include "k8s-sync/client/child.h"

/* As uf_child_check(), but it waits. It gives -EINTR once uf_asked_to_stop(), and -ETIMEDOUT after
 * 'patience_ms'; the caller words those two, and stops the child in any case. */
int uf_program_await(struct uf_child *child, size_t limit, int64_t patience_ms,
		     struct uf_error *err);

/* Runs one for five minutes at most. Errors call it 'name'. Unless 'output' is NULL, that is set to
 * what it printed, in 'cli->arena'. */
int uf_program_run(struct uf_cli *cli, const char *name, const char *const argv[],
		   const char **output);
