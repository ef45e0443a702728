#include "contrib/cli/cluster/echo.h"

#include <bsd/stdlib.h>
#include <poll.h>

#include "common/base/text.h"
#include "contrib/cli/terminal.h"
#include "k8s-sync/clock.h"

enum { POLL_MS = 100 };

const char *uf_new_token(struct uf_arena *arena)
{
	return uf_sprintf(arena, "%08x%08x", arc4random(), arc4random());
}

int uf_await_echo(struct uf_cli *cli, const struct uf_kind *kind, void *object, uf_echo *echo,
		  const char *token, int64_t deadline_ms, bool *answered)
{
	const struct uf_meta *meta = object;
	const char *name = meta->name;
	int status;

	uf_progress("Waiting for an answer about %s", name);
	for (;;) {
		status = uf_cluster_get(cli, kind, name, object);
		*answered = !meta->name || uf_same(echo(object), token);
		if (status || *answered || uf_monotonic_ms() >= deadline_ms)
			break;
		poll(NULL, 0, POLL_MS);
	}
	uf_progress_end();
	return status;
}
