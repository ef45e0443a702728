/* A monitor keeps the counters of one set of ports, an hour of their history, and the symptoms
 * that they show. A process has one for its subnet or its own NICs, and one for the switches that
 * it follows in each cluster.
 *
 * Any thread may call these functions. None that a source or an agent calls waits for a client of
 * the endpoint, or for work on all the ports. */
#pragma once

#include "common/telemetry/ledger.h"

struct uf_monitors; /* All of one process. */
struct uf_monitor;

/* The program makes this before its sync, and frees it after. */
int uf_monitors_new(struct uf_monitors **monitors, struct uf_error *err);
void uf_monitors_free(struct uf_monitors *monitors); /* Accepts NULL. */

/* The sync calls this whenever it has loaded a config. It keeps no pointer to it. */
void uf_monitors_configure(struct uf_monitors *monitors, const struct uf_config *config);

/* For sources */

/* 'cluster' is the name in the config of the one that it belongs to, or NULL. It tells monitors of
 * switches apart: of each other scope there is one. Fails with -EBUSY if that one is open. */
int uf_monitor_open(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_monitor **monitor, struct uf_error *err);
void uf_monitor_close(struct uf_monitor *monitor); /* Accepts NULL. */

/* Closes it, but what it has is served for 'linger_ms', and stays if it is opened by then. */
void uf_monitor_leave(struct uf_monitor *monitor, int64_t linger_ms);

/* Takes the arena of 'layout'. Ports that stay keep their totals and history. One with no ports
 * says that this process no longer speaks for them, as when OpenSM is standby. */
void uf_monitor_set_layout(struct uf_monitor *monitor, struct uf_layout *layout);

/* For a source whose pace is not 'metrics.interval', such as PerfMgr. A port is stale once it has
 * missed three readings. */
void uf_monitor_set_interval(struct uf_monitor *monitor, int64_t interval_ms);

/* These copy and return. The first is quick enough for OpenSM's threads, and loses nothing to a
 * burst of all the ports. A port's first reading gives no rate and breaks no rule. */
void uf_monitor_feed(struct uf_monitor *monitor, const struct uf_reading *reading);
void uf_monitor_feed_pauses(struct uf_monitor *monitor, const struct uf_pause_reading *reading);
void uf_monitor_feed_module(struct uf_monitor *monitor, const struct uf_module_reading *reading);

/* All the sensors of the device whose 'object' that is. */
void uf_monitor_feed_sensors(struct uf_monitor *monitor, const char *object,
			     struct uf_sensors sensors);

/* Says why no counters come and what to turn on, or with NULL that they do. */
void uf_monitor_set_problem(struct uf_monitor *monitor, const char *problem);
