/* The hook's present peers, and what was measured of each. A peer that is replaced takes its series
 * with it. There is no I/O here. */
#pragma once

#include "common/metrics/exposition.h"
#include "common/model/resources.h"
#include "lldpd-hook/latency/messages.h"

struct uf_latency_target {
	struct uf_latency_peer peer;
	struct uf_latency_order order; /* Its ticket is set during a visit. */
	int64_t due_ms;		       /* Of the next visit, or 0 if none is planned. */
	struct uf_histogram times;
	uint64_t failures[UF_LATENCY_N_CAUSES];
	bool failing;
};

/* All zero is empty. */
struct uf_latency_tally {
	struct uf_arena arena;
	struct uf_latency_peers given;
	struct uf_latency_target targets[UF_LATENCY_MOST_PEERS];
	size_t n_targets;
};

/* Follows the FabricNode, less entries that are malformed, repeated or too many. Returns whether
 * anything changed. If memory runs out, the old peers stand. */
bool uf_latency_tally_follow(struct uf_latency_tally *tally, struct uf_latency_peers peers);

/* Ends the visit to 'target', and logs when it begins or ceases to fail. */
void uf_latency_tally_add(struct uf_latency_target *target, const struct uf_latency_report *report);

void uf_latency_tally_write(const struct uf_latency_tally *tally, FILE *out);
void uf_latency_tally_clear(struct uf_latency_tally *tally);
