/* The events that one output has yet to send, and when each is due. It reads no clock and has no
 * lock. Times are monotonic. */
#pragma once

#include "common/base/timing.h"
#include "k8s-sync/events/notice.h"

enum { UF_BACKLOG_LIMIT = 1024 };
#define UF_LONGEST_RETRY_MS (30 * UF_SECOND)
/* An event that has failed for so long may itself be the cause, and makes way. */
#define UF_PATIENCE_MS UF_HOUR

/* All zero sends each event at once. */
struct uf_pace {
	/* An event waits until none has come for 'quiet_ms', but no longer than 'hold_ms'. */
	int64_t quiet_ms, hold_ms;
	/* After 'burst' events, one goes every 'interval_ms'. If more wait than may go, the worst
	 * go first. */
	int64_t burst, interval_ms;
};

/* All zero but for 'pace' is empty. */
struct uf_backlog {
	struct uf_pace pace;
	struct uf_waiting *waiting[UF_CRITICAL + 1]; /* By severity, oldest first. */
	size_t n_waiting;
	uint64_t arrivals;
	int64_t arrived_ms; /* Of the newest. */
	int64_t paid_ms;    /* When the rate would have allowed all that has gone. */

	struct uf_notice *current; /* It has been taken, and goes before all others. */
	int64_t taken_ms;
	struct uf_backoff retry;

	uint64_t sent, dropped, failures;
};

/* Shares 'notice'. If there is no room, the oldest of the least severe is dropped. */
void uf_backlog_add(struct uf_backlog *backlog, struct uf_notice *notice, int64_t now_ms);

/* When there will be an event to take, or UF_NEVER. */
int64_t uf_backlog_due(const struct uf_backlog *backlog);

/* Lends the event to send now, or returns NULL. Follow it with one of the next three. */
const struct uf_event *uf_backlog_take(struct uf_backlog *backlog, int64_t now_ms);
void uf_backlog_sent(struct uf_backlog *backlog);
/* The receiver will never take this one. */
void uf_backlog_refused(struct uf_backlog *backlog);
/* It is tried again after a growing delay, and no sooner than 'wait_ms'. */
void uf_backlog_failed(struct uf_backlog *backlog, int64_t wait_ms, int64_t now_ms);

/* From now on nothing is held back but by the rate, and a retry is due at once. */
void uf_backlog_hurry(struct uf_backlog *backlog);

size_t uf_backlog_length(const struct uf_backlog *backlog);

/* Drops every event, one that is lent too. */
void uf_backlog_clear(struct uf_backlog *backlog);
