/* SONiC's Redis tables. Its OpenConfig LLDP model cannot be subscribed to. */
#include "lldpd-hook/gnmi/dialect.h"

/* LLDP_LOC_CHASSIS has no keys, so the server finds it empty unless each field is asked for. */
static const struct uf_rule rules[] = {
	{ "LLDP_LOC_CHASSIS/lldp_loc_chassis_id", .fact = UF_OWN_ID },
	{ "LLDP_LOC_CHASSIS/lldp_loc_sys_name", .fact = UF_OWN_NAME },
	{ "LLDP_LOC_CHASSIS/lldp_loc_sys_desc", .fact = UF_OWN_DESCRIPTION, .extra = true },
	{ "PORT_TABLE/*/oper_status", .fact = UF_PORT_STATE },
	{ "PORT_TABLE/*/speed", .fact = UF_PORT_SPEED },
	{ "PORT_TABLE/*/alias", .fact = UF_PORT_ALIAS },
	{ "LLDP_ENTRY_TABLE/*/lldp_rem_chassis_id", .fact = UF_FAR_ID },
	{ "LLDP_ENTRY_TABLE/*/lldp_rem_sys_name", .fact = UF_FAR_NAME },
	{ "LLDP_ENTRY_TABLE/*/lldp_rem_sys_desc", .fact = UF_FAR_DESCRIPTION },
	{ "LLDP_ENTRY_TABLE/*/lldp_rem_port_id", .fact = UF_FAR_PORT_ID },
	{ "LLDP_ENTRY_TABLE/*/lldp_rem_port_desc", .fact = UF_FAR_PORT_DESCRIPTION },
	{ 0 },
};

#define STAT "*/SAI_PORT_STAT_"

static const struct uf_gauge_rule counters[] = {
	{ STAT "IF_IN_OCTETS", UF_RX_BYTES },
	{ STAT "IF_OUT_OCTETS", UF_TX_BYTES },
	{ STAT "IF_IN_UCAST_PKTS", UF_RX_UNICASTS },
	{ STAT "IF_OUT_UCAST_PKTS", UF_TX_UNICASTS },
	{ STAT "IF_IN_NON_UCAST_PKTS", UF_RX_MULTICASTS },
	{ STAT "IF_OUT_NON_UCAST_PKTS", UF_TX_MULTICASTS },
	{ STAT "IF_IN_ERRORS", UF_RX_ERRORS },
	{ STAT "IF_OUT_ERRORS", UF_TX_ERRORS },
	{ STAT "IF_IN_DISCARDS", UF_RX_DISCARDS },
	{ STAT "IF_OUT_DISCARDS", UF_TX_DISCARDS },
	{ STAT "PFC_#_RX_PKTS", UF_PFC_RX },
	{ STAT "PFC_#_TX_PKTS", UF_PFC_TX },
	{ STAT "PFC_#_RX_PAUSE_DURATION_US", UF_PFC_PAUSED_US },
	{ 0 },
};

static const struct uf_gauge_rule ports[] = {
	{ "*/alias", UF_ALIAS },
	{ "*/flap_count", UF_TRANSITIONS },
	{ "*/admin_status", UF_PART_STATE }, /* Every port has this, if neither of the others. */
	{ 0 },
};

static const struct uf_gauge_rule modules[] = {
	{ "*/temperature", UF_CELSIUS },
	{ "*/rx#power", UF_RX_DBM },
	{ "*/tx#power", UF_TX_DBM },
	{ 0 },
};

static const struct uf_gauge_rule parts[] = {
	{ "*/presence", UF_PART_PRESENT },
	{ "*/status", UF_PART_STATE },
	{ 0 },
};

static const struct uf_gauge_rule thermometers[] = {
	{ "*/temperature", UF_CELSIUS },
	{ "*/warning_status", UF_PART_TOO_HOT },
	{ 0 },
};

/* The server takes "Ethernet*" for a name, and answers by the ports' aliases. */
static const struct uf_topic topics[] = {
	{ "port names", "PORT_TABLE", ports, UF_FOR_COUNTERS | UF_FOR_MODULES,
	  .target = "APPL_DB" },
	{ "port counters", "COUNTERS/Ethernet*", counters, UF_FOR_COUNTERS, UF_OF_ALIASES,
	  .target = "COUNTERS_DB" },
	{ "power supplies", "PSU_INFO", parts, UF_FOR_SENSORS, UF_OF_SUPPLIES,
	  .target = "STATE_DB" },
	{ "fans", "FAN_INFO", parts, UF_FOR_SENSORS, UF_OF_FANS, .target = "STATE_DB" },
	{ "temperatures", "TEMPERATURE_INFO", thermometers, UF_FOR_SENSORS, UF_OF_THERMOMETERS,
	  .target = "STATE_DB" },
	{ "modules", "TRANSCEIVER_DOM_SENSOR", modules, UF_FOR_MODULES, .target = "STATE_DB" },
	{ 0 },
};

const struct uf_dialect uf_sonic = {
	"sonic", 8080, .target = "APPL_DB", .rules = rules, .empty_deletes = true, .topics = topics
};
const struct uf_dialect uf_cloudnix = {
	"cloudnix",	 8080, .target = "APPL_DB", .rules = rules, .empty_deletes = true,
	.topics = topics
};
