/* What the checks of NICs share. */
#pragma once

#include "common/base/text.h"
#include "common/doctor/checks.h"
#include "common/machine/queries.h"

/* The host's end of a cable: an Ethernet NIC, or an RDMA port that has none. */
struct uf_nic_end {
	const char *name;		  /* Of the NIC, or else DEVICE:PORT. */
	const struct uf_machine_nic *nic; /* NULL on InfiniBand, and if none was found. */
	const struct uf_rdma_port *port;
	enum uf_nic_role role;
	bool down;	    /* It is known to have no link. */
	int64_t speed_mbps; /* 0 while it is down. */
};
struct uf_nic_ends UF_LIST(struct uf_nic_end);

struct uf_nic_visit {
	struct uf_arena *arena;
	const struct uf_machine *machine;
	struct uf_nic_ends ends;
	const char *check;	      /* The one that runs, */
	const struct uf_nic_end *end; /* and what it looks at. */
	struct uf_diagnoses said;
};

/* Fills in the check, and the end's name if there is no subject. Only the first word on a subject
 * counts, so each member of a bond may judge what they share. Infos and unknowns are folded if
 * their messages and remedies are equal, so those should not name the subject. */
void uf_nic_say(struct uf_nic_visit *v, struct uf_diagnosis said);
#define UF_NIC_SAY(v, level, ...) \
	uf_nic_say(v, (struct uf_diagnosis){ .severity = level, __VA_ARGS__ })
#define UF_NIC_CANNOT_TELL(v, ...) UF_NIC_SAY(v, UF_INFO, .unknown = true, __VA_ARGS__)

/* Returns whether the end's switch is known. If not, it says 'message' as an unknown. */
bool uf_nic_needs_switch(struct uf_nic_visit *v, const char *message);

/* "port swp1 of leaf1". */
const char *uf_nic_switch_port(struct uf_nic_visit *v, const struct uf_machine_nic *nic);
const char *uf_nic_port_name(struct uf_nic_visit *v, const struct uf_rdma_port *port);
bool uf_nic_has_address(const struct uf_nic_visit *v, struct uf_strings interfaces);

/* Whether frames of 'interface', which is 'nic' or above it, may get a VLAN tag. */
bool uf_nic_may_tag(const struct uf_machine_nic *nic, const char *interface);

typedef void uf_nic_check(struct uf_nic_visit *v);
uf_nic_check uf_check_link, uf_check_neighbor, uf_check_speed, uf_check_bond;
uf_nic_check uf_check_gids, uf_check_mtu, uf_check_pfc, uf_check_dscp;
uf_nic_check uf_check_gpu, uf_check_adaptive_routing;
