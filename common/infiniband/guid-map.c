#include "common/infiniband/guid-map.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/infiniband/guid-index.h"

#define SEPARATORS " ,;|"
#define QUOTES "\"'"

enum { SIZE_LIMIT = 16 << 20, LINE_LIMIT = 1023, TITLE_LINE_LIMIT = 5, FEWEST_BARE_DIGITS = 12 };
enum { LINE_COUNT_LIMIT = 1 << 19 };

struct uf_guid_map {
	struct uf_arena arena;
	struct uf_guid_index names;
};

/* Returns the next field, and moves '*rest' past its quotes and the separators behind it. */
static const char *next_field(struct uf_arena *arena, char **rest)
{
	char *start = *rest + strspn(*rest, SEPARATORS), *field = start + strspn(start, QUOTES);
	char *end = field + strcspn(field, SEPARATORS QUOTES);
	char *after = end + (field > start && *end == *start);

	*rest = after + strspn(after, SEPARATORS);
	return uf_or(uf_strndup(arena, field, end - field), "");
}

static bool parse_guid(const char *text, enum uf_guid_map_format format, uint64_t *guid)
{
	/* OpenSM reads a bare number as decimal. */
	if (format == UF_NODE_NAME_MAP && *text != '0' && !text[strspn(text, "0123456789")] &&
	    strlen(text) >= FEWEST_BARE_DIGITS) {
		errno = 0;
		*guid = strtoull(text, NULL, 10);
		return !errno;
	}
	return (!strncasecmp(text, "0x", 2) || strlen(text) >= FEWEST_BARE_DIGITS) &&
	       uf_guid_parse(text, guid);
}

/* A title or a row of column names has nothing that was meant as a GUID. */
static bool is_title(const char *line)
{
	if (strcasestr(line, "0x"))
		return false;
	for (; *line; line++)
		if (strspn(line, "0123456789abcdefABCDEF:") >= FEWEST_BARE_DIGITS)
			return false;
	return true;
}

static void read_node_name(struct uf_arena *arena, char *rest, struct uf_guid_name *entry)
{
	if (*rest && strchr(QUOTES, *rest)) {
		char quote = *rest;

		rest += strspn(rest, (char[]){ quote, '\0' });
		*strchrnul(rest, quote) = '\0';
	} else {
		for (char *end = rest + strlen(rest); end > rest && strchr(SEPARATORS, end[-1]);)
			*--end = '\0';
	}
	entry->name = uf_text_clean(arena, rest);
}

static int read_host(struct uf_arena *arena, char *rest, struct uf_guid_name *entry,
		     struct uf_error *err)
{
	const char *host = next_field(arena, &rest), *device = next_field(arena, &rest);
	const char *extra = next_field(arena, &rest);

	if (!*host)
		return uf_fail(err, -EINVAL, "expected a host name after the GUID");
	if (*extra)
		return uf_fail(err, -EINVAL, "expected \"GUID host [device]\", but \"%s\" follows",
			       extra);

	/* Without its host, a line would give the device for one. */
	const char *text = uf_sprintf(arena, "%s %s", host, device);

	entry->name = uf_description_read(arena, text, NULL).host;
	entry->device = uf_text_clean(arena, device);
	if (!entry->name)
		return uf_fail(err, -EINVAL, "\"%s\" cannot be the name of a host", host);
	return 0;
}

static int read_entry(struct uf_guid_map *map, enum uf_guid_map_format format, char *line,
		      size_t number, struct uf_error *err)
{
	struct uf_guid_name *entry = UF_NEW(&map->arena, struct uf_guid_name, 1);
	const char *first = next_field(&map->arena, &line);
	uint64_t guid;
	int rc = 0;

	if (map->arena.failed)
		return uf_no_memory(err);
	if (!parse_guid(first, format, &guid))
		return uf_fail(err, -EINVAL,
			       "expected a GUID such as 0x0002c90300a1b2c3 first, not \"%.40s\"",
			       first);
	entry->line = number;
	if (format == UF_HOST_MAP)
		rc = read_host(&map->arena, line, entry, err);
	else
		read_node_name(&map->arena, line, entry);
	if (entry->name) /* OpenSM passes over a GUID with no name. */
		uf_guid_index_add(&map->arena, &map->names, guid, entry);
	return map->arena.failed ? uf_no_memory(err) : rc;
}

static int read_lines(struct uf_guid_map *map, enum uf_guid_map_format format, const char *file,
		      char *text, struct uf_error *err)
{
	struct uf_lines lines = { .rest = text };
	size_t titles = 0, first_title = 0;
	char line[LINE_LIMIT + 1];

	for (char *raw; (raw = uf_lines_next(&lines));) {
		size_t length = strcspn(raw, "#"); /* As in OpenSM, even between quotes. */

		if (lines.number > LINE_COUNT_LIMIT)
			return uf_fail(err, -E2BIG,
				       "%s: the file has more than the limit of %d lines", file,
				       LINE_COUNT_LIMIT);
		if (length > LINE_LIMIT)
			return uf_fail(err, -EINVAL, "%s:%zu: the line is longer than %d bytes",
				       file, lines.number, LINE_LIMIT);
		uf_text_clean_into(line, sizeof(line), raw, length);
		if (!line[strspn(line, SEPARATORS QUOTES)])
			continue;
		if (!map->names.n && is_title(line)) {
			first_title = first_title ?: lines.number;
			if (++titles > TITLE_LINE_LIMIT)
				break;
			continue;
		}

		int rc = read_entry(map, format, line, lines.number, err);

		if (rc < 0)
			return uf_wrap(err, rc, "%s:%zu", file, lines.number);
	}
	if (titles && !map->names.n)
		return uf_fail(err, -EINVAL, "%s:%zu: expected lines of %s", file, first_title,
			       format == UF_HOST_MAP ? "GUID host [device]" : "0xGUID \"name\"");
	return 0;
}

static int compare_by_guid_and_line(const void *a, const void *b)
{
	const struct uf_guid_entry *x = a, *y = b;
	const struct uf_guid_name *first = x->value, *second = y->value;

	return UF_ORDER(x->guid, y->guid) ?: UF_ORDER(first->line, second->line);
}

/* In a node name map the first line for a GUID wins, as in OpenSM. */
static int drop_repeats(struct uf_guid_map *map, enum uf_guid_map_format format, const char *file,
			struct uf_error *err)
{
	struct uf_guid_entry *items = map->names.items;
	size_t kept = 0;

	UF_SORT(map->names, compare_by_guid_and_line);
	UF_EACH (entry, map->names) {
		if (!kept || items[kept - 1].guid != entry->guid) {
			items[kept++] = *entry;
			continue;
		}

		const struct uf_guid_name *first = items[kept - 1].value, *again = entry->value;

		if (format == UF_HOST_MAP &&
		    (!uf_same(first->name, again->name) || !uf_same(first->device, again->device)))
			return uf_fail(err, -EINVAL,
				       "%s:%zu: line %zu gives %s another host or device", file,
				       again->line, first->line, uf_guid_text(entry->guid).text);
	}
	map->names.n = kept;
	return 0;
}

int uf_guid_map_load(const char *path, enum uf_guid_map_format format, struct uf_guid_map **map,
		     struct uf_error *err)
{
	char *text;
	int rc = uf_file_read(path, SIZE_LIMIT, &text, err);

	*map = NULL;
	if (rc < 0)
		return rc;

	struct uf_guid_map *loaded = calloc(1, sizeof(*loaded));

	rc = loaded ? read_lines(loaded, format, uf_file_name(path), text, err) : uf_no_memory(err);
	if (!rc)
		rc = drop_repeats(loaded, format, uf_file_name(path), err);
	free(text);
	if (rc < 0)
		uf_guid_map_free(loaded);
	else
		*map = loaded;
	return rc;
}

const struct uf_guid_name *uf_guid_map_find(const struct uf_guid_map *map, uint64_t guid)
{
	return map ? uf_guid_index_get(map->names, guid) : NULL;
}

void uf_guid_map_free(struct uf_guid_map *map)
{
	if (map)
		uf_arena_free(&map->arena);
	free(map);
}
