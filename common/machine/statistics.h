/* What a host's drivers count, under their own names, and what that means for a port's reading. */
#pragma once

#include "common/telemetry/reading.h"

/* A file of sysfs, or one of ethtool's statistics. */
struct uf_statistic {
	const char *name;
	uint64_t value;
};
struct uf_statistics UF_LIST(struct uf_statistic);

/* Returns NULL if there is none of that name. */
const struct uf_statistic *uf_statistic_find(struct uf_statistics statistics, const char *name);

/* Reads a decimal number and nothing else, so not "N/A (no PMA)". Takes NULL. */
bool uf_statistic_parse(const char *text, uint64_t *value);

/* Returns the counter that a file of ports/N/counters holds, or UF_N_COUNTERS. */
enum uf_counter uf_rdma_counter_named(const char *file);

/* The reverse. Returns NULL if no file holds it. */
const char *uf_rdma_counter_file(enum uf_counter counter);

/* Makes a reading of those files. It has no key and no time. */
struct uf_reading uf_rdma_reading(struct uf_statistics counters);

/* What ethtool gives for each priority */

enum uf_priority_counter {
	UF_PRIORITY_TX_PAUSES,
	UF_PRIORITY_RX_PAUSES,
	UF_PRIORITY_TX_PAUSED_US,
	UF_PRIORITY_RX_PAUSED_US,
	UF_PRIORITY_RX_DISCARDS,
	UF_PRIORITY_RX_MARKS,
	UF_PRIORITY_TX_BYTES,
	UF_PRIORITY_RX_BYTES,
	UF_N_PRIORITY_COUNTERS,
};

/* Without PFC, a pause frame stops them all. */
enum { UF_ALL_PRIORITIES = UF_PRIORITIES };

struct uf_priority_count {
	enum uf_priority_counter counter;
	unsigned priority;
	uint64_t value;
};

/* Returns false if 'statistic' is not one of them. */
bool uf_priority_count_of(const struct uf_statistic *statistic, struct uf_priority_count *count);

#define UF_WIRE_BYTES "rx_bytes_phy"
#define UF_PAUSE_STORMS "tx_pause_storm_error_events"

/* Whether one of ethtool's statistics is used at all. A NIC can have thousands. */
bool uf_nic_statistic_matters(const char *name);

/* Makes the reading of a physical Ethernet port, with no key and no time. What the driver does not
 * count at the wire is taken from 'netdev', the files of class/net/NAME/statistics. RDMA bypasses
 * those, so the traffic in 'rdma' is added to them unless it is NULL. */
struct uf_reading uf_nic_reading(struct uf_statistics ethtool, struct uf_statistics netdev,
				 const struct uf_reading *rdma);
