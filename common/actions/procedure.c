#include "common/actions/procedure.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"

/* mstflint has the switch reset itself 15 s later. */
#define LONGEST_DELAY_MS UF_MINUTE
#define LONGEST_REBOOT_MS (10 * UF_MINUTE)
/* A shorter one is a lost packet or a route that moved, and the reboot is still to come. */
#define SHORTEST_SILENCE_MS (2 * UF_SECOND)

enum { NODE_GUID_AT = 12, ENHANCED_PORT_AT = 16, ENHANCED_PORT = 1 << 3 };

struct work {
	const struct uf_order *order;
	const struct uf_hands *hands;
	struct uf_receipt receipt;
	struct uf_flint_output device, image;
};

/* Returns whether the order goes on. */
UF_PRINTF(4, 5)
static bool tell(struct work *work, enum uf_action_phase phase, const char *reason,
		 const char *format, ...)
{
	struct uf_receipt *receipt = &work->receipt;
	va_list args;

	receipt->phase = phase;
	snprintf(receipt->reason, sizeof(receipt->reason), "%s", reason);
	va_start(args, format);
	vsnprintf(receipt->message, sizeof(receipt->message), format, args);
	va_end(args);
	work->hands->tell(work->hands->context, receipt);
	receipt->changed = false;
	return phase == UF_ACTION_RUNNING;
}
#define note(work, ...) tell(work, UF_ACTION_RUNNING, __VA_ARGS__)
#define succeed(work, ...) tell(work, UF_ACTION_SUCCEEDED, __VA_ARGS__)
#define give_up(work, ...) tell(work, UF_ACTION_FAILED, __VA_ARGS__)

static bool get(const struct work *work, enum uf_attribute attribute,
		uint8_t data[UF_ATTRIBUTE_SIZE])
{
	memset(data, 0, UF_ATTRIBUTE_SIZE);
	return work->hands->get(work->hands->context, attribute, data);
}

/* The LID may have gone to another node: since the sweep, or while mstflint was querying. */
static bool answers(const struct work *work)
{
	uint8_t data[UF_ATTRIBUTE_SIZE];
	uint64_t guid = htobe64(work->order->guid);

	return get(work, UF_NODE_INFO, data) && !memcmp(data + NODE_GUID_AT, &guid, sizeof(guid));
}

static bool miss(struct work *work)
{
	return give_up(work, UF_ACTION_UNREACHABLE, "The device does not answer at LID %u.",
		       work->order->lid);
}

/* mstflint too takes a switch with an enhanced port 0 for a managed one. */
static bool reach(struct work *work)
{
	uint8_t data[UF_ATTRIBUTE_SIZE] = { 0 };

	if (!answers(work) || (work->order->is_switch && !get(work, UF_SWITCH_INFO, data)))
		return miss(work);
	if (data[ENHANCED_PORT_AT] & ENHANCED_PORT)
		return give_up(work, UF_ACTION_MANAGED,
			       "The switch is managed, so its own operating system sets its %s.",
			       work->order->kind == UF_ORDER_NAME ? "description" : "firmware");
	return true;
}

static bool describes(const uint8_t data[UF_ATTRIBUTE_SIZE], const char *name)
{
	return !strncmp((const char *)data, name, UF_ATTRIBUTE_SIZE);
}

/* Only reading it back counts: a switch may ignore the Set, or its answer be lost. */
static bool write_name(struct work *work)
{
	const char *name = work->order->name;
	uint8_t data[UF_ATTRIBUTE_SIZE];

	if (!get(work, UF_NODE_DESCRIPTION, data))
		return miss(work);
	if (!describes(data, name)) {
		memset(data, 0, sizeof(data));
		memcpy(data, name, strnlen(name, sizeof(data)));
		work->receipt.changed =
			work->hands->set(work->hands->context, UF_NODE_DESCRIPTION, data);
		if (!get(work, UF_NODE_DESCRIPTION, data))
			return miss(work);
		work->receipt.changed = describes(data, name);
		if (!work->receipt.changed)
			return give_up(work, "Refused", "The switch refuses a new description.");
	}
	return succeed(work, UF_ACTION_WRITTEN, "The switch describes itself as %s.", name);
}

static bool flint(struct work *work, enum uf_flint_command command, struct uf_flint_output *output)
{
	static const char *const tasks[] = { [UF_FLINT_QUERY_IMAGE] = "read the image",
					     [UF_FLINT_QUERY] = "query the device",
					     [UF_FLINT_BURN] = "burn the image",
					     [UF_FLINT_RESET] = "reset the switch" };
	struct uf_error err;
	int rc = work->hands->flint(work->hands->context, command, output, &err);

	if (rc == -ECANCELED)
		return give_up(work, UF_ACTION_INTERRUPTED,
			       "mstflint was stopped before it could %s.", tasks[command]);
	return rc == 0 || give_up(work, "ToolFailed", "mstflint could not %s: %s", tasks[command],
				  uf_or(output->error, err.text));
}

/* mstflint itself compares PSIDs only if both have one. */
static bool check(struct work *work)
{
	const struct uf_flint_output *device = &work->device, *image = &work->image;
	struct uf_receipt *receipt = &work->receipt;
	const char *wanted = work->order->version;
	struct uf_error err;

	if (!flint(work, UF_FLINT_QUERY, &work->device))
		return false;
	memcpy(receipt->psid, device->psid, UF_VERSION_SIZE);
	memcpy(receipt->version, device->running, UF_VERSION_SIZE);
	if (!*work->order->image)
		return true;
	if (work->hands->copy_image(work->hands->context, &err) < 0)
		return give_up(work, "BadImage", "The image cannot be used: %s.", err.text);
	if (!flint(work, UF_FLINT_QUERY_IMAGE, &work->image))
		return false;
	memcpy(receipt->image_version, image->stored, UF_VERSION_SIZE);
	if (!*image->psid || !*image->stored)
		return give_up(work, "BadImage", "mstflint finds no %s in the image.",
			       *image->psid ? "version" : "PSID");
	if (*wanted && !uf_same(image->stored, wanted))
		return give_up(work, "BadImage", "The image has firmware %s, and not %s.",
			       image->stored, wanted);
	if (!uf_same(image->psid, device->psid))
		return give_up(work, "WrongPSID",
			       "The image is for PSID %s, but the device has %s.", image->psid,
			       uf_or(device->psid, "none"));
	if (uf_same(device->stored, image->stored) && uf_same(device->running, image->stored))
		return succeed(work, "UpToDate", "The device runs %s already.", image->stored);
	return true;
}

static bool is_burned(const struct work *work)
{
	return uf_same(work->device.stored, work->image.stored);
}

static bool tell_burned(struct work *work)
{
	return succeed(work, UF_ACTION_BURNED, "Firmware %s is in flash, and runs after %s.",
		       work->image.stored,
		       work->order->is_switch ? "a reset" : "the host's next reboot or mstfwreset");
}

static bool only_check(struct work *work)
{
	if (*work->order->image && !work->order->is_switch && is_burned(work))
		return tell_burned(work);
	return succeed(work, UF_ACTION_CHECKED, "Every check has passed.");
}

static bool burn(struct work *work)
{
	struct uf_flint_output output;

	if (is_burned(work))
		return tell_burned(work);
	if (!answers(work))
		return miss(work);
	note(work, "Burning", "mstflint is burning %s.", work->image.stored);
	if (!flint(work, UF_FLINT_BURN, &output))
		return false;
	work->receipt.changed = true;
	return tell_burned(work);
}

static bool stop_waiting(struct work *work)
{
	return give_up(work, UF_ACTION_INTERRUPTED,
		       "The switch was reset, and not seen to return.");
}

static bool await_silence(struct work *work)
{
	int64_t began_ms = work->hands->pause(work->hands->context), heard_ms = began_ms;

	for (int64_t now_ms = began_ms; now_ms != UF_NEVER;
	     now_ms = work->hands->pause(work->hands->context)) {
		if (answers(work))
			heard_ms = now_ms;
		if (now_ms - heard_ms >= SHORTEST_SILENCE_MS)
			return note(work, "Rebooting", "The switch is rebooting.");
		if (heard_ms - began_ms >= LONGEST_DELAY_MS)
			return give_up(
				work, "NotReset",
				"The switch took the reset, but did not go down in a minute.");
	}
	return stop_waiting(work);
}

/* It may answer the subnet manager before it answers mstflint. */
static bool await_return(struct work *work)
{
	const struct uf_hands *hands = work->hands;
	int64_t began_ms = hands->pause(hands->context);
	struct uf_error err;

	for (int64_t now_ms = began_ms; now_ms != UF_NEVER; now_ms = hands->pause(hands->context)) {
		if (answers(work) &&
		    hands->flint(hands->context, UF_FLINT_QUERY, &work->device, &err) == 0)
			return true;
		if (now_ms - began_ms >= LONGEST_REBOOT_MS)
			return give_up(work, "NotBack",
				       "The switch was reset, and is not back after 10 minutes.");
	}
	return stop_waiting(work);
}

static bool reset(struct work *work)
{
	const char *wanted = work->order->version;
	struct uf_flint_output output;

	if (!answers(work))
		return miss(work);
	note(work, "Resetting", "mstflint is resetting the switch.");
	if (!flint(work, UF_FLINT_RESET, &output))
		return false;
	work->receipt.changed = true;
	note(work, "Resetting", "The switch has been told to reset.");
	if (!await_silence(work) || !await_return(work))
		return false;

	const char *running = uf_or(work->device.running, "unknown firmware");

	if (*wanted && !uf_same(running, wanted))
		return give_up(work, "WrongVersion", "The switch is back, but runs %s and not %s.",
			       running, wanted);
	return succeed(work, *wanted ? "Upgraded" : "Reset", "The switch is back, and runs %s.",
		       running);
}

void uf_order_carry_out(const struct uf_order *order, const struct uf_hands *hands)
{
	static bool (*const steps[])(struct work *) = { [UF_ORDER_NAME] = write_name,
							[UF_ORDER_CHECK] = only_check,
							[UF_ORDER_BURN] = burn,
							[UF_ORDER_RESET] = reset };
	struct work work = { order, hands, .receipt = { sizeof(work.receipt), order->guid } };

	if (reach(&work) && (order->kind == UF_ORDER_NAME || check(&work)))
		steps[order->kind](&work);
}
