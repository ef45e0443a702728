/* A JSON object that is written a piece at a time, since the tree of a whole fabric would take ten
 * times the room of its text. */
#pragma once

#include <cJSON.h>

#include "common/base/list.h"
#include "k8s-sync/client/buffer.h"

/* All zero is an object with no members yet. Keys are written as they are. */
struct uf_sheet {
	struct uf_buffer text;
	bool failed; /* Memory ran out. */
};

/* Starts from the text of a whole object, which it takes. Returns false, and leaves 'text' as it
 * was, if that does not start and end with a brace. */
bool uf_sheet_resume(struct uf_sheet *sheet, struct uf_buffer *text);

/* Adds a member or, with no 'key', an item of the open list. It deletes 'value', and takes NULL for
 * a failed allocation. */
void uf_sheet_put(struct uf_sheet *sheet, const char *key, cJSON *value);

/* These two leave out what is NULL or empty. */
void uf_sheet_put_text(struct uf_sheet *sheet, const char *key, const char *text);
void uf_sheet_put_texts(struct uf_sheet *sheet, const char *key, struct uf_strings texts);

void uf_sheet_open_list(struct uf_sheet *sheet, const char *key);
void uf_sheet_close_list(struct uf_sheet *sheet);

/* Ends the object, and gives its text to the caller. That has no bytes if memory ran out. */
struct uf_buffer uf_sheet_finish(struct uf_sheet *sheet);

/* Appends a copy of 'text', unless it is empty or there already. */
void uf_problems_add(struct uf_arena *arena, struct uf_strings *problems, const char *text);
