#include "contrib/cli/host/meter.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/http/logbook.h"

static int answer_inventory(struct uf_query *query)
{
	return uf_station_answer_inventory(query->context, query, NULL);
}

static const struct uf_office_route routes[] = { { "inventory", answer_inventory }, { 0 } };

int uf_meter_open(struct uf_meter *meter, struct uf_sync_options *options, const char *adapter,
		  const char *port, struct uf_error *err)
{
	uf_logbook_open();

	int rc = uf_station_open(&meter->station, options, err);

	if (rc == 0 && !meter->station.office)
		rc = uf_office_open(routes, meter->station.shelf, &meter->station.office, err);
	for (size_t i = 0; i < UF_METER_POLLERS; i++)
		meter->pollers[i] = (struct uf_poller){ .monitor = meter->station.monitor,
							.shelf = meter->station.shelf,
							.modules = i == UF_METER_MODULES,
							.program = "/proc/self/exe",
							.adapter = adapter,
							.port = port };
	return rc;
}

void uf_meter_offer(struct uf_meter *meter, struct uf_subnet *subnet)
{
	uf_subnet_free(meter->subnet);
	meter->subnet = uf_subnet_share(subnet);
	uf_plotter_offer(meter->station.plotter, subnet, (struct uf_cuts){ 0 });
	uf_shelf_offer(meter->station.shelf, subnet);
}

static void write_metrics(void *context, FILE *out)
{
	const struct uf_meter *meter = context;

	uf_pollers_write_metrics(meter->pollers, UF_METER_POLLERS, meter->fabric, out);
}

static void tell_problem(struct uf_meter *meter)
{
	const struct uf_poller *poller = &meter->pollers[UF_METER_COUNTERS];
	const char *problem = poller->interval_ms
				      ? uf_or(poller->failure.text, NULL)
				      : "metrics.interval is 0, so no port counters are read";
	uint64_t digest = problem ? uf_text_digest(problem) : 0;

	if (digest != meter->problem)
		uf_monitor_set_problem(meter->station.monitor, problem);
	meter->problem = digest;
}

void uf_meter_tick(struct uf_meter *meter, struct uf_sync *sync, const char *fabric)
{
	struct uf_poller *counters = &meter->pollers[UF_METER_COUNTERS];

	uf_station_tend(&meter->station, sync, "unifabric-import");

	const struct uf_config *config = uf_sync_config(sync);

	counters->interval_ms = config->telemetry.interval_ms;
	meter->pollers[UF_METER_MODULES].interval_ms = config->telemetry.cable_interval_ms;
	/* On a large subnet a pass can take longer than the interval. */
	if (counters->interval_ms)
		uf_monitor_set_interval(meter->station.monitor,
					MAX(counters->interval_ms, counters->took_ms));
	tell_problem(meter);
	meter->fabric = fabric ?: config->infiniband.fabric;
	uf_station_set_metrics(&meter->station, write_metrics, meter);
}

int64_t uf_meter_run(struct uf_meter *meter, int64_t now_ms)
{
	const struct uf_subnet *subnet =
		uf_plotter_has_ports(meter->station.plotter) ? meter->subnet : NULL;
	int64_t due_ms = UF_NEVER;

	for (size_t i = 0; i < UF_METER_POLLERS; i++) {
		int64_t next_ms = uf_poller_run(&meter->pollers[i], subnet, now_ms);

		due_ms = MIN(due_ms, next_ms);
	}
	return due_ms;
}

void uf_meter_close(struct uf_meter *meter, struct uf_sync *sync)
{
	for (size_t i = 0; i < UF_METER_POLLERS; i++)
		uf_poller_stop(&meter->pollers[i]);
	uf_station_close(&meter->station, sync);
	uf_subnet_free(meter->subnet);
}
