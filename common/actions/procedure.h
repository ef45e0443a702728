/* How an order is carried out, step by step. All that touches the device is the caller's. */
#pragma once

#include "common/actions/flint.h"
#include "common/base/error.h"
#include "common/scan/subnet.h"

enum uf_attribute { UF_NODE_DESCRIPTION = 0x10, UF_NODE_INFO, UF_SWITCH_INFO };
enum { UF_ATTRIBUTE_SIZE = UF_DESCRIPTION_SIZE };

enum uf_flint_command { UF_FLINT_QUERY_IMAGE, UF_FLINT_QUERY, UF_FLINT_BURN, UF_FLINT_RESET };

/* Each acts on the order's LID and image. */
struct uf_hands {
	/* Both return whether the node answered with success. */
	bool (*get)(void *context, enum uf_attribute attribute, uint8_t data[UF_ATTRIBUTE_SIZE]);
	bool (*set)(void *context, enum uf_attribute attribute, uint8_t data[UF_ATTRIBUTE_SIZE]);
	/* Runs mstflint to its end. 'output' is filled in even if it fails. */
	int (*flint)(void *context, enum uf_flint_command command, struct uf_flint_output *output,
		     struct uf_error *err);
	/* Rests for a moment. Returns the monotonic time, or UF_NEVER if we are to give up. */
	int64_t (*pause)(void *context);
	void (*tell)(void *context, const struct uf_receipt *receipt);
	/* Makes the copy of the image that mstflint is given from then on. */
	int (*copy_image)(void *context, struct uf_error *err);
	void *context;
};

void uf_order_carry_out(const struct uf_order *order, const struct uf_hands *hands);
