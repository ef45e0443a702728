#include "k8s-sync/latency/herald.h"

#include "common/base/text.h"
#include "common/derive/latency-offer.h"
#include "k8s-sync/codec.h"

#define MANAGER "unifabric-latency"
#define LONGEST_RETRY_MS UF_MINUTE

static void plan(void *context, const char *name UF_UNUSED, const void *stored,
		 struct uf_write *write)
{
	const struct uf_herald *herald = context;
	const struct uf_latency_config *config = &herald->cluster->config->latency;
	const struct uf_host *host = stored;
	struct uf_latency_probe wanted = { 0 };

	if (!host || !uf_source_find(&host->facts, UF_ETHERNET))
		return;
	if (config->enabled)
		wanted = (struct uf_latency_probe){ config->port,
						    uf_latency_offer(&write->arena, &host->facts) };
	if (!uf_equal(&uf_latency_probe_schema, &wanted, &host->latency_probe))
		uf_write_apply_status(
			write, &uf_host_kind, &host->meta, MANAGER,
			uf_encode(&uf_latency_probe_schema, &wanted, UF_ENCODE_PLAIN));
	write->paced = false; /* That allowance is for links, and this follows their writes. */
}

void uf_herald_open(struct uf_herald *herald, struct uf_cluster *cluster)
{
	*herald = (struct uf_herald){ cluster, uf_cluster_queue(cluster, UF_HOSTS, plan, herald),
				      .outdated = true };
}

void uf_herald_close(struct uf_herald *herald)
{
	uf_queue_clear(&herald->queue);
}

void uf_herald_notice(struct uf_herald *herald, const struct uf_kind *kind, const void *after)
{
	const struct uf_host *host = after;

	if (kind == &uf_host_kind && host && uf_same(host->meta.name, herald->cluster->host_name))
		herald->outdated |= herald->cluster->config->latency.enabled ||
				    host->latency_probe.port || host->latency_probe.addresses.n;
}

int64_t uf_herald_run(struct uf_herald *herald, bool speaking, int64_t now_ms)
{
	/* The cause is likely to last, and the writer's retries are kept for what labels need. */
	bool failed = herald->queue.n_failing || herald->queue.overflowed;

	if (failed)
		uf_backoff_fail(&herald->backoff, LONGEST_RETRY_MS, now_ms);
	if (failed || !speaking) {
		uf_queue_clear(&herald->queue);
		herald->outdated = true;
	}
	if (!speaking || !herald->outdated)
		return UF_NEVER;
	if (now_ms < herald->backoff.due_ms)
		return herald->backoff.due_ms;
	uf_queue_add(&herald->queue, herald->cluster->host_name, false);
	herald->outdated = false;
	return herald->queue.overflowed ? now_ms : UF_NEVER;
}
