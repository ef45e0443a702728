#include "contrib/cli/daemons/feed.h"

#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"

enum { ID_LIMIT = 63 };

void uf_feed_add(struct uf_feed *feed, const cJSON *json)
{
	const char *id = uf_or(uf_json_string(json, "id"), NULL);
	struct uf_event event = { 0 };

	if (!id || strlen(id) > ID_LIMIT || uf_map_find(&feed->seen, id))
		return;
	if (uf_map_count(&feed->seen) >= UF_FEED_MEMORY)
		uf_map_remove(&feed->seen, feed->seen.entries->key);
	feed->arena.failed |= uf_map_put(&feed->seen, id, NULL) < 0;
	uf_decode(&feed->arena, &uf_event_schema, json, &event);
	if (uf_sieve_passes_event(&feed->sieve, &event))
		UF_APPEND(&feed->arena, &feed->waiting, event);
}

/* Within a millisecond, the IDs of one process rise. */
int uf_event_compare(const void *a, const void *b)
{
	const struct uf_event *x = a, *y = b;

	return UF_ORDER(x->at_ms, y->at_ms) ?: uf_text_compare(x->id, y->id);
}

struct uf_events uf_feed_take(struct uf_feed *feed, struct uf_arena *arena)
{
	struct uf_events events = feed->waiting;

	UF_SORT(events, uf_event_compare);
	*arena = feed->arena;
	feed->arena = (struct uf_arena){ 0 };
	feed->waiting = (struct uf_events){ 0 };
	return events;
}

void uf_feed_clear(struct uf_feed *feed)
{
	uf_arena_free(&feed->arena);
	uf_map_clear(&feed->seen, NULL);
}
