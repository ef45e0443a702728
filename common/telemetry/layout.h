/* What telemetry knows of the ports whose counters it keeps: whose they are, how fast, and where
 * their cables lead. A source draws a new layout when any of that changes. */
#pragma once

#include "common/model/resources.h"
#include "common/telemetry/reading.h"

#define UF_NO_DEVICE UINT32_MAX

/* A switch, or a host with all its NICs. */
struct uf_layout_device {
	const char *name, *id; /* As in struct uf_end. */
	const char *object;    /* Its SwitchEndpoint or FabricNode, if it has one. */
	enum uf_peer_kind kind;
	int tier; /* A switch's. 0 if that is not known. */
};
struct uf_layout_devices UF_LIST(struct uf_layout_device);

struct uf_layout_port {
	struct uf_port_key key;
	const char *name, *peer_port;
	uint32_t device, peer_device; /* Indexes in 'devices'. The second may be UF_NO_DEVICE. */
	uint32_t megabits;	      /* Of data in a second, over all lanes. 0 if not known. */
	uint8_t lanes;		      /* The same. */
	bool up;
	bool unlisted; /* Another source exports it: it is judged, but is in no series or sum. */
};
struct uf_layout_ports UF_LIST(struct uf_layout_port);

/* Both lists are in any order. A device may be there only as a peer, with no ports. A port that is
 * down keeps its last peer, and one that never had a cable is left out. Text has been cleaned. */
struct uf_layout {
	struct uf_arena arena; /* Holds all that it points to. */
	const char *fabric;
	struct uf_layout_devices devices;
	struct uf_layout_ports ports;
};
