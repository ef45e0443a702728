/* The JSON of docs/api.md. */
#pragma once

#include <stdio.h>

#include "common/telemetry/ledger.h"

struct uf_api_request {
	const char *route;     /* What follows /api/v1/. */
	struct uf_pairs query; /* Decoded, and untrusted. */
	int64_t now_ms, wall_ms;
};

/* Writes the body and returns the HTTP status. After a 500, what was written is of no use. */
unsigned int uf_api_answer(const struct uf_api_request *request, struct uf_ledger *const *ledgers,
			   size_t n_ledgers, FILE *body);
