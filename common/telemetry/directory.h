/* A layout, put in order: devices by name, their ports side by side, and both ends of each cable.
 */
#pragma once

#include "common/telemetry/account.h"
#include "common/telemetry/layout.h"

/* The way that a port sends. */
enum uf_tier {
	UF_SERVER_TO_LEAF,
	UF_LEAF_TO_SPINE,
	UF_SPINE_TO_CORE,
	UF_CORE_TO_SPINE,
	UF_SPINE_TO_LEAF,
	UF_LEAF_TO_SERVER,
	UF_OTHER_TIER,
	UF_N_TIERS
};

const char *uf_tier_name(enum uf_tier tier);

/* Of a figure over some ports. It is not known while 'n' is 0. */
struct uf_spread {
	uint32_t n, worst_port;
	double least, sum, most;
};

/* How some ports fare at one moment. */
struct uf_usage {
	uint32_t ports;
	uint32_t current, read; /* Those with current totals, and with current rates. */
	double tx_rate, rx_rate;
	struct uf_spread load, congestion;
};

struct uf_device {
	const char *name;  /* Never NULL, and unique. */
	const char *label; /* The same, escaped for a metric. */
	const char *given_name, *id, *object;
	enum uf_peer_kind kind;
	int tier;
	uint32_t first_port, n_ports;
	bool is_read; /* Some of its ports are neither mirrored nor unlisted. */
	int64_t alarms;
	uint64_t sums[UF_N_SUMS];
	struct uf_usage usage;
};

struct uf_link_end {
	struct uf_port_key key;	    /* A mirrored port has none. */
	struct uf_account *account; /* NULL until there is something to book. */
	const char *name, *peer_port;
	uint32_t device, peer_device;
	uint32_t peer; /* UF_NO_PORT unless each end names the other. */
	uint32_t megabits;
	uint8_t lanes, tier;
	bool up, unlisted;
	bool mirrored; /* The layout has it only as another port's peer. */
};

struct uf_directory {
	struct uf_arena arena;
	const char *fabric;
	struct uf_devices UF_LIST(struct uf_device) devices;
	struct uf_link_ends UF_LIST(struct uf_link_end) ports;
	struct uf_device_refs UF_LIST(struct uf_device *) by_id;
	struct uf_port_places UF_LIST(uint32_t) by_key;
};

/* Copies what it needs of 'layout'. Of ports with one name on one device it keeps one. None has an
 * account yet. Returns 0, or -ENOMEM with nothing to free. */
int uf_directory_build(const struct uf_layout *layout, struct uf_directory *directory);

/* By name or ID. Returns NULL if there is none. */
struct uf_device *uf_directory_device(const struct uf_directory *directory, const char *name);
struct uf_link_end *uf_directory_port(const struct uf_directory *directory,
				      const struct uf_device *device, const char *name);
struct uf_link_end *uf_directory_keyed(const struct uf_directory *directory,
				       struct uf_port_key key);

static inline struct uf_link_end *uf_directory_peer(const struct uf_directory *directory,
						    const struct uf_link_end *port)
{
	return port->peer == UF_NO_PORT ? NULL : &directory->ports.items[port->peer];
}

const char *uf_device_kind_name(enum uf_peer_kind kind);
