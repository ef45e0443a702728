/* The neutral model: hosts, switches, fabrics and groups, in the shape of the custom resources that
 * store them. conf/crds describes each field for users, and schemas.c gives its JSON name.
 *
 * These structs own nothing: their strings and lists live in an arena beside them. NULL, 0 and an
 * empty list are absent. Times are milliseconds since the epoch. Text has been cleaned. */
#pragma once

#include "common/base/list.h"

/* The fabric of every NIC that a hook reports, and the hook's name as a source. */
#define UF_ETHERNET "ethernet"

struct uf_pair {
	const char *key, *value;
};
struct uf_pairs UF_LIST(struct uf_pair);

/* The first member of every resource. */
struct uf_meta {
	const char *name, *uid, *resource_version;
	int64_t created_ms;
	struct uf_pairs labels, annotations;
};

/* Types of condition. */
#define UF_READY "Ready"
#define UF_STALE "Stale"
#define UF_HELD "Held"
#define UF_CONNECTED "Connected"

/* The reason of Ready while a FabricMaintenance takes a link from the host. */
#define UF_IN_MAINTENANCE "Maintenance"

/* The reason of Held while most of the subnet is still in sight. */
#define UF_PARTIAL_SCAN "PartialScan"

enum uf_truth { UF_UNKNOWN, UF_TRUE, UF_FALSE };

struct uf_condition {
	const char *type;
	enum uf_truth status;
	const char *reason, *message;
	int64_t since_ms;
};
struct uf_conditions UF_LIST(struct uf_condition);

enum uf_severity { UF_INFO = 1, UF_WARNING, UF_MINOR, UF_CRITICAL };

/* "info" and so on, and "off" for 0. */
const char *uf_severity_name(enum uf_severity severity);

/* The reverse, in any letter case. Returns 0 for any other word. */
enum uf_severity uf_severity_named(const char *word);

/* Something that a source noticed. Source, check and subject together are unique. */
struct uf_finding {
	const char *source, *check, *subject, *message;
	enum uf_severity severity;
};
struct uf_findings UF_LIST(struct uf_finding);

/* A device, or one of its ports. */
struct uf_end {
	const char *device; /* A switch's name, or a host's FabricNode. */
	const char *id;	  /* A switch's ID, or the GUID of an adapter with no host. Not a host's. */
	const char *port; /* A switch's port, a host's NIC, or a part such as a fan. */
};

/* A rule that a source's counters or sensors break. The leader makes alarms of these. */
struct uf_symptom {
	const char *rule;
	struct uf_end at;    /* Where it was counted. */
	struct uf_end peer;  /* The cable's other end, if there is one. */
	const char *message; /* It does not change while the symptom lasts. */
	int64_t since_ms;    /* Whole seconds. */
};
struct uf_symptoms UF_LIST(struct uf_symptom);

/* The part of a status that follows from counters. Its source writes it apart from the rest. */
struct uf_telemetry_status {
	const char *endpoint; /* The URL under which /api/v1/ is served. */
	struct uf_symptoms symptoms;
};

/* An operator's wish to drop what is down. Whoever carries it out echoes 'request'. */
struct uf_forget {
	const char *request;
	struct uf_strings devices, hosts;
};

/* FabricNode */

enum uf_link_state { UF_UP = 1, UF_DOWN };

/* Why a NIC with carrier has no neighbour, or only a remembered one. */
enum uf_lldp_state { UF_LLDP_FINE, UF_LLDP_DISCOVERING, UF_LLDP_SILENT, UF_LLDP_UNREADABLE };

/* The switch behind a NIC. There is none if 'switch_id' is NULL. */
struct uf_neighbor {
	const char *hostname, *mac, *mgmt_ip, *port, *description, *switch_id;
};

struct uf_nic {
	const char *name, *fabric;
	const char *ipv4, *ipv6;
	const char *rdma_device, *guid, *bond; /* On InfiniBand 'guid' is the port's. */
	bool rdma;
	enum uf_link_state state;
	enum uf_lldp_state lldp;
	int64_t down_since_ms;	     /* InfiniBand only. Whole seconds. */
	struct uf_neighbor neighbor; /* The last one, while the link is down. */
};
struct uf_nics UF_LIST(struct uf_nic); /* In the order of uf_nic_compare(). */

/* What the module at one end of a cable says of itself. There is none if 'form' is NULL. */
struct uf_plug {
	const char *interface; /* On a host, the one whose cage it is in. */
	const char *form;      /* Such as "QSFP28". */
	const char *kind;      /* Such as "passive-copper". */
	const char *vendor, *part, *serial;
	int64_t centimeters;
};
struct uf_plugs UF_LIST(struct uf_plug);

/* An RDMA port as the host itself sees it. Device and port together are unique. */
struct uf_adapter {
	const char *device;
	int64_t port;
	const char *link_layer; /* "InfiniBand" or "Ethernet". */
	const char *guid, *node_guid;
	struct uf_strings interfaces, addresses;
	const char *model, *firmware, *psid;
	struct uf_plugs plugs; /* Several, if the port serves a bond. */
};
struct uf_adapters UF_LIST(struct uf_adapter);

/* A program that publishes some of a host's NICs. */
struct uf_source {
	const char *name;    /* The fabric. */
	const char *problem; /* Why it cannot see at present. */
	const char
		*forgotten; /* The last 'request' of the FabricNode's spec that it carried out. */
	bool storage_host;
};
struct uf_sources UF_LIST(struct uf_source);

/* The RDMA devices that a host's Ceph daemons are set to use. */
struct uf_ceph_devices {
	const char *fsid;
	struct uf_strings devices;
	const char *messenger;
};
#define UF_CEPH_UCX "async+ucx"
#define UF_CEPH_RDMA "async+rdma"

/* The part of a FabricNode's status that sources write, each the items of its own fabric. Adapters
 * and Ceph's devices are the hook's. */
struct uf_host_facts {
	struct uf_nics compute, storage;
	struct uf_adapters adapters;
	struct uf_sources sources;
	struct uf_findings findings;
	struct uf_ceph_devices ceph;
};

/* What keeps a flapping host from regaining its label. */
struct uf_hold_down {
	int64_t flaps, last_flap_ms;
	int64_t until_ms; /* Set while a host that is well again waits. */
	bool withdrawn;	  /* The label was taken, and has not returned. */
};

struct uf_scale_up {
	bool healthy;
	const char *domain;
};

/* The part of a FabricNode's status that the leader writes. */
struct uf_host_verdict {
	const char *node_name, *group;
	struct uf_strings tiers; /* Its domains, from its group up: none, or at least three. */
	bool rdma_healthy;
	int64_t total_nics;
	struct uf_scale_up scale_up;
	struct uf_hold_down hold_down;
	struct uf_conditions conditions; /* Ready, Stale, and others while they apply. */
};

/* Where a host answers the latency probe. */
struct uf_latency_address {
	const char *address; /* With its prefix length. */
	const char *device, *fabric;
	bool storage;
};
struct uf_latency_addresses UF_LIST(struct uf_latency_address);

struct uf_latency_probe {
	int64_t port;
	struct uf_latency_addresses addresses; /* Those of compute NICs first. */
};

struct uf_latency_peer {
	const char *name, *address;
	int64_t port;
	const char *source, *device; /* The asking host's address, and its RDMA device. */
	bool same_group;
};
struct uf_latency_peers UF_LIST(struct uf_latency_peer);

struct uf_host_spec {
	struct uf_strings accepted_leaves;
	struct uf_forget forget;
};

struct uf_host {
	struct uf_meta meta;
	struct uf_host_spec spec;
	struct uf_host_facts facts;
	struct uf_host_verdict verdict;
	struct uf_telemetry_status telemetry;
	struct uf_latency_probe latency_probe; /* The hook's. */
	struct uf_latency_peers latency_peers; /* The leader's. */
};
struct uf_hosts UF_LIST(struct uf_host);
struct uf_host_refs UF_LIST(const struct uf_host *);

/* ScaleoutLeafGroup */

struct uf_member {
	const char *name;
	bool healthy;
};
struct uf_members UF_LIST(struct uf_member);

struct uf_group_status {
	bool healthy;
	int64_t healthy_nodes, total_nodes;
	struct uf_members nodes;
	struct uf_strings switches, switch_ids; /* In the same order, by name. */
	const char *label_key;
};

struct uf_group {
	struct uf_meta meta;
	struct uf_group_status status;
};
struct uf_groups UF_LIST(struct uf_group);
struct uf_group_refs UF_LIST(const struct uf_group *);

/* SwitchEndpoint */

enum uf_peer_kind { UF_PEER_SWITCH = 1, UF_PEER_HOST, UF_PEER_AGGREGATION, UF_PEER_ROUTER };

struct uf_peer {
	const char *port_id, *port_name, *sys_name, *id;
	enum uf_peer_kind kind;
};

struct uf_port {
	const char *name, *width, *speed;
	enum uf_link_state state;
	struct uf_peer peer; /* The last one, while the link is down. */
};
struct uf_ports UF_LIST(struct uf_port);

struct uf_switch_status {
	const char *name, *switch_id, *fabric, *description;
	const char *assigned_name;	 /* By a FabricAction. */
	int64_t down_since_ms;		 /* Whole seconds. */
	struct uf_conditions conditions; /* Connected, and over gNMI also Stale. */
	struct uf_ports ports;
};

/* The part of a SwitchEndpoint's status that the leader writes. */
struct uf_switch_verdict {
	int64_t tier;
};

enum uf_tls { UF_TLS_UNSET, UF_TLS_VERIFY, UF_TLS_SKIP_VERIFY, UF_TLS_NONE };

struct uf_gnmi_spec {
	int64_t port;
	enum uf_tls tls;
	const char *secret_name;
};

struct uf_connection {
	const char *host;
	struct uf_gnmi_spec gnmi;
};

/* Empty on InfiniBand. */
struct uf_switch_spec {
	struct uf_connection connection;
	const char *group, *manufacturer;
};

struct uf_switch {
	struct uf_meta meta;
	struct uf_switch_spec spec;
	struct uf_switch_status status;
	struct uf_switch_verdict verdict;
	struct uf_telemetry_status telemetry;
};
struct uf_switches UF_LIST(struct uf_switch);
struct uf_switch_refs UF_LIST(const struct uf_switch *);

/* Fabric */

struct uf_counts {
	int64_t switches, adapters, routers, links;
	int64_t host_adapters, aggregation_nodes, unresolved_adapters;
};

/* An adapter that has no host, and where to find it. */
struct uf_unresolved {
	const char *guid, *description, *reason;
	const char *switch_name, *switch_id, *switch_port;
};
struct uf_unresolved_list UF_LIST(struct uf_unresolved);

struct uf_fabric_spec {
	const char *accept; /* A new value makes the publisher take the view that it holds back. */
	struct uf_forget forget;
};

/* What OpenSM says of itself. Only the plugin knows it, and then there is at least one engine. */
struct uf_manager_status {
	struct uf_strings engines; /* Those that it tries, in order: "minhop" if none is set. */
	const char *engine;	   /* The one that made the tables. None if there is no switch. */
	bool has_root_file;
	int64_t standbys;
};

struct uf_fabric_status {
	struct uf_counts counts;
	struct uf_manager_status manager;
	struct uf_unresolved_list unresolved;
	struct uf_findings findings;
	const char *publisher;
	const char *accepted, *forgotten; /* The requests of the spec last carried out. */
	struct uf_conditions conditions;  /* Held is the publisher's, and Stale the leader's. */
};

struct uf_fabric {
	struct uf_meta meta;
	struct uf_fabric_spec spec;
	struct uf_fabric_status status;
	struct uf_telemetry_status telemetry;
};
struct uf_fabrics UF_LIST(struct uf_fabric);

/* Kubernetes' own kinds, as far as we read them. A Node is only its metadata. */

struct uf_lease_spec {
	const char *holder;
	int64_t duration_s, transitions;
	int64_t acquired_ms, renewed_ms;
};

struct uf_lease {
	struct uf_meta meta;
	struct uf_lease_spec spec;
};

struct uf_config_map {
	struct uf_meta meta;
	struct uf_pairs data;
};

/* What these return is lent from their arguments, and NULL if there is none. */
const char *uf_pairs_get(struct uf_pairs pairs, const char *key);
const struct uf_source *uf_source_find(const struct uf_host_facts *facts, const char *name);
const struct uf_source *uf_storage_source(const struct uf_host_facts *facts);
const struct uf_nic *uf_nic_find(const struct uf_host_facts *facts, const char *fabric,
				 const char *name);
const struct uf_condition *uf_condition_find(struct uf_conditions conditions, const char *type);

bool uf_condition_holds(struct uf_conditions conditions, const char *type);

/* Appends 'condition', whose time is set here: to that in 'before' if its status was the same
 * there, and else to now. Its strings are not copied. */
void uf_condition_add(struct uf_arena *arena, struct uf_conditions *conditions,
		      struct uf_condition condition, struct uf_conditions before, int64_t now_ms);

static inline enum uf_truth uf_truth(bool value)
{
	return value ? UF_TRUE : UF_FALSE;
}

/* Whether it is for a hook to follow, and not an InfiniBand fabric's. Takes NULL. */
bool uf_is_gnmi_switch(const struct uf_switch *device);

/* Orders NICs by fabric, then by name as people would. */
int uf_nic_compare(const void *a, const void *b);

/* Orders any resources by name, byte by byte. A bare 'struct uf_meta' serves as a key. */
int uf_meta_compare(const void *a, const void *b);

/* For objects of any kind: the older first, and then by name. */
int uf_meta_compare_ages(const void *a, const void *b);

/* Sorts each list in place, so that facts that say the same are equal. */
void uf_host_facts_sort(struct uf_host_facts *facts);

/* Returns the part of 'facts' that the source called 'fabric' wrote, sorted. The lists are new, and
 * their strings are lent. */
struct uf_host_facts uf_host_facts_of(struct uf_arena *arena, const struct uf_host_facts *facts,
				      const char *fabric);
