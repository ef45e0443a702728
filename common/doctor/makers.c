#include "common/doctor/makers.h"

#include <fnmatch.h>
#include <stdlib.h>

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

static const struct uf_adapter_model adapter_models[] = {
	{ 0x1003, false, "ConnectX-3" },    { 0x1007, false, "ConnectX-3 Pro" },
	{ 0x1011, false, "Connect-IB" },    { 0x1013, false, "ConnectX-4" },
	{ 0x1015, false, "ConnectX-4 Lx" }, { 0x1017, true, "ConnectX-5" },
	{ 0x1019, true, "ConnectX-5 Ex" },  { 0x101b, true, "ConnectX-6" },
	{ 0x101d, true, "ConnectX-6 Dx" },  { 0x101f, true, "ConnectX-6 Lx" },
	{ 0x1021, true, "ConnectX-7" },	    { 0x1023, true, "ConnectX-8" },
	{ 0x1025, true, "ConnectX-9" },	    { 0x1027, true, "ConnectX-10" },
	{ 0xa2d2, true, "BlueField" },	    { 0xa2d6, true, "BlueField-2" },
	{ 0xa2dc, true, "BlueField-3" },    { 0xa2df, true, "BlueField-4" },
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

const struct uf_adapter_model *uf_adapter_model(const struct uf_rdma_port *port)
{
	/* hca_type is "MT" and the PCI ID in decimal. */
	unsigned long device = port->pci.vendor == MELLANOX && port->pci.device
				       ? port->pci.device
				       : strtoul(uf_after(port->hca_type, "MT") ?: "", NULL, 10);

	for (size_t i = 0; i < UF_COUNT(adapter_models); i++)
		if (adapter_models[i].device == device)
			return &adapter_models[i];
	return NULL;
}
