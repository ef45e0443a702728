/* Shared by the files that make up uf_ceph_read(). */
#pragma once

#include "common/host/ceph.h"

struct uf_ceph_reader {
	struct uf_ceph *ceph;
	struct uf_arena *arena; /* That of 'ceph'. */
	const char *root;	/* With no slash at its end, so "" for the real one. */
};

/* Both count 'path' among the sources, and a failure other than its absence among the problems. */

/* Returns a file's text, byte order mark and all, for the caller to free, or NULL. As for Ceph and
 * systemd, a device or a pipe is an empty file. 'missing' may be NULL. */
char *uf_ceph_file_text(struct uf_ceph_reader *reader, const char *path, bool *missing);

/* Returns the names in a folder in natural order, less those that a shell would need quoted. */
struct uf_strings uf_ceph_folder(struct uf_ceph_reader *reader, const char *path);

/* Fills in the units and the limits of every daemon that runs here. */
void uf_ceph_read_limits(struct uf_ceph_reader *reader);
