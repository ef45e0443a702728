#include "common/infiniband/guid-map.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/infiniband/guid-index.h"

#define SEPARATORS " ,;|"
#define QUOTES "\"'"

enum { SIZE_LIMIT = 16 << 20, LINE_LIMIT = 1023, TITLE_LINE_LIMIT = 5, FEWEST_BARE_DIGITS = 12 };
enum { LINE_COUNT_LIMIT = 1 << 19, WARNING_LIMIT = 10 };

struct uf_guid_map {
	struct uf_arena arena;
	struct uf_guid_index names;
};

struct reader {
	struct uf_guid_map *map;
	enum uf_guid_map_format format;
	const char *file;
	size_t titles, first_title;
	size_t bad_lines;
	struct uf_strings complaints; /* Of the first bad lines. */
	struct uf_arena *arena;	      /* Of 'lines', if those are wanted. */
	struct uf_map_lines *lines;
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

/* Returns whether anything follows the name. */
static bool read_node_name(struct uf_arena *arena, char *rest, struct uf_guid_name *entry)
{
	bool extra = false;

	if (*rest && strchr(QUOTES, *rest)) {
		char quote = *rest;

		rest += strspn(rest, (char[]){ quote, '\0' });

		char *end = strchrnul(rest, quote);

		extra = end[strspn(end, SEPARATORS QUOTES)];
		*end = '\0';
	} else {
		for (char *end = rest + strlen(rest); end > rest && strchr(SEPARATORS, end[-1]);)
			*--end = '\0';
	}
	entry->name = uf_text_clean(arena, rest);
	return extra;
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

static int read_entry(struct reader *reader, char *rest, struct uf_map_line *line,
		      struct uf_error *err)
{
	struct uf_guid_map *map = reader->map;
	struct uf_guid_name *entry = UF_NEW(&map->arena, struct uf_guid_name, 1);
	const char *first = next_field(&map->arena, &rest);
	int rc = 0;

	if (map->arena.failed)
		return uf_no_memory(err);
	if (!parse_guid(first, reader->format, &line->guid))
		return uf_fail(err, -EINVAL,
			       "expected a GUID such as 0x0002c90300a1b2c3 first, not \"%.40s\"",
			       first);
	entry->line = line->number;
	if (reader->format == UF_HOST_MAP)
		rc = read_host(&map->arena, rest, entry, err);
	else
		line->extra = read_node_name(&map->arena, rest, entry);
	line->name = entry->name;
	if (entry->name) /* OpenSM passes over a GUID with no name. */
		uf_guid_index_add(&map->arena, &map->names, line->guid, entry);
	return map->arena.failed ? uf_no_memory(err) : rc;
}

static int read_line(struct reader *reader, struct uf_map_line *line, struct uf_error *err)
{
	size_t length = strcspn(line->text, "#"); /* As in OpenSM, even between quotes. */
	char clean[LINE_LIMIT + 1];

	if (length > LINE_LIMIT)
		return uf_fail(err, -EINVAL, "the line is longer than %d bytes", LINE_LIMIT);
	uf_text_clean_into(clean, sizeof(clean), line->text, length);
	if (!clean[strspn(clean, SEPARATORS QUOTES)])
		return 0;
	if (reader->map->names.n || reader->titles == TITLE_LINE_LIMIT || !is_title(clean))
		return read_entry(reader, clean, line, err);
	reader->first_title = reader->first_title ?: line->number;
	reader->titles++;
	return 0;
}

static int read_lines(struct reader *reader, char *text, struct uf_error *err)
{
	struct uf_arena *arena = &reader->map->arena;
	struct uf_lines lines = { .rest = text };

	for (char *raw; (raw = uf_lines_next(&lines));) {
		struct uf_map_line line = { .number = lines.number, .text = raw };
		struct uf_error fault;

		if (lines.number > LINE_COUNT_LIMIT)
			return uf_fail(err, -E2BIG,
				       "%s: the file has more than the limit of %d lines",
				       reader->file, LINE_COUNT_LIMIT);

		int rc = read_line(reader, &line, &fault);

		line.bad = rc < 0;
		if (line.bad && (rc != -EINVAL || reader->format == UF_HOST_MAP))
			return uf_fail(err, rc, "%s:%zu: %s", reader->file, line.number,
				       fault.text);
		if (line.bad && ++reader->bad_lines <= WARNING_LIMIT)
			uf_strings_add(arena, &reader->complaints,
				       uf_sprintf(arena, "%s:%zu: %s", reader->file, line.number,
						  fault.text));
		if (reader->lines) {
			line.text = uf_strdup(reader->arena, line.text);
			line.name = uf_strdup(reader->arena, line.name);
			UF_APPEND(reader->arena, reader->lines, line);
		}
	}
	return arena->failed || (reader->lines && reader->arena->failed) ? uf_no_memory(err) : 0;
}

/* With no name at all, a file of titles or of many bad lines is taken for the wrong file. */
static int report_bad_lines(const struct reader *reader, struct uf_error *err)
{
	bool empty = !reader->map->names.n;

	if (empty && reader->titles && (!reader->bad_lines || reader->titles == TITLE_LINE_LIMIT))
		return uf_fail(err, -EINVAL, "%s:%zu: expected lines of %s", reader->file,
			       reader->first_title,
			       reader->format == UF_HOST_MAP ? "GUID host [device]"
							     : "0xGUID \"name\"");
	if (empty && reader->bad_lines > WARNING_LIMIT)
		return uf_fail(err, -EINVAL, "%s, and no other line names a GUID",
			       reader->complaints.items[0]);
	UF_EACH (complaint, reader->complaints)
		uf_log(UF_LOG_WARNING, "%s; the line is skipped", *complaint);
	if (reader->bad_lines > WARNING_LIMIT)
		uf_log(UF_LOG_WARNING, "%s: %zu bad lines in all are skipped", reader->file,
		       reader->bad_lines);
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

/* The caller frees 'reader->map', whatever the result. */
static int read_file(struct reader *reader, const char *path, struct uf_error *err)
{
	char *text;
	int rc = uf_file_read(path, SIZE_LIMIT, &text, err);

	if (rc < 0)
		return rc;
	reader->file = uf_file_name(path);
	reader->map = calloc(1, sizeof(*reader->map));
	rc = reader->map ? read_lines(reader, text, err) : uf_no_memory(err);
	free(text);
	return rc ?: report_bad_lines(reader, err);
}

int uf_guid_map_load(const char *path, enum uf_guid_map_format format, struct uf_guid_map **map,
		     struct uf_error *err)
{
	struct reader reader = { .format = format };
	int rc = read_file(&reader, path, err);

	if (!rc)
		rc = drop_repeats(reader.map, format, reader.file, err);
	*map = rc < 0 ? NULL : reader.map;
	if (rc < 0)
		uf_guid_map_free(reader.map);
	return rc;
}

int uf_name_map_read_lines(struct uf_arena *arena, const char *path, struct uf_map_lines *lines,
			   struct uf_error *err)
{
	struct reader reader = { .format = UF_NODE_NAME_MAP, .arena = arena, .lines = lines };
	int rc = read_file(&reader, path, err);

	uf_guid_map_free(reader.map);
	return rc;
}

struct uf_guid_map *uf_name_map_of(struct uf_map_lines lines)
{
	struct uf_guid_map *map = calloc(1, sizeof(*map));
	struct uf_guid_name *entries =
		map ? UF_NEW(&map->arena, struct uf_guid_name, lines.n) : NULL;
	struct uf_error err;

	for (size_t i = 0; entries && i < lines.n; i++) {
		entries[i] = (struct uf_guid_name){ lines.items[i].name, .line = i };
		if (entries[i].name)
			uf_guid_index_add(&map->arena, &map->names, lines.items[i].guid,
					  &entries[i]);
	}
	if (map && !map->arena.failed && !drop_repeats(map, UF_NODE_NAME_MAP, "", &err))
		return map;
	uf_guid_map_free(map);
	return NULL;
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
