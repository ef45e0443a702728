#include "k8s-sync/events/journal.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"

enum { RING_SIZE = 1024 };

struct entry {
	struct uf_arena arena;
	struct uf_event event;
};

struct uf_journal {
	pthread_mutex_t lock;
	char reporter[300];
	uint64_t run, count;
	struct entry *ring[RING_SIZE];
};

int uf_journal_new(struct uf_journal **journal, struct uf_error *err)
{
	if (!(*journal = calloc(1, sizeof(**journal))))
		return uf_no_memory(err);
	pthread_mutex_init(&(*journal)->lock, NULL);
	if (getrandom(&(*journal)->run, sizeof((*journal)->run), GRND_NONBLOCK) < 0)
		(*journal)->run = uf_wall_ms();
	return 0;
}

void uf_journal_configure(struct uf_journal *journal, const struct uf_setup *setup)
{
	pthread_mutex_lock(&journal->lock);
	if (setup->agents.n)
		snprintf(journal->reporter, sizeof(journal->reporter), "%s",
			 setup->agents.items[0].host_name);
	pthread_mutex_unlock(&journal->lock);
}

static void free_entry(struct entry *entry)
{
	if (entry)
		uf_arena_free(&entry->arena);
	free(entry);
}

void uf_journal_add(struct uf_journal *journal, const struct uf_event *event)
{
	struct entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return;
	pthread_mutex_lock(&journal->lock);
	entry->event = *event;
	entry->event.id = uf_sprintf(&entry->arena, "%016" PRIx64 "-%08" PRIx64, journal->run,
				     journal->count + 1);
	entry->event.at_ms = uf_wall_ms();
	entry->event.reporter = journal->reporter;
	uf_adopt(&entry->arena, &uf_event_schema, &entry->event);
	if (!entry->arena.failed) {
		struct entry **slot = &journal->ring[journal->count++ % RING_SIZE], *old = *slot;

		*slot = entry;
		entry = old;
	}
	pthread_mutex_unlock(&journal->lock);
	free_entry(entry);
}

struct uf_events uf_journal_recent(struct uf_journal *journal, struct uf_arena *arena)
{
	struct uf_events events = { 0 };

	pthread_mutex_lock(&journal->lock);
	for (uint64_t i = journal->count - MIN(journal->count, RING_SIZE); i < journal->count; i++)
		UF_APPEND(arena, &events, journal->ring[i % RING_SIZE]->event);
	UF_EACH (event, events)
		uf_adopt(arena, &uf_event_schema, event);
	pthread_mutex_unlock(&journal->lock);
	return events;
}

void uf_journal_write_metrics(struct uf_journal *journal UF_UNUSED, FILE *out UF_UNUSED)
{
}

void uf_journal_free(struct uf_journal *journal)
{
	if (!journal)
		return;
	for (size_t i = 0; i < RING_SIZE; i++)
		free_entry(journal->ring[i]);
	pthread_mutex_destroy(&journal->lock);
	free(journal);
}
