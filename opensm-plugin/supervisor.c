#include "opensm-plugin/supervisor.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/log.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/sync.h"
#include "opensm-plugin/rereads.h"
#include "opensm-plugin/tables.h"

enum {
	TICK_MS = 1000,
	REREADS_PER_TICK = 64,
	/* An answer normally takes a millisecond, but may wait behind a sweep's own queries. */
	LONGEST_LOOK_DELAY_MS = 12800,
};

struct mail {
	unsigned news; /* enum uf_news */
	struct uf_subnet *subnet;
	bool stop;
};

struct uf_supervisor {
	struct osm_opensm *osm;
	struct uf_arena arena;
	struct uf_sync_options options;
	pthread_t thread;

	pthread_mutex_t mutex; /* Held only to leave or take the mail. */
	pthread_cond_t has_mail;
	struct mail mail;

	/* The rest is the thread's own. */
	struct uf_sync *sync; /* NULL until the config is good. */
	struct uf_log_memory start_failure;
	struct uf_subnet *subnet; /* The last copy, while we speak for the fabric. */
	bool offered;		  /* The sync has had 'subnet', or been told that there is none. */
	bool standby;
	struct uf_rereads rereads;
	struct uf_backoff look; /* When to look for new descriptions in OpenSM's tables. */
	int64_t tick_ms;
};

void uf_supervisor_tell(struct uf_supervisor *supervisor, enum uf_news news,
			struct uf_subnet *subnet)
{
	struct uf_subnet *outdated = NULL;

	pthread_mutex_lock(&supervisor->mutex);
	if (subnet || news == UF_NEWS_STANDBY) {
		outdated = supervisor->mail.subnet;
		supervisor->mail.subnet = subnet;
	}
	if (news == UF_NEWS_SUBNET_UP)
		supervisor->mail.news &= ~(UF_NEWS_STANDBY | UF_NEWS_CUT_OFF);
	supervisor->mail.news |= news;
	pthread_cond_signal(&supervisor->has_mail);
	pthread_mutex_unlock(&supervisor->mutex);
	uf_subnet_free(outdated);
}

static struct timespec deadline_after(int64_t delay_ms)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	int64_t ns = now.tv_nsec + MAX(delay_ms, 0) * 1000000;

	return (struct timespec){ now.tv_sec + ns / 1000000000, ns % 1000000000 };
}

static struct mail wait_for_mail(struct uf_supervisor *supervisor, int64_t until_ms)
{
	struct timespec deadline =
		deadline_after(until_ms == UF_NEVER ? 0 : until_ms - uf_monotonic_ms());
	int rc = 0;

	pthread_mutex_lock(&supervisor->mutex);
	while (!rc && !supervisor->mail.news && !supervisor->mail.stop)
		rc = until_ms == UF_NEVER
			     ? pthread_cond_wait(&supervisor->has_mail, &supervisor->mutex)
			     : pthread_cond_clockwait(&supervisor->has_mail, &supervisor->mutex,
						      CLOCK_MONOTONIC, &deadline);

	struct mail mail = supervisor->mail;

	supervisor->mail = (struct mail){ 0 };
	pthread_mutex_unlock(&supervisor->mutex);
	return mail;
}

static void set_subnet(struct uf_supervisor *supervisor, struct uf_subnet *subnet)
{
	uf_subnet_free(supervisor->subnet);
	supervisor->subnet = subnet;
	supervisor->offered = false;
}

static void stand_by(struct uf_supervisor *supervisor)
{
	if (!supervisor->standby)
		uf_log(UF_LOG_INFO, "OpenSM is not master, so it publishes no subnet");
	supervisor->standby = true;
	if (supervisor->subnet)
		set_subnet(supervisor, NULL);
	uf_rereads_clear(&supervisor->rereads);
}

static void expect_descriptions(struct uf_supervisor *supervisor, int64_t now_ms)
{
	int64_t due_ms = supervisor->look.due_ms;

	supervisor->look = (struct uf_backoff){ 0 };
	uf_backoff_fail(&supervisor->look, LONGEST_LOOK_DELAY_MS, now_ms);
	supervisor->look.due_ms = MIN(supervisor->look.due_ms, due_ms);
}

static void read_mail(struct uf_supervisor *supervisor, struct mail mail, int64_t now_ms)
{
	if (mail.news & UF_NEWS_SUBNET_UP)
		supervisor->standby = false;
	if (mail.news & UF_NEWS_STANDBY || uf_tables_is_standby(supervisor->osm))
		stand_by(supervisor);
	if (mail.news & UF_NEWS_DESCRIPTION)
		expect_descriptions(supervisor, now_ms);

	/* A standby's own link says nothing about the fabric. And OpenSM reports a cut link at
	 * every sweep, when once is enough. */
	bool known_cut_off =
		mail.news & UF_NEWS_CUT_OFF && supervisor->subnet && !supervisor->subnet->n_ports;

	if (mail.subnet && !supervisor->standby && !known_cut_off)
		set_subnet(supervisor, mail.subnet);
	else
		uf_subnet_free(mail.subnet);
}

static void look_for_descriptions(struct uf_supervisor *supervisor, int64_t now_ms)
{
	struct uf_backoff *look = &supervisor->look;
	int changed = 0;

	if (supervisor->subnet)
		changed = uf_tables_refresh_descriptions(supervisor->osm, supervisor->subnet);
	if (changed > 0)
		supervisor->offered = false;
	if (changed >= 0 && look->delay_ms == LONGEST_LOOK_DELAY_MS)
		look->due_ms = UF_NEVER;
	else
		uf_backoff_fail(look, changed < 0 ? look->delay_ms : LONGEST_LOOK_DELAY_MS, now_ms);
}

static void request_descriptions(struct uf_supervisor *supervisor, int64_t now_ms)
{
	struct uf_counts counts = uf_sync_progress(supervisor->sync).counts;
	uint64_t guids[REREADS_PER_TICK];
	size_t n = uf_rereads_take(&supervisor->rereads, counts.unresolved_adapters > 0, now_ms,
				   guids, UF_COUNT(guids));

	if (n && !uf_tables_request_descriptions(supervisor->osm, guids, n))
		expect_descriptions(supervisor, now_ms);
}

static void start_sync(struct uf_supervisor *supervisor)
{
	struct uf_error err;

	if (uf_sync_start(&supervisor->options, &supervisor->sync, &err) < 0) {
		supervisor->sync = NULL;
		uf_log_news(&supervisor->start_failure, UF_LOG_ERROR,
			    "%s; nothing is published until that is put right", err.text);
	} else if (uf_log_forget(&supervisor->start_failure)) {
		uf_log(UF_LOG_INFO, "the config is good now");
	}
}

static void tick(struct uf_supervisor *supervisor, int64_t now_ms)
{
	supervisor->tick_ms = now_ms + TICK_MS;
	if (!supervisor->sync) {
		start_sync(supervisor);
		return;
	}
	uf_sync_reload(supervisor->sync);
	request_descriptions(supervisor, now_ms);
}

/* If memory runs out, the next tick tries again. */
static void offer(struct uf_supervisor *supervisor, int64_t now_ms)
{
	const struct uf_subnet *subnet = supervisor->subnet;
	struct uf_subnet *clone = subnet ? uf_subnet_clone(subnet) : NULL;

	if (subnet && !clone)
		return;
	uf_sync_offer_subnet(supervisor->sync, clone);
	supervisor->offered =
		!subnet ||
		!uf_rereads_update(&supervisor->rereads, subnet,
				   uf_sync_config(supervisor->sync)->infiniband.host_pattern,
				   now_ms);
}

static void *run(void *argument)
{
	struct uf_supervisor *supervisor = argument;

	/* If OpenSM cannot open its port, it destroys its log and exits without telling its
	 * plugins. Once it sweeps, it is past that. */
	struct mail mail = wait_for_mail(supervisor, UF_NEVER);

	while (!mail.stop) {
		int64_t now_ms = uf_monotonic_ms();

		read_mail(supervisor, mail, now_ms);
		if (now_ms >= supervisor->look.due_ms)
			look_for_descriptions(supervisor, now_ms);
		if (now_ms >= supervisor->tick_ms)
			tick(supervisor, now_ms);
		if (supervisor->sync && !supervisor->offered)
			offer(supervisor, now_ms);
		mail = wait_for_mail(supervisor, MIN(supervisor->tick_ms, supervisor->look.due_ms));
	}
	uf_subnet_free(mail.subnet);
	uf_sync_stop(supervisor->sync);
	return NULL;
}

/* Threads inherit the mask, so no signal reaches any of ours. They are OpenSM's to handle, and a
 * SIGPIPE would kill it. */
static int start_thread(struct uf_supervisor *supervisor)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int rc = pthread_create(&supervisor->thread, NULL, run, supervisor);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!rc)
		pthread_setname_np(supervisor->thread, "unifabric");
	return rc;
}

static void free_supervisor(struct uf_supervisor *supervisor)
{
	uf_subnet_free(supervisor->subnet);
	uf_rereads_clear(&supervisor->rereads);
	pthread_cond_destroy(&supervisor->has_mail);
	pthread_mutex_destroy(&supervisor->mutex);
	uf_arena_free(&supervisor->arena);
	free(supervisor);
}

int uf_supervisor_start(struct osm_opensm *osm, const char *config_path, const char *node_name_map,
			struct uf_supervisor **supervisor, struct uf_error *err)
{
	struct uf_supervisor *made = malloc(sizeof(*made));

	if (!made)
		return uf_no_memory(err);
	*made = (struct uf_supervisor){
		.osm = osm,
		.options.source = UF_SOURCE_PLUGIN,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.has_mail = PTHREAD_COND_INITIALIZER,
		.offered = true,
		.look.due_ms = UF_NEVER,
	};
	made->options.config_path = uf_strdup(&made->arena, config_path);
	made->options.default_node_name_map = uf_strdup(&made->arena, node_name_map);

	int rc = made->arena.failed ? ENOMEM : start_thread(made);

	if (rc) {
		free_supervisor(made);
		return uf_fail(err, -rc, "cannot start a thread: %s", strerror(rc));
	}
	*supervisor = made;
	return 0;
}

void uf_supervisor_stop(struct uf_supervisor *supervisor)
{
	pthread_mutex_lock(&supervisor->mutex);
	supervisor->mail.stop = true;
	pthread_cond_signal(&supervisor->has_mail);
	pthread_mutex_unlock(&supervisor->mutex);
	pthread_join(supervisor->thread, NULL);
	free_supervisor(supervisor);
}
