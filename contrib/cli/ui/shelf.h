/* The folder in which the web view keeps snapshots and cabling plans. No name leads out of it, and
 * no symbolic link in it is followed. */
#pragma once

#include "contrib/cli/ui/exchange.h"

enum { UF_SHELF_NAME_LIMIT = 128, UF_SHELF_FILE_LIMIT = 1000 };

struct uf_shelf {
	const char *directory; /* Absolute, or NULL if there is none. It is made when needed. */
	const char *plan;      /* The file of --plan, or NULL. It is listed, and never written. */
};

/* 'directory' is NULL for the usual one. The strings live in 'arena', where a failure shows. */
struct uf_shelf uf_shelf_choose(struct uf_arena *arena, const char *directory, const char *plan);

/* Returns why the untrusted 'name' cannot be a file's, or NULL. */
const char *uf_shelf_name_fault(const char *name);

/* Sets '*path' to that of a file that is there. */
bool uf_shelf_find(const struct uf_shelf *shelf, const char *name, const char **path,
		   struct uf_exchange *exchange);

/* Sets '*path' to that of a file that may be written. */
bool uf_shelf_make_room(const struct uf_shelf *shelf, const char *name, bool may_replace,
			const char **path, struct uf_exchange *exchange);

/* Gives the exchange a sink, which becomes the file only in uf_shelf_end_upload(). */
bool uf_shelf_begin_upload(const struct uf_shelf *shelf, const char *name,
			   struct uf_exchange *exchange);

/* These reply. */
void uf_shelf_end_upload(const char *name, struct uf_exchange *exchange);
void uf_shelf_list(const struct uf_shelf *shelf, struct uf_exchange *exchange);
void uf_shelf_send(const struct uf_shelf *shelf, const char *name, struct uf_exchange *exchange);
void uf_shelf_delete(const struct uf_shelf *shelf, const char *name, struct uf_exchange *exchange);
