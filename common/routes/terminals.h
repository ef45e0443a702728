/* Where a path can begin and end, and which of two hosts' NICs talk to each other. What these
 * return lives in 'arena', where a failure shows, and lends from their arguments. */
#pragma once

#include "common/cabling/cables.h"

/* A switch, a NIC, or a port of an adapter that has no host. */
struct uf_terminal {
	const char *fabric;
	struct uf_end end;
	const char *guid;		   /* A port's or a switch's. NULL on Ethernet. */
	const struct uf_cabled_switch *at; /* The switch itself, or the one that it is on. */
	const struct uf_cable *cable;	   /* NULL for a switch, and where 'at' is not known. */
	bool storage;
};
struct uf_terminals UF_LIST(struct uf_terminal);

struct uf_terminal_pair {
	const struct uf_terminal *from, *to;
};
struct uf_terminal_pairs UF_LIST(struct uf_terminal_pair);

struct uf_terminals uf_host_terminals(struct uf_arena *arena, const struct uf_cabling *cabling,
				      const struct uf_host *host);

/* Those of the switch with this name or ID, or else of what is cabled under this name or GUID. */
struct uf_terminals uf_device_terminals(struct uf_arena *arena, const struct uf_cabling *cabling,
					const char *name);

/* On each fabric, every terminal of the side that has fewer gets a partner: if it can, one of the
 * same role, then of the same name, then on the same switch. None is its own partner. */
struct uf_terminal_pairs uf_pair_terminals(struct uf_arena *arena, struct uf_terminals from,
					   struct uf_terminals to);

/* The port GUID at end B of an InfiniBand cable, or NULL, as when that is a switch. */
const char *uf_cable_port_guid(const struct uf_cable *cable);
