#include "contrib/cli/output/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "common/base/text.h"

#define EMPTY_CELL "-"

enum { GAP = 3 };

void uf_table_add(struct uf_table *table, const char *text)
{
	size_t length = text ? strlen(text) : 0;
	char *cell = uf_alloc(table->arena, length + 1, 1);

	if (cell && length)
		uf_text_clean_into(cell, length + 1, text, length);
	uf_strings_add(table->arena, &table->cells, cell);
}

void uf_table_add_number(struct uf_table *table, int64_t number)
{
	uf_strings_add(table->arena, &table->cells, uf_sprintf(table->arena, "%" PRId64, number));
}

void uf_table_add_nonzero(struct uf_table *table, int64_t number)
{
	if (number)
		uf_table_add_number(table, number);
	else
		uf_table_add(table, NULL);
}

void uf_table_add_end(struct uf_table *table, struct uf_end end)
{
	uf_table_add(table, uf_or(end.device, end.id));
	uf_table_add(table, end.port);
}

/* 'text' is valid UTF-8. */
static size_t display_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		int32_t code_point;

		text += utf8proc_iterate((const uint8_t *)text, -1, &code_point);
		width += utf8proc_charwidth(code_point);
	}
	return width;
}

/* Counts the titles as the first row. */
static const char *cell_at(const struct uf_table *table, size_t n_columns, size_t index)
{
	return index < n_columns ? table->columns[index].title
				 : table->cells.items[index - n_columns];
}

static void print_aligned(const struct uf_table *table, size_t n_columns, bool wide)
{
	size_t *widths = table->widths ?: UF_NEW(table->arena, size_t, n_columns);
	size_t n_cells = n_columns + table->cells.n, padding = 0;

	if (!widths)
		return;
	for (size_t i = 0; i < n_cells; i++) {
		size_t width = display_width(cell_at(table, n_columns, i));

		widths[i % n_columns] = MAX(widths[i % n_columns], width);
	}
	for (size_t i = table->continued ? n_columns : 0; i < n_cells; i++) {
		const char *text = uf_or(cell_at(table, n_columns, i), EMPTY_CELL);
		size_t column = i % n_columns;

		if (wide || !table->columns[column].wide) {
			printf("%*s%s", column ? (int)padding : 0, "", text);
			padding = widths[column] - display_width(text) + GAP;
		}
		if (column == n_columns - 1)
			putchar('\n');
	}
}

/* A spreadsheet runs a cell that starts with one of =+-@, unless an apostrophe comes first. Where
 * its separator is the semicolon, a cell starts after each of those too. */
static void print_csv_cell(const char *text)
{
	bool quoted = strpbrk(text, ",;\""), starting = true;

	if (quoted)
		putchar('"');
	for (; *text; text++) {
		if (starting && strchr("=+-@", *text))
			putchar('\'');
		if (*text == '"')
			putchar('"');
		putchar(*text);
		starting = *text == ';' || (starting && strchr(" \"", *text));
	}
	if (quoted)
		putchar('"');
}

/* 0 for one of the older columns. */
static size_t age_of(const struct uf_table *table, size_t column)
{
	for (size_t i = 0; table->newer && table->newer[i]; i++)
		if (uf_same(table->newer[i], table->columns[column].title))
			return i + 1;
	return 0;
}

static void print_csv(const struct uf_table *table, size_t n_columns)
{
	size_t *order = UF_NEW(table->arena, size_t, n_columns), placed = 0;

	if (!order)
		return;
	for (size_t age = 0; placed < n_columns; age++)
		for (size_t column = 0; column < n_columns; column++)
			if (age_of(table, column) == age)
				order[placed++] = column;
	for (size_t i = table->continued ? n_columns : 0; i < n_columns + table->cells.n; i++) {
		print_csv_cell(cell_at(table, n_columns, i - i % n_columns + order[i % n_columns]));
		putchar((i + 1) % n_columns ? ',' : '\n');
	}
}

void uf_table_print(const struct uf_table *table, enum uf_format format)
{
	size_t n_columns = 1;

	if (table->arena->failed)
		return;
	while (table->columns[n_columns].title)
		n_columns++;
	if (format == UF_CSV)
		print_csv(table, n_columns);
	else
		print_aligned(table, n_columns, format == UF_WIDE);
}
