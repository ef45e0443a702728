/* Plays the kernel of a host with mlx5 NICs, through ethtool's ioctl and netlink. */
#pragma once

#include "common/host/queue-pairs.h"
#include "common/machine/statistics.h"

/* All zero has no statistics, no module and no RDMA device. */
extern struct driver {
	struct uf_statistics statistics; /* Of each NIC, whose last digit multiplies them. */
	size_t queues;			 /* How many statistics come before those. */
	int ethtool_errno, module_errno;
	uint8_t module[256];
	struct uf_device_uses uses;
	struct uf_claims claims; /* On each device. */
} driver;
