#include "common/config/keys.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "common/model/labels.h"
#include "common/model/names.h"
#include "common/model/resources.h"

enum { LONGEST_TX_INTERVAL_S = 3600 }; /* IEEE 802.1AB's. */
enum { MOST_AUTOMATIC_DRAINS = 100 };

static int store(const struct uf_setting *s, const char *text)
{
	*(const char **)s->field = text;
	return 0;
}

static int read_path(const struct uf_setting *s)
{
	if (s->text[0] == '~')
		return uf_fail(s->err, -EINVAL, "~ is not expanded: give the whole path");
	return store(s, s->file ? uf_file_beside(s->arena, s->file, s->text) : s->text);
}

static int read_text(const struct uf_setting *s)
{
	return store(s, s->text);
}

static int read_bool(const struct uf_setting *s)
{
	return uf_parse_bool(s->text, s->field, s->err);
}

static int read_duration(const struct uf_setting *s)
{
	return uf_parse_duration(s->text, s->field, s->err);
}

static int read_port(const struct uf_setting *s)
{
	return uf_parse_number(s->text, 0, UINT16_MAX, s->field, s->err);
}

static int read_address(const struct uf_setting *s)
{
	struct in6_addr address;

	if (*s->text &&
	    inet_pton(strchr(s->text, ':') ? AF_INET6 : AF_INET, s->text, &address) != 1)
		return uf_fail(s->err, -EINVAL, "\"%.80s\" is not an IPv4 or IPv6 address",
			       s->text);
	return store(s, uf_or(s->text, NULL));
}

static int read_node_name(const struct uf_setting *s)
{
	const char *name = uf_object_name(s->arena, s->text);

	if (!name)
		return uf_fail(s->err, -EINVAL,
			       "\"%.80s\" cannot name a Node: use letters, digits, '-' and '.'",
			       s->text);
	return store(s, name);
}

static int read_dns_label(const struct uf_setting *s)
{
	return uf_check_dns_label(s->text, s->err) < 0 ? -EINVAL : store(s, s->text);
}

int uf_config_check_fabric_name(const char *name, struct uf_error *err)
{
	if (uf_same(name, UF_ETHERNET))
		return uf_fail(err, -EINVAL,
			       "\"%s\" is the fabric of every RoCE NIC: choose another name", name);
	return uf_check_dns_label(uf_or(name, ""), err);
}

static int read_fabric(const struct uf_setting *s)
{
	return uf_config_check_fabric_name(s->text, s->err) < 0 ? -EINVAL : store(s, s->text);
}

/* The leader overwrites and removes this label, so it must not be one that means something else. */
static int read_label_key(const struct uf_setting *s)
{
	static const char *const taken[] = {
		UF_LABEL_HEALTHY,
		UF_LABEL_CLIQUE,
		"unifabric.io/deploy",
	};
	bool is_taken = uf_after(s->text, "kubernetes.io/");

	for (size_t i = 0; i < UF_COUNT(taken); i++)
		is_taken |= uf_same(s->text, taken[i]);
	for (size_t tier = 1; tier <= UF_LABELLED_TIERS; tier++)
		is_taken |= uf_same(s->text, uf_tier_label_key(tier));
	if (is_taken)
		return uf_fail(s->err, -EINVAL, "the label %.80s has another use", s->text);
	return uf_check_label_key(s->text, s->err) < 0 ? -EINVAL : store(s, s->text);
}

static int read_eligibility(const struct uf_setting *s)
{
	enum uf_eligibility *eligible = s->field;
	bool yes;

	if (!strcasecmp(s->text, "auto"))
		*eligible = UF_ELIGIBLE_AUTO;
	else if (!uf_parse_bool(s->text, &yes, s->err))
		*eligible = yes ? UF_ELIGIBLE_YES : UF_ELIGIBLE_NO;
	else
		return uf_fail(s->err, -EINVAL, "\"%.80s\" is not auto, true or false", s->text);
	return 0;
}

static int read_tx_interval(const struct uf_setting *s)
{
	int64_t ms;

	if (!uf_parse_number(s->text, 1, LONGEST_TX_INTERVAL_S, s->field, s->err))
		return 0;
	if (uf_parse_duration(s->text, &ms, s->err) < 0 || !ms || ms % UF_SECOND ||
	    ms > LONGEST_TX_INTERVAL_S * UF_SECOND)
		return uf_fail(
			s->err, -EINVAL,
			"\"%.80s\" is not a whole number of seconds from 1 to %d, such as 30 "
			"or 30s",
			s->text, LONGEST_TX_INTERVAL_S);
	*(int64_t *)s->field = ms / UF_SECOND;
	return 0;
}

static int read_filter(const struct uf_setting *s)
{
	return uf_filter_parse(s->arena, s->text, s->field, s->err);
}

static int read_globs(const struct uf_setting *s)
{
	return uf_globs_parse(s->arena, s->text, s->field, s->err);
}

/* lldpd would take a space for part of a name. */
static int read_lldpd_pattern(const struct uf_setting *s)
{
	struct uf_globs globs;
	int rc = uf_globs_parse(s->arena, s->text, &globs, s->err);

	return rc < 0 ? rc : store(s, uf_or(uf_strings_join(s->arena, globs.patterns, ","), NULL));
}

static int read_namespaces(const struct uf_setting *s)
{
	struct uf_strings names = uf_strings_split(s->arena, s->text, ", ");

	UF_EACH (name, names)
		if (uf_check_dns_label(*name, s->err) < 0)
			return -EINVAL;
	uf_strings_make_set(&names);
	return store(s, uf_or(uf_strings_join(s->arena, names, ","), NULL));
}

static int read_automatic_limit(const struct uf_setting *s)
{
	return uf_parse_number(s->text, 0, MOST_AUTOMATIC_DRAINS, s->field, s->err);
}

static int read_host_pattern(const struct uf_setting *s)
{
	regex_t **field = s->field, *regex = UF_NEW(s->arena, regex_t, 1);
	int rc = regex ? uf_parse_regex(s->text, regex, s->err) : uf_no_memory(s->err);

	if (rc < 0)
		return rc;
	if (*field)
		regfree(*field);
	*field = regex;
	if (!regex->re_nsub)
		return uf_fail(
			s->err, -EINVAL,
			"there is no group: put parentheses round the part that is the host");
	return 0;
}

#define FIELD(type, name, member) \
	.path = name, .offset = offsetof(type, member), .size = sizeof(((type *)NULL)->member)
#define KEY(name, member, ...)                                            \
	{                                                                 \
		FIELD(struct uf_draft, name, member), .read = __VA_ARGS__ \
	}

#define RULE_KEY(rule, name, member, read) \
	KEY("alarms.rules." name, config.derive.alarms.rules[rule].member, read)
#define RULE_KEYS(rule, name, ...)                                         \
	RULE_KEY(rule, name ".severity", severity, uf_read_severity),      \
		RULE_KEY(rule, name ".count", count, uf_read_count),       \
		RULE_KEY(rule, name ".window", window_ms, uf_read_window), \
		RULE_KEY(rule, name ".unhealthy", unhealthy, read_bool),
#define RULE_DEFAULTS(rule, name, severity, count, window_ms) \
	[rule] = { count, window_ms, severity },

const struct uf_key uf_config_keys[] = {
	KEY("nodeName", config.node_name, read_node_name),
	KEY("inStorageNode", config.in_storage_node, read_bool),
	KEY("sysfsRoot", config.sysfs_root, read_path),
	KEY("stateDir", config.state_dir, read_path),
	KEY("kubernetes.kubeconfig", kubernetes.kubeconfig, read_path),
	KEY("kubernetes.namespace", kubernetes.namespace, read_dns_label),
	KEY("clusters", config.clusters, NULL),
	KEY("leader.eligible", config.eligible, read_eligibility),
	KEY("leader.dryRun", config.derive.dry_run, read_bool),
	KEY("metrics.port", config.metrics.port, read_port),
	KEY("metrics.address", config.metrics.address, read_address),
	KEY("metrics.url", config.metrics.url, uf_read_url),
	KEY("metrics.secretName", config.metrics.secret_name, uf_read_secret_name),
	KEY("metrics.detail", config.telemetry.detail, uf_read_detail),
	KEY("metrics.interval", config.telemetry.interval_ms, uf_read_interval),
	KEY("metrics.cableInterval", config.telemetry.cable_interval_ms, uf_read_interval),
	KEY("metrics.procRoot", config.telemetry.proc_root, read_path),
	KEY("latencyProbe.enabled", config.latency.enabled, read_bool),
	KEY("latencyProbe.port", config.latency.port, read_port),
	KEY("latencyProbe.interval", config.latency.interval_ms, uf_read_window),
	KEY("rdmaNeighbor.enabled", config.enabled, read_bool),
	KEY("rdmaNeighbor.enableScaleOutLeafGroup", config.derive.enable_groups, read_bool),
	KEY("rdmaNeighbor.nodeTopoZoneLabelKey", config.derive.label_key, read_label_key),
	KEY("rdmaNeighbor.timeToWaitSyncLLDPToFabricNode", config.discovery_ms, read_duration),
	KEY("rdmaNeighbor.gpuRdmaNicFilter", config.gpu_filter, read_filter, .joiner = ";"),
	KEY("rdmaNeighbor.storageRdmaNicFilter", config.storage_filter, read_filter, .joiner = ";"),
	KEY("rdmaNeighbor.lldpd.socket", config.lldpd.socket, read_path),
	KEY("rdmaNeighbor.lldpd.txInterval", config.lldpd.tx_interval_s, read_tx_interval),
	KEY("rdmaNeighbor.lldpd.managementIPPattern", config.lldpd.management_pattern,
	    read_lldpd_pattern, .joiner = ","),
	KEY("rdmaNeighbor.lldpd.interfaces", config.lldpd.interfaces, read_lldpd_pattern,
	    .joiner = ","),
	KEY("infiniband.fabric", config.infiniband.fabric, read_fabric),
	KEY("infiniband.kubeconfig", config.infiniband.kubeconfig, read_path),
	KEY("infiniband.metrics.port", config.infiniband.metrics.port, read_port),
	KEY("infiniband.metrics.address", config.infiniband.metrics.address, read_address,
	    .reads_empty = true),
	KEY("infiniband.metrics.url", config.infiniband.metrics.url, uf_read_url),
	KEY("infiniband.metrics.secretName", config.infiniband.metrics.secret_name,
	    uf_read_secret_name),
	KEY("infiniband.nodeNameMap", config.infiniband.node_name_map, read_path),
	KEY("infiniband.hostMap", config.infiniband.host_map, read_path),
	KEY("infiniband.hostPattern", config.infiniband.host_pattern, read_host_pattern),
	KEY("infiniband.hosts", config.infiniband.hosts, read_globs, .joiner = ","),
	KEY("infiniband.actions.drain", config.infiniband.actions.drain, read_bool),
	KEY("infiniband.actions.rename", config.infiniband.actions.rename, read_bool),
	KEY("infiniband.actions.firmware", config.infiniband.actions.firmware, read_bool),
	KEY("infiniband.actions.firmwareDir", config.infiniband.actions.firmware_dir, read_path),
	KEY("maintenance.ignoredNamespaces", config.derive.maintenance.ignored_namespaces,
	    read_namespaces, .joiner = ",", .reads_empty = true),
	KEY("maintenance.automatic.limit", config.derive.maintenance.automatic_limit,
	    read_automatic_limit),
	KEY("maintenance.automatic.after", config.derive.maintenance.automatic_after_ms,
	    read_duration),
	KEY("check.skip", config.check_skip, read_text, .joiner = ","),
	KEY("ceph.hostRoot", config.ceph.root, read_path),
	KEY("ceph.conf", config.ceph.conf, read_path),
	KEY("ceph.configDump", config.ceph.dump, read_path),
	KEY("health.restoreDelay", config.derive.restore_delay_ms, read_duration),
	KEY("health.forgetAfter", config.forget_after_ms, read_duration),
	KEY("outputs.kubernetes.severity", config.outputs.kubernetes.severity, uf_read_severity),
	KEY("outputs.file.severity", config.outputs.file.severity, uf_read_severity),
	KEY("outputs.file.path", config.outputs.file.path, read_path),
	KEY("outputs.syslog.severity", config.outputs.syslog.severity, uf_read_severity),
	KEY("outputs.syslog.facility", config.outputs.syslog.facility, uf_read_facility),
	KEY("outputs.syslog.socket", config.outputs.syslog.socket, read_path),
	KEY("outputs.webhook.severity", config.outputs.webhook.severity, uf_read_severity),
	KEY("outputs.webhook.url", config.outputs.webhook.url, uf_read_url),
	KEY("outputs.webhook.tokenFile", config.outputs.webhook.token_file, read_path),
	KEY("outputs.webhook.caFile", config.outputs.webhook.ca_file, read_path),
	KEY("outputs.snmp.severity", config.outputs.snmp.severity, uf_read_severity),
	KEY("outputs.snmp.target", config.outputs.snmp.target, uf_read_word),
	KEY("outputs.snmp.community", config.outputs.snmp.community, uf_read_word),
	KEY("outputs.snmp.configFile", config.outputs.snmp.config_file, read_path),
	KEY("alarms.limit", config.derive.alarms.limit, uf_read_alarm_limit),
	UF_RULES(RULE_KEYS) /* Each ends in a comma. */
	{ 0 },
};
_Static_assert(UF_COUNT(uf_config_keys) <= UF_KEY_LIMIT, "raise UF_KEY_LIMIT");

const struct uf_key uf_cluster_keys[] = {
	{ FIELD(struct uf_cluster_config, "name", name), .read = read_dns_label },
	{ FIELD(struct uf_cluster_config, "kubeconfig", kubeconfig), .read = read_path },
	{ FIELD(struct uf_cluster_config, "namespace", namespace), .read = read_dns_label },
	{ 0 },
};

static const char *const every_host[] = { "*" };

const struct uf_draft uf_default_draft = {
	.config.sysfs_root = "/sys",
	.config.state_dir = "/var/lib/unifabric",
	.kubernetes.namespace = "unifabric",
	.config.metrics.port = 5025,
	.config.enabled = true,
	.config.derive.enable_groups = true,
	.config.derive.label_key = UF_LABEL_GROUP,
	.config.discovery_ms = UF_MINUTE,
	.config.infiniband.fabric = "ib0",
	.config.infiniband.metrics = { .port = 5026, .address = "127.0.0.1" },
	.config.infiniband.hosts.patterns = { (const char **)every_host, 1, 1 },
	.config.derive.restore_delay_ms = 10 * UF_SECOND,
	.config.forget_after_ms = 168 * UF_HOUR,
	.config.derive.alarms = { { UF_RULES(RULE_DEFAULTS) }, .limit = 500 },
	.config.derive.maintenance = { "kube-system", .automatic_after_ms = 15 * UF_MINUTE },
	.config.telemetry = { UF_DETAIL_PORTS, 30 * UF_SECOND, 10 * UF_MINUTE, "/proc" },
	.config.latency = { false, 5027, 30 * UF_SECOND },
	.config.outputs.kubernetes.severity = UF_INFO,
	.config.outputs.file.severity = UF_INFO,
	.config.outputs.syslog = { .facility = "daemon", .socket = "/dev/log" },
	.config.outputs.webhook.severity = UF_WARNING,
	.config.outputs.snmp = { UF_WARNING, .community = "public" },
};
