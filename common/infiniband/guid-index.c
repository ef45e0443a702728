#include "common/infiniband/guid-index.h"

#include "common/base/text.h"

static int compare_entries(const void *a, const void *b)
{
	const struct uf_guid_entry *x = a, *y = b;

	return UF_ORDER(x->guid, y->guid);
}

void uf_guid_index_add(struct uf_arena *arena, struct uf_guid_index *index, uint64_t guid,
		       void *value)
{
	UF_APPEND(arena, index, { guid, value });
}

void uf_guid_index_sort(struct uf_guid_index *index)
{
	UF_SORT(*index, compare_entries);
}

static struct uf_guid_entry *find(struct uf_guid_index index, uint64_t guid)
{
	return UF_SEARCH(index, &(struct uf_guid_entry){ .guid = guid }, compare_entries);
}

struct uf_guid_index uf_guid_index_all(struct uf_guid_index index, uint64_t guid)
{
	struct uf_guid_entry *first = find(index, guid), *end = first;

	if (!first)
		return (struct uf_guid_index){ 0 };
	while (first > index.items && first[-1].guid == guid)
		first--;
	while (end < index.items + index.n && end->guid == guid)
		end++;
	return (struct uf_guid_index){ .items = first, .n = end - first };
}

void *uf_guid_index_get(struct uf_guid_index index, uint64_t guid)
{
	const struct uf_guid_entry *entry = find(index, guid);

	return entry ? entry->value : NULL;
}

void *uf_guid_index_get_text(struct uf_guid_index index, const char *guid)
{
	uint64_t value;

	return index.n && uf_guid_parse(guid, &value) ? uf_guid_index_get(index, value) : NULL;
}
