#include "common/derive/latency-offer.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/base/text.h"

static bool is_remote(const struct uf_ip_prefix *prefix)
{
	const unsigned char *bytes = prefix->bytes;

	if (prefix->family == AF_INET6)
		return bytes[0] && bytes[0] < 0xfe;
	return bytes[0] && bytes[0] != 127 && bytes[0] < 224 &&
	       !(bytes[0] == 169 && bytes[1] == 254);
}

bool uf_latency_address_parse(const char *text, struct uf_ip_prefix *prefix)
{
	return uf_ip_prefix_parse(text, prefix) && strchr(text, '/') && is_remote(prefix);
}

static const struct uf_nic *nic_of(const struct uf_adapter *adapter, struct uf_nics nics)
{
	UF_EACH (nic, nics)
		if (uf_same(nic->fabric, UF_ETHERNET)
			    ? uf_same(nic->rdma_device, adapter->device) &&
				      uf_strings_have(adapter->interfaces, nic->name)
			    : adapter->guid && uf_same(nic->guid, adapter->guid))
			return nic;
	return NULL;
}

/* Returns whether the adapter has any of that family. */
static bool add_family(struct uf_arena *arena, struct uf_latency_addresses *offer,
		       const struct uf_adapter *adapter, struct uf_latency_address entry,
		       int family)
{
	struct uf_ip_prefix prefix;

	UF_EACH (address, adapter->addresses) {
		if (!uf_latency_address_parse(*address, &prefix) || prefix.family != family)
			continue;
		entry.address = *address;
		if (offer->n < UF_LATENCY_MOST_ADDRESSES)
			UF_APPEND(arena, offer, entry);
	}
	return entry.address;
}

struct uf_latency_addresses uf_latency_offer(struct uf_arena *arena,
					     const struct uf_host_facts *facts)
{
	struct uf_latency_addresses offer = { 0 };

	for (int storage = 0; storage < 2; storage++) {
		UF_EACH (adapter, facts->adapters) {
			const struct uf_nic *kept = nic_of(adapter, facts->storage);
			const struct uf_nic *nic = kept ?: nic_of(adapter, facts->compute);

			if (!nic || (kept != NULL) != storage)
				continue;

			struct uf_latency_address entry = { NULL, adapter->device, nic->fabric,
							    storage };

			if (!add_family(arena, &offer, adapter, entry, AF_INET))
				add_family(arena, &offer, adapter, entry, AF_INET6);
		}
	}
	return offer;
}
