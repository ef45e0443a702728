/* Arrays that know their length and grow in an arena. */
#pragma once

#include "common/base/arena.h"

/* The body of a list type: 'struct uf_nics UF_LIST(struct uf_nic);'. All zero is empty. A copy made
 * by assignment shares the items, and only one of the two may grow. */
#define UF_LIST(type)           \
	{                       \
		type *items;    \
		size_t n, room; \
	}

/* How code that serves every list type sees one. */
struct __attribute__((may_alias)) uf_list UF_LIST(void);

/* Declares 'item' and points it at each item of 'list' in turn. */
#define UF_EACH(item, list)                                  \
	for (__typeof__(*(list).items) *item = (list).items; \
	     item && item < (list).items + (list).n; item++)

/* Appends a zeroed item to '*list' and yields it, or NULL. Pointers to other items go stale. */
#define UF_PUSH(arena, list)                                                      \
	((__typeof__((list)->items))uf_list_push(arena, (struct uf_list *)(list), \
						 sizeof(*(list)->items)))

/* Appends a value. A failure shows in 'arena->failed'. */
#define UF_APPEND(arena, list, ...)                                     \
	do {                                                            \
		__typeof__(*(list)->items) value_ = __VA_ARGS__;        \
		__typeof__((list)->items) slot_ = UF_PUSH(arena, list); \
		if (slot_)                                              \
			*slot_ = value_;                                \
	} while (0)

/* Makes room for 'room' items in all, which spares a list of known size its growing. */
#define UF_RESERVE(arena, list, room) \
	uf_list_reserve(arena, (struct uf_list *)(list), room, sizeof(*(list)->items))

/* 'compare' is as for qsort() and bsearch(). The last two need a list that is sorted, and of items
 * that are equal the first is kept. */
#define UF_SORT(list, compare) uf_list_sort((list).items, (list).n, sizeof(*(list).items), compare)
#define UF_DROP_REPEATS(list, compare) \
	uf_list_drop_repeats((struct uf_list *)(list), sizeof(*(list)->items), compare)
#define UF_SEARCH(list, key, compare)                                                            \
	((__typeof__((list).items))uf_list_search((list).items, (list).n, sizeof(*(list).items), \
						  key, compare))

typedef int uf_compare(const void *a, const void *b);

bool uf_list_reserve(struct uf_arena *arena, struct uf_list *list, size_t room, size_t item_size);
void *uf_list_push(struct uf_arena *arena, struct uf_list *list, size_t item_size);
void uf_list_sort(void *items, size_t n, size_t item_size, uf_compare *compare);
void uf_list_drop_repeats(struct uf_list *list, size_t item_size, uf_compare *compare);
void *uf_list_search(const void *items, size_t n, size_t item_size, const void *key,
		     uf_compare *compare);

struct uf_strings UF_LIST(const char *);

/* Appends 'text' itself, not a copy. NULL is not appended. */
void uf_strings_add(struct uf_arena *arena, struct uf_strings *strings, const char *text);
bool uf_strings_have(struct uf_strings strings, const char *text);
bool uf_strings_equal(struct uf_strings a, struct uf_strings b);

/* Sorts by byte value and drops repeats. */
void uf_strings_make_set(struct uf_strings *strings);

/* 'set' is as uf_strings_make_set() leaves it. 'text' may be NULL. */
bool uf_set_has(struct uf_strings set, const char *text);

/* Sorts as uf_text_compare_natural() does. */
void uf_strings_sort_naturally(struct uf_strings strings);

char *uf_strings_join(struct uf_arena *arena, struct uf_strings strings, const char *separator);

/* Returns trimmed copies of the parts of 'text' between any of 'separators', less empty ones. */
struct uf_strings uf_strings_split(struct uf_arena *arena, const char *text,
				   const char *separators);
