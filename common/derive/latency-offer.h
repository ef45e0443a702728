/* The addresses at which a host offers to answer the latency probe. */
#pragma once

#include "common/base/network.h"
#include "common/model/resources.h"

enum { UF_LATENCY_MOST_ADDRESSES = 32 }; /* As in the CRD. */

/* Reads ADDRESS/BITS. Returns false for anything else, and for an address that cannot be another
 * host's: unspecified, loopback, link-local or multicast. */
bool uf_latency_address_parse(const char *text, struct uf_ip_prefix *prefix);

/* Returns those of the adapters that have a NIC in 'facts', so that the filters hold. On InfiniBand
 * they are IPoIB's. An adapter with IPv4 offers no IPv6. The strings are lent. */
struct uf_latency_addresses uf_latency_offer(struct uf_arena *arena,
					     const struct uf_host_facts *facts);
