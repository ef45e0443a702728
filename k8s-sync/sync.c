/* The threads, and the mailbox between them and the source. */

#include "k8s-sync/sync.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "common/base/log.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/monitor/monitor.h"
#include "k8s-sync/noticeboard.h"
#include "k8s-sync/setup.h"
#include "k8s-sync/thread.h"

enum { REOPEN_MS = 2000, RETRY_MS = 100, SAVING_MS = 100 };

/* A thread that runs one agent. */
struct worker {
	struct worker *next;
	struct uf_sync *sync;
	const struct uf_agent_setup *setup;
	pthread_t thread;
	int wake_fd;
	bool lacks_cuts; /* Its agent has a subnet, but not all that this has lost. */

	/* Under the lock: */
	bool stop;
	bool has_mail;
	size_t n_cuts; /* How many it has had. */
	int64_t turned_ms;
	struct uf_sync_progress progress;
	struct uf_guid_index unresolved; /* Its items are from malloc(). */
};

struct uf_sync {
	struct uf_sync_options options;
	struct uf_setup *setup;
	struct uf_setup_files files;
	struct uf_journal *journal;
	struct uf_noticeboard board;

	/* Held only to swap or copy what follows, so that an offer never waits for long. */
	pthread_mutex_t lock;
	struct worker *workers;
	bool idle;
	struct uf_subnet *subnet;
	struct uf_report *report;
	struct uf_cuts cuts; /* Since 'subnet'. */
	struct uf_arena cuts_arena;
};

static void wake(const struct worker *worker)
{
	eventfd_write(worker->wake_fd, 1);
}

/* Under the lock, which is not held for long: a cut costs microseconds. */
static void deliver_cuts(struct worker *worker, struct uf_agent *agent)
{
	const struct uf_cuts *cuts = &worker->sync->cuts;

	worker->lacks_cuts = false;
	while (!worker->has_mail && worker->n_cuts < cuts->n) {
		worker->lacks_cuts = uf_agent_cut(agent, &cuts->items[worker->n_cuts++]) < 0;
		worker->has_mail = worker->lacks_cuts;
	}
}

/* Returns false when it is time to stop. 'agent' may be NULL. */
static bool check_mail(struct worker *worker, struct uf_agent *agent)
{
	struct uf_sync *sync = worker->sync;
	struct uf_report *report = NULL;
	bool deliver = false;
	eventfd_t count;

	eventfd_read(worker->wake_fd, &count);
	pthread_mutex_lock(&sync->lock);
	worker->turned_ms = uf_monotonic_ms();
	if (agent && worker->has_mail) {
		report = sync->report ? uf_report_clone(sync->report) : NULL;
		deliver = !report == !sync->report;
		worker->has_mail = !deliver;
		worker->n_cuts = 0;
	}
	if (deliver)
		uf_agent_offer(agent, uf_subnet_share(sync->subnet), report);
	if (agent)
		deliver_cuts(worker, agent);

	bool stop = worker->stop;

	pthread_mutex_unlock(&sync->lock);
	return !stop;
}

/* Returns whether an offer waits. */
static bool tell(struct worker *worker, struct uf_sync_progress progress)
{
	pthread_mutex_lock(&worker->sync->lock);

	bool has_mail = worker->has_mail;

	if (has_mail && progress.state < UF_SYNC_UNREACHABLE)
		progress.state = UF_SYNC_WORKING;
	progress.listed |= worker->progress.listed;
	progress.published |= worker->progress.published;
	worker->progress = progress;
	pthread_mutex_unlock(&worker->sync->lock);
	return has_mail;
}

/* If memory runs out, the old list stands until the next call. */
static void tell_unresolved(struct worker *worker, struct uf_guid_index now)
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
	pthread_mutex_lock(&worker->sync->lock);
	worker->unresolved = copy;
	pthread_mutex_unlock(&worker->sync->lock);
	free(old.items);
}

static void pause_for(const struct worker *worker, int ms)
{
	poll(&(struct pollfd){ .fd = worker->wake_fd, .events = POLLIN }, 1, ms);
}

static struct uf_agent *open_agent(struct worker *worker)
{
	struct uf_sync_progress progress = { .state = UF_SYNC_UNUSABLE };
	struct uf_log_memory logged = { 0 };
	struct uf_agent_setup setup = *worker->setup;
	struct uf_agent *agent;

	setup.wake_fd = worker->wake_fd;
	setup.board = &worker->sync->board;
	setup.journal = worker->sync->journal;
	setup.monitors = worker->sync->options.monitors;
	while (check_mail(worker, NULL)) {
		if (uf_agent_open(&setup, &agent, &progress.why) == 0)
			return agent;
		uf_log_news(&logged, UF_LOG_ERROR, "%s; trying again", progress.why.text);
		tell(worker, progress);
		pause_for(worker, REOPEN_MS);
	}
	return NULL;
}

static void *work(void *context)
{
	struct worker *worker = context;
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
		uf_agent_wait(agent, worker->wake_fd, timeout_ms);
	}
	uf_agent_close(agent);
	return NULL;
}

static int start_worker(struct uf_sync *sync, const struct uf_agent_setup *setup,
			struct uf_error *err)
{
	struct worker *worker = malloc(sizeof(*worker));

	if (!worker)
		return uf_no_memory(err);
	*worker = (struct worker){
		.sync = sync,
		.setup = setup,
		.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.has_mail = true,
		.turned_ms = uf_monotonic_ms(),
		.progress.state = UF_SYNC_WORKING,
	};

	/* Locked, so that no offer falls between the thread's first look and its listing. */
	pthread_mutex_lock(&sync->lock);

	int rc = worker->wake_fd < 0
			 ? -errno
			 : uf_thread_start(&worker->thread, "unifabric-sync", work, worker);

	if (rc == 0)
		LL_APPEND(sync->workers, worker);
	pthread_mutex_unlock(&sync->lock);
	if (rc == 0)
		return 0;
	if (worker->wake_fd >= 0)
		close(worker->wake_fd);
	free(worker);
	return uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
}

static int start_workers(struct uf_sync *sync, struct uf_error *err)
{
	int rc = 0;

	uf_noticeboard_expect_secret(
		&sync->board,
		sync->setup->agents.n ? sync->setup->agents.items[0].secret_name : NULL);
	uf_journal_configure(sync->journal, sync->setup);
	if (sync->options.monitors)
		uf_monitors_configure(sync->options.monitors, sync->setup->config);
	pthread_mutex_lock(&sync->lock);
	sync->idle = !sync->setup->agents.n;
	pthread_mutex_unlock(&sync->lock);
	if (!sync->setup->agents.n)
		uf_log(UF_LOG_INFO, "rdmaNeighbor.enabled is false: publishing nothing");
	UF_EACH (agent, sync->setup->agents)
		rc = rc ?: start_worker(sync, agent, err);
	return rc;
}

static void stop_workers(struct uf_sync *sync)
{
	struct worker *workers, *worker, *next;

	pthread_mutex_lock(&sync->lock);
	workers = sync->workers;
	sync->workers = NULL;
	LL_FOREACH (workers, worker) {
		worker->stop = true;
		wake(worker);
	}
	pthread_mutex_unlock(&sync->lock);
	LL_FOREACH_SAFE (workers, worker, next) {
		pthread_join(worker->thread, NULL);
		close(worker->wake_fd);
		free(worker->unresolved.items);
		free(worker);
	}
}

int uf_sync_start(const struct uf_sync_options *options, struct uf_sync **result,
		  struct uf_error *err)
{
	struct uf_sync *sync = malloc(sizeof(*sync));

	*result = NULL;
	if (!sync)
		return uf_no_memory(err);
	*sync = (struct uf_sync){ .options = *options,
				  .board = UF_EMPTY_NOTICEBOARD,
				  .lock = PTHREAD_MUTEX_INITIALIZER };

	int rc = uf_setup_load(options, &sync->files, &sync->setup, err)
			 ?: uf_journal_new(&sync->journal, err) ?: start_workers(sync, err);

	if (rc < 0)
		uf_sync_stop(sync);
	else
		*result = sync;
	return rc;
}

void uf_sync_stop(struct uf_sync *sync)
{
	if (!sync)
		return;
	stop_workers(sync);
	uf_noticeboard_clear(&sync->board);
	uf_journal_free(sync->journal);
	uf_subnet_free(sync->subnet);
	uf_report_free(sync->report);
	uf_arena_free(&sync->cuts_arena);
	uf_setup_free(sync->setup);
	uf_arena_free(&sync->files.arena);
	pthread_mutex_destroy(&sync->lock);
	free(sync);
}

bool uf_sync_reload(struct uf_sync *sync)
{
	struct uf_setup *setup;
	struct uf_error err;

	if (!uf_setup_files_changed(&sync->files))
		return false;

	int rc = uf_setup_load(&sync->options, &sync->files, &setup, &err)
			 ?: uf_setup_check_successor(sync->setup, setup, &err);

	/* An editor may have emptied the file and not yet written it, and an empty config is valid.
	 */
	poll(NULL, 0, SAVING_MS);
	if (uf_setup_files_changed(&sync->files)) {
		uf_setup_free(setup);
		return false;
	}
	if (rc < 0) {
		uf_log(UF_LOG_ERROR, "%s; the config stays as it was", err.text);
		uf_setup_free(setup);
		return false;
	}
	uf_log(UF_LOG_INFO, "the config or a file that it names has changed, and was read again");
	stop_workers(sync);
	uf_setup_free(sync->setup);
	sync->setup = setup;
	if (start_workers(sync, &err) < 0) {
		uf_log(UF_LOG_ERROR, "%s; trying again", err.text);
		sync->files.stamp++;
	}
	return true;
}

const char *uf_sync_host_name(const struct uf_sync *sync)
{
	return sync->setup->host_name;
}

struct uf_host_facts uf_sync_stored_facts(struct uf_sync *sync, struct uf_arena *arena)
{
	return uf_noticeboard_own_facts(&sync->board, arena);
}

struct uf_noticeboard *uf_sync_board(struct uf_sync *sync)
{
	return &sync->board;
}

struct uf_journal *uf_sync_journal(const struct uf_sync *sync)
{
	return sync->journal;
}

struct uf_monitors *uf_sync_monitors(const struct uf_sync *sync)
{
	return sync->options.monitors;
}

const struct uf_config *uf_sync_config(const struct uf_sync *sync)
{
	return sync->setup->config;
}

static void offer(struct uf_sync *sync, struct uf_subnet *subnet, struct uf_report *report)
{
	struct worker *worker;

	pthread_mutex_lock(&sync->lock);

	struct uf_subnet *old_subnet = sync->subnet;
	struct uf_report *old_report = sync->report;

	sync->subnet = subnet;
	sync->report = report;
	sync->cuts = (struct uf_cuts){ 0 };
	uf_arena_free(&sync->cuts_arena);
	LL_FOREACH (sync->workers, worker) {
		worker->has_mail = true;
		if (worker->progress.state < UF_SYNC_UNREACHABLE)
			worker->progress.state = UF_SYNC_WORKING;
		wake(worker);
	}
	pthread_mutex_unlock(&sync->lock);
	uf_subnet_free(old_subnet);
	uf_report_free(old_report);
}

void uf_sync_offer_subnet(struct uf_sync *sync, struct uf_subnet *subnet)
{
	offer(sync, subnet, NULL);
}

void uf_sync_offer_report(struct uf_sync *sync, struct uf_report *report)
{
	offer(sync, NULL, report);
}

int uf_sync_offer_cuts(struct uf_sync *sync, struct uf_cuts cuts, size_t first)
{
	struct worker *worker;

	pthread_mutex_lock(&sync->lock);
	for (size_t i = first; i < cuts.n; i++)
		UF_APPEND(&sync->cuts_arena, &sync->cuts, cuts.items[i]);

	int rc = sync->cuts_arena.failed ? -ENOMEM : 0;

	sync->cuts_arena.failed = false;
	LL_FOREACH (sync->workers, worker)
		wake(worker);
	pthread_mutex_unlock(&sync->lock);
	return rc;
}

bool uf_sync_is_unresolved(struct uf_sync *sync, uint64_t guid)
{
	struct worker *worker;
	bool found = false;

	pthread_mutex_lock(&sync->lock);
	LL_FOREACH (sync->workers, worker)
		found |= uf_guid_index_all(worker->unresolved, guid).n > 0;
	pthread_mutex_unlock(&sync->lock);
	return found;
}

struct uf_sync_progress uf_sync_progress(struct uf_sync *sync)
{
	struct uf_sync_progress worst = {
		.state = UF_SYNC_UNUSABLE, .why = { "rdmaNeighbor.enabled is false in the config" }
	};
	struct worker *worker;
	int64_t displaced_ms = 0;

	pthread_mutex_lock(&sync->lock);
	LL_FOREACH (sync->workers, worker) {
		if (worker == sync->workers || worker->progress.state > worst.state)
			worst = worker->progress;
		displaced_ms = MAX(displaced_ms, worker->progress.displaced_ms);
	}
	pthread_mutex_unlock(&sync->lock);
	worst.displaced_ms = displaced_ms;
	return worst;
}

struct uf_sync_status uf_sync_status(struct uf_sync *sync, struct uf_arena *arena)
{
	struct uf_sync_status status = { 0 };
	struct worker *worker;

	pthread_mutex_lock(&sync->lock);
	status.idle = sync->idle;
	LL_FOREACH (sync->workers, worker)
		UF_APPEND(arena, &status.clusters,
			  { uf_strdup(arena, worker->setup->cluster_name), worker->turned_ms,
			    worker->progress });
	pthread_mutex_unlock(&sync->lock);
	return status;
}
