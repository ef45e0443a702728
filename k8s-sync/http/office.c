#include "k8s-sync/http/office.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/thread.h"

enum { RETRY_MS = 20, REST_FACTOR = 4, LONGEST_REST_MS = 2000, KEEP_MS = 1000 };

enum stage { FREE, QUEUED, RUNNING, ANSWERED };

/* While it is running, the office's thread reads it without the lock. */
struct job {
	enum stage stage;
	uint64_t number; /* The request's. */
	const struct uf_office_route *route;
	struct uf_arena arena;
	struct uf_pairs arguments;
	int64_t due_ms; /* Of the next attempt, or when an answer that nobody took is dropped. */
	int64_t deadline_ms;
	unsigned int status;
	char *text; /* NULL if memory ran out. */
};

struct uf_office {
	const struct uf_office_route *routes;
	void *context;
	pthread_t thread;
	int bell;
	int64_t rested_ms; /* The thread's own. */

	pthread_mutex_t lock; /* Guards what follows, and is never held during an attempt. */
	struct uf_daemon_names names;
	struct job jobs[UF_OFFICE_QUEUE];
	bool stop;
};

#define EACH_JOB(job, office) \
	for (struct job *job = (office)->jobs; job < (office)->jobs + UF_OFFICE_QUEUE; job++)

static void drop(struct job *job)
{
	uf_arena_free(&job->arena);
	free(job->text);
	*job = (struct job){ 0 };
}

/* Answering */

void uf_query_add_json(struct uf_query *query, cJSON *item)
{
	char *text = cJSON_PrintUnformatted(item);

	if (text)
		fprintf(query->body, "%s%s", query->n_items++ ? ",\n" : "", text);
	query->arena.failed |= !text;
	cJSON_free(text);
	cJSON_Delete(item);
}

void uf_query_add(struct uf_query *query, const struct uf_schema *schema, const void *item)
{
	uf_query_add_json(query,
			  query->arena.failed ? NULL : uf_encode(schema, item, UF_ENCODE_PLAIN));
}

/* Sets '*text' only if the result is 0. */
static int attempt(const struct job *job, struct uf_query *query, char **text)
{
	const char *wanted = uf_or(uf_pairs_get(job->arguments, "fabric"), query->fabric);
	char *written = NULL;
	size_t size;

	query->body = open_memstream(&written, &size);
	if (!query->body)
		return -ENOMEM;
	fputs("{\"items\":[", query->body);

	int rc = uf_same(wanted, query->fabric) ? job->route->answer(query) : 0;
	bool whole = fputs("]}\n", query->body) >= 0 && !ferror(query->body);

	if (fclose(query->body) || !whole || !written || query->arena.failed)
		rc = -ENOMEM;
	uf_arena_free(&query->arena);
	if (rc < 0)
		free(written);
	else
		*text = written;
	return rc;
}

static char *error_text(const char *why)
{
	cJSON *json = cJSON_CreateObject();
	char *text =
		cJSON_AddStringToObject(json, "error", why) ? cJSON_PrintUnformatted(json) : NULL;

	cJSON_Delete(json);
	return text;
}

static unsigned int status_of(int rc)
{
	switch (rc) {
	case 0:
		return UF_HTTP_OK;
	case -EINVAL:
		return UF_HTTP_BAD_REQUEST;
	case -ENOENT:
		return UF_HTTP_NOT_FOUND;
	case -EBUSY:
	case -EAGAIN:
		return UF_HTTP_UNAVAILABLE;
	default:
		return UF_HTTP_SERVER_ERROR;
	}
}

/* Called and returns with the lock held. */
static void work_on(struct uf_office *office, struct job *job)
{
	struct uf_daemon_names names = office->names;
	char *text = NULL;
	struct uf_query query = { office->context, names.fabric, names.daemon,
				  .arguments = job->arguments };
	int64_t began_ms = uf_monotonic_ms();

	job->stage = RUNNING;
	pthread_mutex_unlock(&office->lock);

	int rc = attempt(job, &query, &text);
	int64_t now_ms = uf_monotonic_ms();
	bool again = rc == -EBUSY;

	if (rc < 0 && rc != -ENOMEM)
		text = error_text(query.err.text);
	office->rested_ms = now_ms + MIN(REST_FACTOR * (now_ms - began_ms), LONGEST_REST_MS);
	pthread_mutex_lock(&office->lock);
	free(job->text);
	job->text = text;
	job->status = status_of(rc);
	job->stage = again ? QUEUED : ANSWERED;
	job->due_ms = now_ms + (again ? RETRY_MS : KEEP_MS);
}

/* Returns the job to work on. If there is none, it sets when to look again. */
static struct job *next_job(struct uf_office *office, int64_t now_ms, int64_t *wake_ms)
{
	struct job *next = NULL;

	*wake_ms = UF_NEVER;
	EACH_JOB (job, office) {
		if ((job->stage == ANSWERED && now_ms >= job->due_ms) ||
		    (job->stage == QUEUED && now_ms >= job->deadline_ms + KEEP_MS))
			drop(job);
		if (job->stage == ANSWERED)
			*wake_ms = MIN(*wake_ms, job->due_ms);
		if (job->stage == QUEUED && (!next || job->due_ms < next->due_ms))
			next = job;
	}
	if (!next)
		return NULL;

	int64_t start_ms = MAX(next->due_ms, office->rested_ms);

	*wake_ms = MIN(*wake_ms, start_ms);
	return now_ms >= start_ms ? next : NULL;
}

static void *run(void *context)
{
	struct uf_office *office = context;

	pthread_mutex_lock(&office->lock);
	while (!office->stop) {
		int64_t now_ms = uf_monotonic_ms(), wake_ms;
		struct job *job = next_job(office, now_ms, &wake_ms);
		eventfd_t rings;

		if (job) {
			work_on(office, job);
			continue;
		}
		pthread_mutex_unlock(&office->lock);
		poll(&(struct pollfd){ .fd = office->bell, .events = POLLIN }, 1,
		     wake_ms == UF_NEVER ? -1 : (int)(wake_ms - now_ms));
		eventfd_read(office->bell, &rings);
		pthread_mutex_lock(&office->lock);
	}
	pthread_mutex_unlock(&office->lock);
	return NULL;
}

/* The server's side, under the lock */

static unsigned int refuse_crowd(FILE *body)
{
	return uf_http_refuse(body, UF_HTTP_UNAVAILABLE, "too many are asking: try again");
}

static unsigned int enqueue(struct uf_office *office, struct job *job,
			    const struct uf_office_route *route,
			    const struct uf_http_request *request, FILE *body)
{
	int64_t now_ms = uf_monotonic_ms();

	*job = (struct job){ QUEUED, request->number, route, .due_ms = now_ms,
			     .deadline_ms = now_ms + UF_OFFICE_PATIENCE_MS };
	UF_EACH (pair, request->query)
		UF_APPEND(
			&job->arena, &job->arguments,
			{ uf_strdup(&job->arena, pair->key), uf_strdup(&job->arena, pair->value) });
	if (job->arena.failed) {
		drop(job);
		return uf_http_refuse(body, UF_HTTP_SERVER_ERROR, "out of memory");
	}
	eventfd_write(office->bell, 1);
	return UF_HTTP_LATER;
}

/* One that has waited in vain holds the reason of its last attempt, if it had any. */
static unsigned int collect(struct job *job, FILE *body)
{
	unsigned int status = job->status;

	if (job->stage == RUNNING || (job->stage == QUEUED && uf_monotonic_ms() < job->deadline_ms))
		return UF_HTTP_LATER;
	if (job->text)
		fputs(job->text, body);
	else if (status)
		status = uf_http_refuse(body, UF_HTTP_SERVER_ERROR, "out of memory");
	else
		status = refuse_crowd(body);
	drop(job);
	return status;
}

unsigned int uf_office_serve(struct uf_office *office, const char *name,
			     const struct uf_http_request *request, struct uf_http_reply *reply)
{
	const struct uf_office_route *route = office->routes;
	struct job *own = NULL, *vacant = NULL;

	while (route->name && !uf_same(route->name, name))
		route++;
	if (!route->name)
		return 0;
	pthread_mutex_lock(&office->lock);
	EACH_JOB (job, office) {
		if (job->stage == FREE)
			vacant = job;
		else if (job->number == request->number)
			own = job;
	}

	unsigned int status = own      ? collect(own, reply->body)
			      : vacant ? enqueue(office, vacant, route, request, reply->body)
				       : refuse_crowd(reply->body);

	pthread_mutex_unlock(&office->lock);
	return status;
}

/* The owner's side */

void uf_office_set_names(struct uf_office *office, const struct uf_daemon_names *names)
{
	pthread_mutex_lock(&office->lock);
	office->names = *names;
	pthread_mutex_unlock(&office->lock);
}

/* The server's thread could start this one only when it is needed, but would pass on its low
 * priority, and an answer may hold a lock that OpenSM waits for. */
int uf_office_open(const struct uf_office_route *routes, void *context, struct uf_office **result,
		   struct uf_error *err)
{
	struct uf_office *office = malloc(sizeof(*office));

	if (!office)
		return uf_no_memory(err);
	*office =
		(struct uf_office){ routes, context, .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				    .lock = PTHREAD_MUTEX_INITIALIZER };

	int rc = office->bell < 0 ? -errno
				  : uf_thread_start(&office->thread, "unifabric-api", run, office);

	if (rc == 0) {
		*result = office;
		return 0;
	}
	if (office->bell >= 0)
		close(office->bell);
	free(office);
	return uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
}

void uf_office_close(struct uf_office *office)
{
	if (!office)
		return;
	pthread_mutex_lock(&office->lock);
	office->stop = true;
	pthread_mutex_unlock(&office->lock);
	eventfd_write(office->bell, 1);
	pthread_join(office->thread, NULL);
	EACH_JOB (job, office)
		drop(job);
	close(office->bell);
	free(office);
}
