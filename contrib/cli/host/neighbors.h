/* lldpd's table, for a command. liblldpctl is loaded on first use: it comes with lldpd, which an
 * operator's own machine need not have. */
#pragma once

#include "common/base/error.h"
#include "common/ethernet/neighbor.h"

/* Fills the empty 'listing', and changes nothing in lldpd. A NULL 'socket' is the library's
 * default. Returns 0 or a negative errno, which without the library is -ELIBACC. */
int uf_neighbors_list(const char *socket, struct uf_strings interfaces, struct uf_listing *listing,
		      struct uf_error *err);
