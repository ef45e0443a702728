/* The two files that give names to GUIDs: OpenSM's node name map, and our host map. */
#pragma once

#include "common/base/error.h"

enum uf_guid_map_format {
	UF_NODE_NAME_MAP, /* 0xGUID "name" */
	UF_HOST_MAP,	  /* GUID host [device] */
};

/* It is not changed once loaded, so threads may share it. */
struct uf_guid_map;

/* Reads 'path' into a new map. An error names the file, the line and the cause. */
int uf_guid_map_load(const char *path, enum uf_guid_map_format format, struct uf_guid_map **map,
		     struct uf_error *err);

/* Accepts NULL. */
void uf_guid_map_free(struct uf_guid_map *map);
