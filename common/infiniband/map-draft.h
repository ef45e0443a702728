/* A node name map in the writing. OpenSM discards a whole map for one line that it cannot parse,
 * and reads a line of more than 255 bytes as two. So each line of a draft is one that OpenSM reads
 * as we do, and what does not fit that form becomes a comment. */
#pragma once

#include "common/infiniband/guid-map.h"

/* A draft is a 'struct uf_map_lines' that starts empty, and may have blank lines. It lives in
 * 'arena', where a failure shows. */

/* Adds the lines of 'file'. What the draft had before is not added again, and where it has another
 * name for a GUID, that is logged and the new line becomes a comment. */
void uf_map_draft_merge(struct uf_arena *arena, struct uf_map_lines *draft, const char *file,
			struct uf_map_lines lines);

/* 'name' is cleaned text. */
void uf_map_draft_add_name(struct uf_arena *arena, struct uf_map_lines *draft, uint64_t guid,
			   const char *name);

/* Starts a paragraph with a comment, which is given without its '#'. */
void uf_map_draft_add_heading(struct uf_arena *arena, struct uf_map_lines *draft, const char *text);

/* Returns the content of the file, or NULL. */
const char *uf_map_draft_text(struct uf_arena *arena, struct uf_map_lines draft);
