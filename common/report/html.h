/* Writes HTML in which nothing but a format is markup. A failure is left in the stream. */
#pragma once

#include <stdio.h>

#include "common/base/util.h"

/* As fprintf(), with %s, %zu, %.1f and %% alone. Each string is trimmed, cleaned and escaped, so it
 * may stand between tags or in an attribute in quotes, but not in a URL or a style. NULL is "". */
void uf_html(FILE *out, const char *format, ...) UF_PRINTF(2, 3);

/* A table's head has titles joined by '|'. One that starts with '#' is of a column of figures. */
void uf_html_table(FILE *out, const char *titles);

enum { UF_HTML_ROW_LIMIT = 500 };

/* Of 'rows', the caller wrote UF_HTML_ROW_LIMIT at most. The rest is left to 'command'. */
void uf_html_table_end(FILE *out, size_t rows, const char *command);
