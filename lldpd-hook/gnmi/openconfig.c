/* The models openconfig-lldp, openconfig-interfaces and openconfig-if-ethernet. */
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

const struct uf_dialect uf_openconfig = { "openconfig", 9339, .rules = rules };
const struct uf_dialect uf_arista = { "arista", 6030, .rules = rules, .front_ports = "Ethernet*" };
const struct uf_dialect uf_cumulus = { "cumulus", 9339, .rules = rules, .front_ports = "swp*" };
