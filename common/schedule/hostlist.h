/* Lists of hosts as Slurm writes them: gpu[01-04,07],rack[1-2]-node[1-8],login1. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

enum { UF_HOSTLIST_LIMIT = 1 << 16 };

/* Appends each name to 'names'. Commas and white space separate them. Returns 0 or a negative
 * errno. */
int uf_hostlist_expand(struct uf_arena *arena, const char *list, struct uf_strings *names,
		       struct uf_error *err);

/* Returns 'names' as one list, in order and without repeats, or NULL if memory ran out. They must
 * hold no separator or bracket. Only a number that ends a name is put in brackets, as Slurm itself
 * does: older versions read nothing after a bracket. */
const char *uf_hostlist_compress(struct uf_arena *arena, struct uf_strings names);
