#include "contrib/cli/ui/runner.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "contrib/cli/commands.h"
#include "contrib/cli/flags.h"
#include "k8s-sync/clock.h"

#define LAST_GRACE_MS (5 * UF_SECOND)
enum { LAST_TICK_MS = 10, MOST_LINES = 100, LINE_SIZE = 1024 };

static const enum uf_flag inherited[] = {
	UF_FLAG_FROM,	 UF_FLAG_ROUTES,	UF_FLAG_ENDPOINT, UF_FLAG_TOKEN_FILE,
	UF_FLAG_CA_FILE, UF_FLAG_SERVER_NAME,	UF_FLAG_CONFIG,	  UF_FLAG_KUBECONFIG,
	UF_FLAG_CONTEXT, UF_FLAG_NODE_NAME_MAP,
};

struct uf_job {
	struct uf_job *prev, *next;
	struct uf_runner *runner;
	struct uf_exchange *exchange; /* NULL once the client has left. */
	struct uf_order order;
	struct uf_child child;
	int64_t deadline_ms;
};

bool uf_runner_prepare(const struct uf_runner *runner, struct uf_invocation *call,
		       struct uf_exchange *exchange)
{
	const struct uf_cli *server = runner->cli;
	struct uf_cli chooser = { .program = server->program };
	int status = uf_command_choose(&chooser, call->command);

	uf_arena_free(&chooser.arena);
	if (status)
		return uf_exchange_refuse(exchange, UF_WEB_NOT_FOUND, "%s", chooser.err.text);
	/* It would go to whatever cluster happens to be the default. */
	if (server->flags[UF_FLAG_FROM].n && !chooser.command->takes[UF_FLAG_FROM])
		return uf_exchange_refuse(exchange, UF_WEB_FORBIDDEN,
					  "%s needs a cluster: start 'unifabric ui' without --from",
					  call->command);
	for (const enum uf_flag *flag = inherited; flag < inherited + UF_COUNT(inherited); flag++) {
		if (!uf_flag_is_taken(chooser.command, *flag) ||
		    (*flag == UF_FLAG_FROM && call->has_own_files))
			continue;
		UF_EACH (value, server->flags[*flag])
			uf_invocation_add_flag(call, uf_flag_name(*flag), *value);
	}
	return true;
}

static void drop(struct uf_job *job)
{
	if (job->exchange)
		job->exchange->release = NULL;
	uf_child_stop(&job->child);
	DL_DELETE(job->runner->jobs, job);
	free(job);
}

static void on_release(struct uf_exchange *exchange)
{
	struct uf_job *job = exchange->holder;

	job->exchange = NULL;
	if (!job->order.writes || !job->child.pid)
		drop(job);
}

void uf_runner_submit(struct uf_runner *runner, const struct uf_order *order,
		      struct uf_exchange *exchange)
{
	struct uf_job *job;
	int count;

	DL_COUNT(runner->jobs, job, count);
	if (count >= UF_RUNNING_LIMIT + UF_QUEUE_LIMIT) {
		uf_exchange_send_error(exchange, UF_WEB_UNAVAILABLE,
				       "%d commands are waiting already, which is the limit",
				       UF_QUEUE_LIMIT);
	} else if (!(job = calloc(1, sizeof(*job)))) {
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "out of memory");
	} else {
		*job = (struct uf_job){ .runner = runner, .exchange = exchange, .order = *order };
		DL_APPEND(runner->jobs, job);
		exchange->holder = job;
		exchange->release = on_release;
	}
}

/* By edges, since a pipe that has been closed stays readable. */
static int watch(const struct uf_runner *runner, int fd, struct uf_error *err)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	return epoll_ctl(runner->epoll_fd, EPOLL_CTL_ADD, fd, &event) ? uf_fail(err, -EIO, "%m")
								      : 0;
}

static bool start(struct uf_job *job, int64_t now_ms)
{
	char **argv = uf_invocation_argv(&job->order.call, job->runner->path);
	struct uf_error err;
	int rc = !argv ? uf_no_memory(&err)
		       : uf_child_start(&job->child, argv, environ, false, &err)
				 ?: watch(job->runner, job->child.out.fd, &err)
				    ?: watch(job->runner, job->child.errors.fd, &err);

	job->deadline_ms = now_ms + UF_CHILD_PATIENCE_MS;
	return !rc || uf_exchange_refuse(job->exchange, UF_WEB_SERVER_ERROR, "cannot run %s: %s",
					 job->order.call.command, err.text);
}

/* The lines are as terminal.c writes them. */
static void sort_lines(struct uf_arena *arena, char *text, struct uf_result *result)
{
	struct uf_lines lines = { .rest = text };
	struct uf_strings errors = { 0 };
	char *line, clean[LINE_SIZE];

	while (text && (line = uf_lines_next(&lines))) {
		char *help = strstr(line, " (see '");

		if (help && strstr(help, "--help')"))
			*help = '\0';
		uf_text_clean_into(clean, sizeof(clean), line, strlen(line));

		const char *error = uf_after(clean, "error: ");
		const char *warning = uf_after(clean, "warning: ");
		struct uf_strings *list = error	    ? &errors
					  : warning ? &result->warnings
						    : &result->notes;

		if (list->n < MOST_LINES)
			uf_problems_add(arena, list, error ?: warning ?: clean);
	}
	result->error = uf_or(uf_strings_join(arena, errors, "; "), NULL);
}

/* Returns whether the job is over. */
static bool check(struct uf_job *job, int64_t now_ms)
{
	struct uf_exchange *exchange = job->exchange;
	struct uf_child *child = &job->child;
	struct uf_error err;
	int rc = uf_child_check(child, UF_OUTPUT_LIMIT, &err);

	if (rc == -EAGAIN && now_ms < job->deadline_ms)
		return false;
	if (!exchange)
		return true;

	const char *command = job->order.call.command;
	struct uf_result result = { WEXITSTATUS(child->status), .output = &child->out.got };

	if (rc == -EAGAIN) {
		uf_exchange_send_error(exchange, UF_WEB_TIMEOUT,
				       "%s was stopped at the limit of %d s", command,
				       (int)(UF_CHILD_PATIENCE_MS / UF_SECOND));
	} else if ((rc && rc != -EIO) || !WIFEXITED(child->status)) {
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "%s %s", command, err.text);
	} else {
		sort_lines(&exchange->arena, child->errors.got.bytes, &result);
		job->order.on_end(exchange, &result, job->order.context);
	}
	return true;
}

int64_t uf_runner_run(struct uf_runner *runner, int64_t now_ms)
{
	struct uf_job *job, *next;
	int64_t due_ms = UF_NEVER;
	size_t running = 0;

	/* They start in their order, so those that run come first. */
	DL_FOREACH_SAFE (runner->jobs, job, next) {
		if (running == UF_RUNNING_LIMIT)
			break;
		if (job->child.pid ? check(job, now_ms) : !start(job, now_ms)) {
			drop(job);
			continue;
		}
		running++;
		due_ms = MIN(due_ms, job->deadline_ms);
	}
	return due_ms;
}

void uf_runner_close(struct uf_runner *runner)
{
	int64_t end_ms = uf_monotonic_ms() + LAST_GRACE_MS;

	while (uf_runner_run(runner, uf_monotonic_ms()) != UF_NEVER && uf_monotonic_ms() < end_ms)
		poll(NULL, 0, LAST_TICK_MS);
	while (runner->jobs)
		drop(runner->jobs);
}
