/* The one config file that every program reads. docs/config.md describes each key. */
#pragma once

#include <regex.h>

#include "common/base/error.h"
#include "common/base/list.h"
#include "common/config/filter.h"
#include "common/model/rules.h"

#define UF_CONFIG_PATH "/etc/unifabric/unifabric.yaml"

struct uf_cluster_config {
	const char *name;	/* NULL for the one that 'kubernetes' describes. */
	const char *kubeconfig; /* NULL: $KUBECONFIG, in-cluster, ~/.kube/config. */
	const char *namespace;
};
struct uf_cluster_configs UF_LIST(struct uf_cluster_config);

enum uf_eligibility { UF_ELIGIBLE_AUTO, UF_ELIGIBLE_YES, UF_ELIGIBLE_NO };

struct uf_endpoint_config {
	int64_t port;
	const char *address;
	const char *url;	 /* By which others reach it. NULL: made of the address and port. */
	const char *secret_name; /* With the certificate and token that open /api/v1/. */
};

/* How many series a port gets. */
enum uf_detail { UF_DETAIL_SUMMARY, UF_DETAIL_DEVICES, UF_DETAIL_PORTS, UF_DETAIL_FULL };

struct uf_telemetry_config {
	enum uf_detail detail;
	int64_t interval_ms;	   /* Between readings that we take ourselves. 0: none. */
	int64_t cable_interval_ms; /* The same for modules. */
	const char *proc_root;
};

struct uf_latency_config {
	bool enabled;
	int64_t port, interval_ms;
};

/* Each output takes the events of at least its severity, or none if that is 0 or it has no place.
 */
struct uf_outputs_config {
	struct {
		enum uf_severity severity;
	} kubernetes;
	struct {
		enum uf_severity severity;
		const char *path;
	} file;
	struct {
		enum uf_severity severity;
		const char *facility, *socket;
	} syslog;
	struct {
		enum uf_severity severity;
		const char *url, *token_file, *ca_file;
	} webhook;
	struct {
		enum uf_severity severity;
		const char *target, *community, *config_file;
	} snmp;
};

struct uf_ceph_config {
	const char *root; /* What etc, var/lib, the units and proc are under. NULL: "/". */
	const char *conf; /* NULL: etc/ceph/ceph.conf under the root. */
	const char *dump; /* The output of "ceph config dump -f json", or NULL. */
};

/* What the plugin may do to the fabric. */
struct uf_actions_config {
	bool drain, rename, firmware;
	const char *firmware_dir;
};

struct uf_maintenance_config {
	const char *ignored_namespaces; /* Joined by commas. Their pods are no jobs. */
	int64_t automatic_limit;	/* Of drains that the leader makes. 0: none. */
	int64_t automatic_after_ms;	/* How long a link's alarm must have been raised. */
};

/* What the leader derives by. The ConfigMap unifabric-leader can override these and no others. */
struct uf_derive_config {
	bool dry_run;
	bool enable_groups;
	const char *label_key;
	int64_t restore_delay_ms;
	struct uf_alarm_config alarms;
	struct uf_maintenance_config maintenance;
};

/* A string that the file leaves empty is NULL. Paths are as the file gives them, made relative to
 * its folder. Once loaded it is not changed, so threads may share it. */
struct uf_config {
	struct uf_arena arena;
	const char *node_name; /* An object name. NULL: $NODE_NAME, else the host name. */
	bool in_storage_node;
	const char *sysfs_root, *state_dir;
	struct uf_cluster_configs clusters; /* Never empty. */
	enum uf_eligibility eligible;
	struct uf_endpoint_config metrics;
	struct uf_derive_config derive;

	bool enabled;
	int64_t discovery_ms; /* timeToWaitSyncLLDPToFabricNode */
	int64_t forget_after_ms;
	struct uf_filter gpu_filter, storage_filter;

	struct {
		const char *socket;
		int64_t tx_interval_s; /* 0 when not set. */
		const char *management_pattern, *interfaces;
	} lldpd;

	struct {
		const char *fabric, *kubeconfig;
		struct uf_endpoint_config metrics;
		const char *node_name_map, *host_map;
		const regex_t *host_pattern; /* Has at least one group. */
		struct uf_globs hosts;
		struct uf_actions_config actions;
	} infiniband;

	const char *check_skip; /* Terms of a struct uf_check_choice, joined by commas. */
	struct uf_ceph_config ceph;
	struct uf_telemetry_config telemetry;
	struct uf_latency_config latency;
	struct uf_outputs_config outputs;
};

/* Reads 'path' into a new config. With NULL it reads UF_CONFIG_PATH, and if that does not exist it
 * gives the defaults. An error names the file, the line and the key. */
int uf_config_load(const char *path, struct uf_config **config, struct uf_error *err);

/* The same for text, which errors call 'name'. Paths are left as they are. */
int uf_config_parse(const char *name, const char *text, struct uf_config **config,
		    struct uf_error *err);

/* Sets those of 'settings' that 'text', in the format of the file, gives, and leaves the others.
 * Strings go to 'arena'. An error leaves 'settings' as it was. */
int uf_config_override_derive(struct uf_arena *arena, const char *name, const char *text,
			      struct uf_derive_config *settings, struct uf_error *err);

/* Accepts NULL. */
void uf_config_free(struct uf_config *config);

/* Checks the name of an InfiniBand fabric, which becomes part of object names and labels. */
int uf_config_check_fabric_name(const char *name, struct uf_error *err);

enum uf_nic_role { UF_NIC_IGNORED, UF_NIC_COMPUTE, UF_NIC_STORAGE };

/* The storage filter is tried first. With no GPU filter every other NIC is compute, and with one
 * only its matches are. A storage host has no compute NICs: with no storage filter all of its
 * NICs are storage. */
enum uf_nic_role uf_classify(const struct uf_config *config, const struct uf_nic_traits *nic,
			     bool storage_host);
