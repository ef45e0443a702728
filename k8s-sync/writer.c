#include "k8s-sync/writer.h"

#include <bsd/string.h>
#include <utlist.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"

/* The API server gains little from more streams than this. */
enum { MOST_IN_FLIGHT = 16 };
/* With more failing jobs than this in a queue, the cause is taken to be one that they share, such
 * as a missing role or a webhook. They then get no more streams than this, and back off together.
 */
enum { MOST_FAILING = MOST_IN_FLIGHT / 2 };
/* Paced writes: so many at once, and then one in each interval. */
enum { PACE_BURST = 8, PACE_MS = 3000 };
/* The server answers an urgent write before it has told those who watch. */
enum { TELLING_MS = 30 };
/* An urgent write that takes longer than this is stuck, and bulk waits for it no more. */
enum { STUCK_MS = 500 };
#define LONGEST_PAUSE_MS (5 * UF_SECOND)
#define LONGEST_RETRY_MS (10 * UF_SECOND)

const struct uf_histogram_metric uf_label_delay_metric = {
	{ "unifabric_cluster_label_delay_seconds",
	  "Time from when this process learnt of a change until the Node's labels showed it." },
	{ 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30 },
};

struct uf_job {
	struct uf_job *prev, *next;
	struct uf_job **list; /* The one it is in, or NULL while it is on the wire. */
	struct uf_queue *queue;
	struct uf_call *call;
	bool urgent, failing, resting;
	bool sent_urgently, sent_as_retry;
	bool asked_again; /* Since its last request was sent. */
	int64_t event_ms;
	struct uf_backoff backoff;
	uint64_t sent, done; /* Digests of the last request, and of the last that succeeded. */
	char deleting[40];   /* A UID. */
	char name[];
};

static void unlist(struct uf_job *job)
{
	if (!job->list)
		return;
	job->queue->n_resting -= job->resting;
	job->resting = false;
	DL_DELETE(*job->list, job);
	job->list = NULL;
}

/* The newest urgent job is first, so that a label follows its host's status at once, and does not
 * wait for those of all the other hosts that failed with it. */
static void enlist(struct uf_job *job, struct uf_job **list)
{
	if (job->list == list)
		return;
	unlist(job);
	job->list = list;
	if (list == &job->queue->writer->urgent)
		DL_PREPEND(*list, job);
	else
		DL_APPEND(*list, job);
}

static void make_ready(struct uf_job *job)
{
	struct uf_writer *writer = job->queue->writer;

	if (job->failing)
		enlist(job,
		       job->queue->n_failing > MOST_FAILING ? &writer->doubtful : &writer->bulk);
	else
		enlist(job, job->urgent ? &writer->urgent : &writer->bulk);
}

static void set_failing(struct uf_job *job, bool failing)
{
	job->queue->n_failing += failing - job->failing;
	job->failing = failing;
}

static void wait_until(struct uf_job *job, int64_t due_ms)
{
	struct uf_writer *writer = job->queue->writer;

	job->backoff.due_ms = due_ms;
	writer->retry_ms = writer->waiting ? MIN(writer->retry_ms, due_ms) : due_ms;
	enlist(job, &writer->waiting);
}

static void make_wait(struct uf_job *job)
{
	uf_backoff_fail(&job->backoff, LONGEST_RETRY_MS, uf_monotonic_ms());
	wait_until(job, job->backoff.due_ms);
}

static void count_in_flight(const struct uf_job *job, int change)
{
	struct uf_writer *writer = job->queue->writer;

	writer->in_flight += change;
	writer->retries_in_flight += job->sent_as_retry ? change : 0;
	if (!job->sent_urgently)
		return;
	writer->urgent_in_flight += change;
	if (change > 0)
		writer->bulk_ms = uf_monotonic_ms() + STUCK_MS;
	else if (!writer->urgent_in_flight)
		writer->bulk_ms = uf_monotonic_ms() + TELLING_MS;
}

static void free_job(struct uf_job *job)
{
	unlist(job);
	set_failing(job, false);
	if (job->call)
		count_in_flight(job, -1);
	uf_call_cancel(job->call);
	uf_map_remove(&job->queue->jobs, job->name);
	free(job);
}

void uf_queue_add(struct uf_queue *queue, const char *name, bool urgent)
{
	struct uf_job *job = uf_map_get(&queue->jobs, name);

	if (!job) {
		size_t size = strlen(name) + 1;

		job = uf_map_make(&queue->jobs, name, sizeof(*job) + size);
		if (!job) {
			queue->overflowed = true;
			return;
		}
		job->queue = queue;
		memcpy(job->name, name, size);
	}
	if (!job->event_ms || (urgent && !job->urgent))
		job->event_ms = queue->writer->event_ms ?: uf_monotonic_ms();
	job->urgent |= urgent;
	job->asked_again = true;
	if (!job->call)
		make_ready(job);
}

void uf_queue_all(struct uf_queue *queue)
{
	UF_MAP_EACH (each, &queue->cache->objects)
		uf_queue_add(queue, each->key, false);
}

int64_t uf_queue_event_ms(const struct uf_queue *queue, const char *name)
{
	const struct uf_job *job = uf_map_get(&queue->jobs, name);

	return job ? job->event_ms : 0;
}

size_t uf_queue_backlog(const struct uf_queue *queue)
{
	return uf_map_count(&queue->jobs) - queue->n_failing - queue->n_resting;
}

size_t uf_queue_pending(const struct uf_queue *queue, const struct uf_error **problem)
{
	if (queue->n_failing)
		*problem = &queue->problem;
	return uf_map_count(&queue->jobs);
}

void uf_queue_clear(struct uf_queue *queue)
{
	UF_MAP_EACH (each, &queue->jobs)
		free_job(each->value);
	queue->overflowed = false;
}

/* Requests that were in flight together count as one failure. */
static void back_off(struct uf_backoff *pause)
{
	int64_t now_ms = uf_monotonic_ms();

	if (now_ms >= pause->due_ms)
		uf_backoff_fail(pause, LONGEST_PAUSE_MS, now_ms);
}

/* The cause is in the queue's 'problem'. One line stands for all objects that fail alike. */
static void fail_job(struct uf_job *job, long status)
{
	struct uf_queue *queue = job->queue;

	if (queue->logged_status != status + 1)
		uf_log(UF_LOG_WARNING, "writing %s %s: %s", queue->cache->listing.kind->name,
		       job->name, queue->problem.text);
	queue->logged_status = status + 1;
	set_failing(job, true);
	make_wait(job);
	if (queue->n_failing > MOST_FAILING)
		back_off(&queue->writer->doubt);
}

static void time_label(struct uf_job *job)
{
	struct uf_label_delays *delays = &job->queue->writer->label_delays;

	if (job->queue->cache->listing.kind != &uf_node_kind || !job->event_ms)
		return;
	/* One that turned urgent on the wire has yet to be written. */
	if (job->urgent && !job->sent_urgently && !job->sent_as_retry)
		return;
	uf_histogram_observe(&uf_label_delay_metric,
			     job->urgent ? &delays->withdrawals : &delays->others,
			     (double)(uf_monotonic_ms() - job->event_ms) / UF_SECOND);
	job->event_ms = 0;
}

static void succeed(struct uf_job *job, const struct uf_reply *reply)
{
	struct uf_queue *queue = job->queue;

	time_label(job);
	queue->writer->written++;
	queue->writer->pause.delay_ms = 0;
	if (job->failing)
		queue->writer->doubt = (struct uf_backoff){ 0 };
	job->done = job->sent;
	set_failing(job, false);
	if (queue->logged_status && !queue->n_failing) {
		uf_log(UF_LOG_INFO, "writing %s works again", queue->cache->listing.kind->plural);
		queue->logged_status = 0;
	}
	make_ready(job);
	if (*job->deleting)
		uf_cache_note_deleted(queue->cache, job->name, job->deleting);
	else
		uf_cache_note_written(queue->cache, reply->json);
}

static void on_reply(void *context, const struct uf_reply *reply)
{
	struct uf_job *job = context;
	struct uf_queue *queue = job->queue;
	struct uf_writer *writer = queue->writer;
	long status = reply->status;

	job->call = NULL;
	count_in_flight(job, -1);
	if (uf_reply_ok(reply)) {
		succeed(job, reply);
		return;
	}
	/* The cache was behind. When the watch has caught up, the job is asked for again. */
	if (status == 409 || (status == 404 && reply->json && job->backoff.delay_ms < UF_SECOND)) {
		if (job->asked_again)
			make_ready(job);
		else
			make_wait(job);
		return;
	}
	uf_kind_explain(queue->cache->listing.kind, writer->client, reply, &queue->problem);
	fail_job(job, status);
	if (!status || status == 429 || status == 503 || (status >= 500 && reply->retry_after_ms)) {
		int64_t asked_ms = uf_monotonic_ms() + MIN(reply->retry_after_ms, UF_MINUTE);

		back_off(&writer->pause);
		writer->pause.due_ms = MAX(writer->pause.due_ms, asked_ms);
	}
}

static void send_write(struct uf_job *job, struct uf_write *write, const char *body)
{
	struct uf_queue *queue = job->queue;
	const struct uf_kind *kind = queue->cache->listing.kind;
	const char *path = uf_kind_path(&write->arena, kind, queue->cache->listing.namespace,
					uf_same(write->method, "POST") ? NULL : job->name);
	struct uf_request request = {
		.method = write->method,
		.path = write->arena.failed
				? NULL
				: uf_sprintf(&write->arena, "%s%s", path, write->suffix),
		.accept = kind->metadata_only ? UF_ACCEPT_METADATA("") : NULL,
		.content_type = write->content_type,
		.body = body,
		.on_reply = on_reply,
		.context = job,
	};

	job->sent = body ? uf_text_digest(body) : 0;
	if (body && job->sent == job->done && !job->asked_again) {
		/* Sending it again at once would never end. */
		job->done = 0;
		uf_error_set(&queue->problem,
			     "the write succeeded, but the object does not show it: "
			     "something else may own or change these fields");
		fail_job(job, 200);
		return;
	}
	job->call = body && request.path ? uf_client_send(queue->writer->client, &request) : NULL;
	if (!job->call) {
		uf_error_set(&queue->problem, "out of memory");
		fail_job(job, 0);
		return;
	}
	job->asked_again = false;
	strlcpy(job->deleting, uf_or(write->uid, ""), sizeof(job->deleting));
	job->sent_urgently = job->urgent && !job->failing;
	job->sent_as_retry = job->failing;
	count_in_flight(job, 1);
	uf_log(UF_LOG_DEBUG, "%s %s", request.method, request.path);
}

/* Returns whether the write may go now, and if not has the job wait. Retries have a backoff. */
static bool keep_pace(struct uf_job *job, const void *stored, const struct uf_write *write,
		      int64_t now_ms)
{
	if (!write->paced || !stored || job->failing)
		return true;

	int64_t *rested_ms = uf_cache_pace(stored); /* When a whole burst is allowed again. */
	int64_t due_ms = *rested_ms - (PACE_BURST - 1) * PACE_MS;

	if (now_ms < due_ms && !write->pressing) {
		wait_until(job, due_ms);
		job->resting = true;
		job->queue->writer->finished++;
		job->queue->n_resting++;
		return false;
	}
	*rested_ms = MIN(MAX(*rested_ms, now_ms) + PACE_MS, now_ms + PACE_BURST * PACE_MS);
	return true;
}

/* 'job' is in no list. */
static void run_job(struct uf_job *job, int64_t now_ms)
{
	struct uf_queue *queue = job->queue;
	const void *stored = uf_cache_get(queue->cache, job->name);
	struct uf_write write = { 0 };

	if (queue->cache->optional && !queue->cache->current) {
		make_wait(job);
		return;
	}
	queue->plan(queue->context, job->name, stored, &write);
	if (!write.method && !write.arena.failed) {
		queue->writer->finished++;
		free_job(job);
	} else if (keep_pace(job, stored, &write, now_ms)) {
		char *body = cJSON_PrintUnformatted(write.body);

		send_write(job, &write, body);
		cJSON_free(body);
	}
	cJSON_Delete(write.body);
	uf_arena_free(&write.arena);
}

static void wake_waiting(struct uf_writer *writer, int64_t now_ms)
{
	struct uf_job *job, *next;

	writer->retry_ms = UF_NEVER;
	DL_FOREACH_SAFE (writer->waiting, job, next) {
		if (now_ms >= job->backoff.due_ms)
			make_ready(job);
		else
			writer->retry_ms = MIN(writer->retry_ms, job->backoff.due_ms);
	}
}

/* The server works on all that it is sent at once, so bulk would slow what is urgent. */
static struct uf_job **next_list(struct uf_writer *writer, int64_t now_ms)
{
	if (writer->in_flight >= MOST_IN_FLIGHT)
		return NULL;
	if (writer->urgent)
		return &writer->urgent;
	if (now_ms < writer->bulk_ms)
		return NULL;
	if (writer->doubtful && writer->retries_in_flight < MOST_FAILING &&
	    now_ms >= writer->doubt.due_ms)
		return &writer->doubtful;
	return writer->bulk ? &writer->bulk : NULL;
}

/* If the time has come, the list waits only for a reply. */
static int64_t wake_for(const struct uf_job *list, int64_t due_ms, int64_t now_ms)
{
	return list && now_ms < due_ms ? due_ms : UF_NEVER;
}

int64_t uf_writer_run(struct uf_writer *writer, int64_t now_ms)
{
	if (now_ms < writer->pause.due_ms)
		return writer->pause.due_ms;
	if (now_ms >= writer->retry_ms)
		wake_waiting(writer, now_ms);
	for (struct uf_job **list; (list = next_list(writer, now_ms));) {
		struct uf_job *job = *list;

		DL_DELETE(*list, job);
		job->list = NULL;
		run_job(job, now_ms);
	}

	int64_t doubtful_ms = MAX(writer->bulk_ms, writer->doubt.due_ms);

	return MIN(writer->waiting ? writer->retry_ms : UF_NEVER,
		   MIN(wake_for(writer->bulk, writer->bulk_ms, now_ms),
		       wake_for(writer->doubtful, doubtful_ms, now_ms)));
}
