/* The supervisor's part in drains: it takes the orders from the desk to the isolator, asks for the
 * sweeps that carry them out, tells of the verdicts, and keeps the state file. */
#pragma once

#include "common/base/timing.h"
#include "k8s-sync/orders/desk.h"
#include "k8s-sync/sync.h"
#include "opensm-plugin/drain-file.h"
#include "opensm-plugin/isolator.h"

/* All zero but for the isolator's start and the desk is how it starts. */
struct uf_keeper {
	struct uf_isolator isolator;
	struct uf_desk *desk;
	struct uf_switch_namer namer; /* The owner sets it, and the isolator is given it. */

	uint64_t edition, verdicts; /* The last that were dealt with. */
	bool enabled, standby;
	struct uf_backoff sweeps; /* Between those that we ask for. */
	struct uf_drain_file file;
	bool unsaved;
};

/* Reads the state file. Call it before OpenSM can route, and before any thread uses 'keeper'. */
void uf_keeper_recall(struct uf_keeper *keeper, const char *config_path);

/* Call it at least every second, and when the desk or OpenSM has news. It never waits for OpenSM,
 * which is 'at_rest' if it is master, has routed the subnet, and is not sweeping. */
void uf_keeper_tend(struct uf_keeper *keeper, struct uf_sync *sync, bool at_rest, int64_t now_ms);

void uf_keeper_clear(struct uf_keeper *keeper);
