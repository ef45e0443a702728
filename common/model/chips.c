#include "common/model/chips.h"

#include <bsd/stdlib.h>

#include "common/base/text.h"

static const struct uf_chip chips[] = {
	{ 0x1003, UF_FALSE, "ConnectX-3" },	  { 0x1007, UF_FALSE, "ConnectX-3 Pro" },
	{ 0x1011, UF_FALSE, "Connect-IB" },	  { 0x1013, UF_FALSE, "ConnectX-4" },
	{ 0x1015, UF_FALSE, "ConnectX-4 Lx" },	  { 0x1017, UF_TRUE, "ConnectX-5" },
	{ 0x1019, UF_TRUE, "ConnectX-5 Ex" },	  { 0x101b, UF_TRUE, "ConnectX-6" },
	{ 0x101d, UF_TRUE, "ConnectX-6 Dx" },	  { 0x101f, UF_TRUE, "ConnectX-6 Lx" },
	{ 0x1021, UF_TRUE, "ConnectX-7" },	  { 0x1023, UF_TRUE, "ConnectX-8" },
	{ 0x1025, UF_TRUE, "ConnectX-9" },	  { 0x1027, UF_TRUE, "ConnectX-10" },
	{ 0x673c, UF_UNKNOWN, "ConnectX-2" },	  { 0xa2d2, UF_TRUE, "BlueField" },
	{ 0xa2d6, UF_TRUE, "BlueField-2" },	  { 0xa2dc, UF_TRUE, "BlueField-3" },
	{ 0xa2df, UF_TRUE, "BlueField-4" },	  { 0xb924, UF_UNKNOWN, "InfiniScale III" },
	{ 0xbd36, UF_UNKNOWN, "InfiniScale IV" }, { 0xc738, UF_UNKNOWN, "SwitchX" },
	{ 0xcb20, UF_UNKNOWN, "Switch-IB" },	  { 0xcf08, UF_UNKNOWN, "Switch-IB 2" },
	{ 0xcf09, UF_UNKNOWN, "SHARP" },	  { 0xd2f0, UF_UNKNOWN, "Quantum" },
	{ 0xd2f2, UF_UNKNOWN, "Quantum-2" },	  { 0xd2f4, UF_UNKNOWN, "Quantum-3" },
};

const struct uf_chip *uf_chip_find(unsigned id)
{
	for (size_t i = 0; i < UF_COUNT(chips); i++)
		if (chips[i].id == id)
			return &chips[i];
	return NULL;
}

const struct uf_chip *uf_chip_of_hca_type(const char *type)
{
	return uf_chip_find(strtonum(uf_or(uf_after(type, "MT"), "0"), 0, UINT16_MAX, NULL));
}
