#include "k8s-sync/codec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/resources.h"

/* Longer than anything that we write. */
enum { STRING_LIMIT = 4096 };

const char *uf_json_string(const cJSON *json, const char *key)
{
	return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, key));
}

bool uf_json_add(cJSON *object, const char *key, cJSON *item)
{
	if (cJSON_AddItemToObject(object, key, item))
		return true;
	cJSON_Delete(item);
	return false;
}

static const char *decode_string(struct uf_arena *arena, const cJSON *json)
{
	char clean[STRING_LIMIT];

	if (!cJSON_IsString(json))
		return NULL;
	uf_text_clean_into(clean, sizeof(clean), json->valuestring, SIZE_MAX);
	return *clean ? uf_strdup(arena, clean) : NULL;
}

static int64_t decode_int(const cJSON *json)
{
	bool exact = cJSON_IsNumber(json) && json->valuedouble > -1e15 && json->valuedouble < 1e15;

	return exact ? (int64_t)json->valuedouble : 0;
}

static int64_t decode_time(const cJSON *json)
{
	int64_t ms;

	return uf_time_parse(cJSON_GetStringValue(json), &ms) ? ms : 0;
}

static unsigned decode_enum(const char *const *words, const cJSON *json)
{
	for (unsigned i = 0; words[i]; i++)
		if (uf_same(words[i], cJSON_GetStringValue(json)))
			return i;
	return 0;
}

static void decode_list(struct uf_arena *arena, const struct uf_field *field, const cJSON *json,
			struct uf_list *list)
{
	size_t size = field->type == UF_FIELD_LIST    ? field->schema->size
		      : field->type == UF_FIELD_PAIRS ? sizeof(struct uf_pair)
						      : sizeof(const char *);
	const cJSON *item;

	if (!(field->type == UF_FIELD_PAIRS ? cJSON_IsObject(json) : cJSON_IsArray(json)))
		return;
	list->items = uf_alloc(arena, cJSON_GetArraySize(json), size);
	if (!list->items)
		return;
	cJSON_ArrayForEach (item, json) {
		void *slot = (char *)list->items + list->n++ * size;

		if (field->type == UF_FIELD_LIST)
			uf_decode(arena, field->schema, item, slot);
		else if (field->type == UF_FIELD_STRINGS)
			*(const char **)slot = uf_or(decode_string(arena, item), "");
		else
			*(struct uf_pair *)slot =
				(struct uf_pair){ uf_strdup(arena, item->string),
						  uf_strdup(arena, cJSON_GetStringValue(item)) };
	}
}

void uf_decode(struct uf_arena *arena, const struct uf_schema *schema, const cJSON *json,
	       void *object)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, field->name);
		void *value = (char *)object + field->offset;

		if (!item)
			continue;
		switch (field->type) {
		case UF_FIELD_STRING:
			*(const char **)value = decode_string(arena, item);
			break;
		case UF_FIELD_BOOL:
			*(bool *)value = cJSON_IsTrue(item);
			break;
		case UF_FIELD_INT:
			*(int64_t *)value = decode_int(item);
			break;
		case UF_FIELD_TIME:
		case UF_FIELD_PRECISE_TIME:
			*(int64_t *)value = decode_time(item);
			break;
		case UF_FIELD_ENUM:
			*(unsigned *)value = decode_enum(field->words, item);
			break;
		case UF_FIELD_OBJECT:
			uf_decode(arena, field->schema, item, value);
			break;
		default:
			decode_list(arena, field, item, value);
		}
	}
}

static cJSON *encode_time(int64_t ms, bool precise)
{
	char text[64];

	if (precise) /* A Lease takes exactly six decimals. */
		snprintf(text, sizeof(text), "%s.%03d000Z", uf_time_text(ms).text,
			 (int)(ms % 1000));
	else
		snprintf(text, sizeof(text), "%sZ", uf_time_text(ms).text);
	return cJSON_CreateString(text);
}

static cJSON *unless_failed(cJSON *json, bool ok)
{
	if (ok)
		return json;
	cJSON_Delete(json);
	return NULL;
}

static cJSON *encode_pairs(const struct uf_pairs *pairs)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = true;

	UF_EACH (pair, *pairs)
		ok = ok && uf_json_add(json, pair->key,
				       pair->value ? cJSON_CreateString(pair->value)
						   : cJSON_CreateNull());
	return unless_failed(json, ok);
}

static cJSON *encode_list(const struct uf_field *field, const struct uf_list *list)
{
	cJSON *json = cJSON_CreateArray();
	bool ok = json;

	for (size_t i = 0; ok && i < list->n; i++) {
		cJSON *item;

		if (field->type == UF_FIELD_STRINGS)
			item = cJSON_CreateString(((const char **)list->items)[i]);
		else
			item = uf_encode(field->schema,
					 (char *)list->items + i * field->schema->size,
					 UF_ENCODE_PLAIN);
		ok = cJSON_AddItemToArray(json, item);
	}
	return unless_failed(json, ok);
}

static cJSON *encode_value(const struct uf_field *field, const void *value)
{
	switch (field->type) {
	case UF_FIELD_STRING:
		return cJSON_CreateString(uf_or(*(const char *const *)value, ""));
	case UF_FIELD_BOOL:
		return cJSON_CreateBool(*(const bool *)value);
	case UF_FIELD_INT:
		return cJSON_CreateNumber((double)*(const int64_t *)value);
	case UF_FIELD_TIME:
	case UF_FIELD_PRECISE_TIME:
		return encode_time(*(const int64_t *)value, field->type == UF_FIELD_PRECISE_TIME);
	case UF_FIELD_ENUM:
		return cJSON_CreateString(field->words[*(const unsigned *)value]);
	case UF_FIELD_PAIRS:
		return encode_pairs(value);
	default:
		return encode_list(field, value);
	}
}

static bool encode_into(cJSON *json, const struct uf_schema *schema, const void *object,
			enum uf_encoding encoding)
{
	bool ok = json;

	for (const struct uf_field *field = schema->fields; ok && field->name; field++) {
		const void *value = (const char *)object + field->offset;

		if (!field->always && uf_field_is_empty(field, object)) {
			ok = encoding == UF_ENCODE_PLAIN ||
			     cJSON_AddNullToObject(json, field->name);
		} else if (field->type == UF_FIELD_OBJECT) {
			cJSON *inner = cJSON_GetObjectItemCaseSensitive(json, field->name);

			ok = encode_into(inner ?: cJSON_AddObjectToObject(json, field->name),
					 field->schema, value, encoding);
		} else {
			ok = uf_json_add(json, field->name, encode_value(field, value));
		}
	}
	return ok;
}

cJSON *uf_encode(const struct uf_schema *schema, const void *object, enum uf_encoding encoding)
{
	cJSON *json = cJSON_CreateObject();

	return unless_failed(json, encode_into(json, schema, object, encoding));
}
