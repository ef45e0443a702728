/* Files in a temporary folder, which is removed when the program exits. */
#pragma once

#include <stddef.h>

/* Both lend a path until the next call of either. */
const char *scratch_path(const char *name);

/* Makes or replaces the file, and makes the folders in 'name'. */
const char *scratch_write(const char *name, const char *text);
