#include "common/ethernet/dcb.h"

enum { PFC_TLV = 11, APPLICATION_TLV = 12 };

/* Each begins with a byte that is of no interest here. */
void uf_dcb_take_tlv(struct uf_arena *arena, struct uf_dcb *dcb, int subtype, const uint8_t *info,
		     size_t size)
{
	if (subtype == PFC_TLV && size >= 2) {
		dcb->pfc_known = true;
		dcb->pfc_enabled = info[1];
	} else if (subtype == APPLICATION_TLV && size % 3 == 1) {
		dcb->apps_known = true;
		for (const uint8_t *entry = info + 1; entry < info + size; entry += 3)
			UF_APPEND(arena, &dcb->apps,
				  { .selector = entry[0] & 7,
				    .protocol = entry[1] << 8 | entry[2],
				    .priority = entry[0] >> 5 });
	}
}
