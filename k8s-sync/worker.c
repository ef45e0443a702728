#include "k8s-sync/worker.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "common/base/log.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"

enum { REOPEN_MS = 2000, RETRY_MS = 100 };

static void wake(const struct uf_worker *worker)
{
	eventfd_write(worker->setup.wake_fd, 1);
}

/* Under the lock, which is not held for long: a cut costs microseconds. */
static void deliver_cuts(struct uf_worker *worker, struct uf_agent *agent)
{
	const struct uf_cuts *cuts = &worker->crew->cuts;

	worker->lacks_cuts = false;
	while (!worker->has_mail && worker->n_cuts < cuts->n) {
		worker->lacks_cuts = uf_agent_cut(agent, &cuts->items[worker->n_cuts++]) < 0;
		worker->has_mail = worker->lacks_cuts;
	}
}

/* Returns false when it is time to stop. 'agent' may be NULL. */
static bool check_mail(struct uf_worker *worker, struct uf_agent *agent)
{
	struct uf_crew *crew = worker->crew;
	struct uf_report *report = NULL;
	bool deliver = false;
	eventfd_t count;

	eventfd_read(worker->setup.wake_fd, &count);
	pthread_mutex_lock(&crew->lock);
	worker->turned_ms = uf_monotonic_ms();
	if (agent && worker->has_mail) {
		report = crew->report ? uf_report_clone(crew->report) : NULL;
		deliver = !report == !crew->report;
		worker->has_mail = !deliver;
		worker->n_cuts = 0;
	}
	if (deliver)
		uf_agent_offer(agent, uf_subnet_share(crew->subnet), report);
	if (agent)
		deliver_cuts(worker, agent);

	bool stop = worker->stop;

	pthread_mutex_unlock(&crew->lock);
	return !stop;
}

/* Returns whether an offer waits. */
static bool tell(struct uf_worker *worker, struct uf_sync_progress progress)
{
	pthread_mutex_lock(&worker->crew->lock);

	bool has_mail = worker->has_mail;

	if (has_mail && progress.state < UF_SYNC_UNREACHABLE)
		progress.state = UF_SYNC_WORKING;
	progress.listed |= worker->progress.listed;
	progress.published |= worker->progress.published;
	worker->progress = progress;
	pthread_mutex_unlock(&worker->crew->lock);
	return has_mail;
}

/* If memory runs out, the old list stands until the next call. */
static void tell_unresolved(struct uf_worker *worker, struct uf_guid_index now)
{
	struct uf_guid_index old = worker->unresolved;
	size_t size = now.n * sizeof(*now.items);

	if (now.n == old.n && (!old.items || !memcmp(now.items, old.items, size)))
		return;

	struct uf_guid_index copy = { .n = now.n };

	if (size) {
		copy.items = malloc(size);
		if (!copy.items)
			return;
		memcpy(copy.items, now.items, size);
	}
	pthread_mutex_lock(&worker->crew->lock);
	worker->unresolved = copy;
	pthread_mutex_unlock(&worker->crew->lock);
	free(old.items);
}

static void pause_for(const struct uf_worker *worker, int ms)
{
	poll(&(struct pollfd){ .fd = worker->setup.wake_fd, .events = POLLIN }, 1, ms);
}

static struct uf_agent *open_agent(struct uf_worker *worker)
{
	struct uf_sync_progress progress = { .state = UF_SYNC_UNUSABLE };
	struct uf_log_memory logged = { 0 };
	struct uf_agent *agent;

	while (check_mail(worker, NULL)) {
		if (uf_agent_open(&worker->setup, &agent, &progress.why) == 0)
			return agent;
		uf_log_news(&logged, UF_LOG_ERROR, "%s; trying again", progress.why.text);
		tell(worker, progress);
		pause_for(worker, REOPEN_MS);
	}
	return NULL;
}

static void *work(void *context)
{
	struct uf_worker *worker = context;
	struct uf_agent *agent = open_agent(worker);

	while (agent && check_mail(worker, agent)) {
		if (worker->lacks_cuts) { /* It would publish those links as up. */
			pause_for(worker, RETRY_MS);
			continue;
		}

		int64_t timeout_ms = uf_agent_run(agent);

		tell_unresolved(worker, uf_agent_unresolved(agent));
		if (tell(worker, uf_agent_progress(agent)))
			timeout_ms = MIN(timeout_ms, REOPEN_MS);
		uf_agent_wait(agent, worker->setup.wake_fd, timeout_ms);
	}
	uf_agent_close(agent);
	return NULL;
}

int uf_crew_add(struct uf_crew *crew, struct uf_agent_setup setup, struct uf_error *err)
{
	struct uf_worker *worker = malloc(sizeof(*worker));

	if (!worker)
		return uf_no_memory(err);
	setup.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	*worker = (struct uf_worker){
		.crew = crew,
		.setup = setup,
		.has_mail = true,
		.turned_ms = uf_monotonic_ms(),
		.progress.state = UF_SYNC_WORKING,
	};

	/* Locked, so that no offer falls between the thread's first look and its listing. */
	pthread_mutex_lock(&crew->lock);

	int rc = worker->setup.wake_fd < 0
			 ? -errno
			 : uf_thread_start(&worker->thread, "unifabric-sync", work, worker);

	if (rc == 0)
		LL_APPEND(crew->workers, worker);
	pthread_mutex_unlock(&crew->lock);
	if (rc == 0)
		return 0;
	if (worker->setup.wake_fd >= 0)
		close(worker->setup.wake_fd);
	free(worker);
	return uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
}

void uf_crew_stop(struct uf_crew *crew)
{
	struct uf_worker *workers, *worker, *next;

	pthread_mutex_lock(&crew->lock);
	workers = crew->workers;
	crew->workers = NULL;
	LL_FOREACH (workers, worker) {
		worker->stop = true;
		wake(worker);
	}
	pthread_mutex_unlock(&crew->lock);
	LL_FOREACH_SAFE (workers, worker, next) {
		pthread_join(worker->thread, NULL);
		close(worker->setup.wake_fd);
		free(worker->unresolved.items);
		free(worker);
	}
}

void uf_crew_offer(struct uf_crew *crew, struct uf_subnet *subnet, struct uf_report *report)
{
	struct uf_worker *worker;

	pthread_mutex_lock(&crew->lock);

	struct uf_subnet *old_subnet = crew->subnet;
	struct uf_report *old_report = crew->report;

	crew->subnet = subnet;
	crew->report = report;
	crew->cuts = (struct uf_cuts){ 0 };
	uf_arena_free(&crew->cuts_arena);
	LL_FOREACH (crew->workers, worker) {
		worker->has_mail = true;
		if (worker->progress.state < UF_SYNC_UNREACHABLE)
			worker->progress.state = UF_SYNC_WORKING;
		wake(worker);
	}
	pthread_mutex_unlock(&crew->lock);
	uf_subnet_free(old_subnet);
	uf_report_free(old_report);
}

int uf_crew_offer_cuts(struct uf_crew *crew, struct uf_cuts cuts, size_t first)
{
	struct uf_worker *worker;

	pthread_mutex_lock(&crew->lock);
	for (size_t i = first; i < cuts.n; i++)
		UF_APPEND(&crew->cuts_arena, &crew->cuts, cuts.items[i]);

	int rc = crew->cuts_arena.failed ? -ENOMEM : 0;

	crew->cuts_arena.failed = false;
	LL_FOREACH (crew->workers, worker)
		wake(worker);
	pthread_mutex_unlock(&crew->lock);
	return rc;
}

void uf_crew_clear(struct uf_crew *crew)
{
	uf_subnet_free(crew->subnet);
	uf_report_free(crew->report);
	uf_arena_free(&crew->cuts_arena);
	pthread_mutex_destroy(&crew->lock);
}
