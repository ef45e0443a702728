/* The words of a scan's lines. Each uf_take function skips blanks, ignores letter case, and moves
 * '*at' past what it read. If it returns false, '*at' is as it was. */
#pragma once

#include <ctype.h>
#include <string.h>

#include "common/base/util.h"

static inline bool uf_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool uf_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char *uf_skip_blanks(char *at)
{
	while (uf_is_blank(*at))
		at++;
	return at;
}

/* 'word' is in lower case. Unrolled for a constant word, this is one comparison for each letter. */
static inline bool uf_take(char **at, const char *word)
{
	char *next = uf_skip_blanks(*at);
	size_t length = strlen(word);

#pragma GCC unroll 16
	for (size_t i = 0; i < length; i++) {
		char case_bit = word[i] >= 'a' && word[i] <= 'z' ? 'a' - 'A' : 0;

		if ((next[i] | case_bit) != word[i])
			return false;
	}
	*at = next + length;
	return true;
}

/* Reads a decimal number of at most 'largest'. */
static inline bool uf_take_number(char **at, uint16_t largest, unsigned *number)
{
	char *next = uf_skip_blanks(*at);
	unsigned value = 0;

	if (!uf_is_digit(*next))
		return false;
	for (; uf_is_digit(*next); next++) {
		value = value * 10 + (*next - '0');
		if (value > largest)
			return false;
	}
	*number = value;
	*at = next;
	return true;
}

/* Reads 1 to 16 hex digits, after an optional 0x. */
static inline bool uf_take_hex(char **at, uint64_t *number)
{
	/* 1 more than each digit's value. */
	static const uint8_t digits[UINT8_MAX + 1] = {
		['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
		['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
		['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
		['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
	};
	char *start = uf_skip_blanks(*at);
	uint64_t value = 0;
	size_t n;

	uf_take(&start, "0x");
#pragma GCC unroll 16
	for (n = 0; n < 16; n++) {
		uint64_t digit = digits[(uint8_t)start[n]];

		if (!digit)
			break;
		value = value * 16 + digit - 1;
	}
	if (!n || digits[(uint8_t)start[n]])
		return false;
	*number = value;
	*at = start + n;
	return true;
}
