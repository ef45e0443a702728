/* The way from one port to another, in the manner of resources.h. docs/routes.md has the fields. */
#pragma once

#include "common/model/schemas.h"
#include "common/routes/routes.h"

/* In one request to a daemon. */
enum { UF_PATH_PAIR_LIMIT = 32 };

/* Each is negative if it is not known. The errors are of both ends, and the rest of the sender. */
struct uf_hop_figures {
	double load, congestion, bytes_per_second, errors;
};

/* A cable, in one direction. */
struct uf_hop {
	int64_t step; /* From 1. Where the way is not known, several cables share a step. */
	struct uf_end from, to;
	const char *width, *speed;
	const struct uf_hop_figures *figures; /* May be NULL. It is not in the schema. */
};
struct uf_hops UF_LIST(struct uf_hop);

struct uf_path {
	const char *fabric;
	struct uf_end from, to;
	const char *from_guid, *to_guid;
	bool traced; /* It is what forwarding tables give, and not only what the cables allow. */
	int64_t lid, ways;
	enum uf_fate fate;
	struct uf_end stop; /* What is to blame, unless it arrives. */
	const char *message;
	struct uf_hops hops;
};
struct uf_paths UF_LIST(struct uf_path);

extern const struct uf_schema uf_path_schema;

/* Appends a path for each LID of 'to', or one if it has none. An end is a node GUID and a port's
 * number, and has no name. A failure shows in 'arena'. */
void uf_paths_trace(struct uf_arena *arena, const struct uf_routes *routes, const char *fabric,
		    struct uf_endport from, struct uf_endport to, struct uf_paths *paths);

/* What the one that is to blame does, as in "has no route". */
const char *uf_fate_phrase(enum uf_fate fate);
