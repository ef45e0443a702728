/* What a drain takes out of an InfiniBand subnet. */
#pragma once

#include "common/model/maintenance.h"

/* The link at a port of any node or, with port 0, a whole switch. One that is not in the subnet is
 * ignored. */
struct uf_part {
	uint64_t guid; /* Of the node. */
	uint8_t port;
};
struct uf_parts UF_LIST(struct uf_part);

/* These append to 'parts', and a failure shows in 'arena->failed'. */
void uf_parts_add(struct uf_arena *arena, struct uf_parts *parts, struct uf_parts more);

/* Takes the pieces that are in 'fabric'. Returns false if one has no GUID or no port number. */
bool uf_parts_add_scope(struct uf_arena *arena, struct uf_parts *parts,
			const struct uf_scope *scope, const char *fabric);

/* Reads "GUID" and "GUID/PORT", joined by commas. Returns false for anything else, for none, and
 * for more than UF_SCOPE_LIMIT. */
bool uf_parts_add_text(struct uf_arena *arena, struct uf_parts *parts, const char *text);

/* The reverse. */
const char *uf_parts_text(struct uf_arena *arena, struct uf_parts parts);

/* Whether they are the same, in the same order. */
bool uf_parts_equal(struct uf_parts a, struct uf_parts b);
