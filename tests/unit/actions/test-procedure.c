/* Orders against a device and an mstflint that are made of a few variables, on simulated time. */
#include "tests/unit/unit.h"

#include <endian.h>
#include <stdio.h>

#include "common/actions/permit.h"
#include "common/actions/procedure.h"
#include "common/actions/renames.h"
#include "common/base/text.h"
#include "common/base/timing.h"

enum { GUID = 0x200 };

static struct rig {
	uint64_t guid;
	bool managed, ignores_sets, loses_set_answers, keeps_old_firmware;
	char description[UF_ATTRIBUTE_SIZE + 1];
	struct uf_flint_output device, image;
	int burn_rc;
	bool replaced_in_query, dies_after_set;
	int64_t now_ms, reset_ms, dismissed_ms;
	int64_t down_ms, up_ms, blip_ms; /* After the reset. */
	char trace[256];		 /* What was changed, and the reason of each receipt. */
	struct uf_receipt last;
} rig;

static void trace(const char *word)
{
	size_t length = strlen(rig.trace);

	snprintf(rig.trace + length, sizeof(rig.trace) - length, "%s%s", length ? " " : "", word);
}

static bool get(void *context UF_UNUSED, enum uf_attribute attribute,
		uint8_t data[UF_ATTRIBUTE_SIZE])
{
	int64_t since_ms = rig.reset_ms ? rig.now_ms - rig.reset_ms : -1;
	uint64_t guid = htobe64(rig.guid);

	if ((since_ms >= rig.down_ms && since_ms < rig.up_ms) || since_ms == rig.blip_ms)
		return false;
	if (since_ms >= rig.up_ms && !rig.keeps_old_firmware)
		memcpy(rig.device.running, rig.device.stored, UF_VERSION_SIZE);
	if (attribute == UF_NODE_INFO)
		memcpy(data + 12, &guid, sizeof(guid));
	if (attribute == UF_SWITCH_INFO)
		data[16] = rig.managed ? 0x08 : 0xf0;
	if (attribute == UF_NODE_DESCRIPTION)
		memcpy(data, rig.description, UF_ATTRIBUTE_SIZE);
	return true;
}

static bool set(void *context UF_UNUSED, enum uf_attribute attribute,
		uint8_t data[UF_ATTRIBUTE_SIZE])
{
	assert_int_equal(attribute, UF_NODE_DESCRIPTION);
	trace("set");
	if (!rig.ignores_sets)
		memcpy(rig.description, data, UF_ATTRIBUTE_SIZE);
	if (rig.dies_after_set) {
		rig.reset_ms = rig.now_ms;
		rig.down_ms = 0;
	}
	return !rig.loses_set_answers;
}

static int flint(void *context UF_UNUSED, enum uf_flint_command command,
		 struct uf_flint_output *output, struct uf_error *err)
{
	*output = command == UF_FLINT_QUERY_IMAGE ? rig.image : rig.device;
	rig.guid += rig.replaced_in_query;
	if (command == UF_FLINT_RESET) {
		trace("swreset");
		rig.reset_ms = rig.now_ms;
	}
	if (command != UF_FLINT_BURN)
		return 0;
	trace("burn");
	if (rig.burn_rc)
		return uf_fail(err, rig.burn_rc, "exited with status 1");
	memcpy(rig.device.stored, rig.image.stored, UF_VERSION_SIZE);
	return 0;
}

static int64_t take_pause(void *context UF_UNUSED)
{
	rig.now_ms += 250;
	return rig.now_ms >= rig.dismissed_ms ? UF_NEVER : rig.now_ms;
}

static void tell(void *context UF_UNUSED, const struct uf_receipt *receipt)
{
	rig.last = *receipt;
	trace(receipt->reason);
	if (receipt->changed)
		trace("!");
}

static int copy_image(void *context UF_UNUSED, struct uf_error *err UF_UNUSED)
{
	return 0;
}

static int set_up(void **state UF_UNUSED)
{
	rig = (struct rig){ GUID,
			    .description = "Quantum Mellanox Technologies",
			    .device = { "MT_1", "27.1", .running = "27.1" },
			    .image = { "MT_1", "27.2", .running = "27.2" },
			    .now_ms = UF_SECOND,
			    .dismissed_ms = UF_NEVER,
			    .down_ms = 15 * UF_SECOND,
			    .up_ms = 2 * UF_MINUTE,
			    .blip_ms = UF_NEVER };
	return 0;
}

static const char *carry_out(struct uf_order order)
{
	order.guid = GUID;
	rig.trace[0] = '\0';
	rig.reset_ms = 0;
	uf_order_carry_out(&order, &(struct uf_hands){ get, set, flint, take_pause, tell,
						       .copy_image = copy_image });
	assert_int_not_equal(rig.last.phase, UF_ACTION_RUNNING);
	return rig.trace;
}

static const struct uf_order name = { UF_ORDER_NAME, .is_switch = true, .name = "leaf-7" },
			     check = { UF_ORDER_CHECK, .is_switch = true, .image = "/a.bin" },
			     burn = { UF_ORDER_BURN, .is_switch = true, .image = "/a.bin" },
			     reset = { UF_ORDER_RESET, .is_switch = true, .version = "27.2" };

TEST(only_what_is_read_back_counts_as_a_name)
{
	rig.ignores_sets = true;
	assert_string_equal(carry_out(name), "set Refused");
	rig.ignores_sets = false;
	rig.loses_set_answers = true;
	assert_string_equal(carry_out(name), "set Written !");
	assert_memory_equal(rig.description, (char[UF_ATTRIBUTE_SIZE]){ "leaf-7" },
			    UF_ATTRIBUTE_SIZE);
	assert_string_equal(carry_out(name), "Written");
	snprintf(rig.description, sizeof(rig.description), "leaf-77");
	assert_string_equal(carry_out(name), "set Written !");
	rig.description[0] = '\0';
	rig.loses_set_answers = false;
	rig.dies_after_set = true;
	assert_string_equal(carry_out(name), "set Unreachable !");
}

TEST(another_node_at_the_lid_and_a_managed_switch_are_left_alone)
{
	const struct uf_order orders[] = { name, check, burn, reset };

	for (size_t i = 0; i < UF_COUNT(orders); i++) {
		rig.guid = GUID + 1;
		assert_string_equal(carry_out(orders[i]), "Unreachable");
		rig.guid = GUID;
		rig.managed = true;
		assert_string_equal(carry_out(orders[i]), "Managed");
	}
}

TEST(a_lid_or_an_image_that_changes_after_its_check_is_not_used)
{
	struct uf_order pinned = burn;

	snprintf(pinned.version, sizeof(pinned.version), "27.3");
	assert_string_equal(carry_out(pinned), "BadImage");
	rig.replaced_in_query = true;
	assert_string_equal(carry_out(burn), "Unreachable");
	rig.guid = GUID;
	assert_string_equal(carry_out(reset), "Unreachable");
}

TEST(both_psids_must_be_known_and_equal)
{
	rig.image.psid[3] = '2';
	assert_string_equal(carry_out(burn), "WrongPSID");
	assert_contains(rig.last.message, "for PSID MT_2, but the device has MT_1");
	rig.device.psid[0] = '\0';
	assert_string_equal(carry_out(burn), "WrongPSID");
	rig.image.psid[0] = '\0';
	assert_string_equal(carry_out(burn), "BadImage");
}

TEST(an_upgrade_does_only_what_is_left_to_do)
{
	struct uf_order of_adapter = check;

	of_adapter.is_switch = false;
	assert_string_equal(carry_out(of_adapter), "Checked");
	assert_string_equal(carry_out(burn), "Burning burn Burned !");
	assert_string_equal(carry_out(burn), "Burned");
	assert_string_equal(carry_out(of_adapter), "Burned");
	assert_string_equal(carry_out(check), "Checked");
	assert_string_equal(carry_out(reset), "Resetting swreset Resetting ! Rebooting Upgraded");
	assert_string_equal(rig.last.version, "27.1");
	assert_string_equal(carry_out(burn), "UpToDate");
}

TEST(a_burn_fails_or_is_stopped)
{
	rig.burn_rc = -EIO;
	assert_string_equal(carry_out(burn), "Burning burn ToolFailed");
	assert_string_equal(rig.last.message,
			    "mstflint could not burn the image: exited with status 1");
	rig.burn_rc = -ECANCELED;
	assert_string_equal(carry_out(burn), "Burning burn Interrupted");
}

TEST(a_lost_packet_is_no_reboot)
{
	rig.blip_ms = UF_SECOND;
	assert_string_equal(carry_out((struct uf_order){ UF_ORDER_RESET, .is_switch = true }),
			    "Resetting swreset Resetting ! Rebooting Reset");
	assert_true(rig.now_ms - rig.reset_ms >= rig.up_ms);
}

TEST(a_reset_that_goes_wrong_says_how)
{
	assert_string_equal(carry_out(reset),
			    "Resetting swreset Resetting ! Rebooting WrongVersion");
	rig.up_ms = UF_HOUR;
	assert_string_equal(carry_out(reset), "Resetting swreset Resetting ! Rebooting NotBack");
	rig.dismissed_ms = rig.now_ms + UF_MINUTE;
	assert_string_equal(carry_out(reset),
			    "Resetting swreset Resetting ! Rebooting Interrupted");
	rig.dismissed_ms = UF_NEVER;
	rig.down_ms = UF_HOUR;
	assert_string_equal(carry_out(reset), "Resetting swreset Resetting ! NotReset");
}

TEST(mstflints_output_is_read)
{
	char pending[] = "Image type:            FS4\nFW Version:            28.39.1002\n"
			 "FW Version(Running):   28.37.1014\nPSID:                  MT_0000000838\n"
			 "Orig PSID:             MT_0000000001\n";
	char plain[] = "FW ISSU Version:       1\nFW Version:            31.2012.1068\nPSID:\n";
	char failed[] = "Writing Boot image component -  41%-E- Burning FS4 image failed: \x1b[2J\n"
			"-E- second\n";
	struct uf_flint_output output = uf_flint_read(pending);

	assert_string_equal(output.stored, "28.39.1002");
	assert_string_equal(output.running, "28.37.1014");
	assert_string_equal(output.psid, "MT_0000000838");
	output = uf_flint_read(plain);
	assert_string_equal(output.running, "31.2012.1068");
	assert_string_equal(output.psid, "");
	assert_string_equal(uf_flint_read(failed).error, "Burning FS4 image failed:  [2J");
	assert_string_equal(uf_flint_read(NULL).stored, "");
}

TEST(names_and_images_are_plain_words)
{
	static const char *const bad[] = { "", "-d", ".x", "../a.bin", "a/b", "a b", "é", "a\n" };
	char longest[UF_NAME_SIZE + 1] = "";
	struct uf_error err;

	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		assert_true(uf_rename_check(bad[i], &err) < 0);
		assert_true(uf_permit_check_image(bad[i], &err) < 0);
	}
	assert_int_equal(uf_permit_check_image("fw-Quantum-2-rel-31_2012+x.bin", &err), 0);
	assert_int_equal(uf_rename_check(memset(longest, 'a', UF_NAME_SIZE - 1), &err), 0);
	assert_int_equal(uf_rename_check(memset(longest, 'a', UF_NAME_SIZE), &err), -ERANGE);
}

#define rigged(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		rigged(only_what_is_read_back_counts_as_a_name),
		rigged(another_node_at_the_lid_and_a_managed_switch_are_left_alone),
		rigged(a_lid_or_an_image_that_changes_after_its_check_is_not_used),
		rigged(both_psids_must_be_known_and_equal),
		rigged(an_upgrade_does_only_what_is_left_to_do),
		rigged(a_burn_fails_or_is_stopped),
		rigged(a_lost_packet_is_no_reboot),
		rigged(a_reset_that_goes_wrong_says_how),
		cmocka_unit_test(mstflints_output_is_read),
		cmocka_unit_test(names_and_images_are_plain_words),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
