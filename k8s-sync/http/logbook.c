#include "k8s-sync/http/logbook.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "k8s-sync/clock.h"

enum { RING_SIZE = 32 << 10 };

/* Lines of "TIME LEVEL TEXT". The reader runs at a low priority and OpenSM's threads write, so it
 * takes no lock: it copies, and then drops what may have been overwritten meanwhile. */
static struct {
	_Atomic uint64_t length; /* Of all that was ever written. */
	_Atomic char ring[RING_SIZE];
} book;
static pthread_mutex_t writers = PTHREAD_MUTEX_INITIALIZER;

static void append(const char *text)
{
	for (; *text; book.length++)
		book.ring[book.length % RING_SIZE] = *text++;
}

static void keep(void *context UF_UNUSED, enum uf_log_level level, const char *message)
{
	char head[32];

	snprintf(head, sizeof(head), "%" PRId64 " %d ", uf_wall_ms(), level);
	pthread_mutex_lock(&writers);
	append(head);
	append(message);
	append("\n");
	pthread_mutex_unlock(&writers);
}

void uf_logbook_open(void)
{
	uf_log_copy_to(keep);
}

/* Returns the whole lines, which lie in 'copy'. */
static const char *copy_lines(char copy[RING_SIZE + 1])
{
	uint64_t end = book.length, start = end - MIN(end, RING_SIZE);

	for (uint64_t at = start; at < end; at++)
		copy[at - start] = book.ring[at % RING_SIZE];

	/* One more byte than is counted may have been stored. */
	uint64_t reached = book.length + 1, intact = reached - MIN(reached, RING_SIZE);
	char *first = copy + (MIN(intact, end) - start);
	char *last_end = memrchr(first, '\n', copy + (end - start) - first);

	if (!last_end)
		return "";
	last_end[1] = '\0';
	return intact ? strchr(first, '\n') + 1 : first;
}

static struct uf_log_lines parse(struct uf_arena *arena, char *text)
{
	struct uf_lines reader = { .rest = text };
	struct uf_log_lines lines = { 0 };

	for (char *rest; (rest = uf_lines_next(&reader));) {
		int64_t time_ms = strtoll(rest, &rest, 10);
		unsigned long level = strtoul(rest, &rest, 10);

		UF_APPEND(arena, &lines, { time_ms, MIN(level, UF_LOG_DEBUG), rest });
	}
	return lines;
}

bool uf_logbook_write(struct uf_excerpt excerpt, const struct uf_log_request *request, FILE *out)
{
	char *copy = malloc(RING_SIZE + 1);
	char *text = copy ? uf_log_scrub(&(struct uf_secrets){ 0 }, copy_lines(copy)) : NULL;
	struct uf_arena arena = { 0 };

	free(copy);
	if (!text)
		return false;
	excerpt.lines = parse(&arena, text);

	bool whole = !arena.failed && uf_excerpt_write(&excerpt, request, out);

	uf_arena_free(&arena);
	free(text);
	return whole;
}
