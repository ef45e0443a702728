/* The cabling as boxes and lines, few enough to be looked at. A group's healthy hosts share a box,
 * and in a tier that has many switches so do those of one domain. What is at fault stands alone. */
#pragma once

#include "common/export/export.h"

/* In place of a tier. */
enum { UF_BOX_HOSTS = 0, UF_BOX_UNRANKED = -1 };

struct uf_box {
	size_t number;
	int64_t tier;
	struct uf_strings names; /* Untrusted. */
	const char *domain;	 /* NULL if its members have none. */
	const char *fault;	 /* NULL if they are well. Untrusted. */
};
struct uf_boxes UF_LIST(struct uf_box *);

/* All the cables between two boxes. */
struct uf_line {
	const struct uf_box *upper, *lower;
	size_t cables, down;
	const char *fault; /* Where one that is down is plugged in. Untrusted. */
};
struct uf_line_refs UF_LIST(struct uf_line *);

struct uf_picture {
	struct uf_boxes boxes;
	struct uf_line_refs lines;
	int64_t top_tier;
};

/* The picture lives in the export's arena, and is of no use if that has failed. Where hosts were
 * chosen, it has only the switches above them. */
struct uf_picture uf_picture_draw(struct uf_export *export);
