/* What opens the endpoint to other machines, read from its Secret. */
#pragma once

#include "common/base/error.h"
#include "common/model/resources.h"

enum { UF_SHORTEST_TOKEN = 16 };

/* All zero keeps it closed. The certificate and its key come together. */
struct uf_keys {
	struct uf_arena arena;
	const char *certificate, *key, *token;
};

/* Reads the 'data' of a Secret into the zeroed 'keys'. A bad token leaves the certificate, so that
 * scrapes over TLS go on. An error never quotes a value. */
int uf_keys_read(struct uf_pairs data, struct uf_keys *keys, struct uf_error *err);
