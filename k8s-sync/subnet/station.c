#include "k8s-sync/subnet/station.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"

int uf_station_open(struct uf_station *station, struct uf_sync_options *options,
		    struct uf_error *err)
{
	int rc = station->monitors ? 0 : uf_monitors_new(&station->monitors, err);

	if (rc == 0 && !station->monitor)
		rc = uf_monitor_open(station->monitors, UF_MONITOR_SUBNET, NULL, &station->monitor,
				     err);
	if (rc == 0 && !station->plotter)
		rc = uf_plotter_start(options, station->monitor, &station->plotter, err);
	if (rc == 0 && !station->shelf && !(station->shelf = uf_shelf_new()))
		rc = uf_no_memory(err);
	station->fabric = options->fabric;
	options->monitors = station->monitors;
	options->plotter = station->plotter;
	return rc;
}

void uf_station_tend(struct uf_station *station, struct uf_sync *sync, const char *program)
{
	struct uf_error err;

	if (uf_sync_reload(sync))
		uf_plotter_note_reload(station->plotter);

	const struct uf_config *config = uf_sync_config(sync);

	station->shelf->reads = config->telemetry.cable_interval_ms;
	uf_plotter_set_cluster_away(station->plotter,
				    uf_sync_progress(sync).state >= UF_SYNC_UNREACHABLE);
	if (!station->endpoint && uf_endpoint_start(sync, program, &station->endpoint, &err) < 0) {
		station->endpoint = NULL;
		uf_log_news(&station->failure, UF_LOG_ERROR, "no metrics for now: %s", err.text);
		return;
	}
	uf_endpoint_set_office(station->endpoint, station->office,
			       uf_or(station->fabric, config->infiniband.fabric));
	uf_endpoint_tend(station->endpoint, &config->infiniband.metrics);
}

void uf_station_set_metrics(struct uf_station *station, void (*write)(void *context, FILE *out),
			    void *context)
{
	char *text = NULL;
	size_t size;
	FILE *out = station->endpoint ? open_memstream(&text, &size) : NULL;

	if (!out)
		return;
	write(context, out);

	bool failed = ferror(out);

	if (fclose(out) || failed || !text)
		free(text);
	else
		uf_endpoint_set_metrics(station->endpoint, text);
}

int uf_station_answer_inventory(struct uf_shelf *shelf, struct uf_query *query,
				int (*complete)(struct uf_query *query, struct uf_details *page))
{
	struct uf_details page = { 0 };
	uint64_t after;

	if (!uf_guid_parse(uf_or(uf_pairs_get(query->arguments, "after"), "0"), &after))
		return uf_fail(&query->err, -EINVAL, "after: expected a GUID");

	bool more = uf_shelf_read(shelf, query->fabric, after, &query->arena, &page);
	int rc = complete && !query->arena.failed ? complete(query, &page) : 0;

	if (rc < 0 || query->arena.failed)
		return rc;
	if (!page.devices.n && !after)
		return uf_fail(&query->err, -EAGAIN, "this daemon has not seen its subnet yet");

	cJSON *item = uf_encode(&uf_details_schema, &page, UF_ENCODE_PLAIN);

	query->arena.failed |=
		!cJSON_AddStringToObject(item, "fabric", query->fabric) ||
		(more &&
		 !cJSON_AddStringToObject(item, "next", page.devices.items[page.devices.n - 1].id));
	uf_query_add_json(query, item);
	return 0;
}

void uf_station_close(struct uf_station *station, struct uf_sync *sync)
{
	uf_endpoint_stop(station->endpoint);
	uf_office_close(station->office);
	uf_sync_stop(sync);
	uf_plotter_stop(station->plotter);
	uf_shelf_free(station->shelf);
	uf_monitor_close(station->monitor);
	uf_monitors_free(station->monitors);
	*station = (struct uf_station){ 0 };
}
