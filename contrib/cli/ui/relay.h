/* Passes a request on to every daemon, or to Prometheus, and joins the answers. */
#pragma once

#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/ui/exchange.h"

enum { UF_RELAY_LIMIT = 32 };

/* The owner sets the first three, and zeroes the rest. */
struct uf_relay {
	struct uf_daemons *daemons; /* Its client asks Prometheus too, even if it is not open. */
	bool has_daemons;
	const char *prometheus; /* The URL, or NULL. */
	struct uf_relayed *pending;
};

/* These reply, now or in uf_relay_run(). 'route' is the daemons', and is trusted. */
void uf_relay_ask(struct uf_relay *relay, const char *route, struct uf_exchange *exchange);
void uf_relay_ask_history(struct uf_relay *relay, struct uf_exchange *exchange);

/* Call it after each poll of the daemons. */
void uf_relay_run(struct uf_relay *relay);

/* Adds why there are no daemons to ask, or why some may be missing. */
void uf_relay_add_problems(const struct uf_relay *relay, struct uf_arena *arena,
			   struct uf_strings *problems);
