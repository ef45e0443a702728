#include "contrib/cli/program.h"

#include <poll.h>
#include <unistd.h>

#include "common/base/timing.h"
#include "contrib/cli/signals.h"
#include "k8s-sync/clock.h"

enum { TURN_MS = 5, OUTPUT_LIMIT = 256 << 20 };

int uf_program_await(struct uf_child *child, size_t limit, int64_t patience_ms,
		     struct uf_error *err)
{
	int64_t deadline_ms = uf_monotonic_ms() + patience_ms;
	int rc;

	while ((rc = uf_child_check(child, limit, err)) == -EAGAIN) {
		struct pollfd pipes[] = { { .fd = child->out.fd, .events = POLLIN },
					  { .fd = child->errors.fd, .events = POLLIN } };

		if (uf_asked_to_stop())
			return -EINTR;
		if (uf_monotonic_ms() >= deadline_ms)
			return -ETIMEDOUT;
		/* A pipe that was closed is always ready. */
		if (poll(pipes, UF_COUNT(pipes), TURN_MS) > 0 &&
		    !((pipes[0].revents | pipes[1].revents) & POLLIN))
			poll(NULL, 0, TURN_MS);
	}
	return rc;
}

int uf_program_run(struct uf_cli *cli, const char *name, const char *const argv[],
		   const char **output)
{
	struct uf_child child;

	if (uf_child_start(&child, (char *const *)argv, environ, false, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_UNREACHABLE, "cannot run %s", argv[0]);

	int rc = uf_program_await(&child, OUTPUT_LIMIT, 5 * UF_MINUTE, &cli->err);

	if (rc == -EINTR)
		uf_error_set(&cli->err, "was stopped before it had finished");
	if (rc == -ETIMEDOUT)
		uf_error_set(&cli->err, "did not finish in five minutes");
	if (!rc && output && !(*output = uf_strdup(&cli->arena, child.out.got.bytes ?: "")))
		rc = uf_no_memory(&cli->err);
	uf_child_stop(&child);
	return rc < 0 ? uf_wrap(&cli->err, UF_EXIT_UNREACHABLE, "%s", name) : 0;
}
