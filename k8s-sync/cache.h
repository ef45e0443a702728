/* A replica of one kind of object, kept by a list and a watch. Objects are held as the structs of
 * the kind's schema, each of which starts with a 'struct uf_meta'. */
#pragma once

#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/timing.h"
#include "k8s-sync/list.h"

struct uf_cache {
	/* The owner sets these and 'listing', less its callbacks, and zeroes the rest. */
	struct uf_listing listing;
	/* Tells of an object that was added ('before' is NULL), changed, or removed ('after' is
	 * NULL, and 'before' is its last state). The cache has changed already. */
	void (*on_change)(void *context, const struct uf_kind *kind, const void *before,
			  const void *after);
	/* If set, only the labels that it accepts are kept, and no annotations. */
	bool (*keeps_label)(void *context, const char *key, const char *value);
	void *context;
	/* Labels do without it. While the server refuses it, it is asked for seldom. */
	bool optional;

	struct uf_map objects;
	bool current; /* It has listed, and has watched without a break since. */
	int64_t current_since_ms;
	bool unserved;		 /* The server keeps saying that it has no such kind. */
	struct uf_error problem; /* Why the last attempt failed. Empty while it is current. */

	struct uf_call *watch;
	int64_t watch_began_ms;
	char version[32]; /* The last that the list or the watch gave. */
	unsigned round;	  /* Of listing. */
	struct uf_backoff backoff, refusals;
	struct uf_log_memory logged;
};

/* Starts whatever is due, and returns when to be called again at the latest. */
int64_t uf_cache_run(struct uf_cache *cache, int64_t now_ms);

/* Whether it has all the objects that there are. Without their CRD there are none. */
static inline bool uf_cache_is_known(const struct uf_cache *cache)
{
	return cache->current || (cache->unserved && !uf_map_count(&cache->objects));
}

/* Frees what the cache holds, with no callbacks. */
void uf_cache_close(struct uf_cache *cache);

/* Lends an object until the client is next polled, or returns NULL. An owner that follows
 * 'on_change' may keep it until it is told of its end. The values of 'objects' are the same. */
const void *uf_cache_get(const struct uf_cache *cache, const char *name);

/* When this cache saw the object arrive in its present state, on the monotonic clock, and whether
 * that was a change that it watched happen. */
int64_t uf_cache_seen_ms(const struct uf_cache *cache, const void *object);
bool uf_cache_saw_change(const void *object);

/* A time that the cache keeps for whoever writes the object, across its changes. It starts at 0. */
int64_t *uf_cache_pace(const void *object);

/* Take in the result of our own write, which can be ahead of the watch. */
void uf_cache_note_written(struct uf_cache *cache, const cJSON *object);
void uf_cache_note_deleted(struct uf_cache *cache, const char *name, const char *uid);
