/* The file in which the plugin remembers the drains that are held, so that OpenSM's first routing
 * after a restart need not wait for the cluster. docs/draining.md describes it. */
#pragma once

#include "common/isolation/closures.h"

enum { UF_RECORD_SIZE_LIMIT = 4 << 20, UF_RECORD_DRAIN_LIMIT = 4096 };

/* Returns NULL if none is held, and if memory ran out, which shows in 'arena->failed'. */
const char *uf_record_format(struct uf_arena *arena, const struct uf_closures *closures);

/* Fills the empty 'closures', or leaves it empty. Errors call the text 'name'. */
int uf_record_parse(struct uf_closures *closures, const char *name, const char *text,
		    struct uf_error *err);
