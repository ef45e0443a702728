/* Draws the layout of the switches that are followed. The thread that has the caches only copies
 * from them into an atlas, and another does the work. */
#pragma once

#include "common/telemetry/layout.h"
#include "lldpd-hook/gnmi/sighting.h"

struct uf_atlas_switch {
	const char *object;
	struct uf_switch_status status;
	struct uf_pairs aliases; /* The name of the port that has each. */
	int tier;
};

struct uf_atlas_nic {
	const char *name, *switch_id, *port;
	bool live;
};

struct uf_atlas_host {
	const char *name;
	struct UF_LIST(struct uf_atlas_nic) nics;
};

/* All zero is empty. A failure shows in the arena. */
struct uf_atlas {
	struct uf_arena arena;
	struct UF_LIST(struct uf_atlas_switch) switches;
	struct UF_LIST(struct uf_atlas_host) hosts;
};

/* Only a sighting knows the aliases of ports. It may be NULL. */
void uf_atlas_add_switch(struct uf_atlas *atlas, const struct uf_switch *device,
			 const struct uf_sighting *sighting);
void uf_atlas_add_host(struct uf_atlas *atlas, const struct uf_host *host);

/* Whether a change to an object bears on the layout. Either may be NULL. */
bool uf_atlas_switch_differs(const struct uf_switch *before, const struct uf_switch *after);
bool uf_atlas_host_differs(const struct uf_host *before, const struct uf_host *after);

/* The caller frees the result's arena, and checks it for failure. Of several SwitchEndpoints for
 * one switch, it has the first by name that is connected. */
struct uf_layout uf_atlas_draw(struct uf_atlas *atlas);

/* What the keys of a switch's ports have for their device. Another chassis has other counters. */
uint64_t uf_layout_switch_key(const struct uf_layout_device *device);
