/* The working state of uf_view_build(), and its steps. Only this folder uses it.
 *
 * Steps do not return errors. A failed allocation shows in one of the two arenas, and no further
 * step runs. */
#pragma once

#include "common/infiniband/guid-index.h"
#include "common/infiniband/view.h"

/* A node of the subnet, or a switch that has vanished from it. Strings are in the view's arena. */
struct uf_device {
	const struct uf_ib_node *node; /* NULL if it has vanished. */
	uint64_t guid;
	const char *id, *description;
	enum uf_peer_kind kind;
	const char *name; /* A switch's name, or an adapter's FabricNode if it has one. */

	/* Of a switch. */
	const struct uf_switch *before;
	const char *assigned_name;

	/* Of an adapter. */
	const struct uf_host *claimant;
	const char *device_name;      /* From a map or the description. */
	const char *described_device; /* Filters know it by this name too. */
};

/* What a switch says of the adapter port at the other end of a cable. */
struct uf_port_names {
	const char *id, *nic;
};

/* A NIC of the previous view. */
struct uf_old_nic {
	const struct uf_host *host;
	const struct uf_nic *nic;
	enum uf_nic_role role;
	const char *now_on; /* The FabricNode that it is seen on, or NULL. */
	bool same_cable;    /* It is seen on the switch port that it had. */
	bool kept;	    /* It is in the new view. */
};
struct uf_old_nics UF_LIST(struct uf_old_nic);

/* What the cluster's FabricNodes say. */
struct uf_claims {
	struct uf_map hosts;
	struct uf_name_index names, hook_names;
	struct uf_guid_index by_port, by_node;
};

struct uf_survey {
	const struct uf_view_input *input;
	const struct uf_subnet *subnet;
	const struct uf_view *previous; /* Never NULL. */
	struct uf_view *view;
	struct uf_arena *arena; /* The view's. */
	struct uf_arena scratch;
	int64_t now_ms; /* Whole seconds. */

	struct uf_device *devices;	  /* As the subnet's nodes. */
	struct uf_port_names *port_names; /* As the subnet's ports. */
	struct uf_guid_index present;	  /* The same devices. */
	struct uf_guid_index switches;	  /* The devices that get a SwitchEndpoint. */
	struct uf_old_nics old_nics;	  /* Host by host. */
	struct uf_guid_index old_nics_by_guid;
	struct uf_guid_index unresolved;
	struct uf_claims claims;
	struct uf_map forgotten;
	const char *numbers[UINT8_MAX + 1];
	bool mostly_active; /* Most host ports are Active, so that one that is not is at fault. */

	/* How the subnet compares with the previous view. */
	size_t shared_switches, live_switches, vanished_switches;
	size_t losses; /* Switches, ports and NICs that were up and are not. */
};

/* The steps, in their order. */
void uf_survey_open(struct uf_survey *survey);
void uf_survey_read_claims(struct uf_survey *survey);
void uf_survey_read_forget(struct uf_survey *survey);
void uf_survey_name_switches(struct uf_survey *survey);
void uf_survey_resolve_hosts(struct uf_survey *survey);
void uf_survey_list_hosts(struct uf_survey *survey);
void uf_survey_list_switches(struct uf_survey *survey);
void uf_survey_find_duplicates(struct uf_survey *survey);
void uf_survey_close(struct uf_survey *survey);

/* survey.c */

struct uf_ib_ports UF_LIST(const struct uf_ib_port);
struct uf_ib_ports uf_survey_ports(const struct uf_survey *survey, const struct uf_device *device);

/* Returns the other end of the cable in 'port', or NULL. */
const struct uf_ib_port *uf_survey_peer(const struct uf_survey *survey,
					const struct uf_ib_port *port);

/* Whether the link of 'port', which has a peer, works. */
enum uf_link_state uf_survey_link_state(const struct uf_survey *survey,
					const struct uf_ib_port *port);

/* The switch behind an adapter's port. It is all zero if there is none. */
struct uf_neighbor uf_survey_neighbor(struct uf_survey *survey, const struct uf_ib_port *port);

/* Returns the port's GUID, or its node's if the scan did not tell. */
uint64_t uf_survey_port_guid(const struct uf_survey *survey, const struct uf_ib_port *port);

/* A port number as text, in the view's arena. */
const char *uf_survey_number(struct uf_survey *survey, uint8_t number);

/* Adds a warning to the Fabric. Its strings are not copied. */
void uf_survey_report(struct uf_survey *survey, const char *check, const char *subject,
		      const char *message);

/* Whether something that went down at 'since_ms' is due to be forgotten. If not, the view notes
 * when it will be. */
bool uf_survey_expired(struct uf_survey *survey, int64_t since_ms);

/* switches.c */

/* The condition Connected of a switch that is gone, without its time. */
extern const struct uf_condition uf_switch_vanished;

/* claims.c */

/* The first two, by name, of the hosts that claim something. All zero is none. */
struct uf_claimants {
	const struct uf_host *first, *second;
};

/* Adds the hosts that claim 'guid', be it a port's or a node's. */
void uf_claims_gather(const struct uf_claims *claims, uint64_t guid,
		      struct uf_claimants *claimants);

/* Returns what 'host' says of one port of an adapter, or NULL. */
const struct uf_adapter *uf_claims_port(const struct uf_claims *claims, const struct uf_host *host,
					uint64_t node_guid, const struct uf_ib_port *port);

void uf_claims_clear(struct uf_claims *claims);

/* forget.c: whether a request that is still to be carried out names something. */

bool uf_forgets_switch(const struct uf_survey *survey, const struct uf_switch *before);
bool uf_forgets_nic(const struct uf_survey *survey, const struct uf_old_nic *old);
bool uf_forgets_peer(const struct uf_survey *survey, const struct uf_peer *peer);

/* hold.c */

/* Decides whether the view that was built may be published. Sets '*held' to the condition, whose
 * message is in the scratch arena. Returns 0 or -EEXIST. */
int uf_survey_judge(struct uf_survey *survey, struct uf_condition *held, struct uf_error *err);
