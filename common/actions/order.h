/* What the plugin and its child 'act' say to each other. The child reads orders from its standard
 * input, and answers each with receipts. An upgrade can replace the child under a running plugin,
 * so each makes sure of the size of what the other writes. */
#pragma once

#include "common/model/action.h"

/* The reasons in a FabricAction's status that code tells apart. docs/actions.md lists all. */
#define UF_ACTION_WAITING "Waiting"
#define UF_ACTION_CHECKED "Checked"
#define UF_ACTION_BURNED "Burned"
#define UF_ACTION_WRITTEN "Written"
#define UF_ACTION_NOT_WRITTEN "NotWritten"
#define UF_ACTION_UNREACHABLE "Unreachable"
#define UF_ACTION_MANAGED "Managed"
#define UF_ACTION_UNSUPPORTED "Unsupported"
#define UF_ACTION_INTERRUPTED "Interrupted"

enum { UF_NAME_SIZE = 64, UF_VERSION_SIZE = 64 };

enum uf_order_kind { UF_ORDER_NAME = 1, UF_ORDER_CHECK, UF_ORDER_BURN, UF_ORDER_RESET };

struct uf_order {
	enum uf_order_kind kind;
	uint16_t lid;
	bool is_switch;
	uint64_t guid, m_key;
	char name[UF_NAME_SIZE];
	char version[UF_VERSION_SIZE]; /* Of the image, or after a reset. Empty for any. */
	char image[1024];	       /* A path. Empty in the check for a reset. */
};

/* The first whose phase is not Running ends its order. Its text is not cleaned. */
struct uf_receipt {
	uint32_t size; /* Of this struct, which tells a child of another version. */
	uint64_t guid;
	enum uf_action_phase phase;
	bool changed; /* The device has just taken a name, an image or a reset. */
	char reason[32], message[512];
	char psid[UF_VERSION_SIZE], version[UF_VERSION_SIZE], image_version[UF_VERSION_SIZE];
};
