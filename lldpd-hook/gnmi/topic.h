/* Where each kind of switch keeps its counters, modules and sensors. */
#pragma once

#include "common/telemetry/reading.h"

/* What a leaf tells. The values of enum uf_counter come first, and stand for themselves. */
enum uf_gauge {
	/* Counts that stand in for one of those. */
	UF_RX_UNICASTS = UF_N_COUNTERS,
	UF_RX_MULTICASTS,
	UF_RX_BROADCASTS,
	UF_TX_UNICASTS,
	UF_TX_MULTICASTS,
	UF_TX_BROADCASTS,
	UF_TRANSITIONS, /* Both up and down. */
	UF_CARRIER_TRANSITIONS,
	UF_N_COUNTS,
	/* Counts for each priority. */
	UF_PFC_RX = UF_N_COUNTS,
	UF_PFC_TX,
	UF_PFC_PAUSED_US,
	UF_PFC_PAUSED_NS,
	/* For each lane. */
	UF_RX_DBM,
	UF_TX_DBM,

	UF_CELSIUS,
	UF_ALIAS,  /* Of a port. */
	UF_MODULE, /* The part that is plugged into a port. */
	UF_PART_TYPE,
	UF_PART_PRESENT,
	UF_PART_EMPTY,
	UF_PART_STATE,
	UF_PART_TOO_HOT,
};

struct uf_gauge_rule {
	/* From the end of its topic's path. "[KEY]" and "*" are any step, and '#' is any digit. The
	 * first of these in the two paths names a port or a part, and the second is a priority or a
	 * lane. */
	const char *path;
	int gauge;
};

/* What a topic's entries are named by. */
enum uf_shelf {
	UF_OF_PORTS,
	UF_OF_ALIASES,
	UF_OF_PARTS, /* Of any kind. */
	UF_OF_SUPPLIES,
	UF_OF_FANS,
	UF_OF_THERMOMETERS,
	UF_N_SHELVES,
};

/* What a topic is needed for. */
enum { UF_FOR_COUNTERS = 1, UF_FOR_SENSORS = 2, UF_FOR_MODULES = 4 };

/* One path to ask for, which a switch may refuse and still serve the others. A set of topics has a
 * bit for each place in the dialect's table. */
struct uf_topic {
	const char *name; /* For the log. NULL if nobody needs to know that it is lacking. */
	const char *path;
	const struct uf_gauge_rule *rules; /* Ended by one with no path. */
	unsigned purposes;
	enum uf_shelf shelf;
	const char *target; /* For the prefix of the request, or NULL. */
	const char *label;  /* Goes before the names of parts that are only numbered. */
};
