#include "tests/unit/unit.h"

#include <math.h>

#include "common/machine/module.h"

/* The lower half of page 0 is also that of every other page. */
static uint8_t pages[0x12][256], diagnostics[256];
static int missing_page;
static struct uf_module_reading reading;
static struct uf_module_identity identity;
static bool measured, identified;

static int blank(void **state)
{
	(void)state;
	memset(pages, 0, sizeof(pages));
	memset(diagnostics, 0, sizeof(diagnostics));
	missing_page = -1;
	return 0;
}

static void put_word(uint8_t *at, int value)
{
	at[0] = (uint8_t)((unsigned)value >> 8);
	at[1] = (uint8_t)value;
}

static void put_text(size_t offset, const char *text)
{
	for (size_t i = 0; i < 16; i++)
		pages[0][offset + i] = i < strlen(text) ? (uint8_t)text[i] : ' ';
}

static bool overlaps(const struct uf_module_range *range, int page, int first, int last)
{
	return range->page == page && range->offset <= last &&
	       range->offset + range->length > first;
}

/* Returns how many ranges it took. */
static size_t decode(void)
{
	struct uf_module module = { 0 };
	size_t n = 0;

	for (const struct uf_module_range *range; (range = uf_module_next(&module)); n++) {
		const uint8_t *page = range->address == 0x51 ? diagnostics : pages[range->page];

		assert_in_range(n, 0, 5);
		assert_in_range(range->length, 1, UF_MODULE_RANGE_LIMIT);
		assert_int_equal(range->offset / 128, (range->offset + range->length - 1) / 128);
		/* Flags that a read clears */
		assert_false(overlaps(range, 0x11, 134, 153));
		if (pages[0][0] == 0x11 || pages[0][0] == 0x19)
			assert_false(overlaps(range, 0, 3, pages[0][0] == 0x11 ? 21 : 13));
		uf_module_take(&module, range->page == missing_page ? NULL : page + range->offset);
	}
	measured = uf_module_measure(&module, &reading);
	identified = uf_module_identify(&module, &identity);
	return n;
}

static void assert_microwatts(float watts, float expected)
{
	assert_false(isnan(watts));
	assert_float_equal(watts * 1e6F, expected, 0.01);
}

static void assert_celsius(float expected)
{
	assert_false(isnan(reading.celsius));
	assert_float_equal(reading.celsius, expected, 0.001);
}

static void assert_identity(const char *form, const char *kind, float meters)
{
	assert_true(identified);
	assert_string_equal(identity.form, form);
	assert_string_equal(uf_cable_kind_name(identity.kind), kind);
	assert_string_equal(identity.vendor, "ACME");
	assert_string_equal(identity.part, "0123456789abcdef");
	assert_string_equal(identity.serial, "SN [1m?");
	assert_float_equal(identity.meters, meters, 0.001);
}

static void make(uint8_t identifier, size_t vendor, size_t part, size_t serial)
{
	pages[0][0] = identifier;
	put_text(vendor, "ACME");
	put_text(part, "0123456789abcdef");
	put_text(serial, "SN\x1b[1m\xff");
}

TEST(an_sfp)
{
	make(0x03, 20, 40, 68);
	pages[0][2] = 0x07;
	pages[0][18] = 10;
	pages[0][92] = 0x68;
	put_word(diagnostics + 96, -5 * 256 - 128);
	put_word(diagnostics + 102, 5000);
	put_word(diagnostics + 104, 4000);
	assert_int_equal(decode(), 4);
	assert_identity("SFP", "transceiver", 0);
	assert_celsius(-5.5F);
	assert_microwatts(reading.tx_watts[0], 500);
	assert_microwatts(reading.rx_watts[0], 400);
	assert_true(isnan(reading.rx_watts[1]));

	/* Calibrated by its reader: 0.5 x + 256, 2 x - 100, and x * x / 4096 + x + 2. */
	pages[0][92] = 0x58;
	put_word(diagnostics + 84, 128);
	put_word(diagnostics + 86, 256);
	put_word(diagnostics + 80, 512);
	put_word(diagnostics + 82, -100);
	put_word(diagnostics + 64, 0x3980);
	put_word(diagnostics + 68, 0x3f80);
	put_word(diagnostics + 72, 0x4000);
	decode();
	assert_celsius(-1.75F);
	assert_microwatts(reading.tx_watts[0], 990);
	assert_microwatts(reading.rx_watts[0], 790.825F);

	diagnostics[110] = 1;
	decode();
	assert_false(measured);

	pages[0][8] = 0x04;
	pages[0][92] = 0;
	assert_int_equal(decode(), 3);
	assert_identity("SFP", "passive-copper", 10);
}

TEST(a_qsfp)
{
	make(0x11, 0x94, 0xa8, 0xc4);
	pages[0][0x82] = 0x23;
	pages[0][0x92] = 30;
	decode();
	assert_identity("QSFP28", "active-optical", 30);
	assert_false(measured);

	put_word(pages[0] + 0x16, 41 * 256 + 64);
	put_word(pages[0] + 0x28, 7943);
	decode();
	assert_celsius(41.25F);
	assert_microwatts(reading.rx_watts[0], 0);
	assert_microwatts(reading.rx_watts[3], 794.3F);
	assert_true(isnan(reading.rx_watts[4]) && isnan(reading.tx_watts[0]));

	/* A transceiver whose fibre is pulled sees no light, and that is news. */
	pages[0][0x82] = 0x0c;
	put_word(pages[0] + 0x28, 0);
	put_word(pages[0] + 0x32, 10000);
	decode();
	assert_identity("QSFP28", "transceiver", 0);
	assert_microwatts(reading.rx_watts[3], 0);
	assert_microwatts(reading.tx_watts[0], 1000);

	pages[0][0x93] = 0xa0;
	assert_int_equal(decode(), 3);
	assert_identity("QSFP28", "passive-copper", 30);
	assert_false(measured);
}

TEST(a_cmis_module)
{
	make(0x19, 0x81, 0x94, 0xa6);
	pages[0][0xcb] = 0x23;
	pages[0][0xca] = 0x40 | 20;
	pages[0][0xd2] = 0x70;
	pages[1][0x9f] = 0x03;
	pages[1][0xa0] = 0x07;
	put_word(pages[0] + 0x0e, 58 * 256);
	put_word(pages[0x11] + 0x9a, 12000);
	put_word(pages[0x11] + 0xba + 14, 9000);
	assert_int_equal(decode(), 6);
	assert_identity("OSFP", "active-optical", 20);
	assert_celsius(58);
	assert_microwatts(reading.tx_watts[0], 1200);
	assert_microwatts(reading.rx_watts[7], 900);
	assert_true(isnan(reading.rx_watts[4]));

	missing_page = 0x11;
	decode();
	assert_true(measured && isnan(reading.tx_watts[0]));

	pages[0][2] = 0x80;
	pages[0][0xca] = 15;
	pages[0][0xd4] = 0x0a;
	assert_int_equal(decode(), 3);
	assert_identity("OSFP", "passive-copper", 1.5F);
	assert_false(measured);
}

TEST(no_module_or_an_unknown_one)
{
	pages[0][0] = 0xff;
	assert_int_equal(decode(), 1);
	assert_false(measured || identified);
	pages[0][0] = 0x11;
	missing_page = 0;
	assert_int_equal(decode(), 1);
	assert_false(measured || identified);
}

/* Each range is random by itself, as when the module is swapped in the middle. */
TEST(random_bytes_give_sound_values)
{
	static const uint8_t forms[] = { 0x03, 0x11, 0x18 };
	unsigned seed = 1;

	for (int round = 0; round < 20000; round++) {
		struct uf_module module = { 0 };
		uint8_t bytes[UF_MODULE_RANGE_LIMIT];

		for (size_t n = 0; uf_module_next(&module); n++) {
			assert_in_range(n, 0, 5);
			for (size_t i = 0; i < sizeof(bytes); i++)
				bytes[i] = (uint8_t)rand_r(&seed);
			bytes[0] = forms[rand_r(&seed) % 3];
			uf_module_take(&module, rand_r(&seed) % 16 ? bytes : NULL);
		}
		uf_module_measure(&module, &reading);
		for (size_t i = 0; i < UF_MODULE_LANES; i++)
			assert_false(reading.rx_watts[i] < 0 || reading.rx_watts[i] > 0.0066F);
		if (uf_module_identify(&module, &identity))
			assert_in_range(strlen(identity.vendor), 0, 16);
	}
}

#define CASE(name) cmocka_unit_test_setup(name, blank)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(an_sfp),
		CASE(a_qsfp),
		CASE(a_cmis_module),
		CASE(no_module_or_an_unknown_one),
		CASE(random_bytes_give_sound_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
