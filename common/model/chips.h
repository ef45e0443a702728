/* NVIDIA's adapters and switches, by the PCI device ID that NodeInfo repeats. */
#pragma once

#include "common/model/resources.h"

struct uf_chip {
	unsigned id;
	enum uf_truth out_of_order; /* Whether an adapter can place data so. */
	const char *name;
};

/* Returns NULL for one that is not in the table. */
const struct uf_chip *uf_chip_find(unsigned id);

/* The same for the kernel's hca_type, which is "MT" and the ID in decimal. Takes NULL. */
const struct uf_chip *uf_chip_of_hca_type(const char *type);
