/* The files that decide whether OpenSM loads the plugin. Results are in 'arena'. */
#pragma once

#include "common/doctor/opensm.h"

enum { UF_OPENSM_CONF_LIMIT = 1 << 20, UF_OPENSM_BUILD_LIMIT = 256 << 20 };

/* Reads the version string that is compiled into 'path' and, if 'default_conf' is not NULL, where
 * that OpenSM looks for its opensm.conf. */
struct uf_opensm_build uf_opensm_build_read(struct uf_arena *arena, const char *path,
					    const char **default_conf);

/* Reads 'path' as OpenSM does. It leaves 'config' NULL if none is named, and does not look at it.
 */
struct uf_opensm_conf uf_opensm_conf_read(struct uf_arena *arena, const char *path);

/* Asks the dynamic loader where it finds the plugin when LD_LIBRARY_PATH is not set. */
enum uf_truth uf_loader_find_plugin(struct uf_arena *arena, const char **path);
