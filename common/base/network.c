#include "common/base/network.h"

#include <arpa/inet.h>
#include <bsd/stdlib.h>
#include <ctype.h>
#include <string.h>

#include "common/base/text.h"

static bool is_ipv6(const char *address)
{
	return strchr(address, ':');
}

bool uf_ip_prefix_parse(const char *text, struct uf_ip_prefix *prefix)
{
	char address[INET6_ADDRSTRLEN] = "";
	size_t length = text ? strcspn(text, "/") : 0;
	const char *fault = NULL;

	if (!length || length >= sizeof(address))
		return false;
	memcpy(address, text, length);
	*prefix = is_ipv6(address) ? (struct uf_ip_prefix){ AF_INET6, .bits = 128 }
				   : (struct uf_ip_prefix){ AF_INET, .bits = 32 };
	if (text[length]) {
		if (!isdigit((unsigned char)text[length + 1]))
			return false;
		prefix->bits = (int)strtonum(text + length + 1, 0, prefix->bits, &fault);
	}
	return !fault && inet_pton(prefix->family, address, prefix->bytes) == 1;
}

bool uf_ip_prefixes_agree(const struct uf_ip_prefix *a, const struct uf_ip_prefix *b, int bits)
{
	int whole = bits / 8, rest = bits % 8;

	return a->family == b->family && !memcmp(a->bytes, b->bytes, whole) &&
	       (!rest || !((a->bytes[whole] ^ b->bytes[whole]) >> (8 - rest)));
}

bool uf_network_holds(const char *network, const char *address)
{
	struct uf_ip_prefix outer, inner;

	return uf_ip_prefix_parse(network, &outer) && uf_ip_prefix_parse(address, &inner) &&
	       uf_ip_prefixes_agree(&outer, &inner, outer.bits);
}

const char *uf_first_address(struct uf_strings addresses, bool ipv6)
{
	UF_EACH (address, addresses)
		if (is_ipv6(*address) == ipv6 && !uf_after(*address, "fe80:"))
			return *address;
	return NULL;
}

struct uf_strings uf_addresses_fill(struct uf_arena *arena, struct uf_strings own,
				    struct uf_strings remembered)
{
	struct uf_strings all = { 0 };

	UF_EACH (address, own)
		uf_strings_add(arena, &all, *address);
	UF_EACH (address, remembered)
		if (!uf_first_address(own, is_ipv6(*address)))
			uf_strings_add(arena, &all, *address);
	return all;
}
