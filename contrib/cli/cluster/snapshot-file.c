/* The JSON of a whole fabric can take a gigabyte as a tree, so cJSON gets one item at a time. */
#include "contrib/cli/cluster/snapshot-file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/names.h"
#include "k8s-sync/codec.h"

#define VERSION_KEY "formatVersion"
#define WHITE_SPACE " \t\r\n"

enum { ITEM_SIZE_LIMIT = 16 << 20, ITEM_LIMIT = 1 << 17, OBJECT_LIMIT = 1 << 22 };

static struct uf_list *list_of(const struct uf_snapshot *snapshot, const struct uf_field *field)
{
	return (struct uf_list *)((char *)snapshot + field->offset);
}

/* Writing */

/* Takes 'json', which may be NULL. */
static bool print_json(FILE *out, const char *before, cJSON *json)
{
	char *text = json ? cJSON_PrintUnformatted(json) : NULL;
	bool printed = text && fprintf(out, "%s%s", before, text) >= 0;

	cJSON_free(text);
	cJSON_Delete(json);
	return printed;
}

static bool print_field(FILE *out, const struct uf_snapshot *snapshot, const struct uf_field *field)
{
	bool ok = fprintf(out, ",\n  \"%s\": ", field->name) >= 0;

	if (field->type != UF_FIELD_LIST) {
		struct uf_schema alone = { .fields = (struct uf_field[]){ *field, { 0 } } };
		cJSON *json = uf_encode(&alone, snapshot, UF_ENCODE_PLAIN);

		ok &= print_json(out, "", cJSON_DetachItemFromObject(json, field->name));
		cJSON_Delete(json);
		return ok;
	}

	const struct uf_list *list = list_of(snapshot, field);

	for (size_t i = 0; ok && i < list->n; i++)
		ok = print_json(out, i ? ",\n    " : "[\n    ",
				uf_encode(field->schema,
					  (char *)list->items + i * field->schema->size,
					  UF_ENCODE_PLAIN));
	return ok && fputs(list->n ? "\n  ]" : "[]", out) >= 0;
}

char *uf_snapshot_text(const struct uf_snapshot *snapshot)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;

	bool ok = fprintf(out, "{\n  \"" VERSION_KEY "\": %d", UF_SNAPSHOT_VERSION) >= 0;

	for (const struct uf_field *field = uf_snapshot_schema.fields; ok && field->name; field++)
		if (field->always || !uf_field_is_empty(field, snapshot))
			ok = print_field(out, snapshot, field);
	ok = ok && fputs("\n}\n", out) >= 0;
	if (!fclose(out) && ok)
		return text;
	free(text);
	return NULL;
}

/* Reading */

struct reader {
	struct uf_arena *arena;
	const char *text, *at, *end;
	struct uf_snapshot *snapshot;
	struct uf_strings keys; /* Those of the schema that were met. */
	double version;
	/* The first thing that is JSON and makes no sense. In a newer format it might. */
	const char *oddity_at;
	struct uf_error oddity;
	struct uf_error *err;
};

#define note_oddity(reader, ...)                                      \
	do {                                                          \
		if (!(reader)->oddity_at) {                           \
			(reader)->oddity_at = (reader)->at;           \
			uf_error_set(&(reader)->oddity, __VA_ARGS__); \
		}                                                     \
	} while (0)

static bool take(struct reader *reader, char sign)
{
	reader->at += strspn(reader->at, WHITE_SPACE);
	if (*reader->at != sign)
		return false;
	reader->at++;
	return true;
}

static size_t count_of(const char *text, const char *end, char sign)
{
	size_t count = 0;

	for (; text < end; text++)
		count += *text == sign;
	return count;
}

static int refuse_syntax(const struct reader *reader)
{
	bool open =
		count_of(reader->text, reader->end, '{') > count_of(reader->text, reader->end, '}');

	return uf_fail(reader->err, -EINVAL, "%s",
		       open ? "the snapshot is cut short" : "this is not valid JSON");
}

static int take_value(struct reader *reader, cJSON **json)
{
	const char *start = reader->at;
	size_t length = MIN(reader->end - start, ITEM_SIZE_LIMIT);

	*json = cJSON_ParseWithLengthOpts(start, length, &reader->at, false);
	if (*json)
		return 0;
	if (reader->at + 1 >= start + ITEM_SIZE_LIMIT)
		return uf_fail(reader->err, -E2BIG, "an item is larger than the limit of %d MiB",
			       ITEM_SIZE_LIMIT >> 20);
	return refuse_syntax(reader);
}

static bool has_time(struct uf_arena *arena, const struct uf_field *field, const cJSON *json)
{
	const struct uf_field alone[] = { { .name = field->name, .type = field->type }, { 0 } };
	int64_t ms = 0;

	uf_decode(arena, &(struct uf_schema){ sizeof(ms), alone }, json, &ms);
	return ms;
}

/* Decoding takes what it does not know as absent: a link with no state would be down, and a
 * maintenance would have no end. */
static void check_words(struct reader *reader, const struct uf_schema *schema, const cJSON *json)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		bool timed = field->type == UF_FIELD_TIME && !field->always;
		const cJSON *item,
			*value = field->schema || field->words || timed
					 ? cJSON_GetObjectItemCaseSensitive(json, field->name)
					 : NULL;
		const char *const *word = field->words;

		if (!value || cJSON_IsNull(value))
			continue;
		if (timed && !has_time(reader->arena, field, json))
			note_oddity(reader, "%s is not a time such as 2030-01-31T18:00:00Z",
				    field->name);
		if (field->schema && field->type == UF_FIELD_OBJECT)
			check_words(reader, field->schema, value);
		if (field->schema && field->type == UF_FIELD_LIST)
			cJSON_ArrayForEach (item, value)
				check_words(reader, field->schema, item);
		while (word && *word &&
		       !(cJSON_IsString(value) && uf_same(*word, value->valuestring)))
			word++;
		if (word && !*word)
			note_oddity(reader, "this release knows no %s '%.40s'", field->name,
				    uf_or(cJSON_GetStringValue(value), "?"));
	}
}

static bool is_resource(const struct uf_field *field)
{
	return field->schema->fields[0].schema == &uf_meta_schema;
}

static int add_item(struct reader *reader, const struct uf_field *field, const cJSON *json)
{
	struct uf_list *list = list_of(reader->snapshot, field);

	if (list->n == ITEM_LIMIT)
		return uf_fail(reader->err, -E2BIG, "%s has more than the limit of %d items",
			       field->name, ITEM_LIMIT);

	struct uf_meta *item = uf_list_push(reader->arena, list, field->schema->size);

	if (!item)
		return uf_no_memory(reader->err);
	uf_decode(reader->arena, field->schema, json, item);
	check_words(reader, field->schema, json);
	if (!cJSON_IsObject(json))
		note_oddity(reader, "%s: item %zu is not an object", field->name, list->n);
	else if (is_resource(field) && !(item->name && uf_is_object_name(item->name)))
		note_oddity(reader, "%s: item %zu has no valid metadata.name", field->name,
			    list->n);
	return 0;
}

/* 'field' is NULL for a list of a later release. */
static int take_items(struct reader *reader, const struct uf_field *field)
{
	if (take(reader, ']'))
		return 0;
	do {
		cJSON *json;
		int rc = take_value(reader, &json);

		if (!rc && field)
			rc = add_item(reader, field, json);
		cJSON_Delete(json);
		if (rc < 0)
			return rc;
	} while (take(reader, ','));
	return take(reader, ']') ? 0 : refuse_syntax(reader);
}

static int take_member(struct reader *reader, const char *key)
{
	const struct uf_field *field = uf_snapshot_schema.fields;
	cJSON *value, *object;

	while (field->name && !uf_same(field->name, key))
		field++;
	if (field->name && uf_strings_have(reader->keys, field->name))
		note_oddity(reader, "%s is there twice", key);
	else
		uf_strings_add(reader->arena, &reader->keys, field->name);
	if ((!field->name || field->type == UF_FIELD_LIST) && take(reader, '['))
		return take_items(reader, field->name ? field : NULL);
	if (field->type == UF_FIELD_LIST)
		note_oddity(reader, "%s is not a list", key);

	int rc = take_value(reader, &value);

	if (rc < 0)
		return rc;
	if (uf_same(key, VERSION_KEY) && cJSON_IsNumber(value))
		reader->version = value->valuedouble;
	object = cJSON_CreateObject();
	if (uf_json_add(object, key, value))
		uf_decode(reader->arena, &uf_snapshot_schema, object, reader->snapshot);
	else
		rc = uf_no_memory(reader->err);
	cJSON_Delete(object);
	return rc;
}

static int take_members(struct reader *reader)
{
	do {
		cJSON *key;
		int rc = take_value(reader, &key);

		if (!rc)
			rc = cJSON_IsString(key) && take(reader, ':')
				     ? take_member(reader, key->valuestring)
				     : refuse_syntax(reader);
		cJSON_Delete(key);
		if (rc < 0)
			return rc;
	} while (take(reader, ','));
	if (!take(reader, '}'))
		return refuse_syntax(reader);
	return take(reader, '\0')
		       ? 0
		       : uf_fail(reader->err, -EINVAL,
				 "more follows the snapshot: keep each in a file of its own");
}

static int put_in_order(struct reader *reader)
{
	for (const struct uf_field *field = uf_snapshot_schema.fields; field->name; field++) {
		if (field->always && !uf_strings_have(reader->keys, field->name))
			return uf_fail(reader->err, -EINVAL, "the snapshot has no %s", field->name);
		if (field->type != UF_FIELD_LIST || !is_resource(field))
			continue;

		const struct uf_list *list = list_of(reader->snapshot, field);
		size_t size = field->schema->size;

		uf_list_sort(list->items, list->n, size, uf_meta_compare);
		for (size_t i = 1; i < list->n; i++) {
			const struct uf_meta *meta = (void *)((char *)list->items + i * size);

			if (!uf_meta_compare((const char *)meta - size, meta))
				return uf_fail(reader->err, -EINVAL, "%s has two items named %s",
					       field->name, meta->name);
		}
	}
	uf_details_sort(&reader->snapshot->details);
	return 0;
}

bool uf_is_snapshot(const char *text)
{
	return text[strspn(text, WHITE_SPACE)] == '{' && strstr(text, "\"" VERSION_KEY "\"");
}

int uf_snapshot_parse(struct uf_arena *arena, const char *name, const char *text,
		      struct uf_snapshot *snapshot, struct uf_error *err)
{
	struct reader reader = { arena, text, text, text + strlen(text), snapshot, .err = err };

	*snapshot = (struct uf_snapshot){ 0 };
	if (!uf_is_snapshot(text) || !take(&reader, '{'))
		return uf_fail(err, -EINVAL,
			       "%s: this is no snapshot: 'unifabric snapshot' takes one", name);
	if (count_of(text, reader.end, '{') > OBJECT_LIMIT)
		return uf_fail(err, -E2BIG,
			       "%s: the snapshot has more than the limit of %d objects", name,
			       OBJECT_LIMIT);

	int rc = take_members(&reader);

	if (arena->failed)
		return uf_fail(err, -ENOMEM, "%s: out of memory", name);
	if (reader.version > UF_SNAPSHOT_VERSION)
		return uf_fail(err, -EPROTONOSUPPORT,
			       "%s: the snapshot has " VERSION_KEY " %g, and this release reads up "
			       "to %d: open it with a newer Unifabric",
			       name, reader.version, UF_SNAPSHOT_VERSION);
	if (!rc && reader.version != UF_SNAPSHOT_VERSION)
		return uf_fail(err, -EINVAL, "%s: " VERSION_KEY " is not a number from 1 up", name);
	if (!rc && reader.oddity_at) {
		rc = uf_fail(err, -EINVAL, "%s", reader.oddity.text);
		reader.at = reader.oddity_at;
	}
	if (rc < 0)
		return uf_wrap(err, rc, "%s:%zu", name, 1 + count_of(text, reader.at, '\n'));
	rc = put_in_order(&reader);
	return rc < 0 ? uf_wrap(err, rc, "%s", name) : 0;
}

int uf_snapshot_load(struct uf_arena *arena, const char *path, struct uf_snapshot *snapshot,
		     struct uf_error *err)
{
	char *text;
	int rc = uf_file_read(path, UF_SNAPSHOT_SIZE_LIMIT, &text, err);

	rc = rc ?: uf_snapshot_parse(arena, uf_file_name(path), text, snapshot, err);
	free(text);
	return rc;
}
