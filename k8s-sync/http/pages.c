#include "k8s-sync/http/pages.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/metrics/exposition.h"
#include "k8s-sync/http/message.h"

static const char *name_of(const struct uf_cluster_status *cluster)
{
	return uf_or(cluster->name, "default");
}

static bool is_reachable(const struct uf_sync_progress *progress)
{
	return progress->listed && progress->state < UF_SYNC_UNREACHABLE;
}

static bool is_ready(const struct uf_sync_progress *progress)
{
	return progress->published && is_reachable(progress);
}

static bool tell_if_stuck(FILE *out, const char *what, const char *name, int64_t still_ms)
{
	if (still_ms > UF_STUCK_MS)
		fprintf(out, "%s%s has been stuck for %" PRId64 " s\n", what, name,
			still_ms / UF_SECOND);
	return still_ms > UF_STUCK_MS;
}

unsigned int uf_page_health(const struct uf_vitals *vitals, FILE *out)
{
	bool stuck = tell_if_stuck(out, "the main loop", "", vitals->now_ms - vitals->turned_ms);

	UF_EACH (cluster, vitals->sync.clusters)
		stuck |= tell_if_stuck(out, "the thread of cluster ", name_of(cluster),
				       vitals->now_ms - cluster->turned_ms);
	if (stuck)
		return UF_HTTP_UNAVAILABLE;
	fputs("ok\n", out);
	return UF_HTTP_OK;
}

static const char *readiness_of(const struct uf_sync_progress *progress)
{
	if (is_ready(progress))
		return "published";
	return uf_or(progress->why.text, progress->listed ? "not published yet" : "connecting");
}

unsigned int uf_page_readiness(const struct uf_vitals *vitals, FILE *out)
{
	bool ready = vitals->sync.idle;

	if (!vitals->sync.clusters.n)
		fputs(ready ? "nothing to publish: rdmaNeighbor.enabled is false\n" : "starting\n",
		      out);
	UF_EACH (cluster, vitals->sync.clusters) {
		fprintf(out, "cluster %s: %s\n", name_of(cluster),
			readiness_of(&cluster->progress));
		ready |= is_ready(&cluster->progress);
	}
	return ready ? UF_HTTP_OK : UF_HTTP_UNAVAILABLE;
}

enum cluster_metric {
	REACHABLE,
	READY,
	LEADING,
	PUBLISHING,
	PENDING,
	WRITES,
	ERRORS,
	N_CLUSTER_METRICS
};

static const struct uf_metric cluster_metrics[N_CLUSTER_METRICS] = {
	[REACHABLE] = { "unifabric_cluster_reachable",
			"Whether the API server answers and allows our requests." },
	[READY] = { "unifabric_cluster_ready",
		    "Whether the cluster is reachable and what we see has been published to it." },
	[LEADING] = { "unifabric_cluster_leading",
		      "Whether this process is the cluster's leader." },
	[PUBLISHING] = { "unifabric_cluster_publishing",
			 "Whether this process publishes its InfiniBand fabric, or the gNMI "
			 "switches." },
	[PENDING] = { "unifabric_cluster_pending_writes",
		      "Objects that wait to be compared or written." },
	[WRITES] = { "unifabric_cluster_writes_total",
		     "Writes that succeeded, not counting those of Leases." },
	[ERRORS] = { "unifabric_cluster_request_errors_total",
		     "Requests to the API server that failed or got no answer." },
};

static uint64_t value_of(const struct uf_sync_progress *progress, enum cluster_metric metric)
{
	const uint64_t values[N_CLUSTER_METRICS] = {
		[REACHABLE] = is_reachable(progress), [READY] = is_ready(progress),
		[LEADING] = progress->leading,	      [PENDING] = progress->pending,
		[WRITES] = progress->written,	      [ERRORS] = progress->failed,
		[PUBLISHING] = progress->publishing,
	};

	return values[metric];
}

static void put_delay(FILE *out, const struct uf_cluster_status *cluster, const char *change,
		      const struct uf_histogram *histogram)
{
	const struct uf_metric_label labels[] = { { "cluster_name", name_of(cluster) },
						  { "change", change } };

	uf_histogram_sample(out, &uf_label_delay_metric, labels, UF_COUNT(labels), histogram);
}

/* Only the leader writes labels, and thousands of hooks would add thirty series each. */
static void put_delays(FILE *out, struct uf_cluster_statuses clusters)
{
	bool described = false;

	UF_EACH (cluster, clusters) {
		if (!cluster->progress.leading)
			continue;
		if (!described)
			uf_histogram_describe(out, &uf_label_delay_metric);
		described = true;
		put_delay(out, cluster, "withdrawal", &cluster->progress.label_delays.withdrawals);
		put_delay(out, cluster, "other", &cluster->progress.label_delays.others);
	}
}

unsigned int uf_page_metrics(const struct uf_vitals *vitals, FILE *out)
{
	static const struct uf_metric build = { "unifabric_build_info",
						"Always 1, with the program and its version." };
	const struct uf_metric_label labels[] = { { "program", vitals->program },
						  { "version", PACKAGE_VERSION } };

	uf_metric_describe(out, &build);
	uf_metric_sample(out, &build, labels, UF_COUNT(labels), 1);
	for (enum cluster_metric metric = 0; metric < N_CLUSTER_METRICS; metric++) {
		uf_metric_describe(out, &cluster_metrics[metric]);
		/* Not "cluster", which many sites add to all that one Prometheus collects. */
		UF_EACH (cluster, vitals->sync.clusters)
			uf_metric_sample(
				out, &cluster_metrics[metric],
				&(struct uf_metric_label){ "cluster_name", name_of(cluster) }, 1,
				value_of(&cluster->progress, metric));
	}
	put_delays(out, vitals->sync.clusters);
	fputs(uf_or(vitals->metrics, ""), out);
	return UF_HTTP_OK;
}
