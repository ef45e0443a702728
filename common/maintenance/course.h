/* The course of a maintenance: from its stored status, the cabling and what is known of jobs, to
 * its next status. All that must be remembered is in that status. */
#pragma once

#include "common/maintenance/grounds.h"

/* The reasons of a refusal by the leader. Only the first is tried again. */
#define UF_REFUSED_NOT_FOUND "NotFound"
#define UF_REFUSED_AMBIGUOUS "Ambiguous"

enum uf_pods_state {
	UF_PODS_UNSEEN,	     /* Too early to say. */
	UF_PODS_NONE_SO_FAR, /* One may yet have been on its way. */
	UF_PODS_NONE,
	UF_PODS_SOME,
	UF_PODS_UNKNOWN, /* It cannot be told. */
};

struct uf_pods {
	enum uf_pods_state state;
	const char *message; /* With the last two. */
};

struct uf_course {
	const struct uf_grounds *grounds;
	bool groups_unknown; /* The DeviceGroups have not been read. */
	bool has_slurm;	     /* So a Node may have its jobs too. */
	/* Is asked of each Node that is waited for. The message must outlive the decision. With
	 * none, every Node is unseen. */
	struct uf_pods (*look)(void *context, const char *node);
	void *context;
	int64_t wall_ms;
};

/* Orders 'all' by age, and replaces each status with the next. Those live in 'arena', and lend from
 * the old ones and the grounds. If the arena has failed, none of them may be used. */
void uf_course_decide(struct uf_arena *arena, const struct uf_course *course,
		      struct uf_maintenances all);

/* Returns the status that 'wish' would get beside 'others', up to where jobs count: Refused, or
 * else Waiting with its scope and hosts, and with the adapters that have no FabricNode as busy. */
struct uf_maintenance_status uf_course_admit(struct uf_arena *arena,
					     const struct uf_grounds *grounds,
					     struct uf_maintenances others,
					     const struct uf_maintenance *wish);

/* When the first of them will end, since the epoch, or UF_NEVER. */
int64_t uf_course_next_end(struct uf_maintenances all);
