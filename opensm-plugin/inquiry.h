/* What to ask the probe after a trap, and what follows from its answers. It does no I/O.
 *
 * Switches are asked by directed routes that avoid the cables seen down, because until the sweep is
 * over the forwarding tables may still lead into them. Traps are numbered from 1, and what is seen
 * stands until a sweep has looked at the subnet after the last trap before it. Times are monotonic.
 */
#pragma once

#include "common/infiniband/cuts.h"
#include "common/infiniband/guid-index.h"
#include "opensm-plugin/question.h"
#include "opensm-plugin/sweep.h"

/* All zero has no subnet, and asks nothing. */
struct uf_inquiry {
	struct uf_cuts cuts; /* What the subnet has lost. It only grows, until the next subnet. */

	struct uf_arena arena;
	const struct uf_subnet *subnet;
	struct uf_sweep sweep;
	struct uf_lead *leads;	       /* As the subnet's nodes. */
	struct uf_sighting *sightings; /* As the subnet's ports. */
	struct uf_guid_index switches; /* Their leads. */
	struct uf_lead *queue, *asked;
	/* A switch that lost a trunk and fell silent. Its neighbours are asked about it first. */
	struct uf_lead *missing;
	size_t next_port; /* Among those of 'missing'. */
	size_t n_routed;
	bool reroute; /* A cable has changed since the routes were found. */
	uint64_t traps;
	bool open;	  /* There may be more to conclude. */
	int64_t quiet_ms; /* When the traps will have paused. */
	int64_t rest_ms;  /* Until when questions that can wait do so. */
};

/* Moves on to 'subnet', which may be NULL. It must last until this has returned the next time. If
 * memory runs out, the result is -ENOMEM and nothing has changed. */
int uf_inquiry_rebase(struct uf_inquiry *inquiry, const struct uf_subnet *subnet,
		      const struct uf_sweep *sweep);

/* Takes in the trap 128 that has the number 'trap', or came before it. */
void uf_inquiry_trap(struct uf_inquiry *inquiry, uint16_t lid, uint64_t trap, int64_t now_ms);

/* Returns whether there is a question. Call it again only when that has been answered. */
bool uf_inquiry_next(struct uf_inquiry *inquiry, struct uf_question *question, int64_t now_ms);
void uf_inquiry_answer(struct uf_inquiry *inquiry, const struct uf_answer *answer);

/* When to call uf_inquiry_next() again, after it had no question. */
int64_t uf_inquiry_due(const struct uf_inquiry *inquiry);
