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

const struct uf_dialect uf_sonic = { "sonic", 8080, .target = "APPL_DB", .rules = rules,
				     .empty_deletes = true };
const struct uf_dialect uf_cloudnix = { "cloudnix", 8080, .target = "APPL_DB", .rules = rules,
					.empty_deletes = true };
