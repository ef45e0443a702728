/* Which descriptions to read again, and when. OpenSM reads one when it finds an adapter, often
 * before the host has booted, and then only if the adapter sends a trap. Times are monotonic. */
#pragma once

#include <regex.h>

#include "common/base/list.h"
#include "common/scan/subnet.h"

/* All zero is empty. */
struct uf_rereads {
	struct uf_arena arena;
	struct uf_reread_list UF_LIST(struct uf_reread) adapters;
	size_t next;	/* Whose turn it is. */
	int64_t due_ms; /* None is due before. */
};

/* Takes in a new look at the subnet. 'pattern' may be NULL. Returns 0, or -ENOMEM with nothing
 * changed. */
int uf_rereads_update(struct uf_rereads *rereads, const struct uf_subnet *subnet,
		      const regex_t *pattern, int64_t now_ms);

typedef bool uf_is_unresolved(void *context, uint64_t guid);

/* Puts at most 'limit' adapters that are due in 'guids', and returns how many. One that has just
 * come back is due a few times. One whose description names no host is due again and again, but
 * only while it 'is_unresolved': a map or a hook may name it. */
size_t uf_rereads_take(struct uf_rereads *rereads, uf_is_unresolved *is_unresolved, void *context,
		       int64_t now_ms, uint64_t *guids, size_t limit);

void uf_rereads_clear(struct uf_rereads *rereads);
