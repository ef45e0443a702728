/* Lines of untrusted text, laid out for a window of some width. It does no I/O. */
#pragma once

#include "common/base/list.h"

/* A style only stresses what the text says anyway. */
enum uf_style { UF_STYLE_PLAIN, UF_STYLE_TITLE, UF_STYLE_ALERT };

/* Set the first three, and zero the rest. Memory that runs out shows in the arena. */
struct uf_canvas {
	struct uf_arena *arena;
	size_t width; /* No line is wider. */
	bool colour;
	struct uf_strings lines;
};

/* Adds one line, cut if it must be, or with the second as many as 'text' takes. */
void uf_canvas_line(struct uf_canvas *canvas, enum uf_style style, const char *text);
void uf_canvas_paragraph(struct uf_canvas *canvas, enum uf_style style, const char *text);

struct uf_grid_column {
	const char *title;
	bool right;	/* Aligned so. */
	bool close;	/* It belongs to the one before, and stands nearer. */
	bool apart;	/* The opposite. */
	bool shrinks;	/* In a narrow window its cells lose their middle. */
	unsigned spare; /* Before that, columns go altogether: those with the highest first. */
};

struct uf_cell {
	const char *text;
	enum uf_style style;
};
struct uf_cells UF_LIST(struct uf_cell);

/* Adds a line of titles, and 'cells' row by row. */
void uf_canvas_grid(struct uf_canvas *canvas, const struct uf_grid_column *columns,
		    size_t n_columns, struct uf_cells cells);
