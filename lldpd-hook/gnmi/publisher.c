#include "lldpd-hook/gnmi/publisher.h"

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "lldpd-hook/gnmi/keyring.h"
#include "lldpd-hook/gnmi/pool.h"
#include "lldpd-hook/gnmi/sampler.h"
#include "lldpd-hook/gnmi/status.h"

/* How long changes among the hosts are gathered, before every neighbour is judged again. */
enum { QUIET_MS = 200, LONGEST_HOLD_MS = 2000 };
/* The same for the layout, which is drawn well after the labels that a change bears on. */
enum { DRAWING_QUIET_MS = 1000, DRAWING_HOLD_MS = 5000 };

struct endpoint {
	const char *name; /* The map's key. */
	bool spec_due;
	char *secret;			   /* The name that it holds in the keyring. */
	char *id, *own_name;		   /* As the census counts it. */
	struct uf_gnmi_follower *follower; /* NULL while the spec or the Secret is at fault. */
	struct uf_subject *subject;	   /* The same, for its counters. */
	uint64_t target;		   /* The digest of the follower's. */
	struct uf_sighting *sighting;	   /* NULL until there is something to say. */
	struct uf_absences absences;	   /* Its items are malloc()'s. */
	int64_t forget_ms;
	struct uf_log_memory logged;
};

struct uf_switch_publisher {
	struct uf_cluster *cluster;
	struct uf_pool *pool;
	struct uf_sampler *sampler; /* May be NULL. */
	struct uf_keyring keyring;
	struct uf_census census;
	struct uf_queue queue;
	struct uf_map endpoints;
	struct uf_settle judging, drawing;
	int64_t due_ms; /* When an endpoint next needs a look. */
	bool failed;
};

static const struct uf_switch *stored_of(const struct uf_switch_publisher *publisher,
					 const struct endpoint *endpoint)
{
	return uf_cluster_get(publisher->cluster, UF_SWITCHES, endpoint->name);
}

static void set_text(struct uf_switch_publisher *publisher, char **slot, const char *text)
{
	free(*slot);
	*slot = text ? strdup(text) : NULL;
	publisher->failed |= text && !*slot;
}

static void set_identity(struct uf_switch_publisher *publisher, struct endpoint *endpoint,
			 const char *id, const char *name)
{
	if (uf_same(id, endpoint->id) && uf_same(name, endpoint->own_name))
		return;
	uf_census_count_switch(&publisher->census, endpoint->id, endpoint->own_name, -1);
	set_text(publisher, &endpoint->id, id);
	set_text(publisher, &endpoint->own_name, name);
	uf_census_count_switch(&publisher->census, endpoint->id, endpoint->own_name, 1);
}

static void identify(struct uf_switch_publisher *publisher, struct endpoint *endpoint)
{
	const struct uf_switch_status *stored = &stored_of(publisher, endpoint)->status;
	const struct uf_sighting *sighting = endpoint->sighting;
	struct uf_arena arena = { 0 };

	set_identity(publisher, endpoint, uf_or(sighting ? sighting->id : NULL, stored->switch_id),
		     uf_gnmi_own_name(&arena, sighting, stored));
	publisher->failed |= arena.failed;
	uf_arena_free(&arena);
}

/* Takes 'sighting'. */
static void see(struct uf_switch_publisher *publisher, struct endpoint *endpoint,
		struct uf_sighting *sighting)
{
	publisher->failed |= !sighting;
	if (!sighting)
		return;
	if (sighting->fault.reason)
		uf_log_news(&endpoint->logged, UF_LOG_WARNING, "switch %s: %s: %s", endpoint->name,
			    sighting->fault.reason, sighting->fault.message.text);
	else
		uf_log_news(&endpoint->logged, UF_LOG_INFO, "switch %s: %s", endpoint->name,
			    sighting->polled ? "polling" : "subscribed");
	/* It brings the aliases of its ports, which no status has. */
	if (!sighting->fault.reason && (!endpoint->sighting || endpoint->sighting->fault.reason))
		uf_settle_touch(&publisher->drawing, uf_monotonic_ms());
	uf_sampler_set_connected(publisher->sampler, endpoint->subject, !sighting->fault.reason);
	uf_sighting_free(endpoint->sighting);
	endpoint->sighting = sighting;
	identify(publisher, endpoint);
	uf_queue_add(&publisher->queue, endpoint->name, false);
}

static void hold_secret(struct uf_switch_publisher *publisher, struct endpoint *endpoint,
			const char *name)
{
	if (uf_same(name, endpoint->secret))
		return;
	uf_keyring_release(&publisher->keyring, endpoint->secret);
	set_text(publisher, &endpoint->secret, name);
	if (endpoint->secret && uf_keyring_hold(&publisher->keyring, name) < 0) {
		set_text(publisher, &endpoint->secret, NULL);
		publisher->failed = true;
	}
}

/* Returns whether 'target' is complete. If not, and there is no fault, its Secret is awaited. */
static bool find_target(struct uf_switch_publisher *publisher, struct endpoint *endpoint,
			struct uf_target *target, struct uf_fault *fault)
{
	const struct uf_switch_spec *spec = &stored_of(publisher, endpoint)->spec;
	const struct uf_config_map *secret = NULL;

	uf_target_read_spec(target, spec, fault);
	hold_secret(publisher, endpoint, fault->reason ? NULL : spec->connection.gnmi.secret_name);
	if (endpoint->secret)
		secret = uf_keyring_get(&publisher->keyring, endpoint->secret, fault);
	if (secret)
		uf_target_read_secret(target, secret, fault);
	publisher->failed |= target->arena.failed;
	return !publisher->failed && !fault->reason && (secret || !endpoint->secret);
}

static void read_spec(struct uf_switch_publisher *publisher, struct endpoint *endpoint)
{
	struct uf_target target = { 0 };
	struct uf_fault fault = { 0 };
	bool found = find_target(publisher, endpoint, &target, &fault);
	uint64_t digest = found ? uf_target_digest(&target) : 0;

	if (digest != endpoint->target) {
		/* What the status says of the old spec must not pass for news of this one. */
		if (endpoint->target && endpoint->spec_due && !fault.reason)
			uf_fault_set(&fault, UF_CONNECTING,
				     "The spec has changed, and the switch is yet to answer.");
		uf_pool_drop(publisher->pool, endpoint->follower);
		uf_sampler_drop(publisher->sampler, endpoint->subject);
		endpoint->subject =
			found ? uf_sampler_add(publisher->sampler, endpoint->name, &target) : NULL;
		uf_settle_touch(&publisher->drawing, uf_monotonic_ms());
		endpoint->follower =
			found ? uf_pool_follow(publisher->pool, &target, endpoint) : NULL;
		endpoint->target = digest;
		publisher->failed |= found && !endpoint->follower;
	}
	if (fault.reason && !publisher->failed)
		see(publisher, endpoint, uf_sighting_new(&fault));
	endpoint->spec_due = false;
	uf_arena_free(&target.arena);
}

static void add_endpoint(struct uf_switch_publisher *publisher, const char *name)
{
	struct endpoint *endpoint = uf_map_make(&publisher->endpoints, name, sizeof(*endpoint));

	if (!endpoint) {
		publisher->failed = true;
		return;
	}
	*endpoint = (struct endpoint){ .name = uf_map_find(&publisher->endpoints, name)->key,
				       .spec_due = true,
				       .forget_ms = UF_NEVER };
	identify(publisher, endpoint);
	publisher->due_ms = 0;
}

static void remove_endpoint(struct uf_switch_publisher *publisher, struct endpoint *endpoint)
{
	uf_pool_drop(publisher->pool, endpoint->follower);
	uf_sampler_drop(publisher->sampler, endpoint->subject);
	hold_secret(publisher, endpoint, NULL);
	set_identity(publisher, endpoint, NULL, NULL);
	uf_sighting_free(endpoint->sighting);
	uf_map_remove(&publisher->endpoints, endpoint->name);
	free(endpoint->absences.items);
	free(endpoint);
}

static void keep_absences(struct uf_switch_publisher *publisher, struct endpoint *endpoint,
			  const struct uf_status_result *result)
{
	size_t n = result->absences.n;
	struct uf_absence *items = n ? calloc(n, sizeof(*items)) : NULL;

	if (items)
		memcpy(items, result->absences.items, n * sizeof(*items));
	publisher->failed |= n && !items;
	free(endpoint->absences.items);
	endpoint->absences = (struct uf_absences){ .items = items, .n = items ? n : 0 };
	endpoint->forget_ms = result->due_ms;
	publisher->due_ms = MIN(publisher->due_ms, result->due_ms);
}

static void plan(void *context, const char *name, const void *object, struct uf_write *write)
{
	struct uf_switch_publisher *publisher = context;
	struct endpoint *endpoint = uf_map_get(&publisher->endpoints, name);
	const struct uf_switch *stored = object;

	if (!endpoint || !endpoint->sighting || publisher->failed || publisher->census.failed)
		return;

	const struct uf_status_input input = {
		.sighting = endpoint->sighting,
		.stored = &stored->status,
		.census = &publisher->census,
		.absences = endpoint->absences,
		.forget_after_ms = publisher->cluster->config->forget_after_ms,
		.now_ms = uf_monotonic_ms(),
		.wall_ms = uf_wall_ms(),
	};
	struct uf_status_result result = uf_gnmi_status(&write->arena, &input);

	if (write->arena.failed)
		return;
	keep_absences(publisher, endpoint, &result);
	if (!uf_equal(&uf_switch_status_schema, &result.status, &stored->status))
		uf_write_apply_status(
			write, &uf_switch_kind, &stored->meta, UF_SWITCHES_NAME,
			uf_encode(&uf_switch_status_schema, &result.status, UF_ENCODE_PLAIN));
	/* One whose host was taken away is ours until its status says that it is not connected. */
	else if (!stored->spec.connection.host && !endpoint->spec_due)
		remove_endpoint(publisher, endpoint);
}

static void notice_switch(struct uf_switch_publisher *publisher, const struct uf_switch *before,
			  const struct uf_switch *after)
{
	const struct uf_switch *device = after ?: before;
	const char *name = device ? device->meta.name : NULL;
	struct endpoint *endpoint = uf_map_get(&publisher->endpoints, name);

	if (endpoint && before && after && uf_same(before->meta.uid, after->meta.uid)) {
		if (!uf_equal(&uf_switch_spec_schema, &before->spec, &after->spec)) {
			endpoint->spec_due = true;
			publisher->due_ms = 0;
		}
		uf_queue_add(&publisher->queue, name, false);
		return;
	}
	if (endpoint)
		remove_endpoint(publisher, endpoint);
	if (uf_is_gnmi_switch(after))
		add_endpoint(publisher, name);
}

void uf_switch_publisher_notice(struct uf_switch_publisher *publisher, const struct uf_kind *kind,
				const void *before, const void *after)
{
	if (kind == &uf_switch_kind ? uf_atlas_switch_differs(before, after)
				    : kind == &uf_host_kind && uf_atlas_host_differs(before, after))
		uf_settle_touch(&publisher->drawing, uf_monotonic_ms());
	if (kind == &uf_switch_kind)
		notice_switch(publisher, before, after);
	else if (kind == &uf_host_kind)
		uf_census_notice_host(&publisher->census, before, after);
	else if (kind == &uf_node_kind)
		publisher->census.changed |= !before || !after;
}

static void look_at_endpoints(struct uf_switch_publisher *publisher, bool judge, int64_t now_ms)
{
	publisher->due_ms = UF_NEVER;
	UF_MAP_EACH (each, &publisher->endpoints) {
		struct endpoint *endpoint = each->value;

		if (endpoint->spec_due || (endpoint->secret && publisher->keyring.changed))
			read_spec(publisher, endpoint);
		if (judge || now_ms >= endpoint->forget_ms)
			uf_queue_add(&publisher->queue, endpoint->name, false);
		if (now_ms < endpoint->forget_ms)
			publisher->due_ms = MIN(publisher->due_ms, endpoint->forget_ms);
	}
	publisher->keyring.changed = false;
}

/* Returns when to be called again. */
static int64_t redraw(struct uf_switch_publisher *publisher, int64_t now_ms)
{
	const struct uf_cluster *cluster = publisher->cluster;
	int64_t due_ms = uf_settle_due(&publisher->drawing, DRAWING_QUIET_MS, DRAWING_HOLD_MS);
	struct uf_atlas atlas = { 0 };

	if (!publisher->sampler)
		return UF_NEVER;
	if (now_ms < due_ms)
		return due_ms;
	if (cluster->writer.urgent || cluster->writer.urgent_in_flight)
		return now_ms + QUIET_MS;
	UF_MAP_EACH (each, &publisher->endpoints) {
		const struct endpoint *endpoint = each->value;
		const struct uf_switch *stored = stored_of(publisher, endpoint);

		if (uf_is_gnmi_switch(stored))
			uf_atlas_add_switch(&atlas, stored, endpoint->sighting);
	}
	UF_MAP_EACH (each, &cluster->caches[UF_HOSTS].objects)
		uf_atlas_add_host(&atlas, each->value);
	uf_sampler_redraw(publisher->sampler, &atlas);
	publisher->drawing = (struct uf_settle){ 0 };
	return UF_NEVER;
}

int uf_switch_publisher_run(struct uf_switch_publisher *publisher, int64_t now_ms, int64_t *wake_ms)
{
	int64_t secrets_ms = uf_keyring_run(&publisher->keyring, now_ms);
	bool judge = now_ms >= uf_settle_due(&publisher->judging, QUIET_MS, LONGEST_HOLD_MS);
	void *endpoint;

	if (judge)
		publisher->judging = (struct uf_settle){ 0 };
	if (judge || now_ms >= publisher->due_ms || publisher->keyring.changed) {
		look_at_endpoints(publisher, judge, now_ms);
		secrets_ms = now_ms; /* There may be another to watch. */
	}
	for (struct uf_sighting *news; (news = uf_pool_take(publisher->pool, &endpoint));)
		see(publisher, endpoint, news);
	if (publisher->census.changed)
		uf_settle_touch(&publisher->judging, now_ms);
	publisher->census.changed = false;

	int64_t drawing_ms = redraw(publisher, now_ms);

	*wake_ms = MIN(MIN(MIN(secrets_ms, drawing_ms), publisher->due_ms),
		       uf_settle_due(&publisher->judging, QUIET_MS, LONGEST_HOLD_MS));
	return publisher->failed || publisher->census.failed || publisher->queue.overflowed
		       ? -ENOMEM
		       : 0;
}

bool uf_switch_publisher_is_busy(const struct uf_switch_publisher *publisher)
{
	return uf_map_count(&publisher->endpoints);
}

struct uf_switch_publisher *uf_switch_publisher_new(struct uf_cluster *cluster)
{
	struct uf_switch_publisher *publisher = malloc(sizeof(*publisher));
	struct uf_pool *pool = publisher ? uf_pool_start(cluster->wake_fd) : NULL;

	if (!pool) {
		free(publisher);
		return NULL;
	}
	*publisher = (struct uf_switch_publisher){
		.cluster = cluster,
		.pool = pool,
		.sampler = uf_sampler_start(cluster),
		.keyring.cluster = cluster,
		.census.nodes = &cluster->nodes,
		.queue = uf_cluster_queue(cluster, UF_SWITCHES, plan, publisher),
	};
	UF_MAP_EACH (each, &cluster->caches[UF_HOSTS].objects)
		uf_census_notice_host(&publisher->census, NULL, each->value);
	UF_MAP_EACH (each, &cluster->caches[UF_SWITCHES].objects)
		notice_switch(publisher, NULL, each->value);
	return publisher;
}

void uf_switch_publisher_free(struct uf_switch_publisher *publisher, bool may_return)
{
	if (!publisher)
		return;
	uf_queue_clear(&publisher->queue);
	UF_MAP_EACH (each, &publisher->endpoints)
		remove_endpoint(publisher, each->value);
	uf_pool_stop(publisher->pool);
	uf_sampler_stop(publisher->sampler, may_return);
	uf_census_clear(&publisher->census);
	free(publisher);
}
