/* Conditions on the cells of a table's rows, as in "speed=HDR,NDR" and "firmware!=28.*". */
#pragma once

#include "contrib/cli/output/table.h"

struct uf_criterion {
	size_t column;
	bool negated;
	struct uf_strings patterns; /* Globs, of which one must match. */
};
struct uf_criteria UF_LIST(struct uf_criterion);

/* Appends the criterion that 'text' spells. Returns 0 or a negative errno. */
int uf_criteria_add(struct uf_arena *arena, struct uf_criteria *criteria,
		    const struct uf_column *columns, const char *text, struct uf_error *err);

/* Whether a row meets all. Letter case is free, an empty cell is "-", and a cell that lists several
 * values with commas matches if one of them does. */
bool uf_criteria_hold(struct uf_criteria criteria, const char *const *cells);
