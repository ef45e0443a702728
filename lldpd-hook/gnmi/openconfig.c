/* The OpenConfig models of LLDP, interfaces, Ethernet and the platform. They have no PFC, which
 * Arista and NVIDIA have each added in a place of their own. */
#include "lldpd-hook/gnmi/dialect.h"

#define PORT "interfaces/interface/[name]/"
#define NEIGHBOR "lldp/interfaces/interface/[name]/neighbors/neighbor/[id]/state/"

static const struct uf_rule rules[] = {
	{ "lldp/state/chassis-id", .fact = UF_OWN_ID },
	{ "lldp/state/system-name", .fact = UF_OWN_NAME },
	{ "lldp/state/system-description", .fact = UF_OWN_DESCRIPTION, .extra = true },
	{ PORT "state/oper-status", .fact = UF_PORT_STATE },
	{ PORT "ethernet/state/port-speed", .fact = UF_PORT_SPEED, .extra = true },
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
	{ "in-pkts", UF_RX_PACKETS },
	{ "out-pkts", UF_TX_PACKETS },
	{ "in-unicast-pkts", UF_RX_UNICASTS },
	{ "out-unicast-pkts", UF_TX_UNICASTS },
	{ "in-multicast-pkts", UF_RX_MULTICASTS },
	{ "out-multicast-pkts", UF_TX_MULTICASTS },
	{ "in-broadcast-pkts", UF_RX_BROADCASTS },
	{ "out-broadcast-pkts", UF_TX_BROADCASTS },
	{ "in-errors", UF_RX_ERRORS },
	{ "out-errors", UF_TX_ERRORS },
	{ "in-discards", UF_RX_DISCARDS },
	{ "out-discards", UF_TX_DISCARDS },
	{ "interface-transitions", UF_TRANSITIONS },
	{ "carrier-transitions", UF_CARRIER_TRANSITIONS },
	{ "carrier-down-transitions", UF_LINK_DOWNS },
	{ 0 },
};

static const struct uf_gauge_rule pauses[] = {
	{ "in-mac-pause-frames", UF_RX_PAUSES },
	{ "out-mac-pause-frames", UF_TX_PAUSES },
	{ 0 },
};

static const struct uf_gauge_rule arista_pfc[] = {
	{ "in-frames", UF_PFC_RX },
	{ "out-frames", UF_PFC_TX },
	{ "pfc-on-total-rx-time", UF_PFC_PAUSED_NS },
	{ 0 },
};

static const struct uf_gauge_rule cumulus_pfc[] = {
	{ "counters/in-pause-pkts", UF_PFC_RX },
	{ "counters/out-pause-pkts", UF_PFC_TX },
	{ "in-pause-duration", UF_PFC_PAUSED_US },
	{ 0 },
};

static const struct uf_gauge_rule parts[] = {
	{ "type", UF_PART_TYPE },
	{ "empty", UF_PART_EMPTY },
	{ "oper-status", UF_PART_STATE },
	{ "temperature/instant", UF_CELSIUS },
	{ "temperature/alarm-status", UF_PART_TOO_HOT },
	{ 0 },
};

static const struct uf_gauge_rule lanes[] = {
	{ "input-power/instant", UF_RX_DBM },
	{ "output-power/instant", UF_TX_DBM },
	{ 0 },
};

static const struct uf_gauge_rule plugged[] = { { "", UF_MODULE }, { 0 } };

#define PART "components/component/[name]/"
#define LANE PART "transceiver/physical-channels/channel/[index]/"

/* The counters also name the ports, for a switch that does not say which module each has. */
/* clang-format off */
#define COMMON_TOPICS \
	{ "port counters", PORT "state/counters", counters, \
	  .purposes = UF_FOR_COUNTERS | UF_FOR_MODULES }, \
	{ "sensors", PART "state", parts, UF_FOR_SENSORS | UF_FOR_MODULES, .shelf = UF_OF_PARTS }, \
	{ "optical power", LANE "state", lanes, UF_FOR_MODULES, .shelf = UF_OF_PARTS }, \
	{ NULL, PORT "state/transceiver", plugged, .purposes = UF_FOR_MODULES }
/* clang-format on */

static const struct uf_topic topics[] = {
	COMMON_TOPICS,
	{ "pause frames", PORT "ethernet/state/counters", pauses, .purposes = UF_FOR_COUNTERS },
	{ 0 },
};

static const struct uf_topic arista_topics[] = {
	COMMON_TOPICS,
	{ "PFC counters", PORT "ethernet/pfc/priorities/priority/[index]/state", arista_pfc,
	  .purposes = UF_FOR_COUNTERS },
	{ 0 },
};

static const struct uf_topic cumulus_topics[] = {
	COMMON_TOPICS,
	{ "PFC counters",
	  "qos/interfaces/interface/[interface-id]/switch-priority/[priority]/state", cumulus_pfc,
	  .purposes = UF_FOR_COUNTERS },
	{ 0 },
};

const struct uf_dialect uf_openconfig = { "openconfig", 9339, .rules = rules, .topics = topics };
const struct uf_dialect uf_arista = { "arista", 6030, .rules = rules, .front_ports = "Ethernet*",
				      .topics = arista_topics };
const struct uf_dialect uf_cumulus = {
	"cumulus",	  9339, .rules = rules, .front_ports = "swp*", .topics = cumulus_topics,
	.lacks_get = true
};
