#include "contrib/cli/output/criteria.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

static int refuse_column(struct uf_arena *arena, const struct uf_column *columns, const char *name,
			 struct uf_error *err)
{
	struct uf_strings titles = { 0 };

	for (; columns->title; columns++)
		uf_strings_add(arena, &titles, columns->title);
	return uf_fail(err, -EINVAL, "there is no column '%.40s': choose %s", name,
		       uf_or(uf_lower(uf_strings_join(arena, titles, ", ")), "another"));
}

int uf_criteria_add(struct uf_arena *arena, struct uf_criteria *criteria,
		    const struct uf_column *columns, const char *text, struct uf_error *err)
{
	const char *sign = strchr(text, '=');

	if (!sign || sign == text)
		return uf_fail(err, -EINVAL, "expected COLUMN=VALUE or COLUMN!=VALUE, not '%.80s'",
			       text);

	struct uf_criterion criterion = {
		.negated = sign[-1] == '!',
		.patterns = uf_strings_split(arena, sign + 1 + (sign[1] == '='), ","),
	};
	char *name = uf_strndup(arena, text, sign - text - criterion.negated);

	if (arena->failed)
		return uf_no_memory(err);
	name = uf_trim(name);
	while (columns[criterion.column].title &&
	       strcasecmp(columns[criterion.column].title, name) != 0)
		criterion.column++;
	if (!columns[criterion.column].title)
		return refuse_column(arena, columns, name, err);
	if (!criterion.patterns.n)
		return uf_fail(err, -EINVAL, "'%.80s' has no value: an empty cell is '-'", text);
	UF_APPEND(arena, criteria, criterion);
	return arena->failed ? uf_no_memory(err) : 0;
}

static bool matches(struct uf_strings patterns, const char *cell)
{
	char value[UF_TEXT_LIMIT + 1];

	for (;;) {
		int length = (int)strcspn(cell, ",");

		snprintf(value, sizeof(value), "%.*s", length, cell);
		UF_EACH (pattern, patterns)
			if (!fnmatch(*pattern, uf_trim(value), FNM_CASEFOLD))
				return true;
		if (!cell[length])
			return false;
		cell += length + 1;
	}
}

bool uf_criteria_hold(struct uf_criteria criteria, const char *const *cells)
{
	UF_EACH (criterion, criteria)
		if (matches(criterion->patterns, uf_or(cells[criterion->column], "-")) ==
		    criterion->negated)
			return false;
	return true;
}
