/* Nokia SR Linux's own models, which unlike its OpenConfig ones are always on. */
#include "lldpd-hook/gnmi/dialect.h"

#define NEIGHBOR "system/lldp/interface/[name]/neighbor/[id]/"

static const struct uf_rule rules[] = {
	{ "system/lldp/chassis-id", .fact = UF_OWN_ID },
	{ "system/lldp/system-name", .fact = UF_OWN_NAME },
	{ "system/lldp/system-description", .fact = UF_OWN_DESCRIPTION, .extra = true },
	{ "interface/[name]/oper-state", .fact = UF_PORT_STATE },
	{ "interface/[name]/ethernet/port-speed", .fact = UF_PORT_SPEED, .extra = true },
	{ NEIGHBOR "chassis-id", .fact = UF_FAR_ID },
	{ NEIGHBOR "system-name", .fact = UF_FAR_NAME },
	{ NEIGHBOR "system-description", .fact = UF_FAR_DESCRIPTION, .extra = true },
	{ NEIGHBOR "port-id", .fact = UF_FAR_PORT_ID },
	{ NEIGHBOR "port-description", .fact = UF_FAR_PORT_DESCRIPTION, .extra = true },
	{ 0 },
};

static const struct uf_gauge_rule counters[] = {
	{ "in-octets", UF_RX_BYTES },
	{ "out-octets", UF_TX_BYTES },
	{ "in-packets", UF_RX_PACKETS },
	{ "out-packets", UF_TX_PACKETS },
	{ "in-unicast-packets", UF_RX_UNICASTS },
	{ "out-unicast-packets", UF_TX_UNICASTS },
	{ "in-multicast-packets", UF_RX_MULTICASTS },
	{ "out-multicast-packets", UF_TX_MULTICASTS },
	{ "in-broadcast-packets", UF_RX_BROADCASTS },
	{ "out-broadcast-packets", UF_TX_BROADCASTS },
	{ "in-error-packets", UF_RX_ERRORS },
	{ "out-error-packets", UF_TX_ERRORS },
	{ "in-discarded-packets", UF_RX_DISCARDS },
	{ "out-discarded-packets", UF_TX_DISCARDS },
	{ "carrier-transitions", UF_CARRIER_TRANSITIONS },
	{ 0 },
};

static const struct uf_gauge_rule pfc[] = {
	{ "pfc-priority/[index]/pfc-pause-frames-received", UF_PFC_RX },
	{ "pfc-priority/[index]/pfc-pause-frames-generated", UF_PFC_TX },
	{ 0 },
};

/* A module with one lane has no channels. */
static const struct uf_gauge_rule modules[] = {
	{ "temperature/latest-value", UF_CELSIUS },
	{ "input-power/latest-value", UF_RX_DBM },
	{ "output-power/latest-value", UF_TX_DBM },
	{ "channel/[index]/input-power/latest-value", UF_RX_DBM },
	{ "channel/[index]/output-power/latest-value", UF_TX_DBM },
	{ 0 },
};

static const struct uf_gauge_rule parts[] = {
	{ "oper-state", UF_PART_STATE },
	{ "temperature/instant", UF_CELSIUS },
	{ "temperature/alarm-status", UF_PART_TOO_HOT },
	{ 0 },
};

static const struct uf_gauge_rule thermometers[] = {
	{ "instant", UF_CELSIUS },
	{ "alarm-status", UF_PART_TOO_HOT },
	{ 0 },
};

static const struct uf_topic topics[] = {
	{ "port counters", "interface/[name]/statistics", counters, .purposes = UF_FOR_COUNTERS },
	{ "PFC counters", "qos/interfaces/interface/[interface-id]/pfc/statistics", pfc,
	  .purposes = UF_FOR_COUNTERS },
	{ "power supplies", "platform/power-supply/[id]", parts, UF_FOR_SENSORS, UF_OF_SUPPLIES,
	  .label = "power-supply" },
	{ "fans", "platform/fan-tray/[id]", parts, UF_FOR_SENSORS, UF_OF_FANS,
	  .label = "fan-tray" },
	{ "temperatures", "platform/control/[slot]/temperature", thermometers, UF_FOR_SENSORS,
	  UF_OF_THERMOMETERS, .label = "control" },
	{ "modules", "interface/[name]/transceiver", modules, .purposes = UF_FOR_MODULES },
	{ 0 },
};

const struct uf_dialect uf_srlinux = { "srlinux", 57400, .rules = rules,
				       .front_ports = "ethernet-*", .topics = topics };
