#include "k8s-sync/monitor/liaison.h"

#include <stdlib.h>
#include <utlist.h>

#include "k8s-sync/monitor/shared.h"

int uf_liaison_open(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_liaison **liaison, struct uf_error *err)
{
	struct uf_liaison *made = calloc(1, sizeof(*made));

	if (!made)
		return uf_no_memory(err);
	made->has_news = true;
	pthread_mutex_lock(&monitors->mail_lock);

	int rc = uf_monitor_find(monitors, scope, cluster, &made->monitor, err);

	if (rc == 0)
		LL_PREPEND(made->monitor->liaisons, made);
	pthread_mutex_unlock(&monitors->mail_lock);
	if (rc < 0) {
		free(made);
		return rc;
	}
	*liaison = made;
	return 0;
}

static struct uf_monitor *enter(const struct uf_liaison *liaison)
{
	pthread_mutex_lock(&liaison->monitor->monitors->mail_lock);
	return liaison->monitor;
}

static void leave(const struct uf_liaison *liaison)
{
	pthread_mutex_unlock(&liaison->monitor->monitors->mail_lock);
}

void uf_liaison_close(struct uf_liaison *liaison)
{
	if (!liaison)
		return;

	struct uf_monitor *monitor = enter(liaison);

	LL_DELETE(monitor->liaisons, liaison);
	leave(liaison);
	free(liaison);
}

bool uf_liaison_has_news(const struct uf_liaison *liaison)
{
	return liaison->has_news;
}

int uf_liaison_take(struct uf_liaison *liaison, struct uf_arena *arena,
		    struct uf_owned_symptoms *symptoms)
{
	const struct uf_monitor *monitor = enter(liaison);
	bool known = monitor->speaks && monitor->restores_done == monitor->restores_asked;

	*symptoms = (struct uf_owned_symptoms){ 0 };
	if (known)
		uf_symptoms_copy(arena, symptoms, monitor->symptoms);
	liaison->has_news = known && arena->failed;
	leave(liaison);
	return !known ? -EAGAIN : arena->failed ? -ENOMEM : 0;
}

int uf_liaison_restore(struct uf_liaison *liaison, struct uf_owned_symptoms stored)
{
	struct uf_owned_symptoms all = { 0 };
	struct uf_arena arena = { 0 };

	stored.n = MIN(stored.n, (size_t)UF_SYMPTOM_LIMIT);
	uf_symptoms_copy(&arena, &all, stored);

	struct uf_monitor *monitor = enter(liaison);
	struct uf_mail *mail = &monitor->mail;

	/* Another agent's may be waiting. */
	mail->stored.n = MIN(mail->stored.n, (size_t)UF_SYMPTOM_LIMIT);
	uf_symptoms_copy(&arena, &all, mail->stored);

	bool failed = arena.failed;

	uf_arena_free(failed ? &arena : &mail->stored_arena);
	if (!failed) {
		mail->stored_arena = arena;
		mail->stored = all;
		mail->has_stored = true;
		monitor->restores_asked++;
		uf_monitor_ring(monitor);
	}
	leave(liaison);
	return failed ? -ENOMEM : 0;
}

void uf_liaison_set_groups(struct uf_liaison *liaison, struct uf_group_input *input)
{
	if (!input->arena.failed) {
		struct uf_monitor *monitor = enter(liaison);
		struct uf_group_input replaced = monitor->mail.groups;

		monitor->mail.groups = *input;
		monitor->mail.has_groups = true;
		uf_monitor_ring(monitor);
		leave(liaison);
		*input = replaced;
	}
	uf_arena_free(&input->arena);
}

void uf_liaison_set_alarms(struct uf_liaison *liaison, struct uf_alarm_counts *counts)
{
	if (!counts->arena.failed) {
		struct uf_monitor *monitor = enter(liaison);
		struct uf_alarm_counts replaced = monitor->mail.alarms;

		monitor->mail.alarms = *counts;
		monitor->mail.has_alarms = true;
		uf_monitor_ring(monitor);
		leave(liaison);
		*counts = replaced;
	}
	uf_arena_free(&counts->arena);
}
