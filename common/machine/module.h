/* Decodes the memory of a cable's module: SFF-8472 (SFP), SFF-8636 (QSFP) and CMIS (QSFP-DD, OSFP
 * and QSFP112). What is to be read depends on what was read before:
 *
 *	struct uf_module module = { 0 };
 *
 *	for (const struct uf_module_range *range; (range = uf_module_next(&module));)
 *		uf_module_take(&module, fetch(range, bytes) ? bytes : NULL);
 */
#pragma once

#include "common/model/resources.h"
#include "common/telemetry/reading.h"

/* No range is longer, so that one fits in a MAD. None crosses offset 128, and none covers a flag
 * that a read would clear, which is the firmware's to see. */
enum { UF_MODULE_RANGE_LIMIT = 48 };

struct uf_module_range {
	uint8_t address; /* On the I2C bus: 0x50, or 0x51 for an SFP's diagnostics. */
	uint8_t page;	 /* Of bank 0. */
	uint8_t offset, length;
};

/* All zero has read nothing. It holds no pointer, and its fields are private. */
struct uf_module {
	uint16_t asked, given; /* A bit for each range. */
	uint8_t base[256], diagnostics[128], page_01[256], page_11[256];
};

/* Returns NULL when nothing more is needed, which is after 6 ranges at most. */
const struct uf_module_range *uf_module_next(const struct uf_module *module);

/* Takes the untrusted bytes of the range that is next, or NULL if it could not be read. */
void uf_module_take(struct uf_module *module, const uint8_t *bytes);

/* Sets all of 'reading' but its key. Returns false if it is all NAN, as with passive copper. */
bool uf_module_measure(const struct uf_module *module, struct uf_module_reading *reading);

enum uf_cable_kind {
	UF_CABLE_PASSIVE_COPPER,
	UF_CABLE_ACTIVE_COPPER,
	UF_CABLE_ACTIVE_OPTICAL,
	UF_CABLE_TRANSCEIVER, /* Its fibre can be unplugged. */
};

/* Text has been cleaned, and may be empty. It holds no pointer. */
struct uf_module_identity {
	char form[8]; /* Such as "QSFP28". */
	enum uf_cable_kind kind;
	char vendor[17], part[17], serial[17];
	float meters; /* 0 if not known, as with a transceiver. */
};

/* Returns false if there is no module, or it is of an unknown form. */
bool uf_module_identify(const struct uf_module *module, struct uf_module_identity *identity);

/* Such as "passive-copper". */
const char *uf_cable_kind_name(enum uf_cable_kind kind);

/* Copies it to 'arena', as resources have it. */
struct uf_plug uf_module_plug(struct uf_arena *arena, const struct uf_module_identity *identity);
