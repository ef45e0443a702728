#include "lldpd-hook/metrics.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/metrics/exposition.h"

static const struct uf_metric lldpd_readable = {
	"unifabric_lldpd_readable", "Whether lldpd answered when it was last asked for neighbours."
};
static const struct uf_metric nic_up = { "unifabric_nic_up",
					 "Whether an Ethernet NIC that can do RDMA has carrier." };

static bool is_present(const struct uf_report *report, const struct uf_nic *nic)
{
	UF_EACH (seen, report->nics)
		if (uf_same(seen->name, nic->name))
			return true;
	return false;
}

/* A NIC that has vanished is left out, since "unifabric forget" does not reach this memory. */
static void write_nics(FILE *out, const struct uf_report *report, struct uf_nics nics,
		       const char *role)
{
	UF_EACH (nic, nics) {
		const struct uf_metric_label labels[] = {
			{ "nic", nic->name },
			{ "rdma_device", nic->rdma_device },
			{ "role", role },
			{ "switch", uf_or(nic->neighbor.hostname, nic->neighbor.switch_id) },
			{ "switch_port", nic->neighbor.port },
		};

		if (is_present(report, nic))
			uf_metric_sample(out, &nic_up, labels, UF_COUNT(labels),
					 nic->state == UF_UP);
	}
}

static void write_metrics(FILE *out, const struct uf_report *report,
			  const struct uf_host_facts *facts)
{
	uf_metric_describe(out, &lldpd_readable);
	uf_metric_sample(out, &lldpd_readable, NULL, 0, !report->lldpd_problem);
	uf_metric_describe(out, &nic_up);
	write_nics(out, report, facts->compute, "compute");
	write_nics(out, report, facts->storage, "storage");
}

char *uf_hook_metrics_update(struct uf_hook_metrics *metrics, const struct uf_report *report,
			     const struct uf_config *config, int64_t now_ms)
{
	static const struct uf_forget nothing;
	char *text = NULL;
	size_t size;
	int64_t wake_ms;

	if (!config->enabled || !report->nics.n) /* Then lldpd is not asked. */
		return NULL;
	if (!metrics->memory)
		metrics->memory = uf_host_memory_new(NULL);
	if (!metrics->memory ||
	    uf_host_memory_update(metrics->memory, report, config, &nothing, now_ms, &wake_ms) < 0)
		return NULL;

	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	write_metrics(out, report, uf_host_memory_facts(metrics->memory));

	bool whole = !ferror(out);

	if (!fclose(out) && whole)
		return text;
	free(text);
	return NULL;
}

void uf_hook_metrics_close(struct uf_hook_metrics *metrics)
{
	uf_host_memory_free(metrics->memory);
}
