/* Where the agents leave what the rest of the process wants to know of their clusters. Any thread
 * may call these functions. An agent never waits here for a scrape, unless it has stopped work. */
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "common/model/resources.h"

struct uf_cluster;
struct uf_overview;
struct uf_standings;

/* The endpoint's. */
struct uf_posted_secret {
	const char *name; /* NULL if there is to be none, or it has never been read. */
	bool exists;
	struct uf_pairs data; /* In base64. */
};

struct uf_noticeboard {
	pthread_mutex_t secret_lock;
	struct uf_arena secret_arena;
	struct uf_posted_secret secret;
	uint64_t secret_edition;

	/* A change of the list needs both. A scrape holds the first for long, and at a low
	 * priority, so the hook's main loop takes only the second. */
	pthread_mutex_t overviews_lock, list_lock;
	struct uf_overview *overviews; /* In the order of their clusters. */
};

#define UF_EMPTY_NOTICEBOARD                                 \
	{                                                    \
		.secret_lock = PTHREAD_MUTEX_INITIALIZER,    \
		.overviews_lock = PTHREAD_MUTEX_INITIALIZER, \
		.list_lock = PTHREAD_MUTEX_INITIALIZER       \
	}

void uf_noticeboard_clear(struct uf_noticeboard *board);

/* Copies 'secret'. Returns 0 or -ENOMEM. */
int uf_noticeboard_post_secret(struct uf_noticeboard *board, struct uf_posted_secret secret);

/* Takes the Secret down, unless it is 'name'. */
void uf_noticeboard_expect_secret(struct uf_noticeboard *board, const char *name);

/* Starts at 0, and rises with each change. */
uint64_t uf_noticeboard_secret_edition(struct uf_noticeboard *board);

/* Copies it to 'arena', where a failure shows. */
struct uf_posted_secret uf_noticeboard_secret(struct uf_noticeboard *board, struct uf_arena *arena);

/* Takes 'overview', in place of its cluster's last. Returns false, and frees it, if that would mean
 * waiting. */
bool uf_noticeboard_post_overview(struct uf_noticeboard *board, struct uf_overview *overview);

/* Updates 'standings', which an overview may show, or with a NULL 'cluster' clears them. Returns
 * false if that would mean waiting, or if memory ran out. */
bool uf_noticeboard_update_standings(struct uf_noticeboard *board, struct uf_standings *standings,
				     const struct uf_cluster *cluster);

/* Says that a cluster can no longer be seen. Only a hook's own NICs and peers stay, and its
 * standings are not read again. */
void uf_noticeboard_retract(struct uf_noticeboard *board, size_t index);

/* Copies those NICs to 'arena', from the first cluster that has any. */
struct uf_host_facts uf_noticeboard_own_facts(struct uf_noticeboard *board, struct uf_arena *arena);

/* The same for the peers of its latency probe. */
struct uf_latency_peers uf_noticeboard_latency_peers(struct uf_noticeboard *board,
						     struct uf_arena *arena);

void uf_noticeboard_write_metrics(struct uf_noticeboard *board, FILE *out);
