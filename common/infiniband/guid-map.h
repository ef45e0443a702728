/* The two files that give names to GUIDs: OpenSM's node name map, and our host map. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

enum uf_guid_map_format {
	UF_NODE_NAME_MAP, /* 0xGUID "name" */
	UF_HOST_MAP,	  /* GUID host [device] */
};

/* It is not changed once loaded, so threads may share it. */
struct uf_guid_map;

/* Reads 'path' into a new map. An error names the file, the line and the cause. In a node name
 * map a bad line is only logged so, unless the file seems to be no map at all. */
int uf_guid_map_load(const char *path, enum uf_guid_map_format format, struct uf_guid_map **map,
		     struct uf_error *err);

/* A line of a node name map that is not blank. */
struct uf_map_line {
	size_t number;
	const char *text; /* Trimmed, and not cleaned. */
	const char *name; /* NULL unless it names 'guid'. */
	uint64_t guid;
	bool bad;
	bool extra; /* More than a comment follows the name. */
};
struct uf_map_lines UF_LIST(struct uf_map_line);

/* Reads a node name map in the same way, but into its lines, which live in 'arena'. */
int uf_name_map_read_lines(struct uf_arena *arena, const char *path, struct uf_map_lines *lines,
			   struct uf_error *err);

/* Returns a new map of what 'lines' name, or NULL if memory ran out. It lends their names. The
 * first line for a GUID wins. */
struct uf_guid_map *uf_name_map_of(struct uf_map_lines lines);

struct uf_guid_name {
	const char *name;   /* Cleaned. In a host map it is an object name. */
	const char *device; /* Only in a host map, and optional there. */
	size_t line;
};

/* Lends what 'map' says of 'guid', or returns NULL. 'map' may be NULL. */
const struct uf_guid_name *uf_guid_map_find(const struct uf_guid_map *map, uint64_t guid);

/* Accepts NULL. */
void uf_guid_map_free(struct uf_guid_map *map);
