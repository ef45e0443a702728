/* What the cluster knows of hosts and switches, which tells what is at the far end of a port.
 * LLDP's capabilities cannot: a Kubernetes host says that it is a router and a bridge. */
#pragma once

#include "common/model/names.h"
#include "lldpd-hook/gnmi/sighting.h"

struct uf_census {
	const struct uf_name_index *nodes; /* The owner sets this, and zeroes the rest. */
	struct uf_name_index hosts;
	struct uf_map counts; /* How many NICs or switches vouch for each claim. */
	bool changed;	      /* An answer below may differ now. The owner clears it. */
	bool failed;	      /* Memory ran out, and the answers are not to be trusted. */
};

/* Tells of a FabricNode that was added, changed or removed. Either may be NULL. */
void uf_census_notice_host(struct uf_census *census, const struct uf_host *before,
			   const struct uf_host *after);

/* Counts a switch that has a SwitchEndpoint, with a 'change' of 1 or -1. Either text may be NULL.
 */
void uf_census_count_switch(struct uf_census *census, const char *id, const char *name, int change);

/* Whether two switches have this name. Two SwitchEndpoints for one switch count once. */
bool uf_census_name_is_shared(const struct uf_census *census, const char *name);

/* Returns what 'peer' is, which the switch 'switch_id' has on 'port', or 0 if nothing tells. */
enum uf_peer_kind uf_census_judge(const struct uf_census *census, const char *switch_id,
				  const struct uf_seen_port *port, const struct uf_peer *peer);

void uf_census_clear(struct uf_census *census);
