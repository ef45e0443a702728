/* Lists of hosts as Slurm writes them: gpu[01-04,07],rack[1-2]-node[1-8],login1. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

enum { UF_HOSTLIST_LIMIT = 1 << 16 };

/* Appends each name to 'names'. Commas and white space separate them. Returns 0 or a negative
 * errno. */
int uf_hostlist_expand(struct uf_arena *arena, const char *list, struct uf_strings *names,
		       struct uf_error *err);
