/* Results for programs. */
#pragma once

#include <stdio.h>

#include "common/model/resources.h"
#include "contrib/cli/cli.h"

static inline bool uf_document_wanted(const struct uf_cli *cli)
{
	return cli->format == UF_JSON || cli->format == UF_YAML;
}

/* Leaves out a 'text' that is NULL. Returns false if memory ran out. */
static inline bool uf_document_add_text(cJSON *object, const char *key, const char *text)
{
	return !text || cJSON_AddStringToObject(object, key, text);
}

/* Returns false if memory ran out. */
bool uf_document_add_texts(cJSON *object, const char *key, struct uf_strings texts);

/* Returns an item as JSON for the caller to delete, or NULL if memory ran out. */
typedef cJSON *uf_item_encoder(const void *context, size_t index);

/* Prints {"KEY": [ITEM, ...]} as JSON or YAML, by 'cli->format'. It holds one item at a time, since
 * the JSON of a whole fabric can take a gigabyte. */
int uf_document_print(struct uf_cli *cli, const char *key, size_t n_items, uf_item_encoder *encode,
		      const void *context);

/* Prints a small document that is not a list, unless 'cli->arena' has failed, and deletes it. */
int uf_document_print_object(struct uf_cli *cli, cJSON *json);

/* Prints one object. Pairs with no value are left out. */
int uf_document_print_pairs(struct uf_cli *cli, struct uf_pairs pairs);

/* Returns false if memory ran out. A failure to write is left in 'out'. */
bool uf_yaml_print(FILE *out, const cJSON *json);

/* Adds {"device", "id", "port"}, unless the end is all zero. Returns false if memory ran out. */
bool uf_document_add_end(cJSON *json, const char *key, struct uf_end end);
