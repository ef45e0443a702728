/* What a source reads of a port, a module or a sensor, in units that are the same on every fabric.
 */
#pragma once

#include "common/base/list.h"

enum uf_counter {
	UF_TX_BYTES, /* The source multiplies InfiniBand's words by 4. */
	UF_RX_BYTES,
	UF_TX_PACKETS,
	UF_RX_PACKETS,
	UF_TX_WAIT_TICKS, /* InfiniBand's PortXmitWait. */
	UF_TX_PAUSES,	  /* Frames, of all priorities. */
	UF_RX_PAUSES,
	UF_RX_PAUSED_US, /* How long the other end held this one back. */
	UF_LINK_DOWNS,
	UF_LINK_RECOVERIES,
	UF_SYMBOL_ERRORS,
	UF_RX_ERRORS,
	UF_TX_ERRORS,
	UF_RX_DISCARDS,
	UF_TX_DISCARDS,
	UF_RX_REMOTE_ERRORS,
	UF_RX_RELAY_ERRORS,
	UF_RX_CONSTRAINT_ERRORS,
	UF_TX_CONSTRAINT_ERRORS,
	UF_INTEGRITY_ERRORS,
	UF_BUFFER_OVERRUNS,
	UF_VL15_DROPS,
	UF_N_COUNTERS,
};
#define UF_COUNTER_BIT(counter) (UINT32_C(1) << (counter))

/* On InfiniBand the node GUID and the port number. Elsewhere uf_text_digest() of each name. */
struct uf_port_key {
	uint64_t device, port;
};

static inline int uf_port_key_compare(struct uf_port_key a, struct uf_port_key b)
{
	return a.device != b.device ? UF_ORDER(a.device, b.device) : UF_ORDER(a.port, b.port);
}

/* Some of a port's counters. Others of the same pass may come in another reading. */
struct uf_reading {
	struct uf_port_key key;
	int64_t at_ms;	   /* On the monotonic clock. */
	bool then_cleared; /* The given counters were set to 0 just after, as PerfMgr does. */
	uint32_t given, saturated; /* UF_COUNTER_BIT() of each. */
	uint64_t values[UF_N_COUNTERS];
};

static inline void uf_reading_set(struct uf_reading *reading, enum uf_counter counter,
				  uint64_t value)
{
	reading->given |= UF_COUNTER_BIT(counter);
	reading->values[counter] = value;
}

enum { UF_PRIORITIES = 8, UF_MODULE_LANES = 8 };

/* An Ethernet switch port's PFC frames, as the switch counts them. */
struct uf_pause_reading {
	struct uf_port_key key;
	uint8_t given; /* A bit for each priority. */
	uint64_t tx[UF_PRIORITIES], rx[UF_PRIORITIES];
};

/* A cable's module. What it does not report is NAN. */
struct uf_module_reading {
	struct uf_port_key key;
	float celsius;
	float tx_watts[UF_MODULE_LANES], rx_watts[UF_MODULE_LANES];
};

enum uf_sensor_kind { UF_SENSOR_POWER, UF_SENSOR_FAN, UF_SENSOR_TEMPERATURE };

struct uf_sensor {
	const char *name; /* Untrusted. */
	enum uf_sensor_kind kind;
	bool faulty;
	float celsius; /* Or NAN. */
};
struct uf_sensors UF_LIST(struct uf_sensor);
