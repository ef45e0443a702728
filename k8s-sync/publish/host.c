#include "k8s-sync/publish/host.h"

#include <string.h>

#include "common/base/text.h"
#include "common/derive/link.h"
#include "common/ethernet/namesake.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/publish/facts.h"

#define BARE_MS (10 * UF_MINUTE)

static bool must_yield(const struct uf_host_publisher *publisher, const struct uf_host *stored)
{
	return publisher->cluster->config->in_storage_node && publisher->report &&
	       uf_storage_host_must_yield(stored, publisher->report);
}

/* An older CRD would refuse all of the status, and with it every withdrawal. */
static void heed_refusal(struct uf_host_publisher *publisher)
{
	char *problem = publisher->queue.problem.text;

	if (!strstr(problem, ".status.adapters") || !strstr(problem, "not declared in schema"))
		return;
	*problem = '\0';
	publisher->bare_until_ms = uf_monotonic_ms() + BARE_MS;
	publisher->due_ms = MIN(publisher->due_ms, publisher->bare_until_ms);
}

static struct uf_host_facts wanted_facts(const struct uf_host_publisher *publisher,
					 struct uf_arena *arena)
{
	const struct uf_host_facts *all = uf_host_memory_facts(publisher->memory);

	if (!publisher->bare_until_ms)
		return *all;

	struct uf_host_facts facts = uf_host_facts_of(arena, all, UF_ETHERNET);

	UF_EACH (adapter, facts.adapters) {
		adapter->model = adapter->firmware = adapter->psid = NULL;
		adapter->plugs.n = 0;
	}
	return facts;
}

static void plan(void *context, const char *name, const void *stored, struct uf_write *write)
{
	struct uf_host_publisher *publisher = context;
	const struct uf_host *host = stored;

	heed_refusal(publisher);
	if (must_yield(publisher, host)) {
		if (uf_storage_source(&host->facts))
			uf_plan_facts(write, name, host, UF_ETHERNET, NULL);
	} else if (publisher->has_facts && !publisher->retired) {
		struct uf_host_facts facts = wanted_facts(publisher, &write->arena);

		uf_plan_facts(write, name, host, UF_ETHERNET, &facts);
	}
}

void uf_host_publisher_open(struct uf_host_publisher *publisher, struct uf_cluster *cluster)
{
	*publisher = (struct uf_host_publisher){
		.cluster = cluster,
		.queue = uf_cluster_queue(cluster, UF_HOSTS, plan, publisher),
		.heartbeat.link =
			uf_cluster_lease(cluster, UF_HOST_LEASE_PREFIX, cluster->host_name),
		.clash_lease =
			uf_cluster_lease(cluster, UF_CLASH_LEASE_PREFIX, cluster->host_name).name,
	};
	publisher->host_lease = publisher->heartbeat.link.name;
}

void uf_host_publisher_close(struct uf_host_publisher *publisher)
{
	uf_queue_clear(&publisher->queue);
	uf_call_cancel(publisher->heartbeat.link.call);
	uf_host_memory_free(publisher->memory);
	uf_report_free(publisher->report);
}

void uf_host_publisher_offer(struct uf_host_publisher *publisher, struct uf_report *report)
{
	uf_report_free(publisher->report);
	publisher->report = report;
	/* A storage host must first see whose heartbeat that would be. */
	if (!report || !publisher->cluster->config->in_storage_node)
		publisher->heartbeat.wanted = report != NULL;
	publisher->due_ms = 0;
}

static bool was_overwritten(const struct uf_host_publisher *publisher, const struct uf_host *stored)
{
	if (!publisher->has_facts || uf_map_count(&publisher->queue.jobs) || publisher->retired ||
	    must_yield(publisher, stored))
		return false;

	struct uf_arena arena = { 0 };
	struct uf_host_facts share = uf_host_facts_of(&arena, &stored->facts, UF_ETHERNET);
	struct uf_host_facts wanted = wanted_facts(publisher, &arena);
	bool differs = share.sources.n && !arena.failed &&
		       !uf_equal(&uf_host_facts_schema, &share, &wanted);

	uf_arena_free(&arena);
	return differs;
}

void uf_host_publisher_notice(struct uf_host_publisher *publisher, const struct uf_kind *kind,
			      const void *before, const void *after)
{
	const struct uf_host *host = after ?: before;

	if (kind != &uf_host_kind || !uf_same(host->meta.name, publisher->cluster->host_name))
		return;

	/* A hook may not read Nodes, so the leader tells it through the FabricNode: by a condition
	 * before it removes what we published, and by making the object anew if the Node returns.
	 */
	bool retired =
		!publisher->cluster->config->in_storage_node && uf_node_was_deleted(&host->verdict);

	if (retired != publisher->retired)
		uf_log(UF_LOG_INFO, "%s",
		       retired ? "this host's Node was deleted: publishing nothing until it is back"
			       : "this host's Node is back");
	publisher->retired = retired;
	if (after && publisher->cluster->caches[UF_HOSTS].current &&
	    was_overwritten(publisher, host))
		uf_log_news(&publisher->logged, UF_LOG_WARNING,
			    "something else writes the NICs of %s: does another hook have this "
			    "nodeName?",
			    host->meta.name);
	publisher->due_ms = 0;
}

static int update(struct uf_host_publisher *publisher, const struct uf_host *stored, int64_t now_ms)
{
	static const struct uf_forget nothing;
	/* A Node's hook inherits no NIC from a storage host that had its name. */
	bool inherits =
		stored && (publisher->cluster->config->in_storage_node
				   ? !publisher->yielding
				   : !uf_storage_source(&stored->facts) ||
					     !uf_is_other_hooks(&stored->facts, publisher->report));

	if (!publisher->memory)
		publisher->memory = uf_host_memory_new(inherits ? &stored->facts : NULL);
	if (!publisher->memory)
		return -ENOMEM;
	return uf_host_memory_update(
		publisher->memory, publisher->report, publisher->cluster->config,
		stored && !publisher->yielding ? &stored->spec.forget : &nothing, now_ms,
		&publisher->due_ms);
}

/* The Lease that it leaves is not given up, since that would make its namesake stale. */
static void follow_clash(struct uf_host_publisher *publisher, const struct uf_host *stored)
{
	struct uf_heartbeat *heartbeat = &publisher->heartbeat;
	bool yielding = must_yield(publisher, stored);

	heartbeat->wanted = true;
	if (yielding == publisher->yielding)
		return;
	if (yielding)
		uf_log(UF_LOG_ERROR,
		       "the FabricNode %s is another machine's, so this storage host is not "
		       "published: set another nodeName or, if that machine is gone, run "
		       "'unifabric forget %s'",
		       stored->meta.name, stored->meta.name);
	else
		uf_log(UF_LOG_INFO, "this storage host's name is free again");
	publisher->yielding = yielding;
	uf_call_cancel(heartbeat->link.call);
	heartbeat->link.call = NULL;
	heartbeat->link.name = yielding ? publisher->clash_lease : publisher->host_lease;
	heartbeat->beating = false;
}

int64_t uf_host_publisher_run(struct uf_host_publisher *publisher, int64_t now_ms)
{
	const char *name = publisher->cluster->host_name;
	const struct uf_host *stored = uf_cluster_get(publisher->cluster, UF_HOSTS, name);

	if (!publisher->report)
		return UF_NEVER;
	if (now_ms < publisher->due_ms)
		return publisher->due_ms;
	follow_clash(publisher, stored);

	int rc = update(publisher, stored, now_ms);

	if (now_ms >= publisher->bare_until_ms)
		publisher->bare_until_ms = 0;
	else
		publisher->due_ms = MIN(publisher->due_ms, publisher->bare_until_ms);
	if (rc == 0) {
		publisher->has_facts = true;
		uf_queue_add(&publisher->queue, name, true);
	}
	if (rc < 0 || publisher->queue.overflowed)
		publisher->due_ms = now_ms + UF_SECOND;
	publisher->queue.overflowed = false;
	return publisher->due_ms;
}
