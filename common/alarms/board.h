/* Which FabricAlarms there should be. It follows a roster and the stored alarms, and all that it
 * needs to remember is in those, so a new board carries on where another stopped. It reads no
 * clock. */
#pragma once

#include "common/alarms/roster.h"
#include "common/model/alarm.h"
#include "common/model/event.h"
#include "common/model/rules.h"

struct uf_moment {
	int64_t now_ms;	 /* Monotonic, for windows. */
	int64_t wall_ms; /* Since the epoch, for silences and what is stored. */
};

struct uf_board {
	/* The owner sets these, and zeroes the rest. */
	const struct uf_roster *roster;
	const struct uf_alarm_config *config;
	const struct uf_map *stored;			   /* FabricAlarms by name. */
	void (*on_alarm)(void *context, const char *name); /* Ask uf_board_wish() again. */
	void (*on_host)(void *context, const char *name);  /* Ask uf_board_condemner() again. */
	void (*on_event)(void *context, const struct uf_event *event);
	void *context;

	bool open;			  /* It has decided once. */
	bool failed;			  /* Memory ran out, and it is only fit to be closed. */
	int64_t due_ms;			  /* When to decide again at the latest. */
	size_t n_active[UF_CRITICAL + 1]; /* By severity, with those that are left out. */
	size_t n_left_out;

	struct uf_map
		testimonies[UF_N_WITNESS_KINDS]; /* The claims of each witness that has any. */
	struct uf_map dockets;			 /* By alarm. */
	struct uf_map waiting, accusing;	 /* Some of those. */
	struct uf_docket *unsettled;
	size_t n_lasted[UF_N_RULES], n_placed;
	bool crowded, places_due, hosts_due;
	enum uf_severity worst_left_out;
	struct uf_map condemned; /* For each host, the name of an alarm. */
	struct uf_arena condemned_arena;
	size_t n_compute_hosts; /* When that was made. */
};

/* Call this after each update of the roster. */
void uf_board_hear(struct uf_board *board, int64_t now_ms);

/* Call this for each change in 'stored'. That is when the outputs are told, so that an alarm is
 * announced by whoever stored it, once. */
void uf_board_notice(struct uf_board *board, const char *name);

/* Raises and clears. Call it after uf_board_hear(), and only while 'stored' is current. */
void uf_board_decide(struct uf_board *board, struct uf_moment at);

enum uf_wish { UF_WISH_AS_IT_IS, UF_WISH_GONE, UF_WISH_STATUS };

/* What should become of the alarm. With UF_WISH_STATUS, '*status' is lent until the next decision.
 */
enum uf_wish uf_board_wish(const struct uf_board *board, const char *name, int64_t wall_ms,
			   struct uf_alarm_status *status);

/* Returns the name of an alarm that makes 'host' unhealthy, or NULL. */
const char *uf_board_condemner(const struct uf_board *board, const char *host);

void uf_board_close(struct uf_board *board);
