/* The monitors of a process, and what sources do with them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/monitor/shared.h"

int uf_monitors_new(struct uf_monitors **monitors, struct uf_error *err)
{
	*monitors = malloc(sizeof(**monitors));
	if (!*monitors)
		return uf_no_memory(err);
	**monitors = (struct uf_monitors){
		.mail_lock = PTHREAD_MUTEX_INITIALIZER,
		.ledger_lock = PTHREAD_MUTEX_INITIALIZER,
		.wake_fd = -1,
	};
	return 0;
}

static void free_monitor(struct uf_monitor *monitor)
{
	uf_mail_clear(&monitor->mail);
	uf_arena_free(&monitor->in_hand.layout.arena);
	uf_arena_free(&monitor->stored_arena);
	uf_arena_free(&monitor->symptom_arena);
	uf_ledger_free(monitor->ledger);
	free(monitor->cluster);
	free(monitor);
}

void uf_monitors_free(struct uf_monitors *monitors)
{
	if (!monitors)
		return;
	uf_clerk_stop(monitors);
	for (size_t i = 0; i < monitors->n; i++)
		free_monitor(monitors->all[i]);
	free(monitors);
}

void uf_monitors_configure(struct uf_monitors *monitors, const struct uf_config *config)
{
	pthread_mutex_lock(&monitors->mail_lock);
	monitors->settings = (struct uf_ledger_settings){
		.detail = config->telemetry.detail,
		.interval_ms = config->telemetry.interval_ms,
		.cable_interval_ms = config->telemetry.cable_interval_ms,
		.alarms = config->derive.alarms,
		.names_cluster = config->clusters.n > 1,
	};
	for (size_t i = 0; i < monitors->n; i++)
		uf_monitor_ring(monitors->all[i]);
	pthread_mutex_unlock(&monitors->mail_lock);
}

int uf_monitor_find(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_monitor **monitor, struct uf_error *err)
{
	size_t n = monitors->n;

	if (scope != UF_MONITOR_SWITCHES)
		cluster = NULL;
	for (size_t i = 0; i < n; i++) {
		if (monitors->all[i]->scope == scope &&
		    uf_same(monitors->all[i]->cluster, cluster)) {
			*monitor = monitors->all[i];
			return 0;
		}
	}
	if (n == UF_MONITOR_LIMIT)
		return uf_fail(err, -ENOSPC, "counters are kept for at most %d sources",
			       UF_MONITOR_LIMIT);

	struct uf_monitor *made = calloc(1, sizeof(*made));

	if (!made)
		return uf_no_memory(err);
	made->monitors = monitors;
	made->scope = scope;
	made->review_ms = UF_NEVER;
	made->cluster = cluster ? strdup(cluster) : NULL;
	made->ledger = uf_ledger_new(scope, made->cluster);
	if (!made->ledger || (cluster && !made->cluster)) {
		free_monitor(made);
		return uf_no_memory(err);
	}
	*monitor = monitors->all[n] = made;
	monitors->ledgers[n] = made->ledger;
	monitors->n = n + 1;
	return 0;
}

int uf_monitor_open(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_monitor **monitor, struct uf_error *err)
{
	struct uf_monitor *found;

	pthread_mutex_lock(&monitors->mail_lock);

	int rc = uf_monitor_find(monitors, scope, cluster, &found, err);

	if (rc == 0 && found->is_open)
		rc = uf_fail(err, -EBUSY, "these counters already have a source");
	if (rc == 0)
		rc = uf_clerk_start(monitors, err);
	if (rc == 0) {
		found->is_open = true;
		found->lingers_until_ms = 0;
		*monitor = found;
	}
	pthread_mutex_unlock(&monitors->mail_lock);
	return rc;
}

static struct uf_mail *open_mail(struct uf_monitor *monitor)
{
	pthread_mutex_lock(&monitor->monitors->mail_lock);
	return &monitor->mail;
}

static void send_mail(struct uf_monitor *monitor)
{
	uf_monitor_ring(monitor);
	pthread_mutex_unlock(&monitor->monitors->mail_lock);
}

void uf_monitor_close(struct uf_monitor *monitor)
{
	if (monitor)
		uf_monitor_leave(monitor, 0);
}

void uf_monitor_leave(struct uf_monitor *monitor, int64_t linger_ms)
{
	open_mail(monitor);
	if (linger_ms)
		monitor->lingers_until_ms = uf_monotonic_ms() + linger_ms;
	else
		uf_monitor_empty(monitor);
	monitor->is_open = false;
	monitor->problem[0] = '\0';
	send_mail(monitor);
}

void uf_monitor_set_layout(struct uf_monitor *monitor, struct uf_layout *layout)
{
	if (layout->arena.failed) {
		uf_arena_free(&layout->arena);
		return;
	}
	uf_mail_add_layout(open_mail(monitor), layout, uf_monotonic_ms());
	send_mail(monitor);
}

void uf_monitor_set_interval(struct uf_monitor *monitor, int64_t interval_ms)
{
	pthread_mutex_lock(&monitor->monitors->mail_lock);
	if (monitor->interval_ms != interval_ms)
		uf_monitor_ring(monitor);
	monitor->interval_ms = interval_ms;
	pthread_mutex_unlock(&monitor->monitors->mail_lock);
}

void uf_monitor_set_problem(struct uf_monitor *monitor, const char *problem)
{
	pthread_mutex_lock(&monitor->monitors->mail_lock);
	if (!uf_same(monitor->problem, problem))
		uf_monitor_ring(monitor);
	snprintf(monitor->problem, sizeof(monitor->problem), "%s", uf_or(problem, ""));
	pthread_mutex_unlock(&monitor->monitors->mail_lock);
}

void uf_monitor_feed(struct uf_monitor *monitor, const struct uf_reading *reading)
{
	uf_inbox_put(&open_mail(monitor)->inbox, reading);
	send_mail(monitor);
}

void uf_monitor_feed_pauses(struct uf_monitor *monitor, const struct uf_pause_reading *reading)
{
	uf_inbox_put_pauses(&open_mail(monitor)->inbox, reading, uf_monotonic_ms());
	send_mail(monitor);
}

void uf_monitor_feed_module(struct uf_monitor *monitor, const struct uf_module_reading *reading)
{
	uf_inbox_put_module(&open_mail(monitor)->inbox, reading, uf_monotonic_ms());
	send_mail(monitor);
}

void uf_monitor_feed_sensors(struct uf_monitor *monitor, const char *object,
			     struct uf_sensors sensors)
{
	uf_inbox_put_sensors(&open_mail(monitor)->inbox, uf_or(object, ""), sensors,
			     uf_monotonic_ms());
	send_mail(monitor);
}
