/* What the plugin and an import that watches both keep beside their sync: the subnet's monitor,
 * its plotter, its shelf and the endpoint. The owner of the sync calls these functions. */
#pragma once

#include <stdio.h>

#include "common/base/log.h"
#include "k8s-sync/http/endpoint.h"
#include "k8s-sync/http/office.h"
#include "k8s-sync/subnet/plotter.h"
#include "k8s-sync/subnet/shelf.h"
#include "k8s-sync/sync.h"

/* All zero is closed. */
struct uf_station {
	struct uf_monitors *monitors;
	struct uf_monitor *monitor;
	struct uf_plotter *plotter;
	struct uf_shelf *shelf;
	const char *fabric;	      /* That of the options. */
	struct uf_endpoint *endpoint; /* NULL until it could be started. */
	struct uf_office *office;     /* The owner opens it, with its own routes. */
	struct uf_log_memory failure;
};

/* Call this before the sync starts: it adds to 'options'. After a failure it may be called again.
 */
int uf_station_open(struct uf_station *station, struct uf_sync_options *options,
		    struct uf_error *err);

/* Call this every second or two, in the place of uf_sync_reload(). 'program' must outlive it. */
void uf_station_tend(struct uf_station *station, struct uf_sync *sync, const char *program);

/* Replaces the program's own metrics with what 'write' writes, unless memory runs out. */
void uf_station_set_metrics(struct uf_station *station, void (*write)(void *context, FILE *out),
			    void *context);

/* Answers /api/v1/inventory for a route of the office. 'complete', which may be NULL, adds to the
 * devices, and returns as a route does. */
int uf_station_answer_inventory(struct uf_shelf *shelf, struct uf_query *query,
				int (*complete)(struct uf_query *query, struct uf_details *page));

/* Stops 'sync' too, which may be NULL, since each of the two uses parts of the other. */
void uf_station_close(struct uf_station *station, struct uf_sync *sync);
