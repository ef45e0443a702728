/* The plugin's counters, metrics and events. */
#pragma once

#include <limits.h>

#include "common/base/text.h"
#include "k8s-sync/subnet/poller.h"
#include "k8s-sync/subnet/station.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/tally.h"

struct osm_opensm;

enum uf_manager_state { UF_SM_DISCOVERING, UF_SM_STANDBY, UF_SM_MASTER };

/* All zero but for 'osm' and the two mutexes is idle. */
struct uf_telemetry {
	struct osm_opensm *osm;
	struct uf_tally tally;
	struct uf_lookups lookups;
	struct uf_monitor *_Atomic monitor; /* The station's, once it is open. */

	/* The rest is the supervisor's. */
	struct uf_station station;
	struct uf_poller modules;
	char probe[PATH_MAX];
	struct uf_guid_text port;
	enum uf_manager_state told_state;
	int64_t interval_ms; /* PerfMgr's. */
	struct uf_log_memory advice;
};

/* For OpenSM's threads, in an event PORT_ERRORS or else PORT_DATA_COUNTERS. */
void uf_telemetry_take_counters(struct uf_telemetry *telemetry, bool errors,
				const void *event_data);

/* How the supervisor finds things. */
struct uf_situation {
	enum uf_manager_state state;
	const struct uf_subnet *subnet; /* NULL unless we speak for it. */
	uint64_t port_guid;		/* OpenSM's. */
	bool busy;			/* With a trap or a sweep. */
};

/* As uf_station_open(). */
int uf_telemetry_open(struct uf_telemetry *telemetry, struct uf_sync_options *options,
		      struct uf_error *err);

/* Call this every second, in the place of uf_sync_reload(). */
void uf_telemetry_tick(struct uf_telemetry *telemetry, struct uf_sync *sync,
		       const struct uf_situation *situation);

/* Call this at least as often, and whenever the situation may have changed. */
void uf_telemetry_read_modules(struct uf_telemetry *telemetry, const struct uf_situation *situation,
			       int64_t now_ms);

/* Stops 'sync' too, which may be NULL. OpenSM must have ceased to report. */
void uf_telemetry_close(struct uf_telemetry *telemetry, struct uf_sync *sync);
