/* One cable, the same from whichever end it is reached. Nothing here allocates: strings are lent
 * from the roster's objects. */
#pragma once

#include "common/alarms/roster.h"

struct uf_wire {
	const char *fabric;
	/* The first is the host's end, or that of the switch with the lower ID. It names the cable.
	 */
	struct uf_end ends[2];
	struct uf_witness *devices[2]; /* NULL where the roster has none. */
	bool computes;		       /* The first end is a compute NIC. */
	enum uf_link_state state;      /* 0 for a cable that has since been plugged in elsewhere. */
	bool blind;		       /* Neither end is in sight, and 'state' is the last known. */
};

struct uf_wire uf_wire_of_tie(const struct uf_roster *roster, const struct uf_tie *tie);

/* A quick test, by which most cables of a large fabric need no closer look. */
bool uf_tie_is_plainly_up(const struct uf_tie *tie);

/* The port of the switch at the far end, if it has a SwitchEndpoint that lists it. */
const struct uf_port *uf_tie_far_port(const struct uf_tie *tie);

/* Returns the cable at a host's NIC or a switch's port, if it is between switches or has a NIC that
 * a FabricNode lists. Else NULL. */
const struct uf_tie *uf_tie_at(const struct uf_witness *witness, const char *port);

bool uf_tie_computes(const struct uf_tie *tie);

/* The cable between two ends as a source names them, whether or not the roster knows it. Sets
 * '*index' to that of 'at'. Without a peer the second end may stay empty. */
struct uf_wire uf_wire_between(const struct uf_roster *roster, const char *fabric, struct uf_end at,
			       struct uf_end peer, size_t *index);

struct uf_end uf_witness_end(const struct uf_witness *witness, const char *port);

/* Returns the dead switch at either end, or NULL. */
struct uf_witness *uf_wire_dead_switch(const struct uf_wire *wire);

bool uf_wire_is_maintained(const struct uf_roster *roster, const struct uf_wire *wire);

/* The order of the ends of a wire. */
int uf_end_compare(const struct uf_end *a, const struct uf_end *b);
