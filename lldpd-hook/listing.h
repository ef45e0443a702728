/* lldpd's table of neighbours, copied out of liblldpctl. */
#pragma once

#include <lldpctl.h>

#include "common/ethernet/neighbor.h"

struct uf_listed_port {
	const char *name;
	struct uf_heard_list heard;
};

/* All zero is empty. It points to nothing outside its arena, and may be moved by assignment. */
struct uf_listing {
	struct uf_arena arena;
	const char *chassis_id; /* The host's own. */
	struct UF_LIST(struct uf_listed_port) ports;
};

/* Adds what lldpd hears on 'interfaces' to an empty listing. Returns false if a request failed, and
 * lldpctl_last_error() then says how. The caller checks the arena. */
bool uf_listing_read(struct uf_listing *listing, lldpctl_conn_t *connection,
		     struct uf_strings interfaces);

struct uf_heard_list uf_listing_heard(const struct uf_listing *listing, const char *interface);
