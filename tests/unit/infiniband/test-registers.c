/* Reading modules through access registers. The stand-in spells out each field as the vendor's
 * tables do: a word's offset, and the lowest bit and width within it. */
#include "tests/unit/unit.h"

#include <endian.h>
#include <errno.h>
#include <math.h>

#include "common/inventory/registers.h"

/* Local ports 1 and 3 are ports 8 and 7. They share module 5 of slot 2, with two lanes each. */
struct chip {
	bool incapable, garbles, ancient;
	uint8_t module_status;
	int answers; /* It is silent after so many, or with 0 never. */
	unsigned seed;

	int mads, module_reads;
	struct uf_module_reading readings[UF_IB_PORT_NUMBERS];
	size_t n_readings, n_identities;
	struct uf_running_firmware firmware;
};

static uint32_t field(const uint8_t *bytes, size_t offset, unsigned bit, unsigned width)
{
	uint32_t word;

	memcpy(&word, bytes + offset, sizeof(word));
	return be32toh(word) >> bit & ((1U << width) - 1);
}

static void set_field(uint8_t *bytes, size_t offset, unsigned bit, uint32_t value)
{
	uint32_t word;

	memcpy(&word, bytes + offset, sizeof(word));
	word |= htobe32(value << bit);
	memcpy(bytes + offset, &word, sizeof(word));
}

static void serve_pmlp(uint8_t *pmlp, uint32_t local)
{
	set_field(pmlp, 0, 31, local == 3);
	set_field(pmlp, 0, 0, 2);
	for (uint32_t i = 0; i < 2; i++) {
		set_field(pmlp, 4 + 4 * i, 0, 5);
		set_field(pmlp, 4 + 4 * i, 8, 2);
		set_field(pmlp, 4 + 4 * i, 16, local - 1 + i);
		set_field(pmlp, 4 + 4 * i, 24, 3 - i);
	}
}

static void serve_mcia(struct chip *chip, uint8_t *mcia)
{
	/* A QSFP28 at 40.5 degrees, whose lane N receives N times 25.6 microwatts. */
	static const uint8_t memory[256] = {
		0x11,	  [22] = 40, [23] = 128,   [34] = 1,	[36] = 2,
		[38] = 3, [40] = 4,  [128] = 0x11, [220] = 0x3c
	};

	assert_int_equal(field(mcia, 0, 16, 8), 5);
	assert_int_equal(field(mcia, 0, 12, 4), 2);
	assert_int_equal(field(mcia, 0, 31, 1), 0); /* The lock. */
	assert_int_equal(field(mcia, 4, 24, 8), 0x50);
	assert_int_equal(field(mcia, 4, 16, 8), 0);
	assert_in_range(field(mcia, 8, 0, 16), 1, 48);
	chip->module_reads += !field(mcia, 4, 0, 16);
	memcpy(mcia + 0x10, memory + field(mcia, 4, 0, 16), field(mcia, 8, 0, 16));
	set_field(mcia, 0, 0, chip->module_status);
}

static int get(void *context, uint16_t attribute, uint32_t id, uint8_t data[UF_VENDOR_DATA_SIZE])
{
	struct chip *chip = context;
	uint8_t *contents = data + 12;
	uint32_t local = field(contents, 0, 16, 8);

	if (chip->mads++ >= chip->answers && chip->answers)
		return -ETIMEDOUT;
	if (chip->garbles) {
		for (size_t i = 0; i < UF_VENDOR_DATA_SIZE; i++)
			data[i] = rand_r(&chip->seed) % 2 ? 0 : rand_r(&chip->seed) % 24;
		return 0;
	}
	if (attribute == 0x17) {
		set_field(data, 0x88, 20, !chip->incapable);
		set_field(data, 0x28, 0, 0x070405);
		memcpy(data + 0x38, "MT_0000000838\033[Hxyz", 20);
		set_field(data, 0x4c, 0, chip->ancient ? 0x010203 : 28);
		set_field(data, 0x50, 0, chip->ancient ? 0 : 39);
		set_field(data, 0x54, 0, chip->ancient ? 0 : 1002);
		return 0;
	}
	assert_int_equal(attribute, 0x51);
	if (id == 0x9014)
		serve_mcia(chip, contents);
	else if (local != 1 && local != 3)
		return -EOPNOTSUPP;
	else if (id == 0x500a)
		set_field(contents, 0, 0, local == 1 ? 8 : 7);
	else if (id == 0x5002)
		serve_pmlp(contents, local);
	else
		fail();
	return 0;
}

static void take(void *context, const struct uf_module_reading *reading)
{
	struct chip *chip = context;

	assert_in_range(reading->key.port, 7, 8);
	chip->readings[chip->n_readings++] = *reading;
}

static void take_firmware(void *context, const struct uf_running_firmware *firmware)
{
	((struct chip *)context)->firmware = *firmware;
}

static void take_identity(void *context, uint8_t port, const struct uf_module_identity *identity)
{
	assert_in_range(port, 7, 8);
	assert_in_range(strlen(identity->form), 3, 7);
	((struct chip *)context)->n_identities++;
}

static int visit(struct chip *chip)
{
	struct uf_ib_target target = { .guid = 0x42, .is_switch = true };

	setbit(target.ports, 7);
	setbit(target.ports, 8);
	return uf_registers_read_modules(
		&target,
		&(struct uf_register_link){ get, take, chip, take_firmware, take_identity });
}

TEST(each_port_gets_its_own_lanes_of_a_module_that_is_read_once)
{
	struct chip chip = { 0 };
	const struct uf_module_reading *first = &chip.readings[0], *second = &chip.readings[1];

	assert_int_equal(visit(&chip), 0);
	assert_int_equal(chip.n_readings, 2);
	assert_int_equal(chip.n_identities, 2);
	assert_int_equal(chip.module_reads, 1);
	assert_in_range(chip.mads, 1, 12);
	assert_int_equal(first->key.device, 0x42);
	assert_int_equal(first->key.port, 8);
	assert_true(first->celsius == 40.5F);
	assert_true(fabsf(first->rx_watts[0] - 25.6e-6F) < 1e-9F);
	assert_true(fabsf(first->rx_watts[1] - 51.2e-6F) < 1e-9F);
	assert_true(isnan(first->rx_watts[2]));
	assert_int_equal(second->key.port, 7);
	assert_true(fabsf(second->rx_watts[0] - 102.4e-6F) < 1e-9F);
}

TEST(a_node_that_cannot_costs_one_mad_and_an_empty_cage_is_no_fault)
{
	struct chip old = { .incapable = true }, empty = { .module_status = 3 };

	assert_int_equal(visit(&old), -EOPNOTSUPP);
	assert_int_equal(old.mads, 1);
	assert_int_equal(visit(&empty), 0);
	assert_int_equal(empty.n_readings + empty.n_identities, 0);
}

TEST(the_version_is_read_in_both_layouts_and_without_registers)
{
	struct chip recent = { 0 }, ancient = { .ancient = true, .incapable = true };

	visit(&recent);
	visit(&ancient);
	assert_memory_equal(&recent.firmware, ((uint16_t[]){ 28, 39, 1002 }), 6);
	assert_memory_equal(&ancient.firmware, ((uint16_t[]){ 7, 4, 5 }), 6);
	assert_string_equal(recent.firmware.psid, "MT_0000000838 [H");
}

TEST(nothing_more_is_asked_after_a_silence)
{
	for (int answers = 1; answers < 7; answers++) {
		struct chip chip = { .answers = answers };

		assert_int_equal(visit(&chip), -ETIMEDOUT);
		assert_int_equal(chip.mads, answers + 1);
	}
}

TEST(any_answers_end_soon_and_name_only_our_ports)
{
	int served = 0;

	for (unsigned seed = 0; seed < 300; seed++) {
		struct chip chip = { .garbles = true, .seed = seed };

		served += visit(&chip) == 0;
		assert_in_range(chip.n_readings, 0, 2);
		assert_in_range(chip.mads, 1, 1 + 2 * 255 + 2 * 6);
	}
	assert_true(served > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_port_gets_its_own_lanes_of_a_module_that_is_read_once),
		cmocka_unit_test(a_node_that_cannot_costs_one_mad_and_an_empty_cage_is_no_fault),
		cmocka_unit_test(the_version_is_read_in_both_layouts_and_without_registers),
		cmocka_unit_test(nothing_more_is_asked_after_a_silence),
		cmocka_unit_test(any_answers_end_soon_and_name_only_our_ports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
