/* From the target of a maintenance to the switches, links and hosts that it means. */
#pragma once

#include "common/base/error.h"
#include "common/maintenance/grounds.h"

/* Such as "switch leaf-01" or "link leaf-01 port 7". It is never NULL. */
const char *uf_target_words(struct uf_arena *arena, const struct uf_maintenance_spec *spec);

bool uf_same_target(const struct uf_maintenance_spec *a, const struct uf_maintenance_spec *b);

/* Fills 'scope', which lives in 'arena' and lends from the grounds. Returns 0, -ENOMEM, -ENOENT for
 * what is not known, -ENOTUNIQ for a name that fits several devices, or -E2BIG. */
int uf_target_resolve(struct uf_arena *arena, const struct uf_grounds *grounds,
		      const struct uf_maintenance_spec *spec, struct uf_scope *scope,
		      struct uf_error *err);

struct uf_group_members {
	struct uf_strings devices, ports; /* Sets: those taken whole, and DEVICE:PORT. */
	struct uf_strings not_found;
};

/* Says what a DeviceGroup means, even one that cannot be drained since a part matches nothing. The
 * result lives in 'arena' and lends from the arguments. Returns 0, -ENOMEM or -E2BIG. */
int uf_group_resolve(struct uf_arena *arena, const struct uf_grounds *grounds,
		     const struct uf_device_group *group, struct uf_group_members *members,
		     struct uf_error *err);

/* What target.c and members.c share. */

struct uf_choice {
	struct uf_arena *arena;
	const struct uf_grounds *grounds;
	struct uf_marks marks;
	bool *hosts; /* Those that are taken whole, by their index. */
	struct uf_error *err;
};

int uf_choose_members(struct uf_choice *choice, const struct uf_device_group *group);
