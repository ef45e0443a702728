/* Which switch and which cable of one moment is which of another. */
#pragma once

#include "common/cabling/cables.h"

struct uf_wiring {
	struct uf_hosts hosts;
	const struct uf_cabling *cabling;
	struct uf_strings left_out; /* Fabrics. */
};

/* In both kinds of pair, one half is NULL for what was added or removed. */
struct uf_switch_pair {
	const struct uf_cabled_switch *before, *after; /* With different IDs, it was replaced. */
	bool was_dark, is_dark;			       /* It is down, or all its cables are. */
};

struct uf_cable_pair {
	const struct uf_cable *before, *after;
	/* If it moved: the end that stayed, and where the other one was and is. */
	const struct uf_cable_end *stayed, *from, *to;
	const char *old_adapter, *new_adapter; /* IDs, if end B was replaced. */
};

/* It leaves out aggregation nodes, and a dead cable whose port has a live one. */
struct uf_pairing {
	struct UF_LIST(struct uf_switch_pair) switches;
	struct UF_LIST(struct uf_cable_pair) cables;
};

/* What these return lives in 'arena', where a failure shows, and lends from the arguments. */
struct uf_pairing uf_pair_up(struct uf_arena *arena, const struct uf_wiring *before,
			     const struct uf_wiring *after);

/* The fabrics of 'cabling' that 'other' does not show, under any name. */
struct uf_strings uf_fabrics_apart(struct uf_arena *arena, const struct uf_cabling *cabling,
				   const struct uf_cabling *other);

/* Returns the name of the host at this end, or NULL. */
const char *uf_end_host(const struct uf_cable_end *end);

/* Returns the NIC at end B, and sets '*host' to whose it is. Either may be NULL. */
const struct uf_nic *uf_cable_nic(struct uf_hosts hosts, const struct uf_cable *cable,
				  const struct uf_host **host);
