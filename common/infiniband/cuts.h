/* Cables that were seen to be down after the last look at the subnet. */
#pragma once

#include "common/base/list.h"
#include "common/scan/subnet.h"

struct uf_view;

/* It means nothing where that port leads to another node than 'peer_guid'. */
struct uf_cut {
	uint64_t switch_guid, peer_guid;
	uint8_t port;
	bool switch_gone; /* Then every cable of the switch is cut. */
};
struct uf_cuts UF_LIST(struct uf_cut);

/* Returns what a new look at 'subnet' would see, or NULL if memory ran out. */
struct uf_subnet *uf_cuts_subtract(const struct uf_subnet *subnet, struct uf_cuts cuts);

/* The names of what a cut changed, lent from the view. Those that do not apply are NULL. */
struct uf_cut_effect {
	const char *host, *switches[2];
};

/* Gives the hosts and switches of 'view' what a build without the cable would, in place.
 * The Fabric is left to the next build. 'now_ms' counts from the epoch. A failure shows in the
 * view's arena. */
struct uf_cut_effect uf_cut_apply(struct uf_view *view, const struct uf_cut *cut, int64_t now_ms);
