#include "k8s-sync/events/backlog.h"

#include <stdlib.h>
#include <utlist.h>

struct uf_waiting {
	struct uf_waiting *prev, *next;
	struct uf_notice *notice;
	uint64_t number;
	int64_t since_ms;
};

/* The caller gets the notice. */
static struct uf_notice *remove_first(struct uf_backlog *backlog, enum uf_severity severity)
{
	struct uf_waiting *first = backlog->waiting[severity];
	struct uf_notice *notice = first->notice;

	DL_DELETE(backlog->waiting[severity], first);
	backlog->n_waiting--;
	free(first);
	return notice;
}

static void drop_least(struct uf_backlog *backlog)
{
	for (enum uf_severity severity = UF_INFO; severity <= UF_CRITICAL; severity++)
		if (backlog->waiting[severity]) {
			uf_notice_release(remove_first(backlog, severity));
			backlog->dropped++;
			return;
		}
}

void uf_backlog_add(struct uf_backlog *backlog, struct uf_notice *notice, int64_t now_ms)
{
	struct uf_waiting *waiting = malloc(sizeof(*waiting));

	if (!waiting) {
		backlog->dropped++;
		return;
	}
	*waiting = (struct uf_waiting){ .notice = uf_notice_share(notice),
					.number = backlog->arrivals++,
					.since_ms = now_ms };
	DL_APPEND(backlog->waiting[notice->event.severity], waiting);
	backlog->n_waiting++;
	backlog->arrived_ms = now_ms;
	if (uf_backlog_length(backlog) > UF_BACKLOG_LIMIT)
		drop_least(backlog);
}

static const struct uf_waiting *oldest(const struct uf_backlog *backlog)
{
	const struct uf_waiting *found = NULL;

	for (enum uf_severity severity = UF_INFO; severity <= UF_CRITICAL; severity++) {
		const struct uf_waiting *first = backlog->waiting[severity];

		if (first && (!found || first->number < found->number))
			found = first;
	}
	return found;
}

static int64_t held_until(const struct uf_backlog *backlog, const struct uf_waiting *waiting)
{
	return MIN(backlog->arrived_ms + backlog->pace.quiet_ms,
		   waiting->since_ms + backlog->pace.hold_ms);
}

/* When the rate lets so many go at once, if they are no more than a burst. */
static int64_t allowed_at(const struct uf_backlog *backlog, int64_t count)
{
	return backlog->paid_ms + (count - backlog->pace.burst) * backlog->pace.interval_ms;
}

static bool is_under_pressure(const struct uf_backlog *backlog, int64_t now_ms)
{
	int64_t count = (int64_t)backlog->n_waiting;

	return backlog->pace.burst &&
	       (count > backlog->pace.burst || allowed_at(backlog, count) > now_ms);
}

int64_t uf_backlog_due(const struct uf_backlog *backlog)
{
	const struct uf_waiting *first = oldest(backlog);

	if (backlog->current)
		return backlog->retry.due_ms;
	if (!first)
		return UF_NEVER;
	return MAX(MAX(held_until(backlog, first), allowed_at(backlog, 1)), backlog->retry.due_ms);
}

static enum uf_severity choose(const struct uf_backlog *backlog, int64_t now_ms)
{
	if (is_under_pressure(backlog, now_ms))
		for (enum uf_severity severity = UF_CRITICAL; severity > UF_INFO; severity--)
			if (backlog->waiting[severity] &&
			    held_until(backlog, backlog->waiting[severity]) <= now_ms)
				return severity;
	return oldest(backlog)->notice->event.severity;
}

const struct uf_event *uf_backlog_take(struct uf_backlog *backlog, int64_t now_ms)
{
	if (now_ms < uf_backlog_due(backlog))
		return NULL;
	if (!backlog->current) {
		backlog->current = remove_first(backlog, choose(backlog, now_ms));
		backlog->taken_ms = now_ms;
		backlog->paid_ms = MAX(backlog->paid_ms, now_ms) + backlog->pace.interval_ms;
	}
	return &backlog->current->event;
}

static void end_current(struct uf_backlog *backlog, uint64_t *counter)
{
	*counter += backlog->current != NULL;
	uf_notice_release(backlog->current);
	backlog->current = NULL;
}

void uf_backlog_sent(struct uf_backlog *backlog)
{
	end_current(backlog, &backlog->sent);
	backlog->retry = (struct uf_backoff){ 0 };
}

void uf_backlog_refused(struct uf_backlog *backlog)
{
	end_current(backlog, &backlog->dropped);
	backlog->failures++;
}

void uf_backlog_failed(struct uf_backlog *backlog, int64_t wait_ms, int64_t now_ms)
{
	backlog->failures++;
	uf_backoff_fail(&backlog->retry, UF_LONGEST_RETRY_MS, now_ms);
	backlog->retry.due_ms = MAX(backlog->retry.due_ms, now_ms + wait_ms);
	if (now_ms - backlog->taken_ms >= UF_PATIENCE_MS)
		end_current(backlog, &backlog->dropped);
}

void uf_backlog_hurry(struct uf_backlog *backlog)
{
	backlog->pace.quiet_ms = backlog->pace.hold_ms = 0;
	backlog->retry = (struct uf_backoff){ 0 };
}

size_t uf_backlog_length(const struct uf_backlog *backlog)
{
	return backlog->n_waiting + (backlog->current != NULL);
}

void uf_backlog_clear(struct uf_backlog *backlog)
{
	end_current(backlog, &backlog->dropped);
	while (backlog->n_waiting)
		drop_least(backlog);
}
