/* One pass over a host's counters. Nearly every read is a command to a NIC's firmware. */
#pragma once

#include <stdatomic.h>

#include "common/ethernet/roster.h"
#include "common/host/queue-pairs.h"
#include "common/machine/statistics.h"

/* The files that are read in one folder, and the virtual functions on one host. */
enum { UF_COUNTER_FILE_LIMIT = 128, UF_FUNCTION_LIMIT = 256 };

/* Names are those of the roster, and no reading has a key. */

struct uf_nic_sample {
	const char *name;
	struct uf_reading reading;
	struct uf_statistics ethtool;
	uint32_t megabits;
	uint8_t lanes;
	bool active; /* InfiniBand only. */
};

struct uf_port_sample {
	const char *name;
	struct uf_statistics counters, hw_counters;
};

/* A virtual function's RDMA device that a process has opened. */
struct uf_function_sample {
	const char *device, *pci_address;
	const char *port; /* That of its physical function. */
	struct uf_reading traffic;
};

struct uf_device_sample {
	const char *device;
	const char *role;
	struct uf_holders holders;
};

struct uf_module_sample {
	const char *name;
	struct uf_module_reading reading;
};

/* All zero is empty. It points to nothing outside its arena, and may be moved by assignment. What
 * could not be read is left out. */
struct uf_sample {
	struct uf_arena arena;
	struct UF_LIST(struct uf_nic_sample) nics;
	struct UF_LIST(struct uf_port_sample) ports;
	struct UF_LIST(struct uf_function_sample) functions;
	struct UF_LIST(struct uf_device_sample) devices;
	struct UF_LIST(struct uf_module_sample) modules;
	struct uf_plugs plugs;
	const char *problem; /* The first. */
	bool modules_denied;
};

enum uf_sample_subject { UF_SAMPLE_COUNTERS, UF_SAMPLE_MODULES };

struct uf_sample_order {
	struct uf_roster roster;
	const char *sysfs_root, *proc_root;
	enum uf_detail detail; /* What it would not show is not read. */
	enum uf_sample_subject subject;
	int64_t (*clock)(void);
	atomic_bool cancelled; /* Any thread may set this, to have it end soon. */
};

/* The caller checks the arena. */
struct uf_sample uf_sample_take(const struct uf_sample_order *order);

/* These return NULL if there is none of that name. */
const struct uf_nic_sample *uf_sample_nic(const struct uf_sample *sample, const char *name);
const struct uf_device_sample *uf_sample_device(const struct uf_sample *sample, const char *name);
