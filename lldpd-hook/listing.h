/* lldpd's table of neighbours, copied out of liblldpctl. */
#pragma once

#include <lldpctl.h>

#include "common/ethernet/neighbor.h"

/* Adds what lldpd hears on 'interfaces' to an empty listing. Returns false if a request failed, and
 * lldpctl_last_error() then says how. The caller checks the arena. */
bool uf_listing_read(struct uf_listing *listing, lldpctl_conn_t *connection,
		     struct uf_strings interfaces);
