/* Reads a node's firmware version, and the modules in its ports through NVIDIA's access registers,
 * which travel in Gets of the vendor class 0x0a. The layouts are those of mstflint and of Linux's
 * mlxsw and mlx5. */
#pragma once

#include "common/machine/module.h"

enum { UF_VENDOR_CLASS = 0x0a, UF_VENDOR_DATA_SIZE = 232, UF_IB_PORT_NUMBERS = 256 };

/* A node, or one port of an adapter, and which of its ports to read. */
struct uf_ib_target {
	uint64_t guid;
	uint16_t lid;
	bool is_switch;
	uint8_t ports[UF_IB_PORT_NUMBERS / NBBY]; /* For setbit() and isset(). */
};

/* From GeneralInfo. 'major' is 0 if that tells no version. */
struct uf_running_firmware {
	uint16_t major, minor, patch;
	char psid[17]; /* Cleaned. */
};

struct uf_register_link {
	/* Sends a Get with 'data', and puts the untrusted answer there. Returns 0, -ETIMEDOUT, or
	 * -EOPNOTSUPP for an answer whose status is bad. */
	int (*get)(void *context, uint16_t attribute, uint32_t modifier,
		   uint8_t data[UF_VENDOR_DATA_SIZE]);
	void (*take)(void *context, const struct uf_module_reading *reading);
	void *context;
	/* Optional. */
	void (*take_firmware)(void *context, const struct uf_running_firmware *firmware);
	void (*take_identity)(void *context, uint8_t port,
			      const struct uf_module_identity *identity);
};

/* Hands on the firmware, and for each port what its module is and measures. Returns 0, -EOPNOTSUPP
 * if the node does not show its modules, or -ETIMEDOUT as soon as it fails to answer. */
int uf_registers_read_modules(const struct uf_ib_target *target,
			      const struct uf_register_link *link);
