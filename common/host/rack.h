/* The file in which a host's CRUSH rack outlasts a link that is down, lldpd's restart and a boot:
 * STATE_DIR/ceph/rack.json. Anyone may read it. Any number of processes may write it at once. */
#pragma once

#include "common/ceph/rack.h"

/* Returns NULL if memory ran out. */
const char *uf_rack_path(struct uf_arena *arena, const char *state_dir);

/* A file that is missing gives -ENOENT. '*links' is set only on success. */
int uf_rack_load(struct uf_arena *arena, const char *path, struct uf_rack_links *links,
		 struct uf_error *err);

/* Makes the file's two folders too. It writes only what would change. */
int uf_rack_save(struct uf_arena *arena, const char *path, struct uf_rack_links links,
		 struct uf_error *err);

/* For the hook: brings the file up to date, if there is one and 'nics' show the whole rack. Only a
 * failure to write is an error. */
int uf_rack_refresh(const char *state_dir, struct uf_machine_nics nics, struct uf_error *err);
