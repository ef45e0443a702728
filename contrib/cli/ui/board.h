/* The documents that the web view follows, as they stand, and the requests that wait for the next
 * change. There is no I/O, and no clock. */
#pragma once

#include "common/base/timing.h"
#include "contrib/cli/cluster/inventory.h"
#include "contrib/cli/ui/exchange.h"

#define UF_LONG_POLL_MS (25 * UF_SECOND)

enum uf_posting {
	UF_POST_TOPOLOGY,
	UF_POST_ALARMS,
	UF_POST_MAINTENANCES,
	UF_POST_DEVICE_GROUPS,
	UF_POST_EVENTS, /* It has only a version and problems here. */
	UF_N_POSTINGS,
};

struct uf_board {
	/* The owner sets these, and zeroes the rest. */
	const char *origin; /* The API server, or the files. */
	bool from_files, read_only, has_prometheus, has_daemons;
	uint32_t epoch; /* It tells this process's versions from another's. */

	/* Whoever posts sets these. */
	int64_t taken_ms; /* Of a snapshot. */
	bool tried;	  /* The first attempt to read has ended, well or badly. */

	struct uf_posted {
		struct uf_buffer text;
		unsigned int version;
		struct uf_arena arena;
		struct uf_strings problems;
	} posted[UF_N_POSTINGS];
	struct uf_error doubt;
	unsigned int revision;
	struct uf_waiter *waiters;
};

/* These three replace a document, and give it a new version if it differs. They copy what they
 * need. If memory runs out the document stays as it was, and they return false. */
bool uf_board_post_topology(struct uf_board *board, const struct uf_inventory *inventory,
			    struct uf_strings problems);
bool uf_board_post_list(struct uf_board *board, const struct uf_kind *kind, struct uf_list objects,
			struct uf_strings problems);

/* With 'changed', the version is new in any case. */
bool uf_board_post_problems(struct uf_board *board, enum uf_posting posting,
			    struct uf_strings problems, bool changed);

/* Sets a problem that is of no one document, or with "" takes it back. */
void uf_board_post_doubt(struct uf_board *board, const char *text);

/* Replies to a request for the route "state" or for a document, now or in uf_board_run(). */
void uf_board_serve(struct uf_board *board, const char *route, struct uf_exchange *exchange,
		    int64_t now_ms);

/* Replies to those that have waited enough. Returns when to be called again at the latest. */
int64_t uf_board_run(struct uf_board *board, int64_t now_ms);

/* Every exchange must have ended. */
void uf_board_clear(struct uf_board *board);
