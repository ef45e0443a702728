/* Picks the switch among the LLDP neighbours of a port, which may also hear its own NIC's firmware,
 * the host itself, and the switch that it was cabled to a moment ago. */
#pragma once

#include "common/ethernet/dcb.h"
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
	int64_t changed_s;  /* When it was first heard, or last said something new. */
	int64_t frame_size; /* The largest that it takes, or 0. */
	struct uf_dcb dcb;
};
struct uf_heard_list UF_LIST(struct uf_heard);

struct uf_listed_port {
	const char *name;
	struct uf_heard_list heard;
};

/* lldpd's table. All zero is empty. It points to nothing outside its arena, and may be moved by
 * assignment. */
struct uf_listing {
	struct uf_arena arena;
	const char *chassis_id; /* The host's own. */
	struct UF_LIST(struct uf_listed_port) ports;
};

/* Returns NULL if lldpd does not listen on 'interface'. */
const struct uf_listed_port *uf_listing_find(const struct uf_listing *listing,
					     const char *interface);

struct uf_heard_list uf_listing_heard(const struct uf_listing *listing, const char *interface);

/* Returns the switch behind the NIC called 'nic', or all zero, whatever the order of 'heard'.
 * 'own_ids' are the host's chassis ID and MAC addresses. Doubts are appended to 'findings'. The
 * result points into 'heard' and 'arena'. */
struct uf_neighbor uf_neighbor_choose(struct uf_arena *arena, const char *nic,
				      struct uf_heard_list heard, struct uf_strings own_ids,
				      struct uf_findings *findings);
