/* Keeps the descriptions of renamed switches. A switch forgets its description when it reboots,
 * and OpenSM may not read it again. A reboot does bring a heavy sweep, so each is followed by a
 * look at every renamed switch. */
#pragma once

#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/timing.h"
#include "opensm-plugin/runner.h"
#include "opensm-plugin/scene.h"

/* All zero is idle. */
struct uf_namer {
	struct uf_map switches; /* What was last asked of each, by its ID. */
	struct uf_runner runner;
	bool outdated;
	struct uf_backoff retry;
	bool missed; /* Something of this round is to be tried again. */
	struct uf_log_memory logged;
};

/* Returns when to be called again at the latest. */
int64_t uf_namer_run(struct uf_namer *namer, const struct uf_scene *scene);

/* Puts at most 'limit' switches whose description OpenSM should read again in 'guids', and returns
 * how many. */
size_t uf_namer_take_rereads(struct uf_namer *namer, uint64_t *guids, size_t limit);

/* Takes back those that OpenSM could not be asked for. */
void uf_namer_return_rereads(struct uf_namer *namer, const uint64_t *guids, size_t n);

void uf_namer_stop(struct uf_namer *namer);
