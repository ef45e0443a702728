/* Rows of text, printed in aligned columns or as CSV. */
#pragma once

#include "contrib/cli/cli.h"

struct uf_column {
	const char *title;
	bool wide; /* Left out of the plain table. */
};

/* Set 'arena' and 'columns', then add cells row by row. */
struct uf_table {
	struct uf_arena *arena;
	const struct uf_column *columns; /* Ended by one with no title. */
	/* Optional, and ended by NULL. The titles of columns that are newer than those behind them.
	 * CSV has them last, in this order, so that the older ones keep their positions. */
	const char *const *newer;
	/* For a table that is printed in parts: optional widths, one for each column, that only
	 * grow, and whether the titles have been printed. */
	size_t *widths;
	bool continued;
	struct uf_strings cells;
};

/* Adds a cleaned copy of 'text', which may be NULL. */
void uf_table_add(struct uf_table *table, const char *text);
void uf_table_add_number(struct uf_table *table, int64_t number);
void uf_table_add_nonzero(struct uf_table *table, int64_t number); /* 0 gives an empty cell. */
void uf_table_add_end(struct uf_table *table, struct uf_end end);  /* Its device, and its port. */

/* 'format' is UF_TABLE, UF_WIDE or UF_CSV. Prints nothing if the arena has failed. */
void uf_table_print(const struct uf_table *table, enum uf_format format);
