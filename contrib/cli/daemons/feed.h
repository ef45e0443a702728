/* Events from several sources, made one sequence in which none comes twice. */
#pragma once

#include <cJSON.h>

#include "common/base/map.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/daemons/sieve.h"
#include "k8s-sync/cache.h"

/* Far more IDs than a cluster and the daemons keep, and so could tell again. */
enum { UF_FEED_MEMORY = 100000 };

/* Set 'sieve', and zero the rest. */
struct uf_feed {
	struct uf_sieve sieve;
	struct uf_arena arena; /* Of 'waiting'. If it has failed, some are missing. */
	struct uf_events waiting;
	struct uf_map seen;
};

/* Takes an event from untrusted JSON, unless it is known, has no ID, or does not pass. */
void uf_feed_add(struct uf_feed *feed, const cJSON *json);

/* Returns a replica of the cluster's Events that adds to 'feed', for the caller to run and close.
 */
struct uf_cache uf_feed_cache(struct uf_feed *feed, const struct uf_cli *cli);

/* The first asks each daemon for its next events, as question 0, and the second adds what one has
 * answered. */
void uf_feed_ask(struct uf_daemons *daemons);
void uf_feed_collect(struct uf_feed *feed, struct uf_daemon *daemon);

/* Orders events by their time. */
int uf_event_compare(const void *a, const void *b);

/* Returns those that wait, oldest first, and gives the caller the arena that they live in. */
struct uf_events uf_feed_take(struct uf_feed *feed, struct uf_arena *arena);

void uf_feed_clear(struct uf_feed *feed);
