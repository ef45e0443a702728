/* The kinds of value that settings have. An error quotes the text and says what is wanted. */
#pragma once

#include <regex.h>

#include "common/base/error.h"

/* true, yes or on, and false, no or off, in any letter case. */
int uf_parse_bool(const char *text, bool *value, struct uf_error *err);

/* Decimal digits alone. */
int uf_parse_number(const char *text, int64_t least, int64_t most, int64_t *value,
		    struct uf_error *err);

/* As Go writes them: 1m30s, 500ms, 1.5h or 0. At most ten years. */
int uf_parse_duration(const char *text, int64_t *ms, struct uf_error *err);

int uf_check_dns_label(const char *text, struct uf_error *err);
int uf_check_label_key(const char *text, struct uf_error *err);

/* Compiles a POSIX extended expression, in which \d, \w and \s work as they do in Perl. It refuses
 * what regcomp() would misread or take long over. After a success the caller calls regfree(). */
int uf_parse_regex(const char *text, regex_t *regex, struct uf_error *err);
