/* The inside of the monitors. Sources and agents leave mail under one lock, which nobody holds for
 * long. The clerk's thread books it in the ledgers, under another that it shares only with the
 * endpoint. Nobody holds both. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "k8s-sync/monitor/inbox.h"
#include "k8s-sync/monitor/monitor.h"

enum { UF_MONITOR_LIMIT = 64, UF_WAITING_LAYOUTS = 3 };

/* All zero is none. */
struct uf_mail {
	bool any;
	bool closed; /* Before the rest came. */
	/* More than the newest, or a link that went down and up would be missed. */
	struct uf_dated_layout {
		struct uf_layout layout;
		int64_t at_ms;
	} layouts[UF_WAITING_LAYOUTS];
	size_t n_layouts;
	struct uf_inbox inbox;

	bool has_groups, has_alarms, has_stored;
	struct uf_group_input groups;
	struct uf_alarm_counts alarms;
	struct uf_arena stored_arena;
	struct uf_owned_symptoms stored;
};

/* Once made it lasts as long as 'monitors', open or not. */
struct uf_monitor {
	struct uf_monitors *monitors;
	enum uf_monitor_scope scope;
	char *cluster;

	/* Under 'mail_lock'. */
	bool is_open;
	int64_t lingers_until_ms; /* 0 unless its source has left. */
	int64_t interval_ms;
	char problem[512];
	struct uf_mail mail;
	struct uf_liaison *liaisons;
	uint64_t restores_asked, restores_done;
	bool speaks;
	struct uf_arena symptom_arena;
	struct uf_owned_symptoms symptoms;

	/* The clerk's. */
	struct uf_ledger *ledger;
	/* What it has yet to find the memory to book. The layout is there if it has a time. */
	struct uf_dated_layout in_hand;
	struct uf_arena stored_arena;
	struct uf_owned_symptoms stored;
	uint64_t restores_booked;
	int64_t review_ms;
	bool owes_news;
};

struct uf_liaison {
	struct uf_liaison *next;
	struct uf_monitor *monitor;
	atomic_bool has_news;
};

struct uf_monitors {
	pthread_mutex_t mail_lock, ledger_lock;

	/* They only grow, under 'mail_lock'. Those below 'n' may be read without it. */
	struct uf_monitor *all[UF_MONITOR_LIMIT];
	struct uf_ledger *ledgers[UF_MONITOR_LIMIT];
	atomic_size_t n;

	/* Under 'mail_lock'. */
	struct uf_ledger_settings settings;
	bool started, asleep, stopping;
	pthread_t clerk;
	int wake_fd;
};

/* All of these need 'mail_lock'. */

/* Finds a monitor, or makes it. */
int uf_monitor_find(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_monitor **monitor, struct uf_error *err);

/* Has the clerk forget all that the source told. */
void uf_monitor_empty(struct uf_monitor *monitor);

/* Tells the clerk that it has mail. */
void uf_monitor_ring(struct uf_monitor *monitor);

int uf_clerk_start(struct uf_monitors *monitors, struct uf_error *err);

/* These need no lock. */

void uf_clerk_stop(struct uf_monitors *monitors);
void uf_mail_clear(struct uf_mail *mail);

/* Moves 'layout' to the end of those in 'mail'. */
void uf_mail_add_layout(struct uf_mail *mail, struct uf_layout *layout, int64_t at_ms);
