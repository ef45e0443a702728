/* What a NIC's driver tells through ethtool. Each call may wait for the firmware. */
#pragma once

#include "common/machine/module.h"
#include "common/machine/statistics.h"

/* A NIC with more statistics than this gives -E2BIG. */
enum { UF_ETHTOOL_LIMIT = 65536 };

/* Appends the statistics whose names are 'wanted'. A driver that has none is no error, nor is an
 * interface that is gone. Returns 0 or a negative errno. It needs no privilege. */
int uf_ethtool_statistics(struct uf_arena *arena, const char *interface,
			  bool (*wanted)(const char *name), struct uf_statistics *statistics);

/* Reads the module in a NIC's cage, on Linux 5.13 or later. Returns 0 or a negative errno, which is
 * -EPERM without CAP_NET_ADMIN. */
int uf_ethtool_module(const char *interface, struct uf_module *module);
