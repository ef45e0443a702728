/* Keeps the descriptions in a copy of the subnet fresh between sweeps: it has OpenSM read some
 * again, and looks for the answers in OpenSM's tables. It never waits for OpenSM. */
#pragma once

#include "common/base/timing.h"
#include "k8s-sync/sync.h"
#include "opensm-plugin/namer.h"
#include "opensm-plugin/rereads.h"

struct osm_opensm;

/* All zero but for 'osm', and a look that is never due, is how it starts. */
struct uf_describer {
	struct osm_opensm *osm;
	struct uf_subnet *subnet; /* The last copy, or a clone of it with newer descriptions. */
	struct uf_rereads rereads;
	struct uf_backoff look;
};

/* Shares 'subnet', which may be NULL. */
void uf_describer_rebase(struct uf_describer *describer, struct uf_subnet *subnet);

/* Says that OpenSM is about to have a new description. */
void uf_describer_expect(struct uf_describer *describer, int64_t now_ms);

/* Call it when 'look' is due. Returns whether 'subnet' has changed. */
bool uf_describer_look(struct uf_describer *describer, int64_t now_ms);

/* Asks for a few of those that are due. It is not for during a sweep. Returns when to ask for more,
 * or UF_NEVER if none is known to be left. */
int64_t uf_describer_ask(struct uf_describer *describer, struct uf_sync *sync,
			 struct uf_namer *namer, int64_t now_ms);
