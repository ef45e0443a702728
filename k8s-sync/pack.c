#include "k8s-sync/pack.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/map.h"
#include "common/model/resources.h"

/* The object is walked twice in the same way: with no block to measure it, and then to copy it. */
struct packer {
	char *block;
	size_t used;
	struct known {
		const char *text;
		const char *copy;
	} known[128]; /* By hash. A later string takes the place of an earlier. */
};

static void *put(struct packer *packer, const void *bytes, size_t size)
{
	void *copy = packer->block ? memcpy(packer->block + packer->used, bytes, size) : NULL;

	packer->used += size;
	return copy;
}

static void pack_string(struct packer *packer, const char *text, const char **to)
{
	if (!text)
		return;

	size_t length = strlen(text);
	unsigned hash;

	HASH_FNV(text, length, hash);

	struct known *known = &packer->known[hash % UF_COUNT(packer->known)];

	if (!known->text || strcmp(known->text, text) != 0)
		*known = (struct known){ text, put(packer, text, length + 1) };
	if (to)
		*to = known->copy;
}

/* 'to' has the bytes of 'from' already, or is NULL while measuring. */
static void pack_members(struct packer *packer, const struct uf_schema *schema, const char *from,
			 char *to);

static void pack_list(struct packer *packer, const struct uf_field *field,
		      const struct uf_list *from, struct uf_list *to)
{
	bool of_structs = field->type == UF_FIELD_LIST;
	size_t step = of_structs ? field->schema->size : sizeof(const char *);
	size_t size = from->n * (field->type == UF_FIELD_PAIRS ? sizeof(struct uf_pair) : step);
	const char *items = from->items;

	packer->used = roundup(packer->used, sizeof(uint64_t));

	char *copy = size ? put(packer, items, size) : NULL;

	if (to)
		*to = (struct uf_list){ .items = copy, .n = from->n };
	for (size_t at = 0; at < size; at += step) {
		void *place = copy ? copy + at : NULL;

		if (of_structs)
			pack_members(packer, field->schema, items + at, place);
		else
			pack_string(packer, *(const char *const *)(items + at), place);
	}
}

static void pack_members(struct packer *packer, const struct uf_schema *schema, const char *from,
			 char *to)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		const void *value = from + field->offset;
		void *place = to ? to + field->offset : NULL;

		switch (field->type) {
		case UF_FIELD_STRING:
			pack_string(packer, *(const char *const *)value, place);
			break;
		case UF_FIELD_OBJECT:
			pack_members(packer, field->schema, value, place);
			break;
		case UF_FIELD_STRINGS:
		case UF_FIELD_PAIRS:
		case UF_FIELD_LIST:
			pack_list(packer, field, value, place);
			break;
		default:
			break;
		}
	}
}

/* Returns the size of the block. */
static size_t pack(char *block, const struct uf_schema *schema, const void *object, size_t head)
{
	struct packer packer = { .block = block, .used = head };

	pack_members(&packer, schema, object, put(&packer, object, schema->size));
	return packer.used;
}

void *uf_pack(const struct uf_schema *schema, const void *object, size_t head)
{
	char *block = malloc(pack(NULL, schema, object, head));

	if (block)
		pack(block, schema, object, head);
	return block;
}
