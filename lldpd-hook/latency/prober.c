#include "lldpd-hook/latency/prober.h"

#include <bsd/stdlib.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "k8s-sync/client/child-input.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/noticeboard.h"

#ifndef UF_SBINDIR_TO_LIBEXECDIR
#define UF_SBINDIR_TO_LIBEXECDIR "../libexec/unifabric"
#endif

enum { OUTPUT_LIMIT = 64 << 10, DYING_MS = 100 };
#define STUCK_MS (UF_LATENCY_VISIT_MS + UF_MINUTE)
#define LONGEST_RETRY_MS UF_MINUTE

static const struct uf_metric running = { "unifabric_rdma_latency_probe_up",
					  "Whether the latency probe can ask and answer." };

/* The child */

static int start(struct uf_latency_prober *prober, int64_t now_ms, struct uf_error *err)
{
	char self[PATH_MAX] = "", path[2 * PATH_MAX], port[8];

	/* It is found from where the hook is, so that an installed tree can be moved. */
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		return uf_fail(err, -ENOENT, "cannot tell where this program is: %m");
	snprintf(path, sizeof(path), "%s/" UF_SBINDIR_TO_LIBEXECDIR "/latency", dirname(self));
	snprintf(port, sizeof(port), "%d", (uint16_t)prober->config.port);
	prober->awaited_ms = now_ms;
	return uf_child_start_with_socket(&prober->child,
					  (char *[]){ path, UF_LATENCY_DIALECT, port, NULL },
					  environ, &prober->socket, err);
}

static void hang_up(struct uf_latency_prober *prober)
{
	if (uf_latency_prober_fd(prober) >= 0)
		close(prober->socket);
	prober->socket = -1;
}

static void stop(struct uf_latency_prober *prober)
{
	hang_up(prober);
	uf_child_stop(&prober->child);
	for (size_t i = 0; i < prober->tally.n_targets; i++) {
		struct uf_latency_target *target = &prober->tally.targets[i];

		target->failures[UF_LATENCY_LOCAL] += target->order.ticket != 0;
		target->order.ticket = 0;
		target->due_ms = 0;
	}
	prober->listening = false;
	prober->has_news = true;
}

static void take_report(struct uf_latency_prober *prober, const struct uf_latency_report *report)
{
	prober->has_news = true;
	if (!report->ticket) {
		uf_log(UF_LOG_INFO, "the latency probe answers on RDMA port %d",
		       (int)prober->config.port);
		uf_log_forget(&prober->fault);
		prober->listening = true;
		return;
	}
	prober->backoff = (struct uf_backoff){ 0 };
	for (size_t i = 0; i < prober->tally.n_targets; i++)
		if (prober->tally.targets[i].order.ticket == report->ticket)
			uf_latency_tally_add(&prober->tally.targets[i], report);
}

static bool owes_report(const struct uf_latency_prober *prober)
{
	for (size_t i = 0; i < prober->tally.n_targets; i++)
		if (prober->tally.targets[i].order.ticket)
			return true;
	return !prober->listening || prober->socket < 0;
}

static int hear(struct uf_latency_prober *prober, int64_t now_ms, struct uf_error *err)
{
	struct uf_latency_report report;

	while (prober->socket >= 0) {
		ssize_t n = recv(prober->socket, &report, sizeof(report), MSG_DONTWAIT | MSG_TRUNC);

		if (n < 0 && errno == EAGAIN)
			break;
		if (n == sizeof(report))
			take_report(prober, &report);
		else
			hang_up(prober);
		prober->awaited_ms = now_ms;
	}

	int rc = uf_child_check(&prober->child, OUTPUT_LIMIT, err);

	if (rc != -EAGAIN)
		return rc ?: uf_fail(err, -EIO, "it has ended");
	if (!owes_report(prober))
		prober->awaited_ms = now_ms;
	if (now_ms - prober->awaited_ms > STUCK_MS)
		return uf_fail(err, -ETIMEDOUT, "it hangs, perhaps in the RDMA driver");
	return 0;
}

/* Visits */

static void follow_peers(struct uf_latency_prober *prober, struct uf_sync *sync)
{
	struct uf_arena arena = { 0 };
	struct uf_latency_peers peers = uf_noticeboard_latency_peers(uf_sync_board(sync), &arena);

	if (!arena.failed)
		prober->has_news |= uf_latency_tally_follow(&prober->tally, peers);
	uf_arena_free(&arena);
}

/* The first visit comes at a random time, so that neither hosts nor peers fall into step. */
static int64_t visit(struct uf_latency_prober *prober, struct uf_latency_target *target,
		     int64_t now_ms)
{
	int64_t interval_ms = prober->config.interval_ms;

	if (target->order.ticket)
		return UF_NEVER;
	if (!target->due_ms || target->due_ms > now_ms + interval_ms)
		target->due_ms = now_ms + arc4random_uniform((uint32_t)interval_ms);
	if (now_ms < target->due_ms)
		return target->due_ms;
	target->due_ms = now_ms + interval_ms;
	target->order.ticket = ++prober->last_ticket;
	if (send(prober->socket, &target->order, sizeof(target->order),
		 MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		hang_up(prober);
	return UF_NEVER;
}

static void follow_config(struct uf_latency_prober *prober, const struct uf_config *config)
{
	struct uf_latency_config wanted = config->latency;

	wanted.enabled &= config->enabled;
	if (wanted.enabled != prober->config.enabled ||
	    (wanted.enabled && wanted.port != prober->config.port)) {
		uf_latency_prober_close(prober);
		*prober = (struct uf_latency_prober){ .has_news = true };
	}
	prober->config = wanted;
}

int64_t uf_latency_prober_run(struct uf_latency_prober *prober, struct uf_sync *sync)
{
	int64_t now_ms = uf_monotonic_ms(), due_ms = UF_NEVER;
	struct uf_error err;

	follow_config(prober, uf_sync_config(sync));
	if (!prober->config.enabled)
		return UF_NEVER;
	follow_peers(prober, sync);
	if (!prober->child.pid && now_ms < prober->backoff.due_ms)
		return prober->backoff.due_ms;
	if ((prober->child.pid ? hear(prober, now_ms, &err) : start(prober, now_ms, &err)) < 0) {
		uf_log_news(&prober->fault, UF_LOG_WARNING, "the latency probe is not running: %s",
			    err.text);
		stop(prober);
		uf_backoff_fail(&prober->backoff, LONGEST_RETRY_MS, now_ms);
		return prober->backoff.due_ms;
	}
	for (size_t i = 0; prober->listening && prober->socket >= 0 && i < prober->tally.n_targets;
	     i++) {
		int64_t visit_ms = visit(prober, &prober->tally.targets[i], now_ms);

		due_ms = MIN(due_ms, visit_ms);
	}
	return prober->socket < 0 ? now_ms + DYING_MS : due_ms;
}

int uf_latency_prober_fd(const struct uf_latency_prober *prober)
{
	return prober->child.pid ? prober->socket : -1;
}

void uf_latency_prober_write(const struct uf_latency_prober *prober, FILE *out)
{
	if (!prober->config.enabled)
		return;
	uf_metric_describe(out, &running);
	uf_metric_sample(out, &running, NULL, 0, prober->listening);
	uf_latency_tally_write(&prober->tally, out);
}

void uf_latency_prober_close(struct uf_latency_prober *prober)
{
	stop(prober);
	uf_latency_tally_clear(&prober->tally);
}
