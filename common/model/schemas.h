/* The schema of each struct in resources.h that is copied, compared or sent on its own. */
#pragma once

#include "common/model/resources.h"
#include "common/model/schema.h"

extern const struct uf_schema uf_host_schema, uf_host_spec_schema, uf_host_facts_schema,
	uf_host_verdict_schema, uf_nic_schema, uf_neighbor_schema, uf_adapter_schema,
	uf_plug_schema;
extern const struct uf_schema uf_group_schema, uf_group_status_schema;
extern const struct uf_schema uf_switch_schema, uf_switch_spec_schema, uf_switch_status_schema,
	uf_switch_verdict_schema;
extern const struct uf_schema uf_fabric_schema, uf_fabric_spec_schema, uf_fabric_status_schema;
extern const struct uf_schema uf_manager_status_schema;
extern const struct uf_schema uf_node_schema, uf_lease_schema, uf_config_map_schema;
extern const struct uf_schema uf_condition_schema, uf_finding_schema, uf_ceph_devices_schema;
extern const struct uf_schema uf_meta_schema, uf_end_schema, uf_symptom_schema,
	uf_telemetry_status_schema;
extern const struct uf_schema uf_latency_probe_schema, uf_latency_peers_schema,
	uf_latency_peer_schema;
