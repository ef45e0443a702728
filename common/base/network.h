/* IP addresses and networks, which are written as ADDRESS/BITS. */
#pragma once

#include "common/base/list.h"

struct uf_ip_prefix {
	int family, bits;
	unsigned char bytes[16];
};

/* An address with no "/BITS" is a network of one. Returns false for bad text, and for NULL. */
bool uf_ip_prefix_parse(const char *text, struct uf_ip_prefix *prefix);

/* Whether both are of one family, and agree in their first 'bits'. */
bool uf_ip_prefixes_agree(const struct uf_ip_prefix *a, const struct uf_ip_prefix *b, int bits);

/* Whether both can be read, and 'address' lies in 'network'. */
bool uf_network_holds(const char *network, const char *address);

/* Lends the first of that family that is not link-local, or returns NULL. */
const char *uf_first_address(struct uf_strings addresses, bool ipv6);

/* Returns a new list of 'own', and of those in 'remembered' of a family that 'own' lacks. */
struct uf_strings uf_addresses_fill(struct uf_arena *arena, struct uf_strings own,
				    struct uf_strings remembered);
