#include "common/base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Chunks start small, because most arenas hold one resource. Under AddressSanitizer each allocation
 * is a chunk of its own, so that it has its own bounds. */
#ifdef __SANITIZE_ADDRESS__
enum { FIRST_CHUNK = 0, LARGEST_CHUNK = 0 };
#define SMALLEST_MAPPED SIZE_MAX
#else
enum { FIRST_CHUNK = 512, LARGEST_CHUNK = 1024 * 1024 };
#define SMALLEST_MAPPED (64 * 1024)
#endif

struct uf_chunk {
	struct uf_chunk *next;
	size_t size, used;
	size_t total; /* Of this chunk and those behind it. */
	unsigned char bytes[];
};

/* Large chunks are mapped, so that they go back to the system. malloc() would keep them, and inside
 * OpenSM its settings are not ours to change. */
static struct uf_chunk *new_chunk(size_t room)
{
	size_t size = sizeof(struct uf_chunk) + room;

	if (room < SMALLEST_MAPPED)
		return malloc(size);

	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

static void free_chunk(struct uf_chunk *chunk)
{
	if (chunk->size < SMALLEST_MAPPED)
		free(chunk);
	else
		munmap(chunk, sizeof(*chunk) + chunk->size);
}

void uf_arena_free(struct uf_arena *arena)
{
	struct uf_chunk *chunk = arena->chunks;

	*arena = (struct uf_arena){ 0 };
	while (chunk) {
		struct uf_chunk *next = chunk->next;

		free_chunk(chunk);
		chunk = next;
	}
}

static void *fail(struct uf_arena *arena)
{
	arena->failed = true;
	return NULL;
}

/* 'alignment' is a power of 2. */
static void *take(struct uf_arena *arena, size_t size, size_t alignment)
{
	struct uf_chunk *chunk = arena->chunks;
	size_t start = chunk ? (chunk->used + alignment - 1) & -alignment : 0;

	if (!chunk || start + size > chunk->size) {
		size_t total = chunk ? chunk->total : 0;
		size_t step = MAX(total / 4, FIRST_CHUNK);
		size_t room = MAX(size, MIN(step, (size_t)LARGEST_CHUNK));

		chunk = new_chunk(room);
		if (!chunk)
			return fail(arena);
		*chunk = (struct uf_chunk){ arena->chunks, room, 0, total + room };
		arena->chunks = chunk;
		start = 0;
	}
	chunk->used = start + size;
	return chunk->bytes + start;
}

void *uf_alloc_raw(struct uf_arena *arena, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		return fail(arena);
	return take(arena, bytes, sizeof(uint64_t));
}

void *uf_alloc(struct uf_arena *arena, size_t count, size_t size)
{
	void *memory = uf_alloc_raw(arena, count, size);

	return memory ? memset(memory, 0, count * size) : NULL;
}

static char *copy_text(struct uf_arena *arena, const char *text, size_t length)
{
	char *copy = take(arena, length + 1, 1);

	if (copy) {
		memcpy(copy, text, length);
		copy[length] = '\0';
	}
	return copy;
}

char *uf_strndup(struct uf_arena *arena, const char *text, size_t limit)
{
	return text ? copy_text(arena, text, strnlen(text, limit)) : NULL;
}

char *uf_strdup(struct uf_arena *arena, const char *text)
{
	return text ? copy_text(arena, text, strlen(text)) : NULL;
}

char *uf_sprintf(struct uf_arena *arena, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return fail(arena);

	char *copy = uf_strndup(arena, text, length);

	free(text);
	return copy;
}
