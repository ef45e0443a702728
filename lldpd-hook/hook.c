#include "lldpd-hook/hook.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/timing.h"
#include "common/host/inventory.h"
#include "common/host/uevents.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/endpoint.h"
#include "lldpd-hook/examiner.h"
#include "lldpd-hook/latency/prober.h"
#include "lldpd-hook/lldpd.h"
#include "lldpd-hook/metrics.h"
#include "lldpd-hook/reporter.h"
#include "lldpd-hook/settings.h"

#define RELOAD_MS (2 * UF_SECOND)
#define LONGEST_RETRY_MS (2 * UF_SECOND)
/* For what sends no event, such as an lldpd that hangs. */
#define RESCAN_MS (20 * UF_SECOND)
/* How long events are gathered. A change of interfaces takes several steps, and the states between
 * them mislead: ifdown removes the addresses of a link that still has carrier. */
#define SCAN_DELAY_MS 200
#define LIST_DELAY_MS 10
/* The checks wait until an event's own writes are done, and until the host has settled. */
#define EXAM_DELAY_MS (2 * UF_SECOND)
/* For what has neither an event nor a file, such as the limits of a restarted Ceph daemon. */
#define REEXAMINE_MS (10 * UF_MINUTE)

/* Something that is read again and again. All zero is due. */
struct task {
	int64_t due_ms;
	struct uf_backoff backoff;
	struct uf_log_memory fault;
};

struct hook {
	struct uf_sync *sync;
	struct uf_reporter *reporter;
	struct uf_endpoint *endpoint;
	struct uf_hook_metrics *metrics;
	struct uf_latency_prober prober;
	struct uf_lldpd lldpd;
	struct uf_report *inventory;
	int signals, uevents;
	struct uf_examiner examiner;
	struct task scan, list, exam;
	int64_t reload_ms, metrics_ms, prober_ms;
	bool stopping;
};

static void hasten(struct task *task, int64_t delay_ms)
{
	task->due_ms = MIN(task->due_ms, uf_monotonic_ms() + delay_ms);
}

static void finish(struct task *task, const char *what, int rc, const struct uf_error *err)
{
	if (rc < 0) {
		uf_log_news(&task->fault, UF_LOG_WARNING, "cannot read %s: %s", what, err->text);
		uf_backoff_fail(&task->backoff, LONGEST_RETRY_MS, uf_monotonic_ms());
		task->due_ms = task->backoff.due_ms;
		return;
	}
	if (uf_log_forget(&task->fault))
		uf_log(UF_LOG_INFO, "can read %s again", what);
	*task = (struct task){ .due_ms = uf_monotonic_ms() + RESCAN_MS };
}

/* While sysfs cannot be read the last inventory stands, and without one nothing is reported. */
static void scan(struct hook *hook)
{
	const char *root = uf_sync_config(hook->sync)->sysfs_root;
	struct uf_report *inventory = NULL;
	struct uf_error err;
	int rc = uf_inventory_read(root, &inventory, &err);

	if (!rc) {
		uf_hook_metrics_fit_plugs(hook->metrics, inventory);
		rc = inventory->arena.failed
			     ? uf_no_memory(&err)
			     : uf_reporter_set_inventory(hook->reporter, inventory, root, &err);
	}
	finish(&hook->scan, "this host's NICs", rc, &err);
	if (rc < 0) {
		uf_report_free(inventory);
		return;
	}
	if (!hook->inventory || hook->inventory->adapters.n != inventory->adapters.n ||
	    hook->inventory->nics.n != inventory->nics.n)
		uf_log(UF_LOG_INFO, "RDMA ports in %s: %zu; Ethernet NICs on them: %zu", root,
		       inventory->adapters.n, inventory->nics.n);
	uf_report_free(hook->inventory);
	hook->inventory = inventory;
	if (uf_examiner_is_outdated(&hook->examiner))
		hasten(&hook->exam, EXAM_DELAY_MS);
	hasten(&hook->list, 0);
}

static void update_metrics(struct hook *hook)
{
	struct uf_report *report = uf_reporter_last(hook->reporter);

	if (report)
		uf_hook_metrics_update(hook->metrics, report);
	uf_report_free(report);
}

static void list(struct hook *hook)
{
	const struct uf_config *config = uf_sync_config(hook->sync);
	struct uf_arena arena = { 0 };
	struct uf_strings nics = { 0 };
	struct uf_listing listing = { 0 };
	struct uf_error err;
	int rc = 0;

	for (size_t i = 0; hook->inventory && i < hook->inventory->nics.n; i++)
		uf_strings_add(&arena, &nics, hook->inventory->nics.items[i].name);
	if (arena.failed)
		rc = uf_no_memory(&err);
	else if (config->enabled && (nics.n || uf_settings_given(config)))
		rc = uf_lldpd_list(&hook->lldpd, config, nics, &listing, &err);
	/* A host with InfiniBand alone needs no lldpd. */
	uf_reporter_set_listing(hook->reporter, listing, rc < 0 && nics.n ? err.text : NULL);
	update_metrics(hook);
	finish(&hook->list, "LLDP neighbours", rc, &err);
	uf_arena_free(&arena);
}

static void examine(struct hook *hook)
{
	const struct uf_config *config = uf_sync_config(hook->sync);
	struct uf_error err;
	int rc = 0;

	if (config->enabled)
		rc = uf_examiner_run(&hook->examiner, config, &hook->lldpd, hook->reporter, &err);
	finish(&hook->exam, "this host's RDMA settings", rc, &err);
	hook->exam.due_ms = uf_monotonic_ms() + (rc < 0 ? RESCAN_MS : REEXAMINE_MS);
}

static void probe(struct hook *hook)
{
	hook->prober_ms = uf_latency_prober_run(&hook->prober, hook->sync);
	if (hook->prober.has_news)
		uf_hook_metrics_publish(hook->metrics);
	hook->prober.has_news = false;
}

static void start_over(struct hook *hook)
{
	uf_lldpd_disconnect(&hook->lldpd);
	hasten(&hook->scan, 0);
	hasten(&hook->exam, 0);
	hasten(&hook->list, 0);
}

static void reload(struct hook *hook)
{
	if (uf_sync_reload(hook->sync))
		start_over(hook);
	uf_endpoint_tend(hook->endpoint, &uf_sync_config(hook->sync)->metrics);
	hook->reload_ms = uf_monotonic_ms() + RELOAD_MS;
}

static void take_signal(struct hook *hook)
{
	struct signalfd_siginfo info;

	if (read(hook->signals, &info, sizeof(info)) != sizeof(info))
		return;
	hook->stopping = info.ssi_signo != SIGHUP;
	hook->reload_ms = 0;
	start_over(hook);
}

static void take_event(struct hook *hook, struct task *task, int64_t delay_ms)
{
	hasten(task, delay_ms);
	hasten(&hook->exam, EXAM_DELAY_MS);
}

static void wait_for_work(struct hook *hook)
{
	enum { SIGNALS, LINKS, UEVENTS, LLDPD, SAMPLE, PROBE };
	struct pollfd fds[] = {
		[SIGNALS] = { .fd = hook->signals, .events = POLLIN },
		[LINKS] = { .fd = uf_reporter_fd(hook->reporter), .events = POLLIN },
		[UEVENTS] = { .fd = hook->uevents, .events = POLLIN },
		[LLDPD] = { .fd = uf_lldpd_fd(&hook->lldpd), .events = POLLIN },
		[SAMPLE] = { .fd = uf_hook_metrics_fd(hook->metrics), .events = POLLIN },
		[PROBE] = { .fd = uf_latency_prober_fd(&hook->prober), .events = POLLIN },
	};
	int64_t due_ms = MIN(hook->reload_ms, MIN(hook->scan.due_ms, hook->list.due_ms));
	int64_t later_ms = MIN(hook->exam.due_ms, MIN(hook->metrics_ms, hook->prober_ms));
	int64_t wait_ms = MIN(due_ms, later_ms) - uf_monotonic_ms();
	eventfd_t count;

	if (poll(fds, UF_COUNT(fds), (int)MAX(wait_ms, 0)) <= 0)
		return;
	if (fds[LINKS].revents && !eventfd_read(fds[LINKS].fd, &count))
		take_event(hook, &hook->scan, SCAN_DELAY_MS);
	if (fds[UEVENTS].revents && uf_uevents_drain(hook->uevents))
		take_event(hook, &hook->scan, SCAN_DELAY_MS);
	if (fds[LLDPD].revents) {
		uf_lldpd_drain(&hook->lldpd);
		take_event(hook, &hook->list, LIST_DELAY_MS);
	}
	if (fds[SIGNALS].revents)
		take_signal(hook);
}

int uf_hook_run(struct uf_sync *sync, int signals, struct uf_error *err)
{
	struct hook hook = { .sync = sync, .signals = signals, .uevents = uf_uevents_open(err) };

	if (hook.uevents < 0)
		return hook.uevents;

	int rc = uf_reporter_start(sync, &hook.reporter, err)
			 ?: uf_endpoint_start(sync, UF_HOOK_PROGRAM, &hook.endpoint, err)
 ?: uf_hook_metrics_open(sync, hook.endpoint, &hook.prober, &hook.metrics, err);

	/* It waits for neither lldpd nor the cluster, so that a boot does not either. */
	if (!rc)
		sd_notify(0, "READY=1");
	while (!rc && !hook.stopping) {
		if (uf_monotonic_ms() >= hook.reload_ms)
			reload(&hook);
		if (uf_monotonic_ms() >= hook.scan.due_ms)
			scan(&hook);
		if (uf_monotonic_ms() >= hook.list.due_ms)
			list(&hook);
		if (uf_monotonic_ms() >= hook.exam.due_ms)
			examine(&hook);
		hook.metrics_ms = uf_hook_metrics_run(hook.metrics);
		probe(&hook);
		wait_for_work(&hook);
	}
	uf_hook_metrics_close(hook.metrics);
	uf_latency_prober_close(&hook.prober);
	uf_endpoint_stop(hook.endpoint);
	uf_reporter_stop(hook.reporter);
	uf_examiner_close(&hook.examiner);
	uf_lldpd_disconnect(&hook.lldpd);
	uf_report_free(hook.inventory);
	close(hook.uevents);
	return rc;
}
