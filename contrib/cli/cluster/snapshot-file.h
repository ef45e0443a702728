/* A snapshot as a file of JSON. docs/snapshots.md describes the format. These functions know no
 * command line, and return 0 or a negative errno. */
#pragma once

#include "common/base/error.h"
#include "common/snapshot/snapshot.h"

enum { UF_SNAPSHOT_VERSION = 1, UF_SNAPSHOT_SIZE_LIMIT = 192 << 20 };

/* Whether 'text' is meant as a snapshot, be it whole or not. */
bool uf_is_snapshot(const char *text);

/* Fills '*snapshot', with memory from 'arena'. An error starts with 'name'. */
int uf_snapshot_parse(struct uf_arena *arena, const char *name, const char *text,
		      struct uf_snapshot *snapshot, struct uf_error *err);

/* The same for a file, or with "-" for standard input. */
int uf_snapshot_load(struct uf_arena *arena, const char *path, struct uf_snapshot *snapshot,
		     struct uf_error *err);

/* Returns the file's text for the caller to free, or NULL if memory ran out. */
char *uf_snapshot_text(const struct uf_snapshot *snapshot);
