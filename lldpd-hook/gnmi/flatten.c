#include "lldpd-hook/gnmi/flatten.h"

#include <cJSON.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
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

static int emit_number(struct walk *walk, bool negative, uint64_t magnitude)
{
	char text[24];

	snprintf(text, sizeof(text), "%s%" PRIu64, negative ? "-" : "", magnitude);

	int rc = emit(walk, text);

	walk->leaf.value = NULL;
	return rc;
}

/* Every list that a dialect reads has one of these keys. */
static const char *key_of(const cJSON *entry)
{
	return uf_json_string(entry, "name") ?: uf_json_string(entry, "id");
}

static int walk_json(struct walk *walk, const cJSON *json)
{
	size_t depth = walk->leaf.depth;
	const cJSON *item;

	if (cJSON_IsString(json))
		return emit(walk, json->valuestring);
	/* Larger numbers travel as strings, since a double would round them. */
	if (cJSON_IsNumber(json) && json->valuedouble >= 0 && json->valuedouble <= UINT32_MAX)
		return emit_number(walk, false, (uint64_t)json->valuedouble);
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

static int read_json(struct walk *walk, ProtobufCBinaryData text)
{
	size_t values = 0;

	for (size_t i = 0; i < text.len; i++)
		values += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
	if (values > JSON_VALUE_LIMIT)
		return uf_fail(walk->err, -EFBIG,
			       "a value has more than the limit of 100,000 parts");

	cJSON *json = cJSON_ParseWithLength((const char *)text.data, text.len);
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
		return emit_number(walk, value->int_val < 0,
				   value->int_val < 0 ? -value->uint_val : value->uint_val);
	case GNMI__TYPED_VALUE__VALUE_UINT_VAL:
		return emit_number(walk, false, value->uint_val);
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
