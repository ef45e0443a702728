/* Writes the metrics of some ledgers, a piece at a time. The ledgers may change between pieces. */
#pragma once

#include "common/base/text.h"
#include "common/telemetry/ledger.h"

/* All zero is the start. */
struct uf_series_cursor {
	char *text; /* The piece, which is whole lines with no NUL. */
	size_t length, room;
	bool done;

	bool started, described;
	size_t family, ledger, item;
	/* The last one visited, by which to find the place again in a new layout. */
	uint64_t edition;
	char name[UF_TEXT_LIMIT + 1], port[UF_TEXT_LIMIT + 1];
};

/* Replaces the piece with the next, which is short work and may be empty. Later calls may bring
 * more ledgers, at the end. Returns 0 or -ENOMEM. */
int uf_series_next(struct uf_series_cursor *cursor, struct uf_ledger *const *ledgers,
		   size_t n_ledgers, int64_t now_ms);

void uf_series_close(struct uf_series_cursor *cursor);
