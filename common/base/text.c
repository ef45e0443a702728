#include "common/base/text.h"

#include <ctype.h>
#include <endian.h>
#include <sha2.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

int uf_text_compare(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

bool uf_same(const char *a, const char *b)
{
	return a == b || !uf_text_compare(a, b);
}

int uf_text_compare_natural(const char *a, const char *b)
{
	return strverscmp(a ? a : "", b ? b : "");
}

size_t uf_text_distance(const char *a, const char *b)
{
	size_t row[64], m = strnlen(a, UF_COUNT(row) - 1), n = strnlen(b, UF_COUNT(row) - 1);

	for (size_t j = 0; j <= n; j++)
		row[j] = j;
	for (size_t i = 0; i < m; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= n; j++) {
			size_t replaced = diagonal + !!strncasecmp(&a[i], &b[j - 1], 1);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[n];
}

char *uf_trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *uf_lower(char *text)
{
	for (char *c = text; c && *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

static int32_t harmless(int32_t code_point)
{
	if (code_point < 0 || (code_point & 0xfffe) == 0xfffe)
		return '?';
	switch (utf8proc_category(code_point)) {
	case UTF8PROC_CATEGORY_CC:
	case UTF8PROC_CATEGORY_ZL:
	case UTF8PROC_CATEGORY_ZP:
	case UTF8PROC_CATEGORY_ZS:
		return ' ';
	case UTF8PROC_CATEGORY_CF:
		return '?';
	default:
		return code_point;
	}
}

void uf_text_clean_into(char *clean, size_t size, const char *bytes, size_t n_bytes)
{
	const uint8_t *next = (const uint8_t *)bytes, *end = next + strnlen(bytes, n_bytes);
	size_t length = 0;

	while (next < end) {
		bool plain = (*next > ' ' && *next <= '~') || (*next == ' ' && length);

		if (plain && length + 1 < size) { /* Nearly all text. */
			clean[length++] = (char)*next++;
			continue;
		}

		uint8_t encoded[4];
		int32_t code_point;
		utf8proc_ssize_t used = utf8proc_iterate(next, end - next, &code_point);

		next += MAX(used, 1);
		code_point = harmless(code_point);
		if (code_point == ' ' && !length)
			continue;

		size_t n = utf8proc_encode_char(code_point, encoded);

		if (length + n >= size)
			break;
		memcpy(clean + length, encoded, n);
		length += n;
	}
	while (length && clean[length - 1] == ' ')
		length--;
	clean[length] = '\0';
}

char *uf_text_clean(struct uf_arena *arena, const char *bytes)
{
	char clean[UF_TEXT_LIMIT + 1];

	if (!bytes)
		return NULL;
	uf_text_clean_into(clean, sizeof(clean), bytes, strlen(bytes));
	return *clean ? uf_strdup(arena, clean) : NULL;
}

/* Cleaning never makes text longer. */
char *uf_text_clean_long(struct uf_arena *arena, const char *bytes, size_t size)
{
	if (!bytes)
		return NULL;

	size = MIN(size, strlen(bytes) + 1);
	char *clean = uf_alloc_raw(arena, size, 1);

	if (clean)
		uf_text_clean_into(clean, size, bytes, SIZE_MAX);
	return clean;
}

const char *uf_shell_word(struct uf_arena *arena, const char *text)
{
	size_t plain = 0;

	text = uf_or(text, "");
	while (isalnum((unsigned char)text[plain]) ||
	       (text[plain] && strchr("+,-./:@_", text[plain])))
		plain++;
	if (plain && !text[plain])
		return text;

	char *word = uf_alloc(arena, strlen(text) + 1, strlen("'\\''")), *end = word;

	if (!word)
		return "''";
	*end++ = '\'';
	for (; *text; text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
	*end = '\'';
	return word;
}

uint64_t uf_text_digest(const char *text)
{
	uint8_t digest[SHA256_DIGEST_LENGTH];
	uint64_t first;
	SHA2_CTX context;

	SHA256Init(&context);
	SHA256Update(&context, (const uint8_t *)text, strlen(text));
	SHA256Final(digest, &context);
	memcpy(&first, digest, sizeof(first));
	return be64toh(first);
}

struct uf_guid_text uf_guid_text(uint64_t guid)
{
	struct uf_guid_text result = { "0x" };

	for (size_t at = sizeof(result.text) - 2; at >= 2; at--, guid >>= 4)
		result.text[at] = "0123456789abcdef"[guid & 0xf];
	return result;
}

bool uf_guid_parse(const char *text, uint64_t *guid)
{
	uint64_t value = 0;
	int digits = 0;

	if (!text)
		return false;
	if (!strncasecmp(text, "0x", 2))
		text += 2;
	for (; *text; text++) {
		int c = tolower((unsigned char)*text);

		if (c == ':' && digits && digits % 4 == 0 && text[1])
			continue;
		if (!isxdigit(c) || ++digits > 16)
			return false;
		value = value << 4 | (uint64_t)(isdigit(c) ? c - '0' : c - 'a' + 10);
	}
	*guid = value;
	return digits > 0;
}
