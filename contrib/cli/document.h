/* Results for programs. */
#pragma once

#include "contrib/cli/cli.h"

/* Returns an item as JSON for the caller to delete, or NULL if memory ran out. */
typedef cJSON *uf_item_encoder(const void *context, size_t index);

/* Prints {"KEY": [ITEM, ...]} as JSON or YAML, by 'cli->format'. It holds one item at a time, since
 * the JSON of a whole fabric can take a gigabyte. */
int uf_document_print(struct uf_cli *cli, const char *key, size_t n_items, uf_item_encoder *encode,
		      const void *context);
