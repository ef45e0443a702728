/* Small things done to strings. Throughout the project NULL is an absent string. */
#pragma once

#include "common/base/arena.h"

/* Both take NULL as equal to "". */
int uf_text_compare(const char *a, const char *b);
bool uf_same(const char *a, const char *b);

/* The order that people expect, where mlx5_2 comes before mlx5_10. Takes NULL as "". */
int uf_text_compare_natural(const char *a, const char *b);

/* Levenshtein's distance between the first 63 bytes of each, in which letter case is free. */
size_t uf_text_distance(const char *a, const char *b);

static inline const char *uf_or(const char *text, const char *otherwise)
{
	return text && *text ? text : otherwise;
}

/* Returns what follows 'prefix' in 'text', or NULL if it does not start so. */
static inline const char *uf_after(const char *text, const char *prefix)
{
	if (!text)
		return NULL;
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

/* Both work in place, on ASCII, and uf_lower() accepts NULL. */
char *uf_trim(char *text);
char *uf_lower(char *text);

/* Makes untrusted bytes safe for JSON, the API server's YAML parser and terminals. The result is
 * trimmed, valid UTF-8 of less than 'size' bytes. White space and controls become spaces; invalid
 * bytes, invisible formatting and noncharacters become '?'. Reading stops at a NUL. */
void uf_text_clean_into(char *clean, size_t size, const char *bytes, size_t n_bytes);

/* The same, cut to UF_TEXT_LIMIT bytes. Returns NULL when nothing is left, and when given NULL. */
enum { UF_TEXT_LIMIT = 255 };
char *uf_text_clean(struct uf_arena *arena, const char *bytes);

/* For longer text. The result has less than 'size' bytes, and may be empty. Takes NULL. */
char *uf_text_clean_long(struct uf_arena *arena, const char *bytes, size_t size);

/* Returns 'text' as one word of a POSIX shell, in quotes if it needs them. */
const char *uf_shell_word(struct uf_arena *arena, const char *text);

/* The first 64 bits of SHA-256. */
uint64_t uf_text_digest(const char *text);

/* A GUID is written as 0x and 16 lower-case hex digits. */
struct uf_guid_text {
	char text[19];
};
struct uf_guid_text uf_guid_text(uint64_t guid);

/* Reads 1 to 16 hex digits in either case, after an optional 0x, with or without the colons of
 * sysfs. Returns false for anything else, NULL included. */
bool uf_guid_parse(const char *text, uint64_t *guid);
