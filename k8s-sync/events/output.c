#include "k8s-sync/events/output.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"

/* A connection that has been idle for so long is closed. */
#define IDLE_MS UF_MINUTE

enum { LOOK_AGAIN_MS = 2 };

struct settings {
	struct uf_arena arena;
	struct uf_destination to;
};

struct uf_output {
	struct uf_arena arena;
	const struct uf_channel *channel;
	const char *cluster, *title;
	_Atomic int64_t stop_ms;

	/* The callers': */
	enum uf_severity severity;
	pthread_t thread;
	int wake_fd; /* -1 until there is a thread. */
	struct uf_log_memory no_thread;

	/* The thread's: */
	struct settings *settings; /* NULL: disabled. */
	void *connection;
	int64_t used_ms;
	struct uf_log_memory fault, refusal;

	pthread_mutex_t lock; /* Never held while anything is sent or logged. */
	struct uf_backlog backlog;
	struct settings *next_settings;
	bool reconfigured, failing;
	bool overflowing;	 /* That was logged, and the backlog has not been empty since. */
	uint64_t dropped_before; /* The count when the overflow began. */

	/* Held while the thread logs, since the log may be gone once it is abandoned. */
	pthread_mutex_t life;
	bool ended, abandoned;
};

static void free_settings(struct settings *settings)
{
	if (settings)
		uf_arena_free(&settings->arena);
}

static struct settings *new_settings(const struct uf_destination *to)
{
	struct uf_arena arena = { 0 };
	struct settings *settings = UF_NEW(&arena, struct settings, 1);

#define COPY(member) .member = uf_strdup(&arena, to->member)
	struct uf_destination copy = {
		COPY(program),	 COPY(host),   COPY(cluster),	COPY(kubeconfig), COPY(context),
		COPY(namespace), COPY(path),   COPY(facility),	COPY(url),	  COPY(token_file),
		COPY(ca_file),	 COPY(target), COPY(community),
	};
#undef COPY

	if (!settings || arena.failed) {
		uf_arena_free(&arena);
		return NULL;
	}
	*settings = (struct settings){ arena, copy };
	return settings;
}

static void free_output(struct uf_output *output)
{
	uf_backlog_clear(&output->backlog);
	free_settings(output->settings);
	free_settings(output->next_settings);
	if (output->wake_fd >= 0)
		close(output->wake_fd);
	pthread_mutex_destroy(&output->lock);
	pthread_mutex_destroy(&output->life);
	uf_arena_free(&output->arena);
}

static void disconnect(struct uf_output *output)
{
	if (output->connection)
		output->channel->disconnect(output->connection);
	output->connection = NULL;
}

static void adopt_settings(struct uf_output *output)
{
	pthread_mutex_lock(&output->lock);

	bool reconfigured = output->reconfigured;
	struct settings *next = output->next_settings;

	if (reconfigured && !next)
		uf_backlog_clear(&output->backlog);
	if (reconfigured)
		output->backlog.retry = (struct uf_backoff){ 0 };
	output->next_settings = NULL;
	output->reconfigured = false;
	pthread_mutex_unlock(&output->lock);
	if (!reconfigured)
		return;
	disconnect(output);
	free_settings(output->settings);
	output->settings = next;
}

static void log_result(struct uf_output *output, int rc, const struct uf_error *err, uint64_t lost)
{
	if (rc == -EBADMSG)
		uf_log_news(&output->refusal, UF_LOG_WARNING, "%s: an event is dropped: %s",
			    output->title, err->text);
	else if (rc < 0 && output->stop_ms == UF_NEVER)
		uf_log_news(&output->fault, UF_LOG_WARNING, "%s: %s; its events wait",
			    output->title, err->text);
	else if (!rc && uf_log_forget(&output->fault))
		uf_log(UF_LOG_INFO, "%s works again", output->title);
	if (lost)
		uf_log(UF_LOG_INFO, "%s has caught up, and dropped %" PRIu64 " events on the way",
		       output->title, lost);
}

/* Returns false if the event is to be tried again. */
static bool deliver(struct uf_output *output, const struct uf_event *event)
{
	struct uf_attempt attempt = { .to = &output->settings->to,
				      .event = event,
				      .connection = &output->connection,
				      .wake_fd = output->wake_fd,
				      .deadline_ms = uf_monotonic_ms() + UF_SEND_TIMEOUT_MS,
				      .stop_ms = &output->stop_ms };
	struct uf_error err;
	uint64_t lost = 0;
	int rc = output->channel->send(&attempt, &err);
	bool done = !rc || rc == -EBADMSG;

	uf_arena_free(&attempt.arena);
	output->used_ms = uf_monotonic_ms();

	pthread_mutex_lock(&output->lock);
	if (!rc)
		uf_backlog_sent(&output->backlog);
	else if (done)
		uf_backlog_refused(&output->backlog);
	else
		uf_backlog_failed(&output->backlog, attempt.retry_after_ms, output->used_ms);
	output->failing = rc < 0;
	if (output->overflowing && !uf_backlog_length(&output->backlog)) {
		lost = output->backlog.dropped - output->dropped_before;
		output->overflowing = false;
	}
	pthread_mutex_unlock(&output->lock);

	pthread_mutex_lock(&output->life);
	if (!output->abandoned)
		log_result(output, rc, &err, lost);
	pthread_mutex_unlock(&output->life);
	return done;
}

static void rest(struct uf_output *output, int64_t due_ms, int64_t now_ms)
{
	if (now_ms >= output->used_ms + IDLE_MS)
		disconnect(output);
	if (output->connection)
		due_ms = MIN(due_ms, output->used_ms + IDLE_MS);
	poll(&(struct pollfd){ .fd = output->wake_fd, .events = POLLIN }, 1,
	     due_ms == UF_NEVER ? -1 : (int)(due_ms - now_ms));
}

/* Returns false when it is time to end. */
static bool step(struct uf_output *output)
{
	const struct uf_event *event = NULL;
	eventfd_t count;

	eventfd_read(output->wake_fd, &count);
	adopt_settings(output);

	pthread_mutex_lock(&output->lock);

	int64_t now_ms = uf_monotonic_ms(), stop_ms = output->stop_ms, due_ms = UF_NEVER;
	bool stopping = stop_ms != UF_NEVER, outdated = output->reconfigured;

	if (stopping)
		uf_backlog_hurry(&output->backlog);
	if (output->settings && !outdated && now_ms < stop_ms) {
		due_ms = uf_backlog_due(&output->backlog);
		event = uf_backlog_take(&output->backlog, now_ms);
	}
	pthread_mutex_unlock(&output->lock);

	if (outdated)
		return true;
	if (event)
		return deliver(output, event) || !stopping;
	if (!stopping)
		rest(output, due_ms, now_ms);
	return !stopping;
}

static void *work(void *context)
{
	struct uf_output *output = context;

	while (step(output))
		continue;
	disconnect(output);

	pthread_mutex_lock(&output->life);

	bool abandoned = output->abandoned;

	output->ended = true;
	pthread_mutex_unlock(&output->life);
	if (abandoned)
		free_output(output);
	return NULL;
}

static void wake(struct uf_output *output)
{
	if (output->wake_fd >= 0)
		eventfd_write(output->wake_fd, 1);
}

/* If this fails, the events wait for the next one. */
static void start_thread(struct uf_output *output)
{
	char name[16];

	snprintf(name, sizeof(name), "uf-%s", output->channel->name);
	output->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	int rc =
		output->wake_fd < 0 ? -errno : uf_thread_start(&output->thread, name, work, output);

	if (!rc)
		return;
	if (output->wake_fd >= 0)
		close(output->wake_fd);
	output->wake_fd = -1;
	uf_log_news(&output->no_thread, UF_LOG_WARNING, "%s: cannot start a thread: %s",
		    output->title, strerror(-rc));
}

struct uf_output *uf_output_new(const struct uf_channel *channel, const char *cluster)
{
	struct uf_arena arena = { 0 };
	struct uf_output *output = UF_NEW(&arena, struct uf_output, 1);
	const char *copy = uf_strdup(&arena, cluster);
	const char *title = uf_sprintf(&arena, "outputs.%s%s%s", channel->name,
				       cluster ? " of " : "", uf_or(cluster, ""));

	if (!output || arena.failed) {
		uf_arena_free(&arena);
		return NULL;
	}
	*output = (struct uf_output){ .arena = arena,
				      .channel = channel,
				      .cluster = copy,
				      .title = title,
				      .stop_ms = UF_NEVER,
				      .wake_fd = -1,
				      .lock = PTHREAD_MUTEX_INITIALIZER,
				      .backlog.pace = channel->pace,
				      .life = PTHREAD_MUTEX_INITIALIZER };
	return output;
}

static void hand_over(struct uf_output *output, enum uf_severity severity,
		      struct settings *settings)
{
	output->severity = severity;
	pthread_mutex_lock(&output->lock);
	free_settings(output->next_settings);
	output->next_settings = settings;
	output->reconfigured = true;
	pthread_mutex_unlock(&output->lock);
	wake(output);
}

int uf_output_configure(struct uf_output *output, enum uf_severity severity,
			const struct uf_destination *to)
{
	struct settings *settings = new_settings(to);

	if (!settings)
		return -ENOMEM;
	hand_over(output, severity, settings);
	return 0;
}

void uf_output_disable(struct uf_output *output)
{
	hand_over(output, 0, NULL);
}

void uf_output_offer(struct uf_output *output, struct uf_notice *notice)
{
	const struct uf_event *event = &notice->event;

	if (!output->severity || event->severity < output->severity ||
	    (output->cluster && event->cluster && !uf_same(output->cluster, event->cluster)))
		return;

	pthread_mutex_lock(&output->lock);

	uint64_t dropped = output->backlog.dropped;

	uf_backlog_add(&output->backlog, notice, uf_monotonic_ms());

	bool news = output->backlog.dropped > dropped && !output->overflowing;

	if (news) {
		output->overflowing = true;
		output->dropped_before = dropped;
	}
	pthread_mutex_unlock(&output->lock);

	if (news)
		uf_log(UF_LOG_WARNING, "%s has no room for more events, and drops the least severe",
		       output->title);
	if (output->wake_fd < 0)
		start_thread(output);
	wake(output);
}

struct uf_output_status uf_output_status(struct uf_output *output)
{
	pthread_mutex_lock(&output->lock);

	struct uf_output_status status = { .channel = output->channel,
					   .cluster = output->cluster,
					   .enabled = output->severity,
					   .failing = output->failing,
					   .queued = uf_backlog_length(&output->backlog),
					   .sent = output->backlog.sent,
					   .dropped = output->backlog.dropped,
					   .failures = output->backlog.failures };

	pthread_mutex_unlock(&output->lock);
	return status;
}

void uf_output_finish(struct uf_output *output, int64_t stop_ms)
{
	output->stop_ms = stop_ms;
	wake(output);
}

static bool has_ended(struct uf_output *output)
{
	pthread_mutex_lock(&output->life);

	bool ended = output->ended;

	pthread_mutex_unlock(&output->life);
	return ended;
}

void uf_output_close(struct uf_output *output, int64_t latest_ms)
{
	bool started = output->wake_fd >= 0;
	pthread_t thread = output->thread;

	while (started && !has_ended(output) && uf_monotonic_ms() < latest_ms)
		poll(NULL, 0, LOOK_AGAIN_MS);

	struct uf_output_status status = uf_output_status(output);

	if (status.enabled && status.queued)
		uf_log(UF_LOG_WARNING, "%s: stopping with %" PRIu64 " event%s unsent",
		       output->title, status.queued, status.queued == 1 ? "" : "s");

	pthread_mutex_lock(&output->life);

	bool abandoned = output->abandoned = started && !output->ended;

	pthread_mutex_unlock(&output->life);
	if (abandoned) {
		pthread_detach(thread);
		return;
	}
	if (started)
		pthread_join(thread, NULL);
	free_output(output);
}
