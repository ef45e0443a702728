/* event_plugin_options, the one string that OpenSM gives to all its plugins. */
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

/* Sets '*path' to the file of --unifabric-config, or to NULL. 'options' may be NULL. Words that do
 * not start with --unifabric are other plugins'. */
int uf_options_config_path(struct uf_arena *arena, const char *options, const char **path,
			   struct uf_error *err);
