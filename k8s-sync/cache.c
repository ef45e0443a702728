#include "k8s-sync/cache.h"

#include <bsd/string.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "common/model/names.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/pack.h"

/* The server ends each watch after this long. One that outlasts it is on a dead connection. */
enum { WATCH_SECONDS = 300, WATCH_GRACE_SECONDS = 10 };
#define LONGEST_RETRY_MS (5 * UF_SECOND)
#define LONGEST_REFUSED_MS (30 * UF_SECOND)
/* A server that is starting may deny for a moment that it has a kind. */
#define UNSERVED_MS (3 * UF_SECOND)

/* The head of a packed object. */
struct entry {
	int64_t seen_ms, pace_ms;
	unsigned round;
	bool watched;
	uint64_t object[];
};

static struct entry *entry_of(const void *object)
{
	return (struct entry *)((const char *)object - offsetof(struct entry, object));
}

static void free_object(void *object)
{
	if (object)
		free(entry_of(object));
}

const void *uf_cache_get(const struct uf_cache *cache, const char *name)
{
	return uf_map_get(&cache->objects, name);
}

int64_t uf_cache_seen_ms(const struct uf_cache *cache, const void *object)
{
	return MAX(entry_of(object)->seen_ms, cache->current_since_ms);
}

bool uf_cache_saw_change(const void *object)
{
	return entry_of(object)->watched;
}

int64_t *uf_cache_pace(const void *object)
{
	return &entry_of(object)->pace_ms;
}

static const char *meta_string(const cJSON *json, const char *key)
{
	return uf_json_string(cJSON_GetObjectItemCaseSensitive(json, "metadata"), key);
}

/* The versions of one kind are decimal numbers that rise, for as long as a watch is unbroken. */
static bool is_newer(const char *version, const char *than)
{
	return strtoull(uf_or(version, ""), NULL, 10) > strtoull(uf_or(than, ""), NULL, 10);
}

/* A Node can carry hundreds of labels, of which we need two or three. */
static void drop_labels(const struct uf_cache *cache, struct uf_meta *meta)
{
	size_t kept = 0;

	UF_EACH (label, meta->labels)
		if (cache->keeps_label(cache->context, label->key, label->value))
			meta->labels.items[kept++] = *label;
	meta->labels.n = kept;
	meta->annotations.n = 0;
}

static void *decode(const struct uf_cache *cache, const cJSON *json)
{
	const struct uf_schema *schema = cache->listing.kind->schema;
	struct uf_arena scratch = { 0 };
	void *object = uf_alloc(&scratch, 1, schema->size);

	if (object)
		uf_decode(&scratch, schema, json, object);
	if (object && !scratch.failed && cache->keeps_label)
		drop_labels(cache, object);

	struct entry *entry = scratch.failed ? NULL : uf_pack(schema, object, sizeof(*entry));

	uf_arena_free(&scratch);
	if (!entry)
		return NULL;
	*entry = (struct entry){ uf_monotonic_ms(), 0, cache->round, cache->current };
	return entry->object;
}

/* A watch that began before its CRD was replaced goes on leaving the new fields out. So one version
 * of an object can read in two ways. */
static bool reads_otherwise(const struct uf_cache *cache, const struct uf_meta *held,
			    const cJSON *json)
{
	const struct uf_kind *kind = cache->listing.kind;

	if (!held || !uf_same(kind->api_version, UF_API) ||
	    !uf_same(meta_string(json, "resourceVersion"), held->resource_version))
		return false;

	void *again = decode(cache, json);
	bool differs = again && !uf_equal(kind->schema, held, again);

	free_object(again);
	return differs;
}

static int store(struct uf_cache *cache, const cJSON *json)
{
	const char *name = meta_string(json, "name"),
		   *version = meta_string(json, "resourceVersion");

	if (!uf_is_object_name(name))
		return 0;

	struct uf_meta *before = uf_map_get(&cache->objects, name);

	/* A list is believed even if it is older, as it is once etcd has been restored. */
	if (before && (cache->current ? !is_newer(version, before->resource_version)
				      : uf_same(version, before->resource_version) &&
						uf_same(meta_string(json, "uid"), before->uid) &&
						!reads_otherwise(cache, before, json))) {
		entry_of(before)->round = cache->round;
		return 0;
	}

	void *after = decode(cache, json);

	if (!after || uf_map_put(&cache->objects, name, after) < 0) {
		free_object(after);
		return -ENOMEM;
	}
	if (before)
		*uf_cache_pace(after) = *uf_cache_pace(before);
	cache->on_change(cache->context, cache->listing.kind, before, after);
	free_object(before);
	return 0;
}

static void drop(struct uf_cache *cache, const char *name)
{
	void *before = uf_map_remove(&cache->objects, name);

	if (before)
		cache->on_change(cache->context, cache->listing.kind, before, NULL);
	free_object(before);
}

/* Whatever went wrong, a new list mends it. */
static void break_off(struct uf_cache *cache, int64_t least_wait_ms)
{
	int64_t now_ms = uf_monotonic_ms();

	uf_call_cancel(cache->watch);
	cache->watch = NULL;
	if (cache->current && now_ms - cache->current_since_ms > LONGEST_RETRY_MS)
		cache->backoff = (struct uf_backoff){ 0 };
	cache->current = false;
	uf_backoff_fail(&cache->backoff, LONGEST_RETRY_MS, now_ms);
	cache->backoff.due_ms = MAX(cache->backoff.due_ms, now_ms + MIN(least_wait_ms, UF_MINUTE));
}

static void fail(struct uf_cache *cache, const struct uf_reply *reply)
{
	const struct uf_kind *kind = cache->listing.kind;
	bool refused = cache->optional && (reply->status == 403 || reply->status == 404);

	cache->unserved =
		reply->status == 404 && !reply->json && cache->refusals.delay_ms >= UNSERVED_MS;
	uf_kind_explain(kind, cache->listing.client, reply, &cache->problem);
	uf_log_news(&cache->logged, UF_LOG_WARNING, "reading %s: %s%s", kind->plural,
		    cache->problem.text, refused ? "; labels go on without them" : "");
	if (refused)
		uf_backoff_fail(&cache->refusals, LONGEST_REFUSED_MS, uf_monotonic_ms());
	break_off(cache, refused ? cache->refusals.delay_ms : reply->retry_after_ms);
}

static void on_event(void *context, const cJSON *event)
{
	struct uf_cache *cache = context;
	const cJSON *object = cJSON_GetObjectItemCaseSensitive(event, "object");
	const char *type = uf_json_string(event, "type"), *name = meta_string(object, "name");
	const char *version = meta_string(object, "resourceVersion");

	if (uf_same(type, "ERROR") || !version) {
		uf_log(UF_LOG_DEBUG, "the watch of %s ended: %s", cache->listing.kind->plural,
		       uf_or(uf_json_string(object, "message"), "no cause was given"));
		break_off(cache, 0);
		return;
	}
	strlcpy(cache->version, version, sizeof(cache->version));
	if (uf_same(type, "DELETED"))
		uf_cache_note_deleted(cache, name, meta_string(object, "uid"));
	else if (!uf_same(type, "BOOKMARK") && store(cache, object) < 0)
		break_off(cache, 0);
}

static void on_watch_end(void *context, const struct uf_reply *reply)
{
	struct uf_cache *cache = context;
	int64_t lasted_ms = uf_monotonic_ms() - cache->watch_began_ms;

	cache->watch = NULL;
	if (!uf_reply_ok(reply))
		fail(cache, reply);
	else if (lasted_ms < (WATCH_SECONDS - WATCH_GRACE_SECONDS) * UF_SECOND)
		break_off(cache,
			  0); /* The server is stopping, and may come back with other data. */
}

static void start_watch(struct uf_cache *cache, int64_t now_ms)
{
	struct uf_arena arena = { 0 };
	char *version = uf_url_escape(cache->version);
	const char *query =
		version ? uf_sprintf(&arena,
				     "watch=true&allowWatchBookmarks=true&timeoutSeconds=%d"
				     "&resourceVersion=%s",
				     WATCH_SECONDS, version)
			: NULL;
	struct uf_request request = {
		.method = "GET",
		.path = uf_listing_path(&arena, &cache->listing, query),
		.accept = cache->listing.kind->metadata_only ? UF_ACCEPT_METADATA("") : NULL,
		.timeout_ms = (WATCH_SECONDS + WATCH_GRACE_SECONDS) * UF_SECOND,
		.on_event = on_event,
		.on_reply = on_watch_end,
		.context = cache,
	};

	cache->watch_began_ms = now_ms;
	cache->watch = request.path ? uf_client_send(cache->listing.client, &request) : NULL;
	if (!cache->watch)
		break_off(cache, 0);
	free(version);
	uf_arena_free(&arena);
}

static int on_item(void *context, const cJSON *item)
{
	return store(context, item);
}

static void on_list_end(void *context, const char *version, const struct uf_reply *reply)
{
	struct uf_cache *cache = context;

	if (!version) {
		fail(cache, reply);
		return;
	}
	UF_MAP_EACH (each, &cache->objects)
		if (entry_of(each->value)->round != cache->round)
			drop(cache, each->key);
	strlcpy(cache->version, version, sizeof(cache->version));
	cache->current = true;
	cache->unserved = false;
	cache->current_since_ms = uf_monotonic_ms();
	cache->problem.text[0] = '\0';
	cache->refusals = (struct uf_backoff){ 0 };
	if (uf_log_forget(&cache->logged))
		uf_log(UF_LOG_INFO, "reading %s works again", cache->listing.kind->plural);
}

int64_t uf_cache_run(struct uf_cache *cache, int64_t now_ms)
{
	if (cache->current && !cache->watch)
		start_watch(cache, now_ms);
	if (!cache->current && !cache->listing.call && now_ms >= cache->backoff.due_ms) {
		cache->listing.on_item = on_item;
		cache->listing.on_end = on_list_end;
		cache->listing.context = cache;
		cache->round++;
		if (uf_listing_start(&cache->listing) < 0)
			break_off(cache, 0);
	}
	return cache->watch || cache->listing.call ? UF_NEVER : cache->backoff.due_ms;
}

void uf_cache_close(struct uf_cache *cache)
{
	uf_listing_cancel(&cache->listing);
	uf_call_cancel(cache->watch);
	uf_map_clear(&cache->objects, free_object);
	*cache = (struct uf_cache){ 0 };
}

void uf_cache_note_written(struct uf_cache *cache, const cJSON *object)
{
	if (!cache->current)
		return;
	/* If the watch is past it, it may also have seen the object's deletion. */
	if (is_newer(meta_string(object, "resourceVersion"), cache->version)
		    ? store(cache, object) < 0
		    : reads_otherwise(cache, uf_cache_get(cache, meta_string(object, "name")),
				      object))
		break_off(cache, 0);
}

void uf_cache_note_deleted(struct uf_cache *cache, const char *name, const char *uid)
{
	const struct uf_meta *held = uf_cache_get(cache, name);

	/* We may have made the object anew, and know that before we hear of the old one's end. */
	if (held && uf_same(held->uid, uid))
		drop(cache, name);
}
