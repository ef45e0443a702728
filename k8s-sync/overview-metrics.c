#include "common/base/text.h"
#include "common/metrics/exposition.h"
#include "k8s-sync/overview.h"

/* One family, while one cluster's samples are written. */
struct family {
	FILE *out;
	const struct uf_metric *metric;
	const char *cluster;
	bool described;
};

enum { MOST_LABELS = 3 };

#define PUT(family, value, ...) \
	put(family, value, (const struct uf_metric_label[MOST_LABELS]){ __VA_ARGS__ })

static void put(struct family *family, uint64_t value, const struct uf_metric_label *given)
{
	const struct uf_metric_label labels[1 + MOST_LABELS] = {
		{ "cluster_name", family->cluster }, given[0], given[1], given[2]
	};

	if (!family->described)
		uf_metric_describe(family->out, family->metric);
	family->described = true;
	uf_metric_sample(family->out, family->metric, labels, UF_COUNT(labels), value);
}

static void has_leader(struct family *family, const struct uf_overview *overview)
{
	PUT(family, overview->has_leader, { 0 });
}

static void has_publisher(struct family *family, const struct uf_overview *overview)
{
	UF_EACH (fabric, overview->fabrics)
		PUT(family, fabric->has_publisher, { "fabric", fabric->name });
}

static void held(struct family *family, const struct uf_overview *overview)
{
	UF_EACH (fabric, overview->fabrics)
		PUT(family, fabric->held, { "fabric", fabric->name });
}

/* Empty unless they are known. */
static const struct uf_standings *standings_of(const struct uf_overview *overview)
{
	static const struct uf_standings none;

	return overview->standings && overview->standings->known ? overview->standings : &none;
}

static void hosts(struct family *family, const struct uf_overview *overview)
{
	const struct uf_standings *standings = standings_of(overview);

	if (!standings->known)
		return;
	PUT(family, standings->n_healthy, { "health", "healthy" });
	PUT(family, standings->n_unhealthy, { "health", "unhealthy" });
}

static void stale_hosts(struct family *family, const struct uf_overview *overview)
{
	if (standings_of(overview)->known)
		PUT(family, overview->standings->n_stale, { 0 });
}

static void group_hosts(struct family *family, const struct uf_overview *overview)
{
	UF_MAP_EACH (each, &standings_of(overview)->groups) {
		const struct uf_group_standing *group = each->value;

		PUT(family, group->hosts, { "group", each->key });
	}
}

static void group_healthy_hosts(struct family *family, const struct uf_overview *overview)
{
	UF_MAP_EACH (each, &standings_of(overview)->groups) {
		const struct uf_group_standing *group = each->value;

		PUT(family, group->healthy_hosts, { "group", each->key });
	}
}

static void host_healthy(struct family *family, const struct uf_overview *overview)
{
	if (!overview->lists_hosts)
		return;
	UF_MAP_EACH (each, &standings_of(overview)->hosts) {
		const struct uf_host_standing *host = each->value;

		PUT(family, host->healthy, { "host", each->key }, { "group", host->group },
		    { "reason", host->reason });
	}
}

static void alarms(struct family *family, const struct uf_overview *overview)
{
	static const char *const states[UF_N_HANDLINGS] = { "open", "acknowledged", "silenced" };

	if (!overview->sees_alarms)
		return;
	for (enum uf_severity severity = UF_INFO; severity <= UF_CRITICAL; severity++)
		for (size_t i = 0; i < UF_N_HANDLINGS; i++)
			PUT(family, overview->alarms[severity][i],
			    { "severity", uf_severity_name(severity) }, { "state", states[i] });
}

static void alarms_by_rule(struct family *family, const struct uf_overview *overview)
{
	for (enum uf_alarm_rule rule = 0; overview->sees_alarms && rule < UF_N_RULES; rule++)
		PUT(family, overview->alarms_by_rule[rule], { "rule", uf_rule_name(rule) });
}

/* clang-format off */
static const struct {
	struct uf_metric metric;
	void (*write)(struct family *family, const struct uf_overview *overview);
} families[] = {
	{ { "unifabric_cluster_has_leader", "Whether some process holds the leader's Lease." }, has_leader },
	{ { "unifabric_fabric_has_publisher", "Whether some process holds the fabric's Lease." }, has_publisher },
	{ { "unifabric_fabric_held", "Whether changes to the fabric are held back." }, held },
	{ { "unifabric_hosts", "FabricNodes, by their Ready condition." }, hosts },
	{ { "unifabric_stale_hosts", "FabricNodes that are Stale." }, stale_hosts },
	{ { "unifabric_leaf_group_hosts", "Hosts in a ScaleoutLeafGroup." }, group_hosts },
	{ { "unifabric_leaf_group_healthy_hosts", "Healthy hosts in a ScaleoutLeafGroup." }, group_healthy_hosts },
	{ { "unifabric_host_healthy", "Whether a FabricNode is Ready." }, host_healthy },
	{ { "unifabric_alarms", "FabricAlarms that are active." }, alarms },
	{ { "unifabric_alarms_by_rule", "FabricAlarms that are active, by their rule." }, alarms_by_rule },
};
/* clang-format on */

void uf_overviews_write_metrics(const struct uf_overview *overviews, FILE *out)
{
	for (size_t i = 0; i < UF_COUNT(families); i++) {
		struct family family = { .out = out, .metric = &families[i].metric };

		for (const struct uf_overview *overview = overviews; overview;
		     overview = overview->next) {
			family.cluster = uf_or(overview->cluster_name, "default");
			if (overview->sees_leases)
				families[i].write(&family, overview);
		}
	}
}
