#include "common/machine/module.h"

#include <bsd/string.h>
#include <math.h>
#include <string.h>

#include "common/base/text.h"

/* Offsets are decimal, as in the standards. */
enum {
	SFP_CONNECTOR = 2,
	SFP_CABLE = 8,
	SFP_METERS = 18,
	SFP_COMPLIANCE = 36,
	SFP_MONITORING = 92,
	SFP_RX_FACTORS = 56, /* From here on, at the second address. */
	SFP_TX_SLOPE = 80,
	SFP_CELSIUS_SLOPE = 84,
	SFP_CELSIUS = 96,
	SFP_TX = 102,
	SFP_RX = 104,
	SFP_STATUS = 110,

	QSFP_STATUS = 2,
	QSFP_CELSIUS = 22,
	QSFP_RX = 34,
	QSFP_TX = 50,
	QSFP_CONNECTOR = 130,
	QSFP_METERS = 146,
	QSFP_TECHNOLOGY = 147,
	QSFP_MONITORING = 220,

	CMIS_MEMORY = 2,
	CMIS_CELSIUS = 14,
	CMIS_LENGTH = 202,
	CMIS_CONNECTOR = 203,
	CMIS_MISSING_LANES = 210,
	CMIS_TECHNOLOGY = 212,
	CMIS_MODULE_MONITORS = 159, /* On page 01h. */
	CMIS_LANE_MONITORS = 160,
	CMIS_TX = 154, /* On page 11h. */
	CMIS_RX = 186,
};

/* Bits of those bytes */
enum {
	SFP_PASSIVE = 0x04,
	SFP_ACTIVE = 0x08,
	SFP_NEEDS_ADDRESS_CHANGE = 0x04,
	SFP_UNCALIBRATED = 0x10,
	SFP_MONITORS = 0x40,
	NOT_READY = 0x01,
	QSFP_HAS_TX = 0x04,
	CMIS_FLAT = 0x80,
	CMIS_HAS_CELSIUS = 0x01,
	CMIS_HAS_TX = 0x02,
	CMIS_HAS_RX = 0x04,
};

/* Codes of SFF-8024 */
enum { OPTICAL_PIGTAIL = 0x0b, COPPER_PIGTAIL = 0x21, RJ45 = 0x22, NOT_SEPARABLE = 0x23 };
enum { AOC = 0x01, LOW_ERROR_AOC = 0x18 };

#define WATTS_PER_UNIT 1e-7
#define UNITS_PER_DEGREE 256.0

enum standard { UNKNOWN, SFF_8472, SFF_8636, CMIS };

static const struct form {
	const char *name;
	enum standard standard;
} forms[] = {
	[0x03] = { "SFP", SFF_8472 },	[0x0c] = { "QSFP", SFF_8636 },
	[0x0d] = { "QSFP+", SFF_8636 }, [0x11] = { "QSFP28", SFF_8636 },
	[0x18] = { "QSFP-DD", CMIS },	[0x19] = { "OSFP", CMIS },
	[0x1b] = { "DSFP", CMIS },	[0x1e] = { "QSFP", CMIS },
	[0x1f] = { "SFP-DD", CMIS },	[0x20] = { "SFP", CMIS },
};

static const struct {
	uint8_t vendor, part, serial;
} names[] = {
	[SFF_8472] = { 20, 40, 68 },
	[SFF_8636] = { 148, 168, 196 },
	[CMIS] = { 129, 148, 166 },
};

enum part {
	HEAD,
	SFP_ID_1,
	SFP_ID_2,
	SFP_CALIBRATION,
	SFP_VALUES,
	ID_1,
	ID_2,
	QSFP_VALUES,
	CMIS_ABILITIES,
	CMIS_MODULE_VALUES,
	CMIS_LANE_VALUES,
	N_PARTS,
};

static const struct uf_module_range ranges[N_PARTS] = {
	[HEAD] = { 0x50, 0, 0, 3 },
	[SFP_ID_1] = { 0x50, 0, 0, 48 },
	[SFP_ID_2] = { 0x50, 0, 48, 48 },
	[SFP_CALIBRATION] = { 0x51, 0, SFP_RX_FACTORS, 32 },
	[SFP_VALUES] = { 0x51, 0, SFP_CELSIUS, 15 },
	[ID_1] = { 0x50, 0, 128, 48 },
	[ID_2] = { 0x50, 0, 176, 48 },
	[QSFP_VALUES] = { 0x50, 0, QSFP_CELSIUS, 36 },
	[CMIS_ABILITIES] = { 0x50, 0x01, CMIS_MODULE_MONITORS, 2 },
	[CMIS_MODULE_VALUES] = { 0x50, 0, CMIS_CELSIUS, 2 },
	[CMIS_LANE_VALUES] = { 0x50, 0x11, CMIS_TX, 48 },
};

static bool has(const struct uf_module *module, enum part part)
{
	return module->given & 1U << part;
}

static struct form form_of(const struct uf_module *module)
{
	return module->base[0] < UF_COUNT(forms) ? forms[module->base[0]] : (struct form){ 0 };
}

static bool is_identified(const struct uf_module *module)
{
	return form_of(module).standard && (has(module, SFP_ID_2) || has(module, ID_2));
}

static enum uf_cable_kind sfp_kind(const uint8_t *base)
{
	if (base[SFP_CABLE] & SFP_PASSIVE)
		return UF_CABLE_PASSIVE_COPPER;
	if (base[SFP_COMPLIANCE] == AOC || base[SFP_COMPLIANCE] == LOW_ERROR_AOC)
		return UF_CABLE_ACTIVE_OPTICAL;
	if (base[SFP_CONNECTOR] == COPPER_PIGTAIL || base[SFP_CONNECTOR] == RJ45)
		return UF_CABLE_ACTIVE_COPPER;
	return base[SFP_CABLE] & SFP_ACTIVE ? UF_CABLE_ACTIVE_OPTICAL : UF_CABLE_TRANSCEIVER;
}

/* SFF-8636 and CMIS number the technologies alike. */
static enum uf_cable_kind kind_by(uint8_t technology, uint8_t connector)
{
	switch (technology) {
	case 0x0a ... 0x0b:
		return UF_CABLE_PASSIVE_COPPER;
	case 0x0c ... 0x0f:
	case 0x12 ... 0x14:
		return UF_CABLE_ACTIVE_COPPER;
	default:
		return connector == NOT_SEPARABLE || connector == OPTICAL_PIGTAIL
			       ? UF_CABLE_ACTIVE_OPTICAL
			       : UF_CABLE_TRANSCEIVER;
	}
}

static enum uf_cable_kind kind_of(const struct uf_module *module)
{
	const uint8_t *base = module->base;

	switch (form_of(module).standard) {
	case SFF_8472:
		return sfp_kind(base);
	case SFF_8636:
		return kind_by(base[QSFP_TECHNOLOGY] >> 4, base[QSFP_CONNECTOR]);
	default:
		return kind_by(base[CMIS_TECHNOLOGY], base[CMIS_CONNECTOR]);
	}
}

static bool is_needed(const struct uf_module *module, enum part part)
{
	enum standard standard = form_of(module).standard;
	uint8_t sfp = standard == SFF_8472 ? module->base[SFP_MONITORING] : 0;
	bool sfp_monitors = (sfp & SFP_MONITORS) && !(sfp & SFP_NEEDS_ADDRESS_CHANGE);

	switch (part) {
	case SFP_ID_1:
		return standard == SFF_8472;
	case SFP_ID_2:
		return has(module, SFP_ID_1);
	case SFP_CALIBRATION:
		return sfp_monitors && (sfp & SFP_UNCALIBRATED);
	case SFP_VALUES:
		return sfp_monitors && (!(sfp & SFP_UNCALIBRATED) || has(module, SFP_CALIBRATION));
	case ID_1:
		return standard > SFF_8472 && !has(module, SFP_ID_1);
	case ID_2:
		return has(module, ID_1);
	case QSFP_VALUES:
		return standard == SFF_8636 && has(module, ID_2) &&
		       kind_of(module) != UF_CABLE_PASSIVE_COPPER &&
		       !(module->base[QSFP_STATUS] & NOT_READY);
	case CMIS_ABILITIES:
		return standard == CMIS && has(module, ID_2) &&
		       !(module->base[CMIS_MEMORY] & CMIS_FLAT);
	case CMIS_MODULE_VALUES:
		return module->page_01[CMIS_MODULE_MONITORS] & CMIS_HAS_CELSIUS;
	case CMIS_LANE_VALUES:
		return module->page_01[CMIS_LANE_MONITORS] & (CMIS_HAS_TX | CMIS_HAS_RX);
	default:
		return true;
	}
}

const struct uf_module_range *uf_module_next(const struct uf_module *module)
{
	for (enum part part = HEAD; part < N_PARTS; part++)
		if (!(module->asked >> part) && is_needed(module, part))
			return &ranges[part];
	return NULL;
}

void uf_module_take(struct uf_module *module, const uint8_t *bytes)
{
	const struct uf_module_range *range = uf_module_next(module);

	if (!range)
		return;
	module->asked |= 1U << (range - ranges);
	if (!bytes)
		return;

	uint8_t *page = range->address == 0x51 ? module->diagnostics
			: range->page == 0x01  ? module->page_01
			: range->page == 0x11  ? module->page_11
					       : module->base;

	memcpy(page + range->offset, bytes, range->length);
	module->given |= 1U << (range - ranges);
}

static uint16_t word(const uint8_t *bytes)
{
	return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

/* A slope in 256ths is followed by a signed offset. */
static double calibrate(double raw, const uint8_t *slope)
{
	return raw * word(slope) / 256 + (int16_t)word(slope + 2);
}

/* A polynomial of five floats, the highest power first. */
static double calibrate_rx(double raw, const uint8_t *factors)
{
	double sum = 0;

	for (size_t i = 0; i < 5; i++) {
		uint32_t bits = (uint32_t)word(factors + 4 * i) << 16 | word(factors + 4 * i + 2);
		float factor;

		memcpy(&factor, &bits, sizeof(factor));
		sum = sum * raw + factor;
	}
	return sum;
}

static float watts(double units)
{
	return isfinite(units) && units <= UINT16_MAX ? (float)(MAX(units, 0) * WATTS_PER_UNIT)
						      : NAN;
}

static void measure_sfp(const struct uf_module *module, struct uf_module_reading *reading)
{
	const uint8_t *page = module->diagnostics;
	double degrees = (int16_t)word(page + SFP_CELSIUS);
	double tx = word(page + SFP_TX), rx = word(page + SFP_RX);

	if (page[SFP_STATUS] & NOT_READY)
		return;
	if (has(module, SFP_CALIBRATION)) {
		degrees = calibrate(degrees, page + SFP_CELSIUS_SLOPE);
		tx = calibrate(tx, page + SFP_TX_SLOPE);
		rx = calibrate_rx(rx, page + SFP_RX_FACTORS);
	}
	reading->celsius = (float)(degrees / UNITS_PER_DEGREE);
	if (kind_of(module) >= UF_CABLE_ACTIVE_OPTICAL) {
		reading->tx_watts[0] = watts(tx);
		reading->rx_watts[0] = watts(rx);
	}
}

static void measure_lanes(float *lanes, const uint8_t *words, uint8_t present)
{
	for (size_t i = 0; i < UF_MODULE_LANES; i++)
		if (present & 1U << i)
			lanes[i] = watts(word(words + 2 * i));
}

/* Older modules do not say what they measure, and leave the rest all zeros or all ones. */
static bool is_blank(const uint8_t *bytes, size_t n)
{
	return (bytes[0] == 0 || bytes[0] == 0xff) && !memcmp(bytes, bytes + 1, n - 1);
}

static void measure_qsfp(const struct uf_module *module, struct uf_module_reading *reading)
{
	const uint8_t *base = module->base;
	bool monitors = !is_blank(base + QSFP_CELSIUS, 2);

	if (monitors)
		reading->celsius = (float)((int16_t)word(base + QSFP_CELSIUS) / UNITS_PER_DEGREE);
	if (kind_of(module) < UF_CABLE_ACTIVE_OPTICAL)
		return;
	if (!is_blank(base + QSFP_RX, 8) ||
	    (monitors && !base[QSFP_RX] && kind_of(module) == UF_CABLE_TRANSCEIVER))
		measure_lanes(reading->rx_watts, base + QSFP_RX, 0x0f);
	if (!is_blank(base + QSFP_TX, 8) || (base[QSFP_MONITORING] & QSFP_HAS_TX))
		measure_lanes(reading->tx_watts, base + QSFP_TX, 0x0f);
}

static void measure_cmis(const struct uf_module *module, struct uf_module_reading *reading)
{
	uint8_t lanes = (uint8_t)~module->base[CMIS_MISSING_LANES];
	uint8_t monitors = has(module, CMIS_LANE_VALUES) ? module->page_01[CMIS_LANE_MONITORS] : 0;

	if (has(module, CMIS_MODULE_VALUES))
		reading->celsius =
			(float)((int16_t)word(module->base + CMIS_CELSIUS) / UNITS_PER_DEGREE);
	if (monitors & CMIS_HAS_TX)
		measure_lanes(reading->tx_watts, module->page_11 + CMIS_TX, lanes);
	if (monitors & CMIS_HAS_RX)
		measure_lanes(reading->rx_watts, module->page_11 + CMIS_RX, lanes);
}

bool uf_module_measure(const struct uf_module *module, struct uf_module_reading *reading)
{
	reading->celsius = NAN;
	for (size_t i = 0; i < UF_MODULE_LANES; i++)
		reading->tx_watts[i] = reading->rx_watts[i] = NAN;

	if (has(module, SFP_VALUES))
		measure_sfp(module, reading);
	else if (has(module, QSFP_VALUES))
		measure_qsfp(module, reading);
	else
		measure_cmis(module, reading);

	bool any = !isnan(reading->celsius);

	for (size_t i = 0; i < UF_MODULE_LANES; i++)
		any = any || !isnan(reading->tx_watts[i]) || !isnan(reading->rx_watts[i]);
	return any;
}

static float meters_of(const struct uf_module *module)
{
	static const float factors[] = { 0.1F, 1, 10, 100 };
	const uint8_t *base = module->base;

	switch (form_of(module).standard) {
	case SFF_8472:
		return base[SFP_CONNECTOR] == RJ45 ? 0 : (float)base[SFP_METERS];
	case SFF_8636:
		return base[QSFP_METERS];
	default:
		return (float)(base[CMIS_LENGTH] & 0x3f) * factors[base[CMIS_LENGTH] >> 6];
	}
}

bool uf_module_identify(const struct uf_module *module, struct uf_module_identity *identity)
{
	if (!is_identified(module))
		return false;

	struct form form = form_of(module);
	const char *base = (const char *)module->base;
	size_t size = sizeof(identity->vendor);

	*identity = (struct uf_module_identity){ .kind = kind_of(module) };
	strlcpy(identity->form, form.name, sizeof(identity->form));
	uf_text_clean_into(identity->vendor, size, base + names[form.standard].vendor, size - 1);
	uf_text_clean_into(identity->part, size, base + names[form.standard].part, size - 1);
	uf_text_clean_into(identity->serial, size, base + names[form.standard].serial, size - 1);
	/* A transceiver gives its reach there. */
	if (identity->kind != UF_CABLE_TRANSCEIVER)
		identity->meters = meters_of(module);
	return true;
}

const char *uf_cable_kind_name(enum uf_cable_kind kind)
{
	static const char *const kinds[] = { "passive-copper", "active-copper", "active-optical",
					     "transceiver" };

	return kinds[kind];
}

struct uf_plug uf_module_plug(struct uf_arena *arena, const struct uf_module_identity *identity)
{
	return (struct uf_plug){
		.form = uf_text_clean(arena, identity->form),
		.kind = uf_cable_kind_name(identity->kind),
		.vendor = uf_text_clean(arena, identity->vendor),
		.part = uf_text_clean(arena, identity->part),
		.serial = uf_text_clean(arena, identity->serial),
		.centimeters = (int64_t)(identity->meters * 1000 + 5) / 10,
	};
}
