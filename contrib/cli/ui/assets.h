/* The page's own files, which the build puts into the program. */
#pragma once

#include "contrib/cli/ui/gate.h"

struct uf_asset {
	const char *path; /* From contrib/web. NULL ends the table. */
	const char *text;
	size_t length;
};

/* contrib/web/embed writes it. */
extern const struct uf_asset uf_assets[];

/* Replies with the page, for "/", or with a file under UF_FILES_PREFIX. The request has passed the
 * gate. */
void uf_assets_serve(const struct uf_token *token, struct uf_exchange *exchange);
