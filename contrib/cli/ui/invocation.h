/* A command line of our own program, made from untrusted text. No shell sees it, and no text can
 * become a flag. */
#pragma once

#include "common/base/list.h"

/* Its strings are lent, or live in 'arena', where a failure shows. */
struct uf_invocation {
	struct uf_arena *arena;
	const char *command;
	struct uf_strings arguments;
	struct uf_strings flags;
	struct uf_strings own_flags;   /* Only for the child, such as -o json and --dry-run. */
	struct uf_strings shown_flags; /* Only for the line that people see. */
	bool has_own_files;	       /* The server's --from is not passed on. */
};

/* Adds NAME=VALUE, unless 'value' is NULL or empty. */
void uf_invocation_add_flag(struct uf_invocation *call, const char *name, const char *value);

/* Returns the child's argv. */
char **uf_invocation_argv(const struct uf_invocation *call, const char *path);

/* Returns the line for a POSIX shell. */
const char *uf_invocation_line(const struct uf_invocation *call, const char *program);
