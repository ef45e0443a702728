/* The command line that an action of the web view stands for. There is no I/O. */
#pragma once

#include <cJSON.h>

#include "common/base/error.h"
#include "contrib/cli/ui/invocation.h"

enum { UF_WISH_TEXT_LIMIT = 4096, UF_WISH_LIST_LIMIT = 1000 };

/* Fills 'call', which has only its arena, from the untrusted object 'json'. Returns -ENOENT if
 * there is no such action, or -EINVAL. */
int uf_wish_read(const char *action, const cJSON *json, struct uf_invocation *call, bool *dry_run,
		 struct uf_error *err);
