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
