/* The plugin's helper programs. They are found from where the plugin is, so that an installed tree
 * can be moved. */
#pragma once

#include <limits.h>

#include "common/base/error.h"

int uf_find_program(const char *name, char path[PATH_MAX], struct uf_error *err);
