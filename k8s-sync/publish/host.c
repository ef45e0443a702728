#include "k8s-sync/publish/host.h"

#include "common/base/text.h"
#include "common/derive/link.h"
#include "k8s-sync/publish/facts.h"

static void plan(void *context, const char *name, const void *stored, struct uf_write *write)
{
	const struct uf_host_publisher *publisher = context;

	if (publisher->has_facts && !publisher->retired)
		uf_plan_facts(write, name, stored, UF_ETHERNET,
			      uf_host_memory_facts(publisher->memory));
}

void uf_host_publisher_open(struct uf_host_publisher *publisher, struct uf_cluster *cluster)
{
	*publisher = (struct uf_host_publisher){
		.cluster = cluster,
		.queue = uf_cluster_queue(cluster, UF_HOSTS, plan, publisher),
		.heartbeat.link =
			uf_cluster_lease(cluster, UF_HOST_LEASE_PREFIX, cluster->host_name),

	};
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
	publisher->heartbeat.wanted = report != NULL;
	publisher->due_ms = 0;
}

static bool was_overwritten(const struct uf_host_publisher *publisher, const struct uf_host *stored)
{
	if (!publisher->has_facts || uf_map_count(&publisher->queue.jobs) || publisher->retired)
		return false;

	struct uf_arena arena = { 0 };
	struct uf_host_facts share = uf_host_facts_of(&arena, &stored->facts, UF_ETHERNET);
	bool differs =
		share.sources.n && !arena.failed &&
		!uf_equal(&uf_host_facts_schema, &share, uf_host_memory_facts(publisher->memory));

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
	bool retired = uf_node_was_deleted(&host->verdict);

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

	if (!publisher->memory)
		publisher->memory = uf_host_memory_new(stored ? &stored->facts : NULL);
	if (!publisher->memory)
		return -ENOMEM;
	return uf_host_memory_update(
		publisher->memory, publisher->report, publisher->cluster->config,
		stored ? &stored->spec.forget : &nothing, now_ms, &publisher->due_ms);
}

int64_t uf_host_publisher_run(struct uf_host_publisher *publisher, int64_t now_ms)
{
	const char *name = publisher->cluster->host_name;
	const struct uf_host *stored = uf_cluster_get(publisher->cluster, UF_HOSTS, name);

	if (!publisher->report)
		return UF_NEVER;
	if (now_ms < publisher->due_ms)
		return publisher->due_ms;

	int rc = update(publisher, stored, now_ms);

	if (rc == 0) {
		publisher->has_facts = true;
		uf_queue_add(&publisher->queue, name, true);
	}
	if (rc < 0 || publisher->queue.overflowed)
		publisher->due_ms = now_ms + UF_SECOND;
	publisher->queue.overflowed = false;
	return publisher->due_ms;
}
