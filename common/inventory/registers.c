#include "common/inventory/registers.h"

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "common/base/text.h"

enum { GENERAL_INFO = 0x17, ACCESS_REGISTER = 0x51 };

/* Both attributes start with a key of 8 bytes. The capability is bit 20 of the word at 0x88, and a
 * register follows a word that says which block of it this is. */
enum { CAPABILITY_AT = 0x89, HAS_REGISTERS = 1 << 4, REGISTER_AT = 12 };

/* In GeneralInfo the version is three bytes and, on all but the oldest chips, three words too. */
enum { VERSION_AT = 41, PSID_AT = 56, PSID_SIZE = 16, WIDE_VERSION_AT = 76 };

/* PLIB gives the InfiniBand number of a chip's local port, PMLP the module and lanes behind it, and
 * MCIA the module's memory. These are offsets of bytes, and all fields are big-endian. */
enum { PLIB = 0x500a, PMLP = 0x5002, MCIA = 0x9014, REGISTER_SIZE = 64 };
enum { LOCAL_PORT = 1, PLIB_PORT_HIGH = 2, PLIB_PORT = 3 };
enum { PMLP_FLAGS = 0, PMLP_OWN_RX_LANES = 0x80, PMLP_WIDTH = 3, PMLP_LANES = 4 };
enum { LANE_RX, LANE_TX, LANE_SLOT, LANE_MODULE, LANE_SIZE };
enum { MCIA_MODULE = 1, MCIA_SLOT, MCIA_STATUS, MCIA_BUS_ADDRESS, MCIA_PAGE };
enum { MCIA_OFFSET = 7, MCIA_LENGTH = 11, MCIA_BYTES = 16 };

_Static_assert(MCIA_BYTES + UF_MODULE_RANGE_LIMIT <= REGISTER_SIZE, "a range fits the register");

struct visit {
	const struct uf_ib_target *target;
	const struct uf_register_link *link;
	bool silent, served; /* The second: it has taken a request for a module's memory. */

	/* The last module, which the next port may share. */
	int place;
	bool measures, identified;
	struct uf_module_identity identity;
	struct uf_module_reading whole;
};

static bool get(struct visit *visit, uint16_t attribute, uint32_t modifier,
		uint8_t data[UF_VENDOR_DATA_SIZE])
{
	const struct uf_register_link *link = visit->link;
	int rc = visit->silent ? -ETIMEDOUT : link->get(link->context, attribute, modifier, data);

	visit->silent = rc == -ETIMEDOUT;
	return rc == 0;
}

static bool query(struct visit *visit, uint16_t id, uint8_t contents[REGISTER_SIZE])
{
	uint8_t data[UF_VENDOR_DATA_SIZE] = { 0 };

	memcpy(data + REGISTER_AT, contents, REGISTER_SIZE);
	if (!get(visit, ACCESS_REGISTER, id, data))
		return false;
	memcpy(contents, data + REGISTER_AT, REGISTER_SIZE);
	return true;
}

static void read_module(struct visit *visit, uint8_t slot, uint8_t number)
{
	struct uf_module module = { 0 };

	if (visit->place == (slot << 8 | number))
		return;
	visit->place = slot << 8 | number;
	for (const struct uf_module_range *range; (range = uf_module_next(&module));) {
		uint8_t mcia[REGISTER_SIZE] = {
			[MCIA_MODULE] = number,
			[MCIA_SLOT] = slot << 4,
			[MCIA_BUS_ADDRESS] = range->address,
			[MCIA_PAGE] = range->page,
			[MCIA_OFFSET] = range->offset,
			[MCIA_LENGTH] = range->length,
		};
		bool served = query(visit, MCIA, mcia);

		visit->served |= served;
		uf_module_take(&module, served && !mcia[MCIA_STATUS] ? mcia + MCIA_BYTES : NULL);
	}
	visit->measures = uf_module_measure(&module, &visit->whole);
	visit->identified = uf_module_identify(&module, &visit->identity);
}

static float on_lane(const float watts[UF_MODULE_LANES], uint8_t field)
{
	return (field & 0xf) < UF_MODULE_LANES ? watts[field & 0xf] : NAN;
}

/* Returns whether the local port has lanes. */
static bool read_port(struct visit *visit, uint8_t local_port, uint8_t number)
{
	uint8_t pmlp[REGISTER_SIZE] = { [LOCAL_PORT] = local_port };

	if (!query(visit, PMLP, pmlp) || !pmlp[PMLP_WIDTH])
		return false;

	const uint8_t *lane = pmlp + PMLP_LANES;
	size_t rx = pmlp[PMLP_FLAGS] & PMLP_OWN_RX_LANES ? LANE_RX : LANE_TX;

	read_module(visit, lane[LANE_SLOT] & 0xf, lane[LANE_MODULE]);

	struct uf_module_reading reading = { { visit->target->guid, number },
					     .celsius = visit->whole.celsius };

	for (size_t i = 0; i < UF_MODULE_LANES; i++, lane += LANE_SIZE) {
		bool used = i < pmlp[PMLP_WIDTH];

		reading.tx_watts[i] = used ? on_lane(visit->whole.tx_watts, lane[LANE_TX]) : NAN;
		reading.rx_watts[i] = used ? on_lane(visit->whole.rx_watts, lane[rx]) : NAN;
	}
	if (visit->measures)
		visit->link->take(visit->link->context, &reading);
	if (visit->identified && visit->link->take_identity)
		visit->link->take_identity(visit->link->context, number, &visit->identity);
	return true;
}

/* Returns 0 if it has none. An adapter's ports have but one number. */
static uint8_t number_of(struct visit *visit, uint8_t local_port)
{
	uint8_t plib[REGISTER_SIZE] = { [LOCAL_PORT] = local_port };

	if (!visit->target->is_switch)
		return local_port;
	return query(visit, PLIB, plib) && !(plib[PLIB_PORT_HIGH] & 3) ? plib[PLIB_PORT] : 0;
}

static struct uf_running_firmware firmware_in(const uint8_t info[UF_VENDOR_DATA_SIZE])
{
	const uint8_t *narrow = info + VERSION_AT;
	struct uf_running_firmware firmware = { narrow[0], narrow[1], .patch = narrow[2] };
	uint32_t wide[3];

	memcpy(wide, info + WIDE_VERSION_AT, sizeof(wide));
	for (size_t i = 0; i < UF_COUNT(wide); i++)
		wide[i] = be32toh(wide[i]);
	/* The oldest have a version of software in the first word, and nothing in the others. */
	if (wide[0] && (wide[1] || wide[2]) && (wide[0] | wide[1] | wide[2]) <= UINT16_MAX)
		firmware = (struct uf_running_firmware){ wide[0], wide[1], .patch = wide[2] };
	uf_text_clean_into(firmware.psid, sizeof(firmware.psid), (const char *)info + PSID_AT,
			   PSID_SIZE);
	return firmware;
}

int uf_registers_read_modules(const struct uf_ib_target *target,
			      const struct uf_register_link *link)
{
	static const struct uf_ib_target nothing;
	struct visit visit = { target, link, .place = -1 };
	struct uf_ib_target left = *target;
	uint8_t info[UF_VENDOR_DATA_SIZE] = { 0 };
	bool answered = get(&visit, GENERAL_INFO, 0, info);
	bool capable = answered && info[CAPABILITY_AT] & HAS_REGISTERS;
	struct uf_running_firmware firmware = firmware_in(info);

	if (answered && link->take_firmware)
		link->take_firmware(link->context, &firmware);
	for (unsigned local = 1; capable && !visit.silent && local <= UINT8_MAX &&
				 memcmp(left.ports, nothing.ports, sizeof(left.ports));
	     local++) {
		uint8_t number = number_of(&visit, local);

		if (isset(left.ports, number) && read_port(&visit, local, number))
			clrbit(left.ports, number);
	}
	if (visit.silent)
		return -ETIMEDOUT;
	return visit.served ? 0 : -EOPNOTSUPP;
}
