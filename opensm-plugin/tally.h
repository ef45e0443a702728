/* What OpenSM's threads count, and the traps that they leave for ours to tell of. */
#pragma once

#include <pthread.h>

#include "common/telemetry/reading.h"
#include "opensm-plugin/traps.h"

/* Stands for every trap that is a vendor's own, or that finds the table full. */
enum { UF_OTHER_TRAP = 0 };

struct uf_figures {
	uint64_t sweeps;
	int64_t sweeps_ns, last_sweep_ns, our_ns;
	struct uf_trap_count {
		uint16_t number;
		uint64_t count;
	} traps[32];
	size_t n_traps;
	uint64_t untold_traps;
	uint64_t passes;

	struct uf_trap news[UF_TRAP_EVENTS];
	size_t n_news;
};

/* All zero but for the mutex is empty. */
struct uf_tally {
	pthread_mutex_t mutex; /* Held only to count or to copy. */
	struct uf_figures figures;
	struct uf_trap_limit limit;
	/* PerfMgr does not say when a pass begins, so one port's readings stand for that. */
	struct uf_port_key marker;
	int64_t marker_ms;
};

/* These are for OpenSM's threads, whatever lock they hold. */
void uf_tally_sweep(struct uf_tally *tally, int64_t took_ns, int64_t our_ns);
void uf_tally_trap(struct uf_tally *tally, const struct uf_trap *trap, int64_t now_ms);
void uf_tally_reading(struct uf_tally *tally, const struct uf_reading *reading,
		      int64_t interval_ms);

/* Copies the figures, and takes their news. */
struct uf_figures uf_tally_take(struct uf_tally *tally);
