/* Who may use the web view: whoever has its token, and is no other site's page. */
#pragma once

#include "contrib/cli/ui/exchange.h"

/* The page's files are under this and the token, since a module's imports can carry no header. */
#define UF_FILES_PREFIX "/files/"

enum { UF_TOKEN_LENGTH = 32 };

struct uf_token {
	char text[UF_TOKEN_LENGTH + 1]; /* Hex digits. */
};

struct uf_token uf_token_draw(void);

/* How long this takes tells nothing of how much of a token was right. */
bool uf_gate_admits(const struct uf_token *token, struct uf_exchange *exchange);
