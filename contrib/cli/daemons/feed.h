/* Events from several sources, made one sequence in which none comes twice. */
#pragma once

#include <cJSON.h>

#include "common/base/map.h"
#include "contrib/cli/daemons/sieve.h"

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

/* Orders events by their time. */
int uf_event_compare(const void *a, const void *b);

/* Returns those that wait, oldest first, and gives the caller the arena that they live in. */
struct uf_events uf_feed_take(struct uf_feed *feed, struct uf_arena *arena);

void uf_feed_clear(struct uf_feed *feed);
