/* Things found by GUID, in a sorted array. A GUID may have several entries. */
#pragma once

#include "common/base/list.h"

struct uf_guid_entry {
	uint64_t guid;
	void *value;
};

/* All zero is empty. Fill it, sort it once, then search it or walk it in the order of GUIDs. */
struct uf_guid_index UF_LIST(struct uf_guid_entry);

/* A failure shows in 'arena->failed'. */
void uf_guid_index_add(struct uf_arena *arena, struct uf_guid_index *index, uint64_t guid,
		       void *value);
void uf_guid_index_sort(struct uf_guid_index *index);

/* Lends the part of 'index' that has 'guid'. */
struct uf_guid_index uf_guid_index_all(struct uf_guid_index index, uint64_t guid);

/* Returns the value of an entry that has 'guid', or NULL. */
void *uf_guid_index_get(struct uf_guid_index index, uint64_t guid);

/* The same for a GUID as text, which may be NULL or malformed. */
void *uf_guid_index_get_text(struct uf_guid_index index, const char *guid);
