#include "contrib/cli/output/canvas.h"

#include <string.h>
#include <utf8proc.h>

#include "common/base/text.h"

enum { TEXT_LIMIT = 1024, NARROWEST = 9 };

struct line {
	struct uf_canvas *canvas;
	const char *text;
	size_t used, skip; /* Columns. Blanks are written only once something follows them. */
};

static const char *clean(struct uf_arena *arena, const char *text)
{
	return uf_text_clean_long(arena, text, TEXT_LIMIT) ?: "";
}

/* Returns how many bytes of the clean 'text' fit in 'room' columns, and sets what they take. */
static size_t fit(const char *text, size_t room, size_t *width)
{
	size_t length = 0;

	for (*width = 0; text[length];) {
		int32_t code_point;
		size_t n_bytes = utf8proc_iterate((const uint8_t *)text + length, -1, &code_point);

		if (*width + utf8proc_charwidth(code_point) > room)
			break;
		*width += utf8proc_charwidth(code_point);
		length += n_bytes;
	}
	return length;
}

static size_t width_of(const char *text)
{
	size_t width;

	fit(text, SIZE_MAX, &width);
	return width;
}

/* Names in one site often differ only in their end. */
static const char *shorten(struct uf_arena *arena, const char *text, size_t room)
{
	size_t whole = width_of(text), head_width, gone, cut;

	if (whole <= room)
		return text;

	size_t head = fit(text, (room - 1) / 2, &head_width);
	size_t excess = whole - (room - 1 - head_width);

	cut = fit(text, excess, &gone);
	if (gone < excess)
		cut = fit(text, excess + 1, &gone);
	return uf_sprintf(arena, "%.*s~%s", (int)head, text, text + cut) ?: "";
}

static void put(struct line *line, enum uf_style style, const char *text)
{
	static const char *const codes[] = {
		[UF_STYLE_TITLE] = "\033[1m", [UF_STYLE_ALERT] = "\033[1;31m"
	};
	const struct uf_canvas *canvas = line->canvas;
	size_t start = line->used + line->skip, width;
	size_t length = fit(text, canvas->width - MIN(start, canvas->width), &width);
	const char *code = canvas->colour ? codes[style] : NULL;

	if (width) {
		line->text = uf_sprintf(canvas->arena, "%s%*s%s%.*s%s", line->text, (int)line->skip,
					"", code ?: "", (int)length, text, code ? "\033[m" : "")
				     ?: "";
		line->used = start + width;
		line->skip = 0;
	}
	if (text[length])
		line->skip = canvas->width;
}

static void add_line(struct uf_canvas *canvas, enum uf_style style, const char *text, size_t indent)
{
	struct line line = { canvas, "", .skip = indent };

	put(&line, style, text);
	uf_strings_add(canvas->arena, &canvas->lines, line.text);
}

void uf_canvas_line(struct uf_canvas *canvas, enum uf_style style, const char *text)
{
	add_line(canvas, style, clean(canvas->arena, text), 0);
}

void uf_canvas_paragraph(struct uf_canvas *canvas, enum uf_style style, const char *text)
{
	size_t indent = 0, width;

	for (text = clean(canvas->arena, text); *text; text += strspn(text, " "), indent = 2) {
		size_t length = fit(text, MAX(canvas->width, NARROWEST) - indent, &width);
		const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;

		length = space ? (size_t)(space - text) : length;
		add_line(canvas, style, uf_strndup(canvas->arena, text, length) ?: "", indent);
		text += length;
	}
}

static size_t gap_before(const struct uf_grid_column *columns, size_t index)
{
	return !index ? 0 : columns[index].close ? 1 : columns[index].apart ? 4 : 2;
}

static size_t total_of(const struct uf_grid_column *columns, size_t n_columns, const size_t *widths)
{
	size_t total = 0;

	for (size_t i = 0; i < n_columns; i++)
		total += widths[i] ? gap_before(columns, i) + widths[i] : 0;
	return total;
}

/* Drops the columns that can best be spared, or else narrows the widest. Returns false if neither
 * can be done. */
static bool squeeze(const struct uf_grid_column *columns, size_t n_columns, size_t *widths)
{
	size_t *widest = NULL;
	unsigned spare = 0;

	for (size_t i = 0; i < n_columns; i++) {
		spare = MAX(spare, widths[i] ? columns[i].spare : 0);
		if (columns[i].shrinks && widths[i] > (widest ? *widest : NARROWEST))
			widest = &widths[i];
	}
	/* One very long name must not cost whole columns. */
	if (widest && (!spare || *widest > 3 * (size_t)NARROWEST)) {
		--*widest;
		return true;
	}
	for (size_t i = 0; spare && i < n_columns; i++)
		if (columns[i].spare == spare)
			widths[i] = 0;
	return spare;
}

static void add_row(struct uf_canvas *canvas, const struct uf_grid_column *columns,
		    size_t n_columns, const size_t *widths, const struct uf_cell *cells)
{
	struct line line = { canvas, .text = "" };

	for (size_t i = 0; i < n_columns; i++) {
		if (!widths[i])
			continue;

		const char *text = shorten(canvas->arena, cells[i].text, widths[i]);
		size_t padding = widths[i] - MIN(width_of(text), widths[i]);

		line.skip += gap_before(columns, i) + (columns[i].right ? padding : 0);
		put(&line, cells[i].style, text);
		line.skip += columns[i].right ? 0 : padding;
	}
	uf_strings_add(canvas->arena, &canvas->lines, line.text);
}

void uf_canvas_grid(struct uf_canvas *canvas, const struct uf_grid_column *columns,
		    size_t n_columns, struct uf_cells cells)
{
	size_t n_cells = n_columns + cells.n;
	size_t *widths = UF_NEW(canvas->arena, size_t, n_columns);
	struct uf_cell *all = UF_NEW(canvas->arena, struct uf_cell, n_cells);

	if (!widths || !all)
		return;
	for (size_t i = 0; i < n_cells; i++) {
		size_t *width = &widths[i % n_columns];

		all[i] = i < n_columns ? (struct uf_cell){ columns[i].title, UF_STYLE_TITLE }
				       : cells.items[i - n_columns];
		all[i].text = clean(canvas->arena, all[i].text);
		*width = MAX(*width, width_of(all[i].text));
	}
	while (total_of(columns, n_columns, widths) > canvas->width &&
	       squeeze(columns, n_columns, widths))
		;
	for (size_t i = 0; i + n_columns <= n_cells; i += n_columns)
		add_row(canvas, columns, n_columns, widths, all + i);
}
