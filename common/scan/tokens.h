/* The words of a scan's lines. Each uf_take function skips blanks, ignores letter case, and moves
 * '*at' past what it read. If it returns false, '*at' is as it was. */
#pragma once

#include <ctype.h>

#include "common/base/util.h"

static inline char *uf_skip_blanks(char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

/* 'word' is in lower case. */
static inline bool uf_take(char **at, const char *word)
{
	char *next = uf_skip_blanks(*at);

	for (; *word; word++, next++)
		if ((*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next) != *word)
			return false;
	*at = next;
	return true;
}

/* Reads a decimal number of at most 'largest'. */
static inline bool uf_take_number(char **at, uint16_t largest, unsigned *number)
{
	char *next = uf_skip_blanks(*at);
	unsigned value = 0;

	if (!isdigit((unsigned char)*next))
		return false;
	for (; isdigit((unsigned char)*next); next++) {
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
	char *start = uf_skip_blanks(*at), *next;
	uint64_t value = 0;

	uf_take(&start, "0x");
	/* The low bits of a digit are its value, and those of a letter, which has bit 6, are 9
	 * less. */
	for (next = start; isxdigit((unsigned char)*next); next++)
		value = value << 4 | (uint64_t)((*next & 0xf) + 9 * (*next >> 6));
	if (next == start || next - start > 16)
		return false;
	*number = value;
	*at = next;
	return true;
}
