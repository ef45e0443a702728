/* The IP addresses by which a peer can reach an RDMA port. */
#pragma once

#include "common/machine/machine.h"

/* Returns the port's RoCE v2 GIDs that are not link-local. On InfiniBand, whose GIDs have no
 * addresses, each entry is an address of an IPoIB interface, and has no 'gid'.
 *
 * If 'filter', which may be NULL, matches the interface or address of some, only those count. Of
 * what is left, IPv4 wins over IPv6, as it does in Ceph, NCCL and UCX. */
struct uf_gids uf_port_addresses(struct uf_arena *arena, const struct uf_machine *machine,
				 const struct uf_rdma_port *port, const struct uf_filter *filter);

/* Whether all those are in one network of one interface, so that any serves as well as another. */
bool uf_addresses_agree(const struct uf_machine *machine, struct uf_gids addresses);
