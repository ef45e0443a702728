#include "lldpd-hook/gnmi/sampler.h"

#include <utlist.h>

#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"
#include "lldpd-hook/gnmi/subject.h"

/* Only a switch that is in a round has a connection and a sample, so this bounds their memory. */
enum { ROUND_LIMIT = 32 };
/* Enough to win the Lease back after a reload or an outage. */
#define TIME_TO_RETURN_MS (30 * UF_SECOND)

struct uf_sampler {
	pthread_t thread;
	struct uf_telemetry_config config;
	struct uf_monitor *monitor;
	CURLM *multi;

	pthread_mutex_t lock;
	struct uf_subject *added;
	struct uf_atlas atlas;
	bool has_atlas, has_mail, stop;

	/* The thread's: */
	struct uf_subject *subjects; /* Those that have waited longest for a round come first. */
	size_t n_rounds;
	const char *problem;
};

static void redraw(struct uf_sampler *sampler, struct uf_atlas *atlas)
{
	struct uf_layout layout = uf_atlas_draw(atlas);
	struct uf_map drawn = { 0 };
	struct uf_subject *subject;

	uf_arena_free(&atlas->arena);
	UF_EACH (device, layout.devices)
		if (device->kind == UF_PEER_SWITCH && device->object)
			layout.arena.failed |= uf_map_put(&drawn, device->object, device) < 0;
	if (layout.arena.failed) {
		uf_log(UF_LOG_ERROR, "out of memory; the switches' metrics keep their old cables");
		uf_arena_free(&layout.arena);
	} else {
		DL_FOREACH (sampler->subjects, subject) {
			const struct uf_layout_device *device = uf_map_get(&drawn, subject->object);

			subject->key = device ? uf_layout_switch_key(device) : 0;
		}
		uf_monitor_set_layout(sampler->monitor, &layout);
	}
	uf_map_clear(&drawn, NULL);
}

/* Returns false when it is time to stop. */
static bool check_mail(struct uf_sampler *sampler)
{
	struct uf_subject *subject, *next, *gone = NULL;

	pthread_mutex_lock(&sampler->lock);

	struct uf_atlas atlas = sampler->atlas;
	bool stop = sampler->stop, has_atlas = sampler->has_atlas;

	DL_CONCAT(sampler->subjects, sampler->added);
	for (subject = sampler->has_mail ? sampler->subjects : NULL; subject; subject = next) {
		next = subject->next;
		subject->reachable = subject->connected;
		if (stop || subject->dropped) {
			DL_DELETE(sampler->subjects, subject);
			DL_APPEND(gone, subject);
		}
	}
	sampler->added = NULL;
	sampler->atlas = (struct uf_atlas){ 0 };
	sampler->has_atlas = sampler->has_mail = false;
	pthread_mutex_unlock(&sampler->lock);
	DL_FOREACH_SAFE (gone, subject, next) {
		sampler->n_rounds -= subject->in_round;
		uf_subject_free(subject, sampler->multi);
	}
	if (has_atlas && !stop)
		redraw(sampler, &atlas);
	uf_arena_free(&atlas.arena);
	return !stop;
}

/* Returns when to be called again. */
static int64_t run_subject(struct uf_sampler *sampler, struct uf_subject *subject, int64_t now_ms)
{
	int64_t due_ms = uf_inquiry_due_ms(&subject->inquiry);

	if (!subject->reachable || !subject->key) {
		if (subject->in_round)
			uf_subject_rest(subject, sampler->multi);
		uf_inquiry_forget(&subject->inquiry);
		return UF_NEVER;
	}
	if (!subject->in_round && now_ms < due_ms)
		return due_ms;
	if (!subject->in_round && sampler->n_rounds == ROUND_LIMIT)
		return UF_NEVER;
	return uf_subject_run(subject, sampler->multi, sampler->monitor, now_ms);
}

static void explain(struct uf_sampler *sampler, bool asked, bool counted)
{
	const char *problem = NULL;

	if (!sampler->config.interval_ms)
		problem = "The switches' counters are not read. Set metrics.interval.";
	else if (asked && !counted)
		problem = "No switch tells its counters over gNMI. The hook's log says what each "
			  "lacks.";
	if (problem != sampler->problem)
		uf_monitor_set_problem(sampler->monitor, problem);
	sampler->problem = problem;
}

static int64_t run_subjects(struct uf_sampler *sampler)
{
	int64_t now_ms = uf_monotonic_ms(), wake_ms = now_ms + UF_MINUTE;
	struct uf_subject *subject, *next, *rested = NULL;
	bool asked = false, counted = false;

	DL_FOREACH_SAFE (sampler->subjects, subject, next) {
		bool was_in_round = subject->in_round;
		int64_t due_ms = run_subject(sampler, subject, now_ms);

		wake_ms = MIN(wake_ms, due_ms);
		sampler->n_rounds += subject->in_round - was_in_round;
		asked |= subject->tried;
		counted |= subject->counts;
		if (was_in_round && !subject->in_round) {
			DL_DELETE(sampler->subjects, subject);
			DL_APPEND(rested, subject);
			wake_ms = now_ms;
		}
	}
	DL_CONCAT(sampler->subjects, rested);
	explain(sampler, asked, counted);
	return wake_ms;
}

static void transfer(struct uf_sampler *sampler, int64_t wait_ms)
{
	int count;

	curl_multi_poll(sampler->multi, NULL, 0, MAX(wait_ms, 0), NULL);
	curl_multi_perform(sampler->multi, &count);
	for (const CURLMsg *done; (done = curl_multi_info_read(sampler->multi, &count));) {
		char *owner;

		curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
		uf_subject_finish_call((struct uf_subject *)owner, done->data.result);
	}
}

static void *work(void *context)
{
	struct uf_sampler *sampler = context;

	while (check_mail(sampler)) {
		int64_t wake_ms = run_subjects(sampler);

		transfer(sampler, wake_ms - uf_monotonic_ms());
	}
	return NULL;
}

static void free_sampler(struct uf_sampler *sampler, bool may_return)
{
	if (sampler->monitor)
		uf_monitor_leave(sampler->monitor, may_return ? TIME_TO_RETURN_MS : 0);
	curl_multi_cleanup(sampler->multi);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler);
}

struct uf_sampler *uf_sampler_start(const struct uf_cluster *cluster)
{
	if (!cluster->monitors)
		return NULL;

	struct uf_sampler *sampler = malloc(sizeof(*sampler));
	struct uf_error err = { "out of memory, threads or file descriptors" };

	if (sampler) {
		*sampler = (struct uf_sampler){ .config = cluster->config->telemetry,
						.multi = curl_multi_init(),
						.lock = PTHREAD_MUTEX_INITIALIZER };
		if (sampler->multi &&
		    !curl_multi_setopt(sampler->multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING) &&
		    !uf_monitor_open(cluster->monitors, UF_MONITOR_SWITCHES, cluster->name,
				     &sampler->monitor, &err) &&
		    !uf_thread_start(&sampler->thread, "unifabric-ports", work, sampler))
			return sampler;
		free_sampler(sampler, false);
	}
	uf_log(UF_LOG_ERROR, "cannot read the switches' counters: %s", err.text);
	return NULL;
}

static void unlock_and_wake(struct uf_sampler *sampler)
{
	sampler->has_mail = true;
	pthread_mutex_unlock(&sampler->lock);
	curl_multi_wakeup(sampler->multi);
}

struct uf_subject *uf_sampler_add(struct uf_sampler *sampler, const char *object,
				  const struct uf_target *target)
{
	struct uf_subject *subject =
		sampler ? uf_subject_new(object, target, &sampler->config) : NULL;

	if (subject) {
		pthread_mutex_lock(&sampler->lock);
		DL_APPEND(sampler->added, subject);
		unlock_and_wake(sampler);
	}
	return subject;
}

void uf_sampler_set_connected(struct uf_sampler *sampler, struct uf_subject *subject,
			      bool connected)
{
	/* Only this thread writes it, so a link's news needs no lock. */
	if (!subject || subject->connected == connected)
		return;
	pthread_mutex_lock(&sampler->lock);
	subject->connected = connected;
	unlock_and_wake(sampler);
}

void uf_sampler_drop(struct uf_sampler *sampler, struct uf_subject *subject)
{
	if (!subject)
		return;
	pthread_mutex_lock(&sampler->lock);
	subject->dropped = true;
	unlock_and_wake(sampler);
}

void uf_sampler_redraw(struct uf_sampler *sampler, struct uf_atlas *atlas)
{
	struct uf_arena outdated = atlas->arena;

	if (sampler) {
		pthread_mutex_lock(&sampler->lock);
		outdated = sampler->atlas.arena;
		sampler->atlas = *atlas;
		sampler->has_atlas = true;
		unlock_and_wake(sampler);
	}
	uf_arena_free(&outdated);
	*atlas = (struct uf_atlas){ 0 };
}

void uf_sampler_stop(struct uf_sampler *sampler, bool may_return)
{
	if (!sampler)
		return;
	pthread_mutex_lock(&sampler->lock);
	sampler->stop = true;
	unlock_and_wake(sampler);
	pthread_join(sampler->thread, NULL);
	free_sampler(sampler, may_return);
}
