#include <csv.h>
#include <string.h>

#include "common/base/text.h"
#include "common/plan/columns.h"
#include "common/plan/plan.h"

static const char separators[] = ",;\t";

struct reader {
	struct uf_arena *arena;
	struct uf_plan *plan;
	struct uf_error *err;
	int rc;

	size_t line, row_line; /* The one that is being read, and the one where its row began. */
	size_t n_cells;
	const char *cells[UF_PLAN_COLUMN_LIMIT];
	char texts[UF_PLAN_COLUMN_LIMIT][UF_TEXT_LIMIT + 1];

	size_t header_line; /* 0 until there is one. */
	struct uf_plan_columns columns;
	size_t near_line; /* Of the last row that was almost a header, with any separator. */
	struct uf_error near;
};

static void take_cell(void *bytes, size_t size, void *context)
{
	struct reader *reader = context;

	if (reader->n_cells == UF_PLAN_COLUMN_LIMIT)
		return;

	char *text = reader->texts[reader->n_cells];

	uf_text_clean_into(text, sizeof(reader->texts[0]), size ? bytes : "", size);
	reader->cells[reader->n_cells++] = text;
}

/* Returns NULL for one that is empty, or that says so. */
static const char *cell(const struct reader *reader, enum uf_column_role role, int end)
{
	static const char *const blanks[] = { "", "-", "'-", "n/a", "\u2013", "\u2014" };
	size_t number = reader->columns.numbers[role][end];

	if (!number || number > reader->n_cells)
		return NULL;
	for (size_t i = 0; i < UF_COUNT(blanks); i++)
		if (!strcasecmp(reader->cells[number - 1], blanks[i]))
			return NULL;
	return reader->cells[number - 1];
}

static struct uf_end read_end(const struct reader *reader, int end)
{
	const char *id = uf_strdup(reader->arena, cell(reader, UF_COLUMN_ID, end));

	return (struct uf_end){ uf_strdup(reader->arena, cell(reader, UF_COLUMN_DEVICE, end)) ?: id,
				id, uf_strdup(reader->arena, cell(reader, UF_COLUMN_PORT, end)) };
}

/* A row with one end is a heading, a total or a spare port. */
static int take_cable(struct reader *reader)
{
	struct uf_planned_cable cable = {
		reader->row_line,
		uf_strdup(reader->arena, cell(reader, UF_COLUMN_FABRIC, 0)),
		{ read_end(reader, 0), read_end(reader, 1) },
		!strncasecmp(uf_or(cell(reader, UF_COLUMN_STATE, 0), ""), "down", strlen("down")),
	};

	for (int end = 0; end < 2 && !reader->arena->failed; end++)
		if (!cable.ends[end].device && cable.ends[end].port && cable.ends[!end].port)
			return uf_fail(reader->err, -EINVAL,
				       "port %.40s has no device in column %zu: name it in every "
				       "row, also where cells were merged",
				       cable.ends[end].port,
				       reader->columns.numbers[UF_COLUMN_DEVICE][end]);
	if (!cable.ends[0].device || !cable.ends[1].device)
		return 0;
	if (reader->plan->n == UF_PLAN_CABLE_LIMIT)
		return uf_fail(reader->err, -E2BIG, "the plan has more than the limit of %d cables",
			       UF_PLAN_CABLE_LIMIT);
	UF_APPEND(reader->arena, reader->plan, cable);
	return 0;
}

/* A header may come again, as where sheets were joined. */
static void take_row(int terminator UF_UNUSED, void *context)
{
	struct reader *reader = context;
	struct uf_error why;
	int rc = uf_plan_columns_read(reader->cells, reader->n_cells, &reader->columns, &why);

	if (!rc) {
		reader->header_line = reader->row_line;
	} else if (reader->header_line && !reader->rc) {
		reader->rc = take_cable(reader);
	} else if (rc == -EINVAL && !reader->header_line) {
		reader->near = why;
		reader->near_line = reader->row_line;
	}
	reader->n_cells = 0;
	if (!reader->rc)
		reader->row_line = reader->line + 1;
}

static size_t line_length(const char *text)
{
	size_t length = strcspn(text, "\r\n");

	return length + (uf_after(text + length, "\r\n") ? 2 : text[length] != '\0');
}

static int is_space(unsigned char c)
{
	return c == ' ';
}

/* Gives up on a separator that yields no header. */
static void read_with(struct reader *reader, const char *text, char separator)
{
	struct csv_parser parser;

	csv_init(&parser, CSV_REPALL_NL);
	csv_set_delim(&parser, separator);
	csv_set_space_func(&parser, is_space);
	reader->n_cells = 0;
	reader->row_line = 1;
	for (reader->line = 1; *text && !reader->rc; reader->line++) {
		size_t length = line_length(text);

		if (!reader->header_line && reader->line > UF_PLAN_TITLE_LIMIT + 1)
			break;
		if (csv_parse(&parser, text, length, take_cell, take_row, reader) < length)
			reader->rc = uf_no_memory(reader->err);
		text += length;
	}
	/* A quote within a cell is let pass, as in 19", but not one that swallows the rest. */
	csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
	if (!reader->rc && !*text && csv_fini(&parser, take_cell, take_row, reader) &&
	    reader->header_line)
		reader->rc = uf_fail(reader->err, -EINVAL, "a quote is never closed");
	csv_free(&parser);
}

int uf_plan_parse(struct uf_arena *arena, const char *name, const char *text, struct uf_plan *plan,
		  struct uf_error *err)
{
	struct reader *reader = UF_NEW(arena, struct reader, 1);

	if (strlen(text) > UF_PLAN_SIZE_LIMIT)
		return uf_fail(err, -EFBIG, "%s: the plan is larger than the limit of %d MiB", name,
			       UF_PLAN_SIZE_LIMIT >> 20);
	if (reader) {
		reader->arena = arena;
		reader->plan = plan;
		reader->err = err;
		for (size_t i = 0; separators[i] && !reader->header_line && !reader->rc; i++)
			read_with(reader, text, separators[i]);
	}
	if (!reader || arena->failed)
		return uf_fail(err, -ENOMEM, "%s: out of memory", name);
	if (reader->rc)
		return uf_wrap(err, reader->rc, "%s:%zu", name, reader->row_line);
	if (!reader->header_line && reader->near_line)
		return uf_fail(err, -EINVAL, "%s:%zu: %s", name, reader->near_line,
			       reader->near.text);
	if (!reader->header_line)
		return uf_fail(err, -EINVAL,
			       "%s: no header names the columns: a plan needs a row such as "
			       "DEVICE-A,PORT-A,DEVICE-B,PORT-B, parted by commas, semicolons or "
			       "tabs. Of a saved scan, 'links -o csv' makes one",
			       name);
	if (!plan->n)
		return uf_fail(err, -EINVAL, "%s:%zu: no row below the header has two devices",
			       name, reader->header_line);
	return 0;
}
