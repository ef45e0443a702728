#include "k8s-sync/publish/telemetry.h"

#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

/* The monitor is asked once in the first, and an object is written at most once in the second. */
#define LOOK_MS UF_SECOND
#define PACE_MS (3 * UF_SECOND)
#define LONGEST_RETRY_MS UF_MINUTE

const char *uf_endpoint_url(struct uf_arena *arena, const struct uf_endpoint_config *where,
			    const char *host_name)
{
	const char *host = where->address;

	if (!where->port)
		return NULL;
	if (where->url) {
		size_t length = strlen(where->url);

		return uf_strndup(arena, where->url, length - (where->url[length - 1] == '/'));
	}
	/* Without a Secret, no other address would be answered. */
	if (!host || uf_same(host, "0.0.0.0") || uf_same(host, "::"))
		host = where->secret_name ? host_name : "127.0.0.1";
	return uf_sprintf(arena, strchr(host, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
			  where->secret_name ? "https" : "http", host, (int)where->port);
}

static const struct uf_telemetry_status *status_of(const struct uf_telemetry_publisher *publisher,
						   const void *object)
{
	if (publisher->scope == UF_MONITOR_SUBNET)
		return &((const struct uf_fabric *)object)->telemetry;
	if (publisher->scope == UF_MONITOR_HOST)
		return &((const struct uf_host *)object)->telemetry;
	return &((const struct uf_switch *)object)->telemetry;
}

enum claim {
	NOT_OURS,
	OURS,
	ABANDONED, /* Its source has withdrawn, and so must what it counted. */
};

/* Ours come after the rest of a status, which others read as the sign that a source has been. */
static enum claim claim_on(const struct uf_telemetry_publisher *publisher, const void *object)
{
	const struct uf_fabric *fabric = object;
	const struct uf_switch *device = object;
	const struct uf_host *host = object;

	if (!object)
		return NOT_OURS;
	if (publisher->scope == UF_MONITOR_HOST && !uf_source_find(&host->facts, UF_ETHERNET))
		return ABANDONED;
	if (!publisher->speaking)
		return NOT_OURS;
	if (publisher->scope == UF_MONITOR_SUBNET)
		return fabric->status.publisher ? OURS : NOT_OURS;
	if (publisher->scope == UF_MONITOR_HOST)
		return OURS;
	if (!uf_is_gnmi_switch(device))
		return ABANDONED;
	return device->status.conditions.n ? OURS : NOT_OURS;
}

static struct uf_symptoms symptoms_of(const struct uf_telemetry_publisher *publisher,
				      struct uf_arena *arena, const struct uf_meta *object)
{
	struct uf_symptoms symptoms = { 0 };

	/* Nothing would ever end them. A subnet's counters are PerfMgr's to read. */
	if (publisher->scope != UF_MONITOR_SUBNET &&
	    !publisher->cluster->config->telemetry.interval_ms)
		return symptoms;
	if (!publisher->known)
		return status_of(publisher, object)->symptoms;
	UF_EACH (owned, publisher->symptoms)
		if (publisher->only || uf_same(owned->object, object->name))
			UF_APPEND(arena, &symptoms, owned->symptom);
	return symptoms;
}

/* Returns the status to apply, for the caller to delete, or NULL. A failure shows in 'arena'. */
static cJSON *difference(const struct uf_telemetry_publisher *publisher, struct uf_arena *arena,
			 const void *object)
{
	const struct uf_schema *schema = &uf_telemetry_status_schema;
	struct uf_telemetry_status wanted = { 0 }, echo = { 0 };
	enum claim claim = claim_on(publisher, object);

	if (claim == OURS && publisher->liaison)
		wanted = (struct uf_telemetry_status){ publisher->url,
						       symptoms_of(publisher, arena, object) };
	if (claim == NOT_OURS || uf_equal(schema, &wanted, status_of(publisher, object)))
		return NULL;

	/* What is read back has its text cut and its times rounded. */
	cJSON *json = uf_encode(schema, &wanted, UF_ENCODE_PLAIN);

	uf_decode(arena, schema, json, &echo);
	arena->failed |= !json;
	if (!arena->failed && !uf_equal(schema, &echo, status_of(publisher, object)))
		return json;
	cJSON_Delete(json);
	return NULL;
}

/* It names the version, since a successor or a namesake may have come that we have yet to see. */
static void plan(void *context, const char *name UF_UNUSED, const void *stored,
		 struct uf_write *write)
{
	const struct uf_telemetry_publisher *publisher = context;
	cJSON *status = difference(publisher, &write->arena, stored);

	if (status)
		uf_write_apply_status(write, publisher->queue.cache->listing.kind, stored,
				      UF_TELEMETRY_MANAGER, status);
	write->paced = false; /* That allowance is for links. */
}

static bool covers(const struct uf_telemetry_publisher *publisher, const char *name)
{
	return !publisher->only || uf_same(name, publisher->only);
}

/* The first of the objects that it writes. */
static struct uf_map_entry *first(const struct uf_telemetry_publisher *publisher)
{
	const struct uf_map *objects = &publisher->queue.cache->objects;

	return publisher->only ? uf_map_find(objects, publisher->only) : objects->entries;
}

static struct uf_map_entry *next(const struct uf_telemetry_publisher *publisher,
				 const struct uf_map_entry *entry)
{
	return publisher->only ? NULL : entry->hh.next;
}

static bool restore(struct uf_telemetry_publisher *publisher)
{
	struct uf_owned_symptoms stored = { 0 };
	struct uf_arena arena = { 0 };

	for (struct uf_map_entry *each = first(publisher); each; each = next(publisher, each)) {
		const char *owner = publisher->scope == UF_MONITOR_SUBNET ? NULL : each->key;

		if (claim_on(publisher, each->value) == OURS)
			UF_EACH (symptom, status_of(publisher, each->value)->symptoms)
				UF_APPEND(&arena, &stored, { owner, *symptom });
	}

	bool done = !arena.failed && uf_liaison_restore(publisher->liaison, stored) == 0;

	uf_arena_free(&arena);
	return done;
}

static void listen_to_monitor(struct uf_telemetry_publisher *publisher)
{
	if (!publisher->restored)
		publisher->restored = restore(publisher);
	if (!publisher->restored || !uf_liaison_has_news(publisher->liaison))
		return;
	uf_arena_free(&publisher->arena);
	publisher->symptoms = (struct uf_owned_symptoms){ 0 };
	publisher->known =
		uf_liaison_take(publisher->liaison, &publisher->arena, &publisher->symptoms) == 0;
	publisher->outdated = true;
}

/* Returns whether any is to be written. */
static bool compare(struct uf_telemetry_publisher *publisher)
{
	struct uf_arena arena = { 0 };

	for (struct uf_map_entry *each = first(publisher); each; each = next(publisher, each)) {
		cJSON *status = difference(publisher, &arena, each->value);

		if (status)
			uf_queue_add(&publisher->queue, each->key, false);
		cJSON_Delete(status);
	}
	publisher->outdated = arena.failed || publisher->queue.overflowed;
	publisher->queue.overflowed = false;
	uf_arena_free(&arena);
	return uf_map_count(&publisher->queue.jobs);
}

int64_t uf_telemetry_publisher_run(struct uf_telemetry_publisher *publisher, bool speaking,
				   int64_t now_ms)
{
	if (!publisher->cluster)
		return UF_NEVER;
	if (speaking != publisher->speaking) {
		uf_queue_clear(&publisher->queue);
		publisher->speaking = speaking;
		publisher->restored = publisher->known = false;
		publisher->outdated = true;
		if (!publisher->liaison) /* Such a process ends when its queues are empty. */
			publisher->due_ms = 0;
	}
	/* The cause is likely to last, and the writer's retries are kept for what labels need. */
	if (publisher->queue.n_failing) {
		uf_queue_clear(&publisher->queue);
		uf_backoff_fail(&publisher->backoff, LONGEST_RETRY_MS, now_ms);
		publisher->due_ms = MAX(publisher->due_ms, publisher->backoff.due_ms);
		publisher->outdated = true;
	}
	if (now_ms >= publisher->due_ms) {
		publisher->due_ms = uf_next_beat(now_ms, LOOK_MS);
		if (speaking && publisher->liaison)
			listen_to_monitor(publisher);
		if (publisher->outdated && compare(publisher))
			publisher->due_ms = now_ms + PACE_MS;
		else
			publisher->backoff = (struct uf_backoff){ 0 };
	}
	return speaking || publisher->outdated ? publisher->due_ms : UF_NEVER;
}

void uf_telemetry_publisher_notice(struct uf_telemetry_publisher *publisher,
				   const struct uf_kind *kind, const void *before UF_UNUSED,
				   const void *after)
{
	const struct uf_meta *meta = after;

	if (!publisher->cluster || kind != publisher->queue.cache->listing.kind || !meta ||
	    !covers(publisher, meta->name))
		return;
	publisher->outdated = true;
	/* A write that met a newer version waits for this. */
	if (uf_map_find(&publisher->queue.jobs, meta->name))
		uf_queue_add(&publisher->queue, meta->name, false);
}

void uf_telemetry_publisher_open(struct uf_telemetry_publisher *publisher,
				 struct uf_cluster *cluster, enum uf_monitor_scope scope,
				 const char *only)
{
	static const enum uf_cache_id caches[] = { [UF_MONITOR_SUBNET] = UF_FABRICS,
						   [UF_MONITOR_HOST] = UF_HOSTS,
						   [UF_MONITOR_SWITCHES] = UF_SWITCHES };
	const struct uf_endpoint_config *where = scope == UF_MONITOR_SUBNET
							 ? &cluster->config->infiniband.metrics
							 : &cluster->config->metrics;
	struct uf_error err;

	*publisher = (struct uf_telemetry_publisher){
		.cluster = cluster,
		.scope = scope,
		.only = only,
		.queue = uf_cluster_queue(cluster, caches[scope], plan, publisher),
	};
	if (!cluster->monitors)
		return;
	/* Thousands of hooks would write what nobody else can reach. */
	if (scope != UF_MONITOR_HOST || where->secret_name)
		publisher->url = uf_endpoint_url(&cluster->arena, where, cluster->host_name);
	if (uf_liaison_open(cluster->monitors, scope,
			    scope == UF_MONITOR_SWITCHES ? cluster->name : NULL,
			    &publisher->liaison, &err) < 0) {
		publisher->liaison = NULL;
		cluster->arena.failed = true;
	}
}

void uf_telemetry_publisher_close(struct uf_telemetry_publisher *publisher)
{
	uf_queue_clear(&publisher->queue);
	uf_liaison_close(publisher->liaison);
	uf_arena_free(&publisher->arena);
}
