#include "opensm-plugin/telemetry.h"

#include "common/metrics/exposition.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "opensm-plugin/perfmgr.h"
#include "opensm-plugin/programs.h"

void uf_telemetry_take_counters(struct uf_telemetry *telemetry, bool errors, const void *event_data)
{
	struct uf_monitor *monitor = telemetry->monitor;
	struct uf_reading reading;

	if (!monitor || !uf_perfmgr_read(telemetry->osm, errors, event_data, &reading))
		return;
	reading.at_ms = uf_monotonic_ms();
	uf_monitor_feed(monitor, &reading);
	if (errors)
		uf_tally_reading(&telemetry->tally, &reading,
				 uf_perfmgr_interval_ms(telemetry->osm));
}

/* Metrics */

struct page {
	const struct uf_telemetry *telemetry;
	const char *fabric;
	enum uf_manager_state state;
	struct uf_figures figures;
};

static void write_state(const struct page *page, FILE *out)
{
	static const struct uf_metric state = { "unifabric_sm_state",
						"1 for the state that OpenSM is in." };
	static const char *const names[] = { [UF_SM_DISCOVERING] = "discovering",
					     [UF_SM_STANDBY] = "standby",
					     [UF_SM_MASTER] = "master" };

	uf_metric_describe(out, &state);
	for (size_t i = 0; i < UF_COUNT(names); i++) {
		const struct uf_metric_label labels[] = { { "fabric", page->fabric },
							  { "state", names[i] } };

		uf_metric_sample(out, &state, labels, UF_COUNT(labels), page->state == i);
	}
}

static void write_traps(const struct page *page, FILE *out)
{
	static const struct uf_metric traps = { "unifabric_sm_traps_total",
						"Traps and notices that OpenSM has passed on." };

	uf_metric_describe(out, &traps);
	for (size_t i = 0; i < page->figures.n_traps; i++) {
		const struct uf_trap_count *each = &page->figures.traps[i];
		char number[sizeof("65535")] = "other";
		const struct uf_metric_label labels[] = { { "fabric", page->fabric },
							  { "trap", number } };

		if (each->number != UF_OTHER_TRAP)
			snprintf(number, sizeof(number), "%u", each->number);
		uf_metric_sample(out, &traps, labels, UF_COUNT(labels), each->count);
	}
}

static void write_metrics(void *context, FILE *out)
{
	const struct page *page = context;
	const struct uf_figures *figures = &page->figures;
	int64_t interval_ms = page->telemetry->interval_ms;
	const struct {
		struct uf_metric metric;
		double value;
	} rows[] = {
		{ { "unifabric_sm_sweeps_total", "Heavy sweeps that brought the subnet up." },
		  (double)figures->sweeps },
		{ { "unifabric_sm_sweep_seconds_total", "The time that those sweeps took." },
		  (double)figures->sweeps_ns / 1e9 },
		{ { "unifabric_sm_sweep_plugin_seconds_total",
		    "The part of that time that OpenSM spent in this plugin." },
		  (double)figures->our_ns / 1e9 },
		{ { "unifabric_sm_last_sweep_seconds", "The time that the last of them took." },
		  (double)figures->last_sweep_ns / 1e9 },
		{ { "unifabric_sm_suppressed_trap_events_total",
		    "Traps that became no event because of the limit on their rate." },
		  (double)figures->untold_traps },
		{ { "unifabric_perfmgr_enabled",
		    "1 if PerfMgr reads the ports. If 0, set 'perfmgr TRUE' in opensm.conf." },
		  interval_ms != 0 },
		{ { "unifabric_perfmgr_interval_seconds", "The time between PerfMgr's passes." },
		  (double)interval_ms / 1e3 },
		{ { "unifabric_perfmgr_passes_total", "Passes in which PerfMgr read counters." },
		  (double)figures->passes },
	};

	write_state(page, out);
	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		uf_metric_describe(out, &rows[i].metric);
		uf_metric_sample_real(out, &rows[i].metric,
				      &(struct uf_metric_label){ "fabric", page->fabric }, 1,
				      rows[i].value);
	}
	write_traps(page, out);
	uf_pollers_write_metrics(&page->telemetry->modules, 1, page->fabric, out);
}

/* Events */

static void tell_trap(const struct uf_telemetry *telemetry, struct uf_sync *sync,
		      const struct uf_trap *trap)
{
	struct uf_plotter *plotter = telemetry->station.plotter;
	struct uf_arena arena = { 0 };
	struct uf_event event =
		uf_trap_event(&arena, trap, uf_plotter_name(plotter, trap->lid, &arena),
			      uf_plotter_name(plotter, trap->other_lid, &arena));

	event.fabric = uf_sync_config(sync)->infiniband.fabric;
	if (!arena.failed)
		uf_journal_add(uf_sync_journal(sync), &event);
	uf_arena_free(&arena);
}

/* The first state after a start is no change. */
static void tell_state(struct uf_telemetry *telemetry, struct uf_sync *sync,
		       const struct uf_situation *situation)
{
	const char *fabric = uf_sync_config(sync)->infiniband.fabric;
	enum uf_manager_state before = telemetry->told_state;
	char message[2 * UF_TEXT_LIMIT];

	if (situation->state == UF_SM_DISCOVERING || situation->state == before)
		return;
	telemetry->told_state = situation->state;
	if (before == UF_SM_DISCOVERING)
		return;
	snprintf(message, sizeof(message), "OpenSM on %s %s of fabric %s.", uf_sync_host_name(sync),
		 situation->state == UF_SM_MASTER ? "has taken over as master"
						  : "is no longer master",
		 fabric);
	uf_journal_add(uf_sync_journal(sync), &(struct uf_event){ .kind = UF_EVENT_MANAGER_CHANGED,
								  .severity = UF_WARNING,
								  .fabric = fabric,
								  .message = message });
}

/* The supervisor's calls */

static void follow_perfmgr(struct uf_telemetry *telemetry)
{
	int64_t interval_ms = uf_perfmgr_interval_ms(telemetry->osm);
	struct uf_monitor *monitor = telemetry->station.monitor;

	if (interval_ms && interval_ms != telemetry->interval_ms) {
		uf_monitor_set_interval(monitor, interval_ms);
		uf_monitor_set_problem(monitor, NULL);
		uf_log_forget(&telemetry->advice);
	} else if (!interval_ms && !telemetry->advice.digest) {
		uf_monitor_set_problem(monitor, uf_perfmgr_advice);
		uf_log_news(&telemetry->advice, UF_LOG_INFO, "%s", uf_perfmgr_advice);
	}
	telemetry->interval_ms = interval_ms;
}

int uf_telemetry_open(struct uf_telemetry *telemetry, struct uf_sync_options *options,
		      struct uf_error *err)
{
	int rc = uf_station_open(&telemetry->station, options, err);
	struct uf_office **office = &telemetry->station.office;

	if (rc == 0 && !*office) {
		telemetry->lookups.shelf = telemetry->station.shelf;
		rc = uf_office_open(uf_lookup_routes, &telemetry->lookups, office, err);
	}
	telemetry->monitor = telemetry->station.monitor;
	telemetry->modules = (struct uf_poller){ .monitor = telemetry->station.monitor,
						 .shelf = telemetry->station.shelf,
						 .modules = true,
						 .program = telemetry->probe,
						 .adapter = telemetry->port.text };
	return rc;
}

void uf_telemetry_tick(struct uf_telemetry *telemetry, struct uf_sync *sync,
		       const struct uf_situation *situation)
{
	uf_station_tend(&telemetry->station, sync, "unifabric-opensm-plugin");
	follow_perfmgr(telemetry);

	const struct uf_config *config = uf_sync_config(sync);
	struct page page = { telemetry, config->infiniband.fabric, situation->state,
			     uf_tally_take(&telemetry->tally) };

	/* Without PerfMgr an idle subnet gets no MAD from us, until somebody asks for its
	 * inventory. */
	telemetry->modules.on_request = !telemetry->interval_ms;
	telemetry->modules.interval_ms =
		telemetry->interval_ms || telemetry->station.shelf->requests
			? config->telemetry.cable_interval_ms
			: 0;
	tell_state(telemetry, sync, situation);
	for (size_t i = 0; i < page.figures.n_news; i++)
		tell_trap(telemetry, sync, &page.figures.news[i]);
	uf_station_set_metrics(&telemetry->station, write_metrics, &page);
}

void uf_telemetry_read_modules(struct uf_telemetry *telemetry, const struct uf_situation *situation,
			       int64_t now_ms)
{
	struct uf_poller *poller = &telemetry->modules;
	bool wanted = poller->interval_ms && uf_plotter_has_ports(telemetry->station.plotter);
	struct uf_error err;

	/* The prober logs it if there is none. */
	if (wanted && !*telemetry->probe && uf_find_program("probe", telemetry->probe, &err) < 0)
		wanted = false;
	telemetry->port = uf_guid_text(situation->port_guid);
	poller->yielding = situation->busy;
	uf_poller_run(poller, wanted ? situation->subnet : NULL, now_ms);
}

void uf_telemetry_close(struct uf_telemetry *telemetry, struct uf_sync *sync)
{
	telemetry->monitor = NULL;
	uf_poller_stop(&telemetry->modules);
	uf_station_close(&telemetry->station, sync);
	uf_lookups_clear(&telemetry->lookups);
}
