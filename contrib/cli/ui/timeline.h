/* The recent events, from the cluster and the daemons. */
#pragma once

#include "contrib/cli/daemons/feed-sources.h"
#include "contrib/cli/ui/board.h"

enum { UF_TIMELINE_LENGTH = 10000, UF_TIMELINE_PAGE = 1000 };

/* It must not move. */
struct uf_timeline {
	struct uf_board *board;
	struct uf_daemons *daemons; /* NULL if there are none to ask. */
	struct uf_cache cache;	    /* Unused if it has no client. */
	struct uf_feed feed;
	struct uf_arena arena;
	struct uf_events events; /* Oldest first. */
	int64_t due_ms;
};

void uf_timeline_open(struct uf_timeline *timeline, const struct uf_cli *cli,
		      struct uf_daemons *daemons, struct uf_board *board);

/* Returns when to be called again at the latest. */
int64_t uf_timeline_run(struct uf_timeline *timeline, int64_t now_ms);

void uf_timeline_serve(const struct uf_timeline *timeline, struct uf_exchange *exchange);

/* Accepts one that is all zero. */
void uf_timeline_close(struct uf_timeline *timeline);
