#include "common/model/names.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <utlist.h>

#include "common/base/text.h"

enum { NAME_LIMIT = 253 };

bool uf_is_object_name(const char *name)
{
	size_t length = name ? strlen(name) : 0;

	if (!length || length > NAME_LIMIT ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")])
		return false;
	return !strchr("-.", name[0]) && !strchr("-.", name[length - 1]) && !strstr(name, "..") &&
	       !strstr(name, ".-") && !strstr(name, "-.");
}

bool uf_is_dns_label(const char *name)
{
	return uf_is_object_name(name) && strlen(name) <= UF_LABEL_LIMIT && !strchr(name, '.');
}

const char *uf_object_name(struct uf_arena *arena, const char *host)
{
	char *name = uf_lower(uf_strdup(arena, host));

	for (char *c = name; c && (c = strchr(c, '_'));)
		*c = '-';
	return uf_is_object_name(name) ? name : NULL;
}

bool uf_is_factory_system_name(const char *name)
{
	static const char *const factory[] = {
		"",	"cumulus", "localhost", "localhost.localdomain",
		"os10", "sonic",   "switch",	"(none)",
	};

	for (size_t i = 0; i < UF_COUNT(factory); i++)
		if (!strcasecmp(uf_or(name, ""), factory[i]))
			return true;
	return false;
}

struct short_name {
	char text[NAME_LIMIT + 1];
};

static struct short_name short_name(const char *name)
{
	struct short_name result;

	snprintf(result.text, sizeof(result.text), "%.*s", (int)strcspn(name, "."), name);
	return result;
}

int uf_name_index_add(struct uf_name_index *index, const char *name)
{
	struct short_name key = short_name(name);
	struct uf_indexed_name *first = uf_map_get(&index->by_short_name, key.text),
			       **link = &first;

	while (*link && strcmp((*link)->name, name) < 0)
		link = &(*link)->next;
	if (*link && !strcmp((*link)->name, name))
		return 0;

	size_t size = strlen(name) + 1;
	struct uf_indexed_name *added = malloc(sizeof(*added) + size);

	if (!added)
		return -ENOMEM;
	memcpy(added->name, name, size);
	added->next = *link;
	*link = added;
	/* This can fail only for a new key, and then nothing else points to 'added'. */
	if (uf_map_put(&index->by_short_name, key.text, first) < 0) {
		free(added);
		return -ENOMEM;
	}
	return 0;
}

void uf_name_index_remove(struct uf_name_index *index, const char *name)
{
	struct short_name key = short_name(name);
	struct uf_map_entry *entry = uf_map_find(&index->by_short_name, key.text);
	struct uf_indexed_name *first = entry ? entry->value : NULL, **link = &first;

	while (*link && strcmp((*link)->name, name))
		link = &(*link)->next;
	if (!*link)
		return;

	struct uf_indexed_name *removed = *link;

	*link = removed->next;
	free(removed);
	if (first)
		entry->value = first;
	else
		uf_map_remove(&index->by_short_name, key.text);
}

static void free_names(void *first)
{
	struct uf_indexed_name *name, *next;

	LL_FOREACH_SAFE ((struct uf_indexed_name *)first, name, next)
		free(name);
}

void uf_name_index_clear(struct uf_name_index *index)
{
	uf_map_clear(&index->by_short_name, free_names);
}

const struct uf_indexed_name *uf_name_index_kin(const struct uf_name_index *index, const char *host)
{
	return uf_map_get(&index->by_short_name, short_name(host).text);
}

size_t uf_name_index_match(const struct uf_name_index *index, const char *host, const char **match)
{
	const struct uf_indexed_name *kin;
	size_t fits = 0;

	*match = NULL;
	LL_FOREACH (uf_name_index_kin(index, host), kin) {
		if (!strcmp(kin->name, host)) {
			*match = kin->name;
			return 1;
		}
		/* Two full names that differ are two hosts. */
		if (!strchr(host, '.') || !strchr(kin->name, '.'))
			*match = fits++ ? NULL : kin->name;
	}
	return fits;
}
