/* Our own state: which daemons answer, and who holds the Leases. */
#pragma once

#include "contrib/cli/ui/leases.h"
#include "contrib/cli/ui/relay.h"

/* A daemon is judged by its last answer to the timeline. One that has yet to give any is left out.
 */
void uf_roster_serve(const struct uf_relay *relay, const struct uf_lease_poll *leases,
		     struct uf_exchange *exchange);
