#include "contrib/cli/daemons/feed-sources.h"

#include <bsd/string.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/cluster.h"
#include "k8s-sync/codec.h"

static void on_kubernetes_event(void *context, const struct uf_kind *kind UF_UNUSED,
				const void *before UF_UNUSED, const void *after)
{
	const struct uf_meta *meta = after;
	cJSON *json = meta ? cJSON_Parse(uf_pairs_get(meta->annotations, UF_EVENT_KEY)) : NULL;

	uf_feed_add(context, json);
	cJSON_Delete(json);
}

struct uf_cache uf_feed_cache(struct uf_feed *feed, const struct uf_cli *cli)
{
	return (struct uf_cache){
		.listing = { cli->client, &uf_kubernetes_event_kind, .namespace = cli->namespace },
		.on_change = on_kubernetes_event,
		.context = feed,
	};
}

/* A daemon that does not know the cursor, as after a restart, gives all that it has. */
void uf_feed_ask(struct uf_daemons *daemons)
{
	UF_MAP_EACH (entry, &daemons->by_url) {
		struct uf_daemon *daemon = entry->value;
		struct uf_arena arena = { 0 };
		char *cursor = uf_url_escape(daemon->cursor);
		const char *route =
			cursor && *cursor ? uf_sprintf(&arena, "events?after=%s", cursor) : NULL;

		uf_daemon_ask(daemon, 0, route ?: "events");
		free(cursor);
		uf_arena_free(&arena);
	}
}

void uf_feed_collect(struct uf_feed *feed, struct uf_daemon *daemon)
{
	struct uf_question *question = &daemon->questions[0];
	const cJSON *item;

	cJSON_ArrayForEach (item, question->items) {
		uf_feed_add(feed, item);
		strlcpy(daemon->cursor, uf_or(uf_json_string(item, "id"), ""),
			sizeof(daemon->cursor));
	}
	cJSON_Delete(question->items);
	question->items = NULL;
}
