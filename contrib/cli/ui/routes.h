/* Which part of the site answers which request. docs/web-api.md describes the routes. */
#pragma once

#include "contrib/cli/ui/exchange.h"

enum { UF_WEB_BODY_LIMIT = 256 << 10 };

/* The callbacks of 'struct uf_httpd', with a 'struct uf_site' as their context. */
bool uf_routes_admit(void *context, struct uf_exchange *exchange);
void uf_routes_answer(void *context, struct uf_exchange *exchange);
