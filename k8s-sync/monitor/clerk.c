/* The thread that books the monitors' mail and applies the rules. With no mail and nothing due, it
 * sleeps. */
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "k8s-sync/clock.h"
#include "k8s-sync/monitor/shared.h"
#include "k8s-sync/thread.h"

enum {
	/* Mail gathers for this long, so that a burst costs its source no system calls. */
	NAP_MS = 10,
	/* A review visits every port, so it waits for more of a pass. */
	REVIEW_DELAY_MS = 200,
	RETRY_MS = 1000,
};

/* What the clerk took from a monitor at one moment. */
struct errand {
	struct uf_mail mail;
	struct uf_ledger_settings settings;
	char problem[sizeof(((struct uf_monitor *)NULL)->problem)];
	uint64_t restores;
};

static void collect(struct uf_monitor *monitor, struct errand *errand)
{
	struct uf_monitors *monitors = monitor->monitors;

	pthread_mutex_lock(&monitors->mail_lock);
	if (monitor->lingers_until_ms && uf_monotonic_ms() >= monitor->lingers_until_ms)
		uf_monitor_empty(monitor);
	errand->mail = monitor->mail;
	monitor->mail = (struct uf_mail){ 0 };
	errand->settings = monitors->settings;
	if (monitor->interval_ms)
		errand->settings.interval_ms = monitor->interval_ms;
	errand->settings.names_cluster &= monitor->cluster != NULL;
	memcpy(errand->problem, monitor->problem, sizeof(errand->problem));
	errand->restores = monitor->restores_asked;
	pthread_mutex_unlock(&monitors->mail_lock);
}

/* Of those that find no memory, the newest stays in hand. */
static void book_layouts(struct uf_monitor *monitor, struct uf_mail *mail)
{
	struct uf_dated_layout *held = &monitor->in_hand;

	if (mail->closed || mail->n_layouts)
		uf_arena_free(&held->layout.arena);
	else if (held->at_ms)
		uf_mail_add_layout(mail, &held->layout, held->at_ms);
	held->at_ms = 0;
	for (size_t i = 0; i < mail->n_layouts; i++) {
		struct uf_dated_layout *dated = &mail->layouts[i];

		if (uf_ledger_set_layout(monitor->ledger, &dated->layout, dated->at_ms) < 0 &&
		    i + 1 == mail->n_layouts) {
			*held = *dated;
			dated->layout.arena = (struct uf_arena){ 0 };
		}
		uf_arena_free(&dated->layout.arena);
	}
}

static void book(struct uf_monitor *monitor, struct errand *errand)
{
	struct uf_ledger *ledger = monitor->ledger;
	struct uf_mail *mail = &errand->mail;

	if (mail->closed)
		uf_ledger_clear(ledger);
	uf_ledger_configure(ledger, &errand->settings);
	uf_ledger_set_problem(ledger, errand->problem);
	if (mail->has_groups)
		uf_ledger_set_groups(ledger, &mail->groups);
	if (mail->has_alarms)
		uf_ledger_set_alarms(ledger, &mail->alarms);
	book_layouts(monitor, mail);
	uf_inbox_deliver(&mail->inbox, ledger);

	if (mail->has_stored) {
		uf_arena_free(&monitor->stored_arena);
		monitor->stored_arena = mail->stored_arena;
		monitor->stored = mail->stored;
		mail->stored_arena = (struct uf_arena){ 0 };
	}
	if (uf_ledger_restore(ledger, monitor->stored) == 0) {
		uf_arena_free(&monitor->stored_arena);
		monitor->stored = (struct uf_owned_symptoms){ 0 };
		monitor->restores_booked = errand->restores;
	}
}

/* Returns false if memory ran out. */
static bool publish(struct uf_monitor *monitor, const struct uf_review *review)
{
	struct uf_owned_symptoms symptoms = { 0 };
	struct uf_arena arena = { 0 };
	struct uf_liaison *liaison;

	monitor->owes_news |= review->changed;
	if (monitor->owes_news)
		uf_symptoms_copy(&arena, &symptoms, review->symptoms);
	if (arena.failed || review->failed) {
		uf_arena_free(&arena);
		return false;
	}

	pthread_mutex_lock(&monitor->monitors->mail_lock);

	bool speaks = review->speaks && !monitor->mail.closed;

	if (monitor->owes_news) {
		uf_arena_free(&monitor->symptom_arena);
		monitor->symptom_arena = arena;
		monitor->symptoms = symptoms;
	}
	if (monitor->owes_news || speaks != monitor->speaks ||
	    monitor->restores_done != monitor->restores_booked) {
		LL_FOREACH (monitor->liaisons, liaison)
			liaison->has_news = true;
	}
	monitor->speaks = speaks;
	monitor->restores_done = monitor->restores_booked;
	monitor->owes_news = false;
	pthread_mutex_unlock(&monitor->monitors->mail_lock);
	return true;
}

/* Returns whether there was mail. */
static bool tend(struct uf_monitor *monitor)
{
	struct errand errand;
	struct uf_review review;

	collect(monitor, &errand);

	int64_t now_ms = uf_monotonic_ms();
	bool had_mail = errand.mail.any;
	bool reviews =
		now_ms >= monitor->review_ms || errand.mail.has_groups || errand.mail.has_stored;

	if (!had_mail && !reviews)
		return false;
	pthread_mutex_lock(&monitor->monitors->ledger_lock);
	book(monitor, &errand);
	if (reviews)
		review = uf_ledger_review(monitor->ledger, now_ms, uf_wall_ms());
	pthread_mutex_unlock(&monitor->monitors->ledger_lock);
	uf_mail_clear(&errand.mail);

	if (!reviews)
		monitor->review_ms = MIN(monitor->review_ms, now_ms + REVIEW_DELAY_MS);
	else if (publish(monitor, &review) && !monitor->in_hand.at_ms && !monitor->stored.n)
		monitor->review_ms = MAX(review.due_ms, now_ms + REVIEW_DELAY_MS);
	else
		monitor->review_ms = now_ms + RETRY_MS;
	return had_mail;
}

/* Returns false when it is to stop. */
static bool rest(struct uf_monitors *monitors, bool busy, int64_t due_ms)
{
	struct pollfd wake = { monitors->wake_fd, POLLIN, 0 };
	eventfd_t count;

	pthread_mutex_lock(&monitors->mail_lock);
	for (size_t i = 0; i < monitors->n; i++) {
		busy |= monitors->all[i]->mail.any;
		due_ms = MIN(due_ms, monitors->all[i]->lingers_until_ms ?: UF_NEVER);
	}
	monitors->asleep = !busy;

	bool stopping = monitors->stopping;

	pthread_mutex_unlock(&monitors->mail_lock);
	if (stopping)
		return false;

	int64_t left_ms = MIN(MAX(due_ms - uf_monotonic_ms(), 0), UF_HOUR);

	if (poll(&wake, 1, busy ? NAP_MS : due_ms == UF_NEVER ? -1 : (int)left_ms) > 0)
		eventfd_read(wake.fd, &count);
	return true;
}

static void *run(void *context)
{
	struct uf_monitors *monitors = context;
	int64_t due_ms;
	bool busy;

	do {
		due_ms = UF_NEVER;
		busy = false;
		for (size_t i = 0; i < monitors->n; i++) {
			busy |= tend(monitors->all[i]);
			due_ms = MIN(due_ms, monitors->all[i]->review_ms);
		}
	} while (rest(monitors, busy, due_ms));
	return NULL;
}

int uf_clerk_start(struct uf_monitors *monitors, struct uf_error *err)
{
	if (monitors->started)
		return 0;
	if (monitors->wake_fd < 0)
		monitors->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	int rc = monitors->wake_fd < 0
			 ? -errno
			 : uf_thread_start(&monitors->clerk, "uf-monitor", run, monitors);

	if (rc < 0)
		return uf_fail(err, rc, "cannot start the thread for counters: %s", strerror(-rc));
	monitors->started = true;
	return 0;
}

void uf_clerk_stop(struct uf_monitors *monitors)
{
	if (monitors->started) {
		pthread_mutex_lock(&monitors->mail_lock);
		monitors->stopping = true;
		pthread_mutex_unlock(&monitors->mail_lock);
		eventfd_write(monitors->wake_fd, 1);
		pthread_join(monitors->clerk, NULL);
	}
	if (monitors->wake_fd >= 0)
		close(monitors->wake_fd);
}
