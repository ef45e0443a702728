/* What a switch has told of its counters, modules and sensors in one round of calls. */
#pragma once

#include "common/base/map.h"
#include "lldpd-hook/gnmi/dialect.h"
#include "lldpd-hook/gnmi/flatten.h"

/* More on one shelf are left out, and so are more sensors. */
enum { UF_SHELF_LIMIT = 2048, UF_SENSOR_LIMIT = 256 };

struct uf_by_priority {
	uint8_t given;
	uint64_t values[UF_PRIORITIES];
};

/* A port or a part. */
struct uf_sample_entry {
	int64_t counted_ms; /* When its octets came. */
	uint64_t given;	    /* A bit for each of 'counts'. */
	uint64_t counts[UF_N_COUNTS];
	struct uf_by_priority pfc_rx, pfc_tx, paused_us;
	/* Some number their lanes from 0, and some from 1. What was not told is NAN. */
	float celsius, rx_dbm[UF_MODULE_LANES + 1], tx_dbm[UF_MODULE_LANES + 1];
	const char *alias, *module, *type;
	bool absent, has_state, failed, has_alarm, too_hot;
};

struct uf_sample {
	const struct uf_dialect *dialect; /* The owner sets this, and zeroes the rest. */
	unsigned asked;			  /* The topics that leaves may now belong to. */
	int64_t now_ms;			  /* The owner keeps these two up to date. */

	unsigned told; /* The topics that gave something of use. */
	struct uf_arena arena;
	struct uf_map shelves[UF_N_SHELVES];
};

/* For a 'struct uf_leaf_reader' whose context is a sample. */
int uf_sample_read(void *sample, const struct uf_gnmi_leaf *leaf, struct uf_error *err);

void uf_sample_clear(struct uf_sample *sample);
