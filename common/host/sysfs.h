/* Reads a sysfs tree, in which any file may be missing, or go while it is read. A file that is
 * absent, or that its driver declines to show, reads as empty. Any other failure is kept, so that
 * the caller can read on and check once. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

/* Formats of paths. */
#define UF_SYSFS_DEVICE "class/infiniband/%s"
#define UF_SYSFS_PORT UF_SYSFS_DEVICE "/ports/%d"
#define UF_SYSFS_NET "class/net/%s"

struct uf_sysfs {
	const char *root;
	struct uf_arena *arena; /* Holds what is returned. */
	int rc;			/* The first failure, which 'err' describes. */
	struct uf_error err;
};

/* Each takes the format of a path under the root. */

bool uf_sysfs_has(struct uf_sysfs *sysfs, const char *format, ...) UF_PRINTF(2, 3);

/* Returns the cleaned content of a file, or NULL. */
const char *uf_sysfs_text(struct uf_sysfs *sysfs, const char *format, ...) UF_PRINTF(2, 3);

/* Returns the last part of a symbolic link's target, or NULL. */
const char *uf_sysfs_link(struct uf_sysfs *sysfs, const char *format, ...) UF_PRINTF(2, 3);

/* Returns the folders from the root down to where a path leads, or none. */
struct uf_strings uf_sysfs_resolve(struct uf_sysfs *sysfs, const char *format, ...) UF_PRINTF(2, 3);

/* Returns the names in a directory that start with 'prefix', less that, in natural order. */
struct uf_strings uf_sysfs_list(struct uf_sysfs *sysfs, const char *prefix, const char *format, ...)
	UF_PRINTF(3, 4);
