/* A map from strings to pointers, on uthash. It is walked in the order of insertion. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "common/base/arena.h"

struct uf_map_entry {
	UT_hash_handle hh;
	void *value;
	char key[];
};

/* All zero is empty. It owns copies of the keys, and never the values. */
struct uf_map {
	struct uf_map_entry *entries;
};

/* Declares 'entry' and points it at each entry in turn. That one entry may be removed meanwhile. */
#define UF_MAP_EACH(entry, map)                                          \
	for (struct uf_map_entry *entry = (map)->entries, *entry##_next; \
	     entry && (entry##_next = entry->hh.next, true); entry = entry##_next)

/* Adds or replaces. Returns 0 or -ENOMEM. */
int uf_map_put(struct uf_map *map, const char *key, void *value);

/* The same for code that tests 'arena->failed' once. A NULL 'key' is not added. */
void uf_map_set(struct uf_arena *arena, struct uf_map *map, const char *key, const void *value);

/* Returns the value of 'key'. If there is none it adds one of 'size' zeroes, for free(), or returns
 * NULL for want of memory. */
void *uf_map_make(struct uf_map *map, const char *key, size_t size);

/* These three take a NULL 'key' for one that is absent. */
struct uf_map_entry *uf_map_find(const struct uf_map *map, const char *key);
void *uf_map_get(const struct uf_map *map, const char *key);
void *uf_map_remove(struct uf_map *map, const char *key); /* Returns the value it had. */

size_t uf_map_count(const struct uf_map *map);

/* Empties 'map', and passes each value to 'free_value' unless that is NULL. */
void uf_map_clear(struct uf_map *map, void (*free_value)(void *));
