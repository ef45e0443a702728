/* A sysfs tree that a test makes up. */
#pragma once

#include "common/base/arena.h"

/* Both last from make_root(), which sets a test up, to remove_root(). */
extern struct uf_arena arena;
extern char *root;

int make_root(void **state);
int remove_root(void **state);

/* Makes a file from "PATH=TEXT", a link from "PATH>TARGET", or a directory from "PATH/". */
void put(const char *format, ...) UF_PRINTF(1, 2);
