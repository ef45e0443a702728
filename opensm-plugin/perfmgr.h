/* What PerfMgr reads, and whether it does. */
#pragma once

#include "common/telemetry/reading.h"

struct osm_opensm;

/* Copies the reading behind an event PORT_ERRORS, or else PORT_DATA_COUNTERS, but for its time.
 * Only that event may call this. Returns false if the reading is not to be used. */
bool uf_perfmgr_read(struct osm_opensm *osm, bool errors, const void *event_data,
		     struct uf_reading *reading);

/* The time between its passes, or 0 if it is off. For any thread. */
int64_t uf_perfmgr_interval_ms(const struct osm_opensm *osm);

/* What to do about it if it is off. */
extern const char uf_perfmgr_advice[];
