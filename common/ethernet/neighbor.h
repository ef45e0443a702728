/* Picks the switch among the LLDP neighbours of a port, which may also hear its own NIC's firmware,
 * the host itself, and the switch that it was cabled to a moment ago. */
#pragma once

#include "common/model/resources.h"

/* A port that hears more than this is taken to hear no switch. */
enum { UF_NEIGHBOR_LIMIT = 128 };

/* One entry of lldpd's table. Its text has been cleaned. */
struct uf_heard {
	const char *chassis_id, *system_name, *system_description;
	const char *port_id, *port_description;
	struct uf_strings management_addresses;
	bool has_capabilities;
	bool forwards; /* Bridge or Router is enabled. */
	int64_t ttl_s;
	int64_t changed_s; /* When it was first heard, or last said something new. */
};
struct uf_heard_list UF_LIST(struct uf_heard);

/* Returns the switch behind the NIC called 'nic', or all zero, whatever the order of 'heard'.
 * 'own_ids' are the host's chassis ID and MAC addresses. Doubts are appended to 'findings'. The
 * result points into 'heard' and 'arena'. */
struct uf_neighbor uf_neighbor_choose(struct uf_arena *arena, const char *nic,
				      struct uf_heard_list heard, struct uf_strings own_ids,
				      struct uf_findings *findings);
