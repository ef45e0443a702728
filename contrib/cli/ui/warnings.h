/* The warnings that the CLI's own code logs, as problems for the page. */
#pragma once

#include "common/base/list.h"

struct uf_warnings {
	struct uf_arena *arena;
	struct uf_strings list;
};

/* From the first call to the second, warnings and errors go to the list, and the rest is dropped.
 */
void uf_warnings_start(struct uf_warnings *warnings);
void uf_warnings_end(void);
