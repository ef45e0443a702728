/* Takes the place of OpenSM and of the probe. The subnet is one leaf, with the adapters gpu-1 and
 * gpu-2 on its ports 1 and 2. */
#pragma once

#include <stdbool.h>

#include "opensm-plugin/osm.h"

struct manager {
	osm_opensm_t osm;
	osm_node_t *leaf, *adapters[2];
	void *plugin;
	bool down[2]; /* What the probe sees of the cables. */
	int asked[2]; /* For each adapter's description. */
	int sweeps_requested;
	char error[1024]; /* The last in the log. */
};

extern struct manager manager;
extern osm_event_plugin_t osm_event_plugin;

/* Borrows 'options', which are the event_plugin_options. */
void manager_open(char *options);
void manager_close(void);

/* Brings the tables in line with the cables, and fails if the lock is held. */
void manager_plug_in(void);

/* The end does that too. Both tell the plugin. */
void manager_begin_sweep(void);
void manager_end_sweep(void);

/* These send the trap that a switch or an adapter would. */
void manager_pull(int adapter);
void manager_describe(int adapter, const char *description);

void manager_stand_by(void);

/* Answers the plugin's question to the probe, if there is one. */
void manager_probe(void);
