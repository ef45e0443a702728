#include "lldpd-hook/gnmi/flatten.h"

#include <cJSON.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "lldpd-hook/gnmi/gnmi.pb-c.h"

/* Two bytes on the wire can take fifty in memory, in both protobuf-c and cJSON. */
enum { UNPACKED_LIMIT = 16 << 20, JSON_VALUE_LIMIT = 100000 };

struct walk {
	struct uf_arena arena;
	size_t unpacked;
	struct uf_gnmi_leaf leaf;
	struct uf_leaf_reader reader;
	struct uf_error *err;
};

static void *allocate(void *context, size_t size)
{
	struct walk *walk = context;

	walk->unpacked += size;
	return walk->unpacked > UNPACKED_LIMIT ? NULL : uf_alloc_raw(&walk->arena, size, 1);
}

static void keep(void *context UF_UNUSED, void *memory UF_UNUSED)
{
}

/* A port's name may have a colon too, as a channel of et-0/0/1:2 has. */
static const char *without_module(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon && isalpha((unsigned char)colon[1]) ? colon + 1 : name;
}

static int descend(struct walk *walk, const char *step)
{
	if (walk->leaf.depth == UF_DEPTH_LIMIT)
		return uf_fail(walk->err, -EFBIG, "a path is deeper than the limit of %d levels",
			       UF_DEPTH_LIMIT);
	walk->leaf.steps[walk->leaf.depth++] = step;
	return 0;
}

static int emit(struct walk *walk, const char *value)
{
	walk->leaf.value = value;
	return walk->reader.read(walk->reader.context, &walk->leaf, walk->err);
}

static int emit_empty(struct walk *walk)
{
	walk->leaf.empty = true;

	int rc = emit(walk, NULL);

	walk->leaf.empty = false;
	return rc;
}

static int UF_PRINTF(2, 3) emit_number(struct walk *walk, const char *format, ...)
{
	char text[40];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	int rc = emit(walk, text);

	walk->leaf.value = NULL;
	return rc;
}

/* Every list that a dialect reads has one of these keys. */
static const char *key_of(const cJSON *entry)
{
	static const char *const keys[] = { "name",	    "id",	"index",
					    "interface-id", "priority", "slot" };
	const char *key = NULL;

	for (size_t i = 0; !key && i < UF_COUNT(keys); i++)
		key = uf_json_string(entry, keys[i]);
	return key;
}

static int walk_json(struct walk *walk, const cJSON *json)
{
	size_t depth = walk->leaf.depth;
	const cJSON *item;

	if (cJSON_IsString(json))
		return emit(walk, json->valuestring);
	if (cJSON_IsBool(json))
		return emit(walk, cJSON_IsTrue(json) ? "true" : "false");
	if (cJSON_IsObject(json) && !json->child)
		return emit_empty(walk);
	cJSON_ArrayForEach (item, json) {
		const char *step =
			cJSON_IsObject(json) ? without_module(item->string) : key_of(item);
		int rc = step ? descend(walk, step) ?: walk_json(walk, item) : 0;

		if (rc < 0)
			return rc;
		walk->leaf.depth = depth;
	}
	return 0;
}

/* Some switches put a value inside an object that repeats the last step of its path. */
static const cJSON *unwrap(const struct uf_gnmi_leaf *leaf, const cJSON *json)
{
	const cJSON *only =
		cJSON_IsObject(json) && json->child && !json->child->next ? json->child : NULL;

	return only && leaf->depth &&
			       uf_same(without_module(only->string), leaf->steps[leaf->depth - 1])
		       ? only
		       : json;
}

/* cJSON would round a counter to a double, so it gets each number as a string. Returns the length
 * of the result, and writes it unless 'quoted' is NULL. */
static size_t quote_numbers(ProtobufCBinaryData text, char *quoted)
{
	bool in_string = false, escaped = false, in_number = false;
	size_t length = 0;

	for (size_t i = 0; i <= text.len; i++) {
		char c = i < text.len ? text.data[i] : ' ';
		bool numeric = !in_string && (isdigit((unsigned char)c) || c == '-' ||
					      (in_number && c && strchr(".eE+", c)));

		if (numeric != in_number && quoted)
			quoted[length] = '"';
		length += numeric != in_number;
		if (quoted)
			quoted[length] = c;
		length++;
		in_number = numeric;
		in_string ^= c == '"' && !escaped;
		escaped = in_string && c == '\\' && !escaped;
	}
	return length;
}

static int read_json(struct walk *walk, ProtobufCBinaryData text)
{
	size_t values = 0;

	for (size_t i = 0; i < text.len; i++)
		values += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
	if (values > JSON_VALUE_LIMIT)
		return uf_fail(walk->err, -EFBIG,
			       "a value has more than the limit of 100,000 parts");

	char *quoted = malloc(quote_numbers(text, NULL));

	if (!quoted)
		return uf_no_memory(walk->err);

	cJSON *json = cJSON_ParseWithLength(quoted, quote_numbers(text, quoted));

	free(quoted);

	int rc = json ? walk_json(walk, unwrap(&walk->leaf, json))
		      : uf_fail(walk->err, -EBADMSG, "a value is not JSON");

	cJSON_Delete(json);
	return rc;
}

static int read_value(struct walk *walk, const Gnmi__TypedValue *value)
{
	switch (value ? value->value_case : GNMI__TYPED_VALUE__VALUE__NOT_SET) {
	case GNMI__TYPED_VALUE__VALUE_STRING_VAL:
		return emit(walk, value->string_val);
	case GNMI__TYPED_VALUE__VALUE_ASCII_VAL:
		return emit(walk, value->ascii_val);
	case GNMI__TYPED_VALUE__VALUE_INT_VAL:
		return emit_number(walk, "%" PRId64, value->int_val);
	case GNMI__TYPED_VALUE__VALUE_UINT_VAL:
		return emit_number(walk, "%" PRIu64, value->uint_val);
	case GNMI__TYPED_VALUE__VALUE_BOOL_VAL:
		return emit(walk, value->bool_val ? "true" : "false");
	/* With an exponent, none of these three can pass for a count. */
	case GNMI__TYPED_VALUE__VALUE_FLOAT_VAL:
		return emit_number(walk, "%e", value->float_val);
	case GNMI__TYPED_VALUE__VALUE_DOUBLE_VAL:
		return emit_number(walk, "%e", value->double_val);
	case GNMI__TYPED_VALUE__VALUE_DECIMAL_VAL:
		return emit_number(walk, "%" PRId64 "e-%" PRIu32, value->decimal_val->digits,
				   value->decimal_val->precision);
	case GNMI__TYPED_VALUE__VALUE_JSON_VAL:
		return read_json(walk, value->json_val);
	case GNMI__TYPED_VALUE__VALUE_JSON_IETF_VAL:
		return read_json(walk, value->json_ietf_val);
	default:
		return 0;
	}
}

static int follow(struct walk *walk, const Gnmi__Path *path)
{
	int rc = 0;

	for (size_t i = 0; !rc && path && i < path->n_elem; i++) {
		const Gnmi__PathElem *elem = path->elem[i];

		rc = descend(walk, without_module(elem->name));
		if (!rc && elem->n_key && !uf_same(elem->key[0]->value, "*"))
			rc = descend(walk, elem->key[0]->value);
	}
	return rc;
}

/* Deletes come first, as the specification demands. */
static int read_notification(struct walk *walk, const Gnmi__Notification *news)
{
	walk->leaf.depth = 0;

	int rc = follow(walk, news->prefix);
	size_t depth = walk->leaf.depth;

	for (size_t i = 0; !rc && i < news->n_deleted; i++, walk->leaf.depth = depth)
		rc = follow(walk, news->deleted[i]) ?: emit(walk, NULL);
	for (size_t i = 0; !rc && i < news->n_update; i++, walk->leaf.depth = depth)
		rc = follow(walk, news->update[i]->path) ?: read_value(walk, news->update[i]->val);
	return rc;
}

static int explain_unpacking(const struct walk *walk)
{
	if (walk->arena.failed)
		return uf_no_memory(walk->err);
	if (walk->unpacked > UNPACKED_LIMIT)
		return uf_fail(walk->err, -EFBIG,
			       "a message unpacks to more than the limit of 16 MiB");
	return uf_fail(walk->err, -EBADMSG, "a message is not gNMI");
}

int uf_flatten(const uint8_t *message, size_t size, bool is_get, struct uf_leaf_reader reader,
	       bool *synced, struct uf_error *err)
{
	struct walk walk = { .reader = reader, .err = err };
	ProtobufCAllocator allocator = { allocate, keep, &walk };
	const Gnmi__GetResponse *got =
		is_get ? gnmi__get_response__unpack(&allocator, size, message) : NULL;
	const Gnmi__SubscribeResponse *told =
		is_get ? NULL : gnmi__subscribe_response__unpack(&allocator, size, message);
	int rc = got || told ? 0 : explain_unpacking(&walk);

	for (size_t i = 0; !rc && got && i < got->n_notification; i++)
		rc = read_notification(&walk, got->notification[i]);
	if (told && told->update)
		rc = read_notification(&walk, told->update);
	*synced |= !rc && (got || (told && told->sync_response));
	uf_arena_free(&walk.arena);
	return rc;
}
