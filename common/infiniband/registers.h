/* Reads the modules in a node's ports through NVIDIA's access registers, which travel in Gets of
 * the vendor class 0x0a. The layouts are those of mstflint and of Linux's mlxsw and mlx5. */
#pragma once

#include "common/telemetry/reading.h"

enum { UF_VENDOR_CLASS = 0x0a, UF_VENDOR_DATA_SIZE = 232, UF_IB_PORT_NUMBERS = 256 };

/* A node, or one port of an adapter, and which of its ports to read. */
struct uf_ib_target {
	uint64_t guid;
	uint16_t lid;
	bool is_switch;
	uint8_t ports[UF_IB_PORT_NUMBERS / NBBY]; /* For setbit() and isset(). */
};

struct uf_register_link {
	/* Sends a Get with 'data', and puts the untrusted answer there. Returns 0, -ETIMEDOUT, or
	 * -EOPNOTSUPP for an answer whose status is bad. */
	int (*get)(void *context, uint16_t attribute, uint32_t modifier,
		   uint8_t data[UF_VENDOR_DATA_SIZE]);
	void (*take)(void *context, const struct uf_module_reading *reading);
	void *context;
};

/* Hands on a reading for each port whose module measures something. Returns 0, -EOPNOTSUPP if the
 * node does not show its modules, or -ETIMEDOUT as soon as it fails to answer. */
int uf_registers_read_modules(const struct uf_ib_target *target,
			      const struct uf_register_link *link);
