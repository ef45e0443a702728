/* What the board keeps under the name of one alarm. */
#pragma once

#include "common/alarms/board.h"
#include "common/alarms/claims.h"

struct uf_docket {
	struct uf_claim *claims;
	int64_t seen_since_ms; /* Since when a claim has been in sight, or UF_NEVER. */
	int64_t due_ms;

	/* As it was last raised, with no state if it never was. */
	struct uf_arena arena;
	struct uf_alarm_status status;

	enum uf_alarm_rule lasted; /* The rule toward whose count it goes, or UF_N_RULES. */
	bool unclaimed;		   /* It stays raised, since nobody can tell that it is over. */
	bool needs_place, left_out, braked;
	enum uf_severity told; /* With which the outputs last heard that it was raised, or 0. */
	int64_t bare_ms;       /* Until then an object with no status is left to whoever made it. */
	bool bare;

	struct uf_docket *next_unsettled;
	bool unsettled;
	char name[];
};

static inline bool uf_docket_is_active(const struct uf_docket *docket)
{
	return docket->status.state == UF_ALARM_ACTIVE;
}

static inline void uf_board_put(struct uf_board *board, struct uf_map *map, const char *key,
				void *value)
{
	board->failed |= uf_map_put(map, key, value) < 0;
}

/* docket.c */

/* Has the next decision look at it. */
void uf_docket_unsettle(struct uf_board *board, struct uf_docket *docket);

/* Finds or makes one, and unsettles it. Returns NULL if memory ran out. */
struct uf_docket *uf_docket_open(struct uf_board *board, const char *name);
void uf_docket_free(void *value);
void uf_board_drop_dockets(struct uf_board *board);

/* bounds.c */

/* Leaves out the alarms beyond the limit. */
void uf_board_place(struct uf_board *board);

/* Finds the hosts that alarms make unhealthy. */
void uf_board_condemn(struct uf_board *board);
