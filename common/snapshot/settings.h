/* A config file as a snapshot keeps it. */
#pragma once

#include "common/base/error.h"
#include "common/model/resources.h"

/* What stands in for a secret. */
#define UF_REMOVED "(removed)"

/* Appends each key that the YAML 'text' sets, as a dotted path, with its value. Comments are left
 * out, as are SNMP's community and all of a URL but its scheme and host. Errors call it 'name'. */
int uf_settings_flatten(struct uf_arena *arena, const char *name, const char *text,
			struct uf_pairs *settings, struct uf_error *err);
