#include "common/doctor/makers.h"

#include <fnmatch.h>

#include "common/base/text.h"

enum { MELLANOX = 0x15b3 };

/* The first match counts. Others resell Spectrum switches under the same model numbers. The word
 * "nvidia" proves nothing, since servers announce kernels of that name. */
static const struct {
	const char *pattern, *maker;
} switch_makers[] = {
	{ "*SN[2-6][0-9][0-9][0-9]*", UF_SPECTRUM },
	{ "*Onyx*", UF_SPECTRUM },
	{ "*Accton*", "Edgecore" },
	{ "*Arista*", "Arista" },
	{ "*Aruba*", "Aruba" },
	{ "*Celestica*", "Celestica" },
	{ "*Cisco*", "Cisco" },
	{ "*Dell*", "Dell" },
	{ "*Edgecore*", "Edgecore" },
	{ "*Extreme*", "Extreme" },
	{ "*H3C*", "H3C" },
	{ "*Huawei*", "Huawei" },
	{ "*Juniper*", "Juniper" },
	{ "*Nokia*", "Nokia" },
	{ "*Ruijie*", "Ruijie" },
};

static bool says(const char *description, const char *pattern)
{
	return description && !fnmatch(pattern, description, FNM_CASEFOLD);
}

const char *uf_switch_maker(const char *description)
{
	for (size_t i = 0; i < UF_COUNT(switch_makers); i++)
		if (says(description, switch_makers[i].pattern))
			return switch_makers[i].maker;
	return NULL;
}

enum uf_truth uf_switch_counts_header(const char *description)
{
	if (says(description, "*Cumulus*") || says(description, "*SONiC*"))
		return UF_FALSE;
	if (says(description, "*Arista*") || says(description, "*Juniper*"))
		return UF_TRUE;
	return UF_UNKNOWN;
}

const struct uf_chip *uf_adapter_model(const struct uf_rdma_port *port)
{
	const struct uf_chip *chip = port->pci.vendor == MELLANOX && port->pci.device
					     ? uf_chip_find(port->pci.device)
					     : uf_chip_of_hca_type(port->hca_type);

	return chip && chip->out_of_order != UF_UNKNOWN ? chip : NULL;
}
