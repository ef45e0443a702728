#include "common/model/schemas.h"

#include "common/model/rows.h"

/* clang-format off */

#define T uf_meta
const struct uf_schema uf_meta_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("uid", uid, STRING),
	ROW("resourceVersion", resource_version, STRING),
	ROW("creationTimestamp", created_ms, TIME),
	ROW("labels", labels, PAIRS),
	ROW("annotations", annotations, PAIRS),
);
#undef T

#define T uf_condition
const struct uf_schema uf_condition_schema = SCHEMA(
	ROW("type", type, STRING),
	ROW("status", status, ENUM, WORDS("Unknown", "True", "False"), ALWAYS),
	ROW("reason", reason, STRING),
	ROW("message", message, STRING),
	ROW("lastTransitionTime", since_ms, TIME),
);
#undef T

#define T uf_finding
const struct uf_schema uf_finding_schema = SCHEMA(
	ROW("source", source, STRING, ALWAYS),
	ROW("check", check, STRING, ALWAYS),
	ROW("subject", subject, STRING, ALWAYS),
	ROW("severity", severity, ENUM, SEVERITIES),
	ROW("message", message, STRING),
);
#undef T

#define T uf_end
const struct uf_schema uf_end_schema = SCHEMA(
	ROW("device", device, STRING),
	ROW("id", id, STRING),
	ROW("port", port, STRING),
);
#undef T

#define T uf_symptom
const struct uf_schema uf_symptom_schema = SCHEMA(
	ROW("rule", rule, STRING),
	ROW("at", at, OBJECT, .schema = &uf_end_schema),
	ROW("peer", peer, OBJECT, .schema = &uf_end_schema),
	ROW("message", message, STRING),
	ROW("since", since_ms, TIME),
);
#undef T

#define T uf_telemetry_status
const struct uf_schema uf_telemetry_status_schema = SCHEMA(
	ROW("endpoint", endpoint, STRING),
	ROW("symptoms", symptoms, LIST, .schema = &uf_symptom_schema),
);
#undef T

#define T uf_forget
static const struct uf_schema forget = SCHEMA(
	ROW("request", request, STRING),
	ROW("devices", devices, STRINGS),
	ROW("hosts", hosts, STRINGS),
);
#undef T

/* FabricNode */

#define T uf_neighbor
const struct uf_schema uf_neighbor_schema = SCHEMA(
	ROW("hostname", hostname, STRING, ALWAYS),
	ROW("mac", mac, STRING),
	ROW("mgmtIP", mgmt_ip, STRING),
	ROW("port", port, STRING),
	ROW("description", description, STRING),
	ROW("switchID", switch_id, STRING),
);
#undef T

#define T uf_nic
const struct uf_schema uf_nic_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("fabric", fabric, STRING),
	ROW("rdma", rdma, BOOL, ALWAYS),
	ROW("state", state, ENUM, WORDS("", "up", "down")),
	ROW("ipv4", ipv4, STRING, ALWAYS),
	ROW("ipv6", ipv6, STRING, ALWAYS),
	ROW("rdmaDevice", rdma_device, STRING),
	ROW("guid", guid, STRING),
	ROW("bond", bond, STRING),
	ROW("lldp", lldp, ENUM, WORDS("", "discovering", "silent", "unreadable")),
	ROW("downSince", down_since_ms, TIME),
	ROW("lldpNeighbor", neighbor, OBJECT, .schema = &uf_neighbor_schema),
);
#undef T

#define T uf_plug
const struct uf_schema uf_plug_schema = SCHEMA(
	ROW("interface", interface, STRING),
	ROW("form", form, STRING),
	ROW("kind", kind, STRING),
	ROW("vendor", vendor, STRING),
	ROW("partNumber", part, STRING),
	ROW("serialNumber", serial, STRING),
	ROW("lengthCentimeters", centimeters, INT),
);
#undef T

#define T uf_adapter
const struct uf_schema uf_adapter_schema = SCHEMA(
	ROW("device", device, STRING),
	ROW("port", port, INT, ALWAYS),
	ROW("linkLayer", link_layer, STRING),
	ROW("guid", guid, STRING),
	ROW("nodeGUID", node_guid, STRING),
	ROW("interfaces", interfaces, STRINGS),
	ROW("addresses", addresses, STRINGS),
	ROW("model", model, STRING),
	ROW("firmware", firmware, STRING),
	ROW("psid", psid, STRING),
	ROW("modules", plugs, LIST, .schema = &uf_plug_schema),
);
#undef T

#define T uf_source
static const struct uf_schema source = SCHEMA(
	ROW("name", name, STRING),
	ROW("problem", problem, STRING),
	ROW("forgotten", forgotten, STRING),
	ROW("storageHost", storage_host, BOOL),
);
#undef T

#define T uf_ceph_devices
const struct uf_schema uf_ceph_devices_schema = SCHEMA(
	ROW("fsid", fsid, STRING),
	ROW("devices", devices, STRINGS),
	ROW("messenger", messenger, STRING),
);
#undef T

#define T uf_host_facts
const struct uf_schema uf_host_facts_schema = SCHEMA(
	ROW("computeNics", compute, LIST, .schema = &uf_nic_schema, ALWAYS),
	ROW("storageNics", storage, LIST, .schema = &uf_nic_schema, ALWAYS),
	ROW("adapters", adapters, LIST, .schema = &uf_adapter_schema),
	ROW("sources", sources, LIST, .schema = &source),
	ROW("findings", findings, LIST, .schema = &uf_finding_schema),
	ROW("ceph", ceph, OBJECT, .schema = &uf_ceph_devices_schema),
);
#undef T

#define T uf_hold_down
static const struct uf_schema hold_down = SCHEMA(
	ROW("withdrawn", withdrawn, BOOL),
	ROW("flaps", flaps, INT),
	ROW("lastFlapTime", last_flap_ms, PRECISE_TIME),
	ROW("until", until_ms, PRECISE_TIME),
);
#undef T

#define T uf_scale_up
static const struct uf_schema scale_up = SCHEMA(
	ROW("scaleUpHealthy", healthy, BOOL, ALWAYS),
	ROW("domain", domain, STRING),
);
#undef T

#define T uf_host_verdict
const struct uf_schema uf_host_verdict_schema = SCHEMA(
	ROW("nodeName", node_name, STRING),
	ROW("group", group, STRING),
	ROW("tiers", tiers, STRINGS),
	ROW("rdmaHealthy", rdma_healthy, BOOL, ALWAYS),
	ROW("totalNics", total_nics, INT, ALWAYS),
	ROW("scaleUp", scale_up, OBJECT, .schema = &scale_up, ALWAYS),
	ROW("holdDown", hold_down, OBJECT, .schema = &hold_down),
	ROW("conditions", conditions, LIST, .schema = &uf_condition_schema),
);
#undef T

#define T uf_latency_address
static const struct uf_schema latency_address = SCHEMA(
	ROW("address", address, STRING),
	ROW("device", device, STRING),
	ROW("fabric", fabric, STRING),
	ROW("storage", storage, BOOL),
);
#undef T

#define T uf_latency_probe
static const struct uf_schema latency_probe = SCHEMA(
	ROW("port", port, INT),
	ROW("addresses", addresses, LIST, .schema = &latency_address),
);
#undef T

#define T uf_latency_peer
const struct uf_schema uf_latency_peer_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("address", address, STRING),
	ROW("port", port, INT),
	ROW("source", source, STRING),
	ROW("device", device, STRING),
	ROW("sameGroup", same_group, BOOL),
);
#undef T

/* Each of these two stands one level down in JSON, and is written by itself. */
const struct uf_schema uf_latency_probe_schema = {
	sizeof(struct uf_latency_probe),
	(const struct uf_field[]){
		{ .name = "latencyProbe", .type = UF_FIELD_OBJECT, .schema = &latency_probe },
		{ 0 },
	},
};

const struct uf_schema uf_latency_peers_schema = {
	sizeof(struct uf_latency_peers),
	(const struct uf_field[]){
		{ .name = "latencyPeers", .type = UF_FIELD_LIST, .schema = &uf_latency_peer_schema },
		{ 0 },
	},
};

#define T uf_host_spec
const struct uf_schema uf_host_spec_schema = SCHEMA(
	ROW("acceptedLeaves", accepted_leaves, STRINGS),
	ROW("forget", forget, OBJECT, .schema = &forget),
);
#undef T

#define T uf_host
const struct uf_schema uf_host_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_host_spec_schema, ALWAYS),
	ROW("status", facts, OBJECT, .schema = &uf_host_facts_schema, ALWAYS),
	ROW("status", verdict, OBJECT, .schema = &uf_host_verdict_schema, ALWAYS),
	ROW("status", telemetry, OBJECT, .schema = &uf_telemetry_status_schema, ALWAYS),
	ROW("status", latency_probe, OBJECT, .schema = &uf_latency_probe_schema, ALWAYS),
	ROW("status", latency_peers, OBJECT, .schema = &uf_latency_peers_schema, ALWAYS),
);
#undef T

/* ScaleoutLeafGroup */

#define T uf_member
static const struct uf_schema member = SCHEMA(
	ROW("name", name, STRING),
	ROW("healthy", healthy, BOOL, ALWAYS),
);
#undef T

#define T uf_group_status
const struct uf_schema uf_group_status_schema = SCHEMA(
	ROW("healthy", healthy, BOOL, ALWAYS),
	ROW("healthyNodes", healthy_nodes, INT, ALWAYS),
	ROW("totalNodes", total_nodes, INT, ALWAYS),
	ROW("nodes", nodes, LIST, .schema = &member, ALWAYS),
	ROW("switches", switches, STRINGS),
	ROW("switchIDs", switch_ids, STRINGS),
	ROW("labelKey", label_key, STRING),
);
#undef T

#define T uf_group
const struct uf_schema uf_group_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("status", status, OBJECT, .schema = &uf_group_status_schema),
);
#undef T

/* SwitchEndpoint */

#define T uf_peer
static const struct uf_schema peer = SCHEMA(
	ROW("portID", port_id, STRING),
	ROW("portName", port_name, STRING),
	ROW("sysName", sys_name, STRING),
	ROW("id", id, STRING),
	ROW("kind", kind, ENUM, WORDS("", "switch", "host", "aggregationNode", "router")),
);
#undef T

#define T uf_port
static const struct uf_schema port = SCHEMA(
	ROW("name", name, STRING),
	ROW("status", state, ENUM, WORDS("", "up", "down")),
	ROW("width", width, STRING),
	ROW("speed", speed, STRING),
	ROW("neighbor", peer, OBJECT, .schema = &peer),
);
#undef T

/* The list stands one level down in JSON. */
static const struct uf_schema ports = {
	sizeof(struct uf_ports),
	(const struct uf_field[]){
		{ .name = "details", .type = UF_FIELD_LIST, .schema = &port },
		{ 0 },
	},
};

#define T uf_switch_status
const struct uf_schema uf_switch_status_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("switchID", switch_id, STRING),
	ROW("fabric", fabric, STRING),
	ROW("description", description, STRING),
	ROW("assignedName", assigned_name, STRING),
	ROW("downSince", down_since_ms, TIME),
	ROW("conditions", conditions, LIST, .schema = &uf_condition_schema),
	ROW("ports", ports, OBJECT, .schema = &ports),
);
#undef T

#define T uf_switch_verdict
const struct uf_schema uf_switch_verdict_schema = SCHEMA(
	ROW("tier", tier, INT),
);
#undef T

#define T uf_gnmi_spec
static const struct uf_schema gnmi_spec = SCHEMA(
	ROW("port", port, INT),
	ROW("tls", tls, ENUM, WORDS("", "verify", "skip-verify", "none")),
	ROW("secretName", secret_name, STRING),
);
#undef T

#define T uf_connection
static const struct uf_schema connection = SCHEMA(
	ROW("host", host, STRING),
	ROW("gnmi", gnmi, OBJECT, .schema = &gnmi_spec),
);
#undef T

#define T uf_switch_spec
const struct uf_schema uf_switch_spec_schema = SCHEMA(
	ROW("connection", connection, OBJECT, .schema = &connection),
	ROW("group", group, STRING),
	ROW("manufacturer", manufacturer, STRING),
);
#undef T

#define T uf_switch
const struct uf_schema uf_switch_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_switch_spec_schema),
	ROW("status", status, OBJECT, .schema = &uf_switch_status_schema, ALWAYS),
	ROW("status", verdict, OBJECT, .schema = &uf_switch_verdict_schema, ALWAYS),
	ROW("status", telemetry, OBJECT, .schema = &uf_telemetry_status_schema, ALWAYS),
);
#undef T

/* Fabric */

#define T uf_counts
static const struct uf_schema counts = SCHEMA(
	ROW("switches", switches, INT, ALWAYS),
	ROW("adapters", adapters, INT, ALWAYS),
	ROW("routers", routers, INT, ALWAYS),
	ROW("links", links, INT, ALWAYS),
	ROW("hostAdapters", host_adapters, INT, ALWAYS),
	ROW("aggregationNodes", aggregation_nodes, INT, ALWAYS),
	ROW("unresolvedAdapters", unresolved_adapters, INT, ALWAYS),
);
#undef T

#define T uf_unresolved
static const struct uf_schema unresolved = SCHEMA(
	ROW("guid", guid, STRING),
	ROW("description", description, STRING),
	ROW("reason", reason, STRING),
	ROW("switch", switch_name, STRING),
	ROW("switchID", switch_id, STRING),
	ROW("port", switch_port, STRING),
);
#undef T

#define T uf_fabric_spec
const struct uf_schema uf_fabric_spec_schema = SCHEMA(
	ROW("accept", accept, STRING),
	ROW("forget", forget, OBJECT, .schema = &forget),
);
#undef T

#define T uf_manager_status
const struct uf_schema uf_manager_status_schema = SCHEMA(
	ROW("routingEngines", engines, STRINGS),
	ROW("routingEngine", engine, STRING),
	ROW("hasRootGuidFile", has_root_file, BOOL),
	ROW("standbys", standbys, INT),
);
#undef T

#define T uf_fabric_status
const struct uf_schema uf_fabric_status_schema = SCHEMA(
	ROW("counts", counts, OBJECT, .schema = &counts, ALWAYS),
	ROW("manager", manager, OBJECT, .schema = &uf_manager_status_schema),
	ROW("unresolved", unresolved, LIST, .schema = &unresolved),
	ROW("findings", findings, LIST, .schema = &uf_finding_schema),
	ROW("publisher", publisher, STRING),
	ROW("accepted", accepted, STRING),
	ROW("forgotten", forgotten, STRING),
	ROW("conditions", conditions, LIST, .schema = &uf_condition_schema),
);
#undef T

#define T uf_fabric
const struct uf_schema uf_fabric_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_fabric_spec_schema, ALWAYS),
	ROW("status", status, OBJECT, .schema = &uf_fabric_status_schema),
	ROW("status", telemetry, OBJECT, .schema = &uf_telemetry_status_schema),
);
#undef T

/* Kubernetes' own kinds */

const struct uf_schema uf_node_schema = {
	sizeof(struct uf_meta),
	(const struct uf_field[]){
		{ .name = "metadata", .type = UF_FIELD_OBJECT, .schema = &uf_meta_schema },
		{ 0 },
	},
};

#define T uf_lease_spec
static const struct uf_schema lease_spec = SCHEMA(
	ROW("holderIdentity", holder, STRING),
	ROW("leaseDurationSeconds", duration_s, INT),
	ROW("leaseTransitions", transitions, INT),
	ROW("acquireTime", acquired_ms, PRECISE_TIME),
	ROW("renewTime", renewed_ms, PRECISE_TIME),
);
#undef T

#define T uf_lease
const struct uf_schema uf_lease_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &lease_spec),
);
#undef T

#define T uf_config_map
const struct uf_schema uf_config_map_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("data", data, PAIRS),
);
#undef T

/* clang-format on */
