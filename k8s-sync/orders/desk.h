/* Where the first cluster's agent leaves the FabricMaintenances and FabricActions of its fabric,
 * and where whoever carries them out leaves the answers. A standby's desk is kept current too.
 *
 * The plugin owns one, and gives it to the sync in its options. It outlives reloads of the config.
 * Any thread may call these functions, and none waits for more than a copy. */
#pragma once

#include <pthread.h>

#include "common/base/map.h"
#include "common/model/action.h"
#include "common/model/maintenance.h"

struct uf_orders {
	/* While one of these is false its list is empty and says nothing: what is in force stays
	 * so. That is the case at the start, during a reload, and while the cluster is away. */
	bool drains_known, actions_known;
	bool publishing; /* This process holds the fabric's Lease, so its answers are written. */
	/* By name, those that are released and have a part in the fabric. Their scopes' switches
	 * and links are only that fabric's. All else is to be undone. They are listed even without
	 * infiniband.actions.drain, but must then not be isolated: the agent answers Off itself. */
	struct uf_maintenances drains;
	struct uf_actions actions; /* By name, all of the fabric's, with their stored status. */
};

struct uf_desk {
	pthread_mutex_t lock;
	/* Optional, and set before the sync starts. Called on the agent's thread, with no lock
	 * held, when the orders have changed. It must not wait. */
	void (*on_orders)(void *context);
	void *context;

	struct uf_arena arena;
	struct uf_orders orders;
	uint64_t edition;
	struct uf_map isolations, outcomes; /* By request, and by the action's UID. */
	bool answered;			    /* Since the agent last looked. */
	int wake_fd;			    /* The agent's, or -1. */
};

#define UF_EMPTY_DESK                                            \
	{                                                        \
		.lock = PTHREAD_MUTEX_INITIALIZER, .wake_fd = -1 \
	}

/* Frees what it holds, once the sync has stopped. */
void uf_desk_clear(struct uf_desk *desk);

/* For whoever carries the orders out */

/* Starts at 0, and rises when the orders may have changed. */
uint64_t uf_desk_edition(struct uf_desk *desk);

/* Copies the orders to 'arena', where a failure shows, and sets '*edition' to theirs. */
struct uf_orders uf_desk_orders(struct uf_desk *desk, struct uf_arena *arena, uint64_t *edition);

/* Both copy their arguments, and return 0 or -ENOMEM. An answer is written whenever this process
 * publishes and the stored one differs, and is kept until the next or until its order has gone.
 * With none, the stored one stands. Repeating one costs nothing. 'request' is the drain's
 * 'status.request', and 'uid' the action's. */
int uf_desk_answer_drain(struct uf_desk *desk, const char *request, enum uf_isolation_state state,
			 const char *message);
int uf_desk_answer_action(struct uf_desk *desk, const char *uid,
			  const struct uf_action_status *status);

/* Drops all answers, so that they cannot later overwrite a successor's. */
void uf_desk_retract(struct uf_desk *desk);

/* For the agent */

/* With -1, it leaves. */
void uf_desk_attend(struct uf_desk *desk, int wake_fd);

/* Takes 'arena', which holds 'orders'. */
void uf_desk_post(struct uf_desk *desk, struct uf_arena *arena, struct uf_orders orders);

/* Whether an answer has changed since the last call. */
bool uf_desk_take_news(struct uf_desk *desk);

/* Both copy an answer to 'arena', where a failure shows, or return false if there is none. */
bool uf_desk_isolation(struct uf_desk *desk, struct uf_arena *arena, const char *request,
		       struct uf_isolation *isolation);
bool uf_desk_outcome(struct uf_desk *desk, struct uf_arena *arena, const char *uid,
		     struct uf_action_status *status);
