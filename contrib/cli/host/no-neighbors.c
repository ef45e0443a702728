/* Takes the place of neighbors.c where there is no liblldpctl to build against. */
#include "contrib/cli/host/neighbors.h"

int uf_neighbors_list(UF_UNUSED const char *socket, UF_UNUSED struct uf_strings interfaces,
		      UF_UNUSED struct uf_listing *listing, struct uf_error *err)
{
	return uf_fail(err, -ELIBACC, "this program was built with --disable-lldpd-hook");
}
