#include "common/base/list.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

bool uf_list_reserve(struct uf_arena *arena, struct uf_list *list, size_t room, size_t item_size)
{
	if (room <= MAX(list->room, list->n))
		return true;

	void *items = uf_alloc_raw(arena, room, item_size);

	if (!items)
		return false;
	if (list->n)
		memcpy(items, list->items, list->n * item_size);
	list->items = items;
	list->room = room;
	return true;
}

void *uf_list_push(struct uf_arena *arena, struct uf_list *list, size_t item_size)
{
	if (list->n >= list->room && !uf_list_reserve(arena, list, MAX(list->n * 2, 4), item_size))
		return NULL;
	return memset((char *)list->items + list->n++ * item_size, 0, item_size);
}

/* Most lists are in order already, and qsort() would not notice. */
void uf_list_sort(void *items, size_t n, size_t item_size, uf_compare *compare)
{
	for (size_t i = 1; i < n; i++) {
		const char *item = (char *)items + i * item_size;

		if (compare(item - item_size, item) > 0) {
			qsort(items, n, item_size, compare);
			return;
		}
	}
}

void uf_list_drop_repeats(struct uf_list *list, size_t item_size, uf_compare *compare)
{
	char *items = list->items;
	size_t kept = 0;

	for (size_t i = 0; i < list->n; i++)
		if (!kept || compare(items + (kept - 1) * item_size, items + i * item_size))
			memmove(items + kept++ * item_size, items + i * item_size, item_size);
	list->n = kept;
}

void *uf_list_search(const void *items, size_t n, size_t item_size, const void *key,
		     uf_compare *compare)
{
	return n ? bsearch(key, items, n, item_size, compare) : NULL;
}

void uf_strings_add(struct uf_arena *arena, struct uf_strings *strings, const char *text)
{
	if (text)
		UF_APPEND(arena, strings, text);
}

bool uf_strings_have(struct uf_strings strings, const char *text)
{
	UF_EACH (item, strings)
		if (uf_same(*item, text))
			return true;
	return false;
}

bool uf_strings_equal(struct uf_strings a, struct uf_strings b)
{
	if (a.n != b.n)
		return false;
	for (size_t i = 0; i < a.n; i++)
		if (!uf_same(a.items[i], b.items[i]))
			return false;
	return true;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void uf_strings_make_set(struct uf_strings *strings)
{
	UF_SORT(*strings, compare_strings);
	UF_DROP_REPEATS(strings, compare_strings);
}

bool uf_set_has(struct uf_strings set, const char *text)
{
	return text && UF_SEARCH(set, &text, compare_strings);
}

static int compare_naturally(const void *a, const void *b)
{
	return uf_text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

void uf_strings_sort_naturally(struct uf_strings strings)
{
	UF_SORT(strings, compare_naturally);
}

char *uf_strings_join(struct uf_arena *arena, struct uf_strings strings, const char *separator)
{
	size_t size = 1;

	UF_EACH (item, strings)
		size += strlen(*item) + strlen(separator);

	char *joined = uf_alloc(arena, size, 1), *end = joined;

	for (size_t i = 0; joined && i < strings.n; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), strings.items[i]);
	return joined;
}

struct uf_strings uf_strings_split(struct uf_arena *arena, const char *text, const char *separators)
{
	struct uf_strings parts = { 0 };
	char *rest = uf_strdup(arena, text);

	while (rest) {
		char *part = uf_trim(strsep(&rest, separators));

		if (*part)
			uf_strings_add(arena, &parts, part);
	}
	return parts;
}
