/* Helpers for messages. What they return lives in 'arena', and is "" if memory ran out. */
#pragma once

#include "common/base/list.h"

/* As in "1 host" and "2 switches". */
const char *uf_counted(struct uf_arena *arena, int64_t count, const char *noun);

/* Joins the first few of 'names' with commas, and counts the rest. */
const char *uf_some_of(struct uf_arena *arena, struct uf_strings names);

/* As in "45s", "12m" and "3d". */
const char *uf_span(struct uf_arena *arena, int64_t ms);

/* As in "2026-01-31T08:00:00Z", and "" for 0. */
const char *uf_moment(struct uf_arena *arena, int64_t ms);

/* The same for a file's name, as in "20260131T080000Z". */
const char *uf_stamp(struct uf_arena *arena, int64_t ms);

/* Finds what a mistyped word may have meant. Start with '{ .typed = word }'. */
struct uf_guess {
	const char *typed;
	const char *best; /* NULL while nothing is near. */
	size_t distance;
};

void uf_guess_consider(struct uf_guess *guess, const char *known);

/* Returns "; did you mean 'BEST'?", or "". */
const char *uf_guess_hint(struct uf_arena *arena, const struct uf_guess *guess);
