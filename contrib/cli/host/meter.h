/* The counters, modules and endpoint of an import that watches. */
#pragma once

#include "k8s-sync/subnet/poller.h"
#include "k8s-sync/subnet/station.h"

enum { UF_METER_COUNTERS, UF_METER_MODULES, UF_METER_POLLERS };

/* All zero is closed. */
struct uf_meter {
	struct uf_station station;
	struct uf_poller pollers[UF_METER_POLLERS];
	struct uf_subnet *subnet;
	const char *fabric; /* Lent, for the time of a call. */
	uint64_t problem;   /* The digest of the one that the monitor has. */
};

/* As uf_station_open(). 'adapter' and 'port' are as for a scan, and must outlive it. */
int uf_meter_open(struct uf_meter *meter, struct uf_sync_options *options, const char *adapter,
		  const char *port, struct uf_error *err);

/* Shares 'subnet', which may be NULL. */
void uf_meter_offer(struct uf_meter *meter, struct uf_subnet *subnet);

/* Call this every second, in the place of uf_sync_reload(). 'fabric' is the flag's, or NULL. */
void uf_meter_tick(struct uf_meter *meter, struct uf_sync *sync, const char *fabric);

/* Returns when to be called again, unless a poller's descriptor is readable before. */
int64_t uf_meter_run(struct uf_meter *meter, int64_t now_ms);

/* Stops 'sync' too, which may be NULL. */
void uf_meter_close(struct uf_meter *meter, struct uf_sync *sync);
