/* Between the model's structs and JSON, by their schemas. */
#pragma once

#include <cJSON.h>

#include "common/model/schema.h"

/* Fills the zeroed 'object' from 'json', with memory from 'arena'. What the schema does not know,
 * or is of another type, is skipped. Strings in objects and lists of strings are cleaned, since any
 * host may have written them. If 'arena->failed' is set afterwards, parts are missing. */
void uf_decode(struct uf_arena *arena, const struct uf_schema *schema, const cJSON *json,
	       void *object);

enum uf_encoding {
	UF_ENCODE_PLAIN, /* What is absent is left out. */
	UF_ENCODE_MERGE, /* What is absent is null, which a merge patch takes as "remove". */
};

/* Returns JSON for the caller to delete, or NULL if memory ran out. */
cJSON *uf_encode(const struct uf_schema *schema, const void *object, enum uf_encoding encoding);

/* Returns the member 'key' of 'json' if it is a string, and else NULL. */
const char *uf_json_string(const cJSON *json, const char *key);

/* Gives 'item' to 'object'. Either may be NULL after a failed allocation: the result is then false,
 * and 'item' is deleted. */
bool uf_json_add(cJSON *object, const char *key, cJSON *item);
