/* What sources and agents leave for the clerk. */
#include <sys/eventfd.h>

#include "k8s-sync/monitor/shared.h"

void uf_mail_add_layout(struct uf_mail *mail, struct uf_layout *layout, int64_t at_ms)
{
	if (mail->n_layouts == UF_WAITING_LAYOUTS)
		uf_arena_free(&mail->layouts[--mail->n_layouts].layout.arena);
	mail->layouts[mail->n_layouts++] = (struct uf_dated_layout){ *layout, at_ms };
	layout->arena = (struct uf_arena){ 0 };
}

void uf_mail_clear(struct uf_mail *mail)
{
	for (size_t i = 0; i < mail->n_layouts; i++)
		uf_arena_free(&mail->layouts[i].layout.arena);
	uf_inbox_clear(&mail->inbox);
	uf_arena_free(&mail->groups.arena);
	uf_arena_free(&mail->alarms.arena);
	uf_arena_free(&mail->stored_arena);
	*mail = (struct uf_mail){ 0 };
}

void uf_monitor_ring(struct uf_monitor *monitor)
{
	struct uf_monitors *monitors = monitor->monitors;

	monitor->mail.any = true;
	if (monitors->asleep)
		eventfd_write(monitors->wake_fd, 1);
	monitors->asleep = false;
}

void uf_monitor_empty(struct uf_monitor *monitor)
{
	struct uf_mail *mail = &monitor->mail;

	while (mail->n_layouts)
		uf_arena_free(&mail->layouts[--mail->n_layouts].layout.arena);
	uf_inbox_clear(&mail->inbox);
	mail->closed = mail->any = true;
	monitor->speaks = false;
	monitor->interval_ms = monitor->lingers_until_ms = 0;
}
