/* Files that a daemon may read at any moment. */
#pragma once

#include "common/base/error.h"

/* Makes 'text' the content of 'path' in one step, unless it is already. A symbolic link is
 * followed, and the file keeps its mode and, where we may set them, its owner and group. Returns 1
 * if the file was written, 0 if there was no need, or a negative errno with the old file intact. */
int uf_replace_file(const char *path, const char *text, struct uf_error *err);

/* For a folder that others may write: it takes the place of a symbolic link, and never reads the
 * old file. Returns 0 or a negative errno. */
int uf_replace_entry(const char *path, const char *text, struct uf_error *err);

/* Likewise for a secret, which is never in a file that others can open: the file is a new one of
 * ours with mode 0600, and takes the place even of a symbolic link. Returns 0 or a negative errno.
 */
int uf_replace_private_file(const char *path, const char *text, struct uf_error *err);
