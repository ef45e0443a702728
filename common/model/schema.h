/* Tables that describe the model's structs, so that one piece of code can copy, compare, encode and
 * decode them all. Adding a field to a resource is one row in schemas.c and one in its CRD. */
#pragma once

#include "common/base/list.h"

enum uf_field_type {
	UF_FIELD_STRING,       /* const char * */
	UF_FIELD_BOOL,	       /* bool */
	UF_FIELD_INT,	       /* int64_t */
	UF_FIELD_TIME,	       /* int64_t, stored as whole seconds */
	UF_FIELD_PRECISE_TIME, /* int64_t, stored with six decimals */
	UF_FIELD_ENUM,	       /* An enum, stored as one of 'words' */
	UF_FIELD_STRINGS,      /* struct uf_strings */
	UF_FIELD_PAIRS,	       /* struct uf_pairs, stored as an object */
	UF_FIELD_OBJECT,       /* A struct of 'schema' */
	UF_FIELD_LIST,	       /* A UF_LIST of structs of 'schema' */
};

struct uf_field {
	/* Two object fields may share a name, and then share one JSON object. */
	const char *name;
	size_t offset;
	enum uf_field_type type;
	bool always; /* Written even when it is empty, zero or false. */
	const struct uf_schema *schema;
	const char *const *words; /* By value, from 0, and ended by NULL. */
};

struct uf_schema {
	size_t size;
	const struct uf_field *fields; /* Ended by one with no name. */
};

/* Takes NULL strings as equal to "". */
bool uf_equal(const struct uf_schema *schema, const void *a, const void *b);

/* Whether the field of 'object' is absent, with all that it holds. */
bool uf_field_is_empty(const struct uf_field *field, const void *object);

/* Replaces each string and list that 'object' points to with a copy in 'arena', so that it no
 * longer depends on its origin. If 'arena->failed' is set afterwards, parts are missing. */
void uf_adopt(struct uf_arena *arena, const struct uf_schema *schema, void *object);
