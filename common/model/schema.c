#include "common/model/schema.h"

#include <string.h>

#include "common/base/text.h"
#include "common/model/resources.h"

static const struct uf_field string_fields[] = { { .name = "", .type = UF_FIELD_STRING }, { 0 } };
static const struct uf_field pair_fields[] = {
	{ .name = "key", .offset = offsetof(struct uf_pair, key), .type = UF_FIELD_STRING },
	{ .name = "value", .offset = offsetof(struct uf_pair, value), .type = UF_FIELD_STRING },
	{ 0 },
};

/* Describes the items of any of the three kinds of list. */
static struct uf_schema item_schema(const struct uf_field *field)
{
	if (field->type == UF_FIELD_STRINGS)
		return (struct uf_schema){ sizeof(const char *), string_fields };
	if (field->type == UF_FIELD_PAIRS)
		return (struct uf_schema){ sizeof(struct uf_pair), pair_fields };
	return *field->schema;
}

static bool lists_equal(struct uf_schema schema, const struct uf_list *a, const struct uf_list *b)
{
	if (a->n != b->n)
		return false;
	for (size_t at = 0; at < a->n * schema.size; at += schema.size)
		if (!uf_equal(&schema, (char *)a->items + at, (char *)b->items + at))
			return false;
	return true;
}

static bool values_equal(const struct uf_field *field, const void *a, const void *b)
{
	switch (field->type) {
	case UF_FIELD_STRING:
		return uf_same(*(const char *const *)a, *(const char *const *)b);
	case UF_FIELD_BOOL:
		return *(const bool *)a == *(const bool *)b;
	case UF_FIELD_INT:
	case UF_FIELD_PRECISE_TIME:
		return *(const int64_t *)a == *(const int64_t *)b;
	case UF_FIELD_TIME:
		return *(const int64_t *)a / 1000 == *(const int64_t *)b / 1000;
	case UF_FIELD_ENUM:
		return *(const unsigned *)a == *(const unsigned *)b;
	case UF_FIELD_OBJECT:
		return uf_equal(field->schema, a, b);
	default:
		return lists_equal(item_schema(field), a, b);
	}
}

bool uf_equal(const struct uf_schema *schema, const void *a, const void *b)
{
	for (const struct uf_field *field = schema->fields; field->name; field++)
		if (!values_equal(field, (const char *)a + field->offset,
				  (const char *)b + field->offset))
			return false;
	return true;
}

bool uf_field_is_empty(const struct uf_field *field, const void *object)
{
	static const union {
		const char *string;
		int64_t number;
		struct uf_list list;
	} nothing = { .list = { 0 } };
	const void *value = (const char *)object + field->offset;

	if (field->type != UF_FIELD_OBJECT)
		return values_equal(field, value, &nothing);
	for (const struct uf_field *inner = field->schema->fields; inner->name; inner++)
		if (!uf_field_is_empty(inner, value))
			return false;
	return true;
}

static void adopt_list(struct uf_arena *arena, struct uf_schema schema, struct uf_list *list)
{
	char *items = list->n ? uf_alloc(arena, list->n, schema.size) : NULL;

	if (!items) {
		*list = (struct uf_list){ 0 };
		return;
	}
	list->items = memcpy(items, list->items, list->n * schema.size);
	list->room = list->n;
	for (size_t i = 0; i < list->n; i++)
		uf_adopt(arena, &schema, items + i * schema.size);
}

void uf_adopt(struct uf_arena *arena, const struct uf_schema *schema, void *object)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		void *value = (char *)object + field->offset;

		switch (field->type) {
		case UF_FIELD_STRING:
			*(const char **)value = uf_strdup(arena, *(const char **)value);
			break;
		case UF_FIELD_OBJECT:
			uf_adopt(arena, field->schema, value);
			break;
		case UF_FIELD_STRINGS:
		case UF_FIELD_PAIRS:
		case UF_FIELD_LIST:
			adopt_list(arena, item_schema(field), value);
			break;
		default:
			break;
		}
	}
}
