/* Where a report goes: standard output, a file, or a folder of dated pages. */
#pragma once

#include "contrib/cli/review/bulletin.h"

/* Each may be NULL. */
struct uf_places {
	const char *folder, *page;
	const char *memory; /* The snapshot that the next report compares with. */
	size_t keep;
};

/* Reads --file, --dir and --keep. */
int uf_places_choose(struct uf_cli *cli, struct uf_places *places);

/* Reads 'places->memory'. Returns 0, -ENOENT before the first report, or another negative errno. */
int uf_places_recall(struct uf_cli *cli, const struct uf_places *places,
		     struct uf_snapshot *snapshot);

/* Writes the page and its snapshot, and removes the pages that are too old. */
int uf_places_write(struct uf_cli *cli, const struct uf_places *places,
		    const struct uf_bulletin *page);
