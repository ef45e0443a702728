#include "lldpd-hook/metrics.h"

#include <stdlib.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/metrics/exposition.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/monitor/monitor.h"
#include "lldpd-hook/layout.h"
#include "lldpd-hook/sampler.h"
#include "lldpd-hook/series.h"

/* Something that is read at an interval. All zero is due. */
struct rhythm {
	bool begun;
	int64_t begun_ms;
};

struct uf_hook_metrics {
	struct uf_sync *sync;
	struct uf_endpoint *endpoint;
	const struct uf_latency_prober *prober;
	struct uf_monitor *monitor;
	struct uf_host_memory *memory; /* So that a NIC that is down keeps its role and switch. */
	struct uf_roster roster;
	enum uf_truth lldpd_answers; /* Not known if it is not asked. */

	struct uf_sampler sampler;
	struct rhythm counters, modules;
	bool modules_denied, modules_read;
	struct uf_sample module_sample;
	struct uf_sample sample;     /* The last with counters. */
	int64_t sampled_ms, took_ms; /* The first is since the epoch, and 0 without a sample. */
	struct uf_log_memory fault;
};

static const struct uf_metric host_info = { "unifabric_host_info",
					    "Always 1. It names the host that this hook is on." };
static const struct uf_metric lldpd_readable = {
	"unifabric_lldpd_readable", "Whether lldpd answered when it was last asked for neighbours."
};
static const struct uf_metric sample_time = { "unifabric_nic_sample_timestamp_seconds",
					      "When this host's counters were last read." };
static const struct uf_metric sample_duration = { "unifabric_nic_sample_duration_seconds",
						  "How long it took to read them." };

static void write_one(FILE *out, const struct uf_metric *metric, double value)
{
	uf_metric_describe(out, metric);
	uf_metric_sample_real(out, metric, NULL, 0, value);
}

static void write_host(FILE *out, struct uf_sync *sync)
{
	const struct uf_metric_label labels[] = {
		{ "host", uf_sync_host_name(sync) },
		{ "type", uf_sync_config(sync)->in_storage_node ? "storage" : "compute" },
	};

	uf_metric_describe(out, &host_info);
	uf_metric_sample(out, &host_info, labels, UF_COUNT(labels), 1);
}

void uf_hook_metrics_publish(const struct uf_hook_metrics *metrics)
{
	enum uf_detail detail = uf_sync_config(metrics->sync)->telemetry.detail;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return;
	write_host(out, metrics->sync);
	if (metrics->lldpd_answers != UF_UNKNOWN)
		write_one(out, &lldpd_readable, metrics->lldpd_answers == UF_TRUE);
	if (metrics->sampled_ms) {
		write_one(out, &sample_time, (double)metrics->sampled_ms / UF_SECOND);
		write_one(out, &sample_duration, (double)metrics->took_ms / UF_SECOND);
	}
	uf_latency_prober_write(metrics->prober, out);

	bool whole =
		!uf_series_write(out, &metrics->roster, &metrics->sample, detail) && !ferror(out);

	if (!fclose(out) && whole)
		uf_endpoint_set_metrics(metrics->endpoint, text);
	else
		free(text);
}

static void draw_layout(const struct uf_hook_metrics *metrics)
{
	const struct uf_telemetry_config *config = &uf_sync_config(metrics->sync)->telemetry;
	static const struct uf_roster nobody;
	struct uf_layout layout = uf_host_layout(
		uf_sync_host_name(metrics->sync),
		config->interval_ms || config->cable_interval_ms ? &metrics->roster : &nobody,
		&metrics->sample);

	if (layout.arena.failed)
		uf_arena_free(&layout.arena);
	else
		uf_monitor_set_layout(metrics->monitor, &layout);
}

static void drop_sample(struct uf_hook_metrics *metrics)
{
	uf_arena_free(&metrics->sample.arena);
	metrics->sample = (struct uf_sample){ 0 };
	metrics->sampled_ms = 0;
}

static int draw_roster(struct uf_hook_metrics *metrics, const struct uf_report *report,
		       const struct uf_config *config, struct uf_roster *roster)
{
	static const struct uf_forget nothing;
	struct uf_arena arena = { 0 };
	int64_t wake_ms;

	if (!metrics->memory)
		metrics->memory = uf_host_memory_new(NULL);
	if (!metrics->memory || uf_host_memory_update(metrics->memory, report, config, &nothing,
						      uf_monotonic_ms(), &wake_ms) < 0)
		return -ENOMEM;

	struct uf_host_facts stored = uf_sync_stored_facts(metrics->sync, &arena);

	*roster = uf_roster_draw(report, config, uf_host_memory_facts(metrics->memory), &stored);

	bool failed = arena.failed || roster->arena.failed;

	uf_arena_free(&arena);
	if (failed)
		uf_arena_free(&roster->arena);
	return failed ? -ENOMEM : 0;
}

void uf_hook_metrics_update(struct uf_hook_metrics *metrics, const struct uf_report *report)
{
	const struct uf_config *config = uf_sync_config(metrics->sync);
	struct uf_roster roster = { 0 };

	if (config->enabled && draw_roster(metrics, report, config, &roster) < 0)
		return;

	bool outdated = !uf_roster_equal(&roster, &metrics->roster);

	/* New ports need not wait for their first sample. */
	if (roster.ports.n > metrics->roster.ports.n)
		metrics->counters.begun = metrics->modules.begun = false;
	uf_arena_free(&metrics->roster.arena);
	metrics->roster = roster;
	metrics->lldpd_answers =
		config->enabled && report->nics.n ? uf_truth(!report->lldpd_problem) : UF_UNKNOWN;
	if (metrics->sampled_ms && (!config->telemetry.interval_ms || !roster.ports.n)) {
		drop_sample(metrics);
		outdated = true;
	}
	if (outdated)
		draw_layout(metrics);
	uf_hook_metrics_publish(metrics);
}

static void feed(const struct uf_hook_metrics *metrics, const struct uf_sample *sample)
{
	const char *host = uf_sync_host_name(metrics->sync);

	UF_EACH (nic, sample->nics) {
		nic->reading.key = uf_host_port_key(host, nic->name);
		if (nic->reading.given)
			uf_monitor_feed(metrics->monitor, &nic->reading);
	}
	UF_EACH (module, sample->modules) {
		module->reading.key = uf_host_port_key(host, module->name);
		uf_monitor_feed_module(metrics->monitor, &module->reading);
	}
}

static void tell(struct uf_hook_metrics *metrics, const char *problem)
{
	if (problem)
		uf_log_news(&metrics->fault, UF_LOG_WARNING, "cannot read all counters: %s",
			    problem);
	else if (uf_log_forget(&metrics->fault))
		uf_log(UF_LOG_INFO, "can read all counters again");
}

static void take_sample(struct uf_hook_metrics *metrics, struct uf_sample sample)
{
	if (sample.arena.failed) {
		tell(metrics, "out of memory");
		uf_arena_free(&sample.arena);
		return;
	}
	if (sample.modules_denied) {
		uf_log(UF_LOG_INFO, "not reading cables' temperature and optical power: that takes "
				    "CAP_NET_ADMIN (metrics.cableInterval: 0 silences this)");
		metrics->modules_denied = true;
	}
	if (metrics->sampler.order.subject == UF_SAMPLE_MODULES) {
		draw_layout(metrics);
		feed(metrics, &sample);
		uf_arena_free(&metrics->module_sample.arena);
		metrics->module_sample = sample;
		metrics->modules_read = true;
		return;
	}
	tell(metrics, sample.problem);
	drop_sample(metrics);
	metrics->sample = sample;
	metrics->sampled_ms = uf_wall_ms();
	metrics->took_ms = uf_monotonic_ms() - metrics->counters.begun_ms;
	draw_layout(metrics);
	feed(metrics, &sample);
	uf_hook_metrics_publish(metrics);
}

void uf_hook_metrics_fit_plugs(const struct uf_hook_metrics *metrics, struct uf_report *inventory)
{
	if (!uf_sync_config(metrics->sync)->telemetry.cable_interval_ms)
		uf_report_fit_plugs(inventory, (struct uf_plugs){ 0 });
	else if (metrics->modules_read)
		uf_report_fit_plugs(inventory, metrics->module_sample.plugs);
}

static int64_t due_ms(struct rhythm rhythm, int64_t interval_ms)
{
	if (!interval_ms)
		return UF_NEVER;
	return rhythm.begun ? rhythm.begun_ms + interval_ms : 0;
}

int64_t uf_hook_metrics_run(struct uf_hook_metrics *metrics)
{
	const struct uf_config *config = uf_sync_config(metrics->sync);
	struct uf_sample sample;
	struct uf_error err;

	if (uf_sampler_collect(&metrics->sampler, &sample))
		take_sample(metrics, sample);
	if (metrics->sampler.busy || !metrics->roster.ports.n)
		return UF_NEVER;

	int64_t now_ms = uf_monotonic_ms();
	int64_t counters_ms = due_ms(metrics->counters, config->telemetry.interval_ms);
	int64_t modules_ms =
		due_ms(metrics->modules,
		       metrics->modules_denied ? 0 : config->telemetry.cable_interval_ms);
	bool counters = counters_ms <= modules_ms;

	if (MIN(counters_ms, modules_ms) > now_ms)
		return MIN(counters_ms, modules_ms);
	*(counters ? &metrics->counters : &metrics->modules) = (struct rhythm){ true, now_ms };
	if (uf_sampler_begin(&metrics->sampler, &metrics->roster, config,
			     counters ? UF_SAMPLE_COUNTERS : UF_SAMPLE_MODULES, &err) < 0)
		tell(metrics, err.text);
	return UF_NEVER;
}

int uf_hook_metrics_fd(const struct uf_hook_metrics *metrics)
{
	return metrics->sampler.done_fd;
}

int uf_hook_metrics_open(struct uf_sync *sync, struct uf_endpoint *endpoint,
			 const struct uf_latency_prober *prober, struct uf_hook_metrics **metrics,
			 struct uf_error *err)
{
	struct uf_hook_metrics *new = malloc(sizeof(*new));

	if (!new)
		return uf_no_memory(err);
	*new = (struct uf_hook_metrics){ .sync = sync, .endpoint = endpoint, .prober = prober };

	int rc = uf_sampler_open(&new->sampler, err)
			 ?: uf_monitor_open(uf_sync_monitors(sync), UF_MONITOR_HOST, NULL,
					    &new->monitor, err);

	if (rc < 0)
		uf_hook_metrics_close(new);
	else
		*metrics = new;
	return rc;
}

void uf_hook_metrics_close(struct uf_hook_metrics *metrics)
{
	if (!metrics)
		return;
	uf_sampler_close(&metrics->sampler);
	uf_monitor_close(metrics->monitor);
	uf_host_memory_free(metrics->memory);
	uf_arena_free(&metrics->roster.arena);
	uf_arena_free(&metrics->sample.arena);
	uf_arena_free(&metrics->module_sample.arena);
	free(metrics);
}
