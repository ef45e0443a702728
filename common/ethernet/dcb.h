/* Data centre bridging (IEEE 802.1Qaz): which traffic is lossless, and how it is told apart. */
#pragma once

#include "common/base/list.h"

/* An entry of an application priority table. */
struct uf_dcb_app {
	int selector; /* 1 is an Ethertype, 2 to 4 are ports, and 5 is a DSCP. */
	int protocol, priority;
};
struct uf_dcb_apps UF_LIST(struct uf_dcb_app);

/* The settings of one end of a cable. */
struct uf_dcb {
	bool pfc_known, apps_known;
	unsigned pfc_enabled; /* Bit N is priority N. */
	struct uf_dcb_apps apps;
};

/* Takes in an LLDP TLV of IEEE 802.1's OUI, from after its subtype. One that is not of DCBX, or is
 * cut short, is passed over. */
void uf_dcb_take_tlv(struct uf_arena *arena, struct uf_dcb *dcb, int subtype, const uint8_t *info,
		     size_t size);
