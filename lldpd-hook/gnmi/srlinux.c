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

const struct uf_dialect uf_srlinux = { "srlinux", 57400, .rules = rules,
				       .front_ports = "ethernet-*" };
