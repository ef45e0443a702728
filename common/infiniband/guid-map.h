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

struct uf_guid_name {
	const char *name;   /* Cleaned. In a host map it is an object name. */
	const char *device; /* Only in a host map, and optional there. */
	size_t line;
};

/* Lends what 'map' says of 'guid', or returns NULL. 'map' may be NULL. */
const struct uf_guid_name *uf_guid_map_find(const struct uf_guid_map *map, uint64_t guid);

/* Accepts NULL. */
void uf_guid_map_free(struct uf_guid_map *map);
