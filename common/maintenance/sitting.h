/* What the steps of course.c share. */
#pragma once

#include "common/maintenance/course.h"

/* One maintenance, while it is being decided. */
struct sitting {
	struct uf_arena *arena, scratch;
	const struct uf_course *course;
	const struct uf_grounds *grounds;
	struct uf_maintenances all;
	const struct uf_maintenance *stored;
	struct uf_maintenance_status status;

	/* What it takes a link from that may be up: hosts by their index, and other adapters. */
	bool *linked;
	struct uf_cables strangers;
	bool *up; /* Those of the hosts where such a link is known to be up. */
};

/* Which other maintenances are taken to be out. */
enum company { ALL_ACTIVE, ALL_RELEASED, OLDER_RELEASED };

void uf_sitting_enter(struct sitting *s, enum uf_maintenance_phase phase, const char *reason,
		      const char *message);
void uf_sitting_give_up(struct sitting *s, enum uf_maintenance_phase phase, const char *reason,
			const char *message);
const char *uf_sitting_digest(struct sitting *s, const char *text);
const char *uf_sitting_spec_digest(struct sitting *s);
void uf_sitting_refuse(struct sitting *s, const char *reason, const char *message);
bool uf_sitting_find_hosts(struct sitting *s);
const char *uf_sitting_find_cut(struct sitting *s, enum company company);

/* jobs.c */

struct uf_busy_hosts uf_sitting_list_strangers(struct sitting *s);

/* Both return whether their hosts are known to be idle, and else may set the phase. The second is
 * for one that is released, and looks at the unchecked hosts whose link is up by now. */
bool uf_sitting_await_hosts(struct sitting *s);
bool uf_sitting_await_latecomers(struct sitting *s);
