#include "common/base/map.h"

#include <errno.h>

struct uf_map_entry *uf_map_find(const struct uf_map *map, const char *key)
{
	struct uf_map_entry *entry = NULL;

	if (key)
		HASH_FIND_STR(map->entries, key, entry);
	return entry;
}

void *uf_map_get(const struct uf_map *map, const char *key)
{
	struct uf_map_entry *entry = uf_map_find(map, key);

	return entry ? entry->value : NULL;
}

int uf_map_put(struct uf_map *map, const char *key, void *value)
{
	struct uf_map_entry *entry = uf_map_find(map, key);

	if (!entry) {
		size_t length = strlen(key);

		entry = malloc(sizeof(*entry) + length + 1);
		if (!entry)
			return -ENOMEM;
		memcpy(entry->key, key, length + 1);
		HASH_ADD_KEYPTR(hh, map->entries, entry->key, length, entry);
		if (!entry->hh.tbl) {
			free(entry);
			return -ENOMEM;
		}
	}
	entry->value = value;
	return 0;
}

void uf_map_set(struct uf_arena *arena, struct uf_map *map, const char *key, const void *value)
{
	if (key && uf_map_put(map, key, (void *)value) < 0)
		arena->failed = true;
}

void *uf_map_make(struct uf_map *map, const char *key, size_t size)
{
	void *value = uf_map_get(map, key);

	if (value || !(value = calloc(1, size)) || uf_map_put(map, key, value) == 0)
		return value;
	free(value);
	return NULL;
}

void *uf_map_remove(struct uf_map *map, const char *key)
{
	struct uf_map_entry *entry = uf_map_find(map, key);

	if (!entry)
		return NULL;

	void *value = entry->value;

	HASH_DEL(map->entries, entry);
	free(entry);
	return value;
}

size_t uf_map_count(const struct uf_map *map)
{
	return HASH_COUNT(map->entries);
}

void uf_map_clear(struct uf_map *map, void (*free_value)(void *))
{
	struct uf_map all = *map;

	HASH_CLEAR(hh, map->entries);
	UF_MAP_EACH (entry, &all) {
		if (free_value)
			free_value(entry->value);
		free(entry);
	}
}
