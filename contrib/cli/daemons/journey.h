/* The paths between terminals, from the best source that there is, and how their hops fare. */
#pragma once

#include "common/routes/ways.h"
#include "contrib/cli/daemons/forwarding.h"

/* It lives in 'cli->arena', where a failure shows. */
struct uf_journey {
	struct uf_paths paths;
	struct uf_strings gaps; /* Sentences that say what is missing, and why. */
};

struct uf_journey uf_journey_plan(struct uf_forwarding *forwarding,
				  const struct uf_cabling *cabling, struct uf_terminal_pairs pairs);

/* Encodes item 'index' of a 'struct uf_paths', as uf_document_print() wants. */
cJSON *uf_path_encode(const void *paths, size_t index);
