/* Memory that is freed all at once. A snapshot, a resource or the result of a pure function lives
 * in one arena, and its parts point to each other freely.
 *
 * A failed allocation returns NULL and sets 'failed', which stays set. Since NULL is also how an
 * absent string is spelt, code may copy many strings unchecked and test 'failed' once, before its
 * result is used. */
#pragma once

#include "common/base/util.h"

/* All zero is empty. One thread owns it at a time. It may be moved by assignment. */
struct uf_arena {
	struct uf_chunk *chunks;
	bool failed;
};

/* Frees all that was allocated, and leaves 'arena' empty. 'arena' may lie in its own memory. */
void uf_arena_free(struct uf_arena *arena);

/* Returns 'count' zeroed items, aligned for any integer or pointer. 'count' may be 0. */
void *uf_alloc(struct uf_arena *arena, size_t count, size_t size);
#define UF_NEW(arena, type, count) ((type *)uf_alloc(arena, count, sizeof(type)))

/* The same without the zeroes, so that pages that are never used are never touched. */
void *uf_alloc_raw(struct uf_arena *arena, size_t count, size_t size);

/* Given NULL, returns NULL. */
char *uf_strdup(struct uf_arena *arena, const char *text);
char *uf_strndup(struct uf_arena *arena, const char *text, size_t limit);
char *uf_sprintf(struct uf_arena *arena, const char *format, ...) UF_PRINTF(2, 3);
