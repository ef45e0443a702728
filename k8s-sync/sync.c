/* Loads the setup, starts a worker for each of its clusters, and leaves them the offers. */

#include "k8s-sync/sync.h"

#include <poll.h>
#include <stdlib.h>
#include <utlist.h>

#include "common/base/log.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/monitor/monitor.h"
#include "k8s-sync/noticeboard.h"
#include "k8s-sync/worker.h"

enum { SAVING_MS = 100 };

struct uf_sync {
	struct uf_sync_options options;
	struct uf_setup *setup;
	struct uf_setup_files files;
	struct uf_journal *journal;
	struct uf_noticeboard board;
	struct uf_crew crew;
	bool idle; /* Under the crew's lock. */
};

static int start_worker(struct uf_sync *sync, struct uf_agent_setup setup, struct uf_error *err)
{
	setup.board = &sync->board;
	setup.journal = sync->journal;
	setup.monitors = sync->options.monitors;
	return uf_crew_add(&sync->crew, setup, err);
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
	pthread_mutex_lock(&sync->crew.lock);
	sync->idle = !sync->setup->agents.n;
	pthread_mutex_unlock(&sync->crew.lock);
	if (!sync->setup->agents.n)
		uf_log(UF_LOG_INFO, "rdmaNeighbor.enabled is false: publishing nothing");
	UF_EACH (agent, sync->setup->agents)
		rc = rc ?: start_worker(sync, *agent, err);
	return rc;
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
				  .crew.lock = PTHREAD_MUTEX_INITIALIZER };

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
	uf_crew_stop(&sync->crew);
	uf_noticeboard_clear(&sync->board);
	uf_journal_free(sync->journal);
	uf_crew_clear(&sync->crew);
	uf_setup_free(sync->setup);
	uf_arena_free(&sync->files.arena);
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
	uf_crew_stop(&sync->crew);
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

void uf_sync_offer_subnet(struct uf_sync *sync, struct uf_subnet *subnet)
{
	uf_crew_offer(&sync->crew, subnet, NULL);
}

void uf_sync_offer_report(struct uf_sync *sync, struct uf_report *report)
{
	uf_crew_offer(&sync->crew, NULL, report);
}

int uf_sync_offer_cuts(struct uf_sync *sync, struct uf_cuts cuts, size_t first)
{
	return uf_crew_offer_cuts(&sync->crew, cuts, first);
}

bool uf_sync_is_unresolved(struct uf_sync *sync, uint64_t guid)
{
	struct uf_worker *worker;
	bool found = false;

	pthread_mutex_lock(&sync->crew.lock);
	LL_FOREACH (sync->crew.workers, worker)
		found |= uf_guid_index_all(worker->unresolved, guid).n > 0;
	pthread_mutex_unlock(&sync->crew.lock);
	return found;
}

struct uf_sync_progress uf_sync_progress(struct uf_sync *sync)
{
	struct uf_sync_progress worst = {
		.state = UF_SYNC_UNUSABLE, .why = { "rdmaNeighbor.enabled is false in the config" }
	};
	struct uf_worker *worker;
	int64_t displaced_ms = 0;

	pthread_mutex_lock(&sync->crew.lock);
	LL_FOREACH (sync->crew.workers, worker) {
		if (worker == sync->crew.workers || worker->progress.state > worst.state)
			worst = worker->progress;
		displaced_ms = MAX(displaced_ms, worker->progress.displaced_ms);
	}
	pthread_mutex_unlock(&sync->crew.lock);
	worst.displaced_ms = displaced_ms;
	return worst;
}

struct uf_sync_status uf_sync_status(struct uf_sync *sync, struct uf_arena *arena)
{
	struct uf_sync_status status = { 0 };
	struct uf_worker *worker;

	pthread_mutex_lock(&sync->crew.lock);
	status.idle = sync->idle;
	LL_FOREACH (sync->crew.workers, worker)
		UF_APPEND(arena, &status.clusters,
			  { uf_strdup(arena, worker->setup.cluster_name), worker->turned_ms,
			    worker->progress });
	pthread_mutex_unlock(&sync->crew.lock);
	return status;
}
