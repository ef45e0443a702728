#include "k8s-sync/agent.h"

#include <bsd/stdlib.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/derive/grouping.h"
#include "common/model/labels.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/courier.h"
#include "k8s-sync/latency/herald.h"
#include "k8s-sync/latency/matchmaker.h"
#include "k8s-sync/lead/candidate.h"
#include "k8s-sync/orders/steward.h"
#include "k8s-sync/publish/fabric.h"
#include "k8s-sync/publish/host.h"
#include "k8s-sync/publish/telemetry.h"
#include "k8s-sync/role.h"

#define GOODBYE_MS UF_SECOND
#define LONGEST_BLIND_MS (10 * UF_SECOND)

struct uf_agent {
	struct uf_cluster cluster;
	bool is_hook, may_lead;
	struct uf_host_publisher host;	   /* If it is a hook. */
	struct uf_fabric_publisher fabric; /* If not. */
	struct uf_candidate candidate;	   /* If it may lead. */
	const struct uf_role *role;	   /* The program's, if it has one and may lead. */
	void *actor;			   /* That role's context. */
	struct uf_election role_election;
	struct uf_telemetry_publisher telemetry;	/* Of its host or its fabric. */
	struct uf_telemetry_publisher switch_telemetry; /* If it has a role. */
	struct uf_herald herald;
	struct uf_matchmaker matchmaker;
	struct uf_courier courier;
	struct uf_steward steward; /* If it is no hook. */
	int64_t offered_ms;	   /* Until the publisher has seen that offer. */
	int64_t sighted_ms;	   /* When no cache was last failing. */
	bool lost_node;		   /* The index lacks a Node, for want of memory. */
};

static const char *const programs[] = {
	[UF_SOURCE_HOOK] = "unifabric-lldpd-hook",
	[UF_SOURCE_PLUGIN] = "unifabric-opensm-plugin",
	[UF_SOURCE_IMPORT] = "unifabric-import",
};

static void on_change(void *context, const struct uf_kind *kind, const void *before,
		      const void *after)
{
	struct uf_agent *agent = context;
	const struct uf_meta *meta = after ?: before;

	/* If the change is our own write, the event came before it. */
	if (kind == &uf_host_kind)
		agent->cluster.writer.event_ms = uf_queue_event_ms(
			agent->is_hook ? &agent->host.queue : &agent->fabric.hosts, meta->name);
	if (kind == &uf_node_kind && after && !before)
		agent->lost_node |= uf_name_index_add(&agent->cluster.nodes, meta->name) < 0;
	if (kind == &uf_node_kind && before && !after)
		uf_name_index_remove(&agent->cluster.nodes, meta->name);
	if (kind == &uf_switch_kind)
		agent->cluster.n_gnmi_switches +=
			uf_is_gnmi_switch(after) - uf_is_gnmi_switch(before);
	if (agent->is_hook)
		uf_host_publisher_notice(&agent->host, kind, before, after);
	else
		uf_fabric_publisher_notice(&agent->fabric, kind, before, after);
	if (agent->may_lead)
		uf_candidate_notice(&agent->candidate, kind, before, after);
	if (agent->actor)
		agent->role->notice(agent->actor, kind, before, after);
	uf_telemetry_publisher_notice(&agent->telemetry, kind, before, after);
	uf_telemetry_publisher_notice(&agent->switch_telemetry, kind, before, after);
	uf_herald_notice(&agent->herald, kind, after);
	uf_matchmaker_notice(&agent->matchmaker, kind, before, after);
	uf_courier_notice(&agent->courier, kind, before, after);
	uf_steward_notice(&agent->steward, kind);
	agent->cluster.writer.event_ms = 0;
}

/* A label whose value is a group's name may be ours under an earlier key. */
static bool keeps_label(void *context, const char *key, const char *value)
{
	const struct uf_agent *agent = context;

	return agent->may_lead &&
	       (uf_same(key, agent->candidate.settings.label_key) ||
		uf_same(key, UF_LABEL_HEALTHY) || uf_after(key, UF_LABEL_TIER_PREFIX) ||
		uf_same(key, UF_LABEL_CLIQUE) || uf_is_group_name(value));
}

static void open_caches(struct uf_agent *agent, const char *secret_name)
{
	struct uf_cluster *cluster = &agent->cluster;
	bool plain_hook = agent->is_hook && !agent->may_lead;
	const struct {
		const struct uf_kind *kind;
		bool needed;
		const char *only;
	} table[UF_N_CACHES] = {
		[UF_HOSTS] = { &uf_host_kind, true, plain_hook ? cluster->host_name : NULL },
		[UF_LEASES] = { &uf_lease_kind, !plain_hook, NULL },
		[UF_NODES] = { &uf_node_kind, !plain_hook, NULL },
		[UF_FABRICS] = { &uf_fabric_kind, !plain_hook, NULL },
		[UF_SWITCHES] = { &uf_switch_kind, !plain_hook, NULL },
		[UF_GROUPS] = { &uf_group_kind, agent->may_lead, NULL },
		[UF_CONFIG_MAPS] = { &uf_config_map_kind, agent->may_lead, UF_LEADER_NAME },
		[UF_ALARMS] = { &uf_alarm_kind, !plain_hook, NULL },
		[UF_DEVICE_GROUPS] = { &uf_device_group_kind,
				       agent->may_lead || (!plain_hook && cluster->monitors),
				       NULL },
		[UF_MAINTENANCES] = { &uf_maintenance_kind, !plain_hook, NULL },
		[UF_ACTIONS] = { &uf_action_kind, !agent->is_hook, NULL },
		[UF_SECRETS] = { &uf_secret_kind, secret_name, secret_name },
	};

	for (size_t i = 0; i < UF_N_CACHES; i++)
		if (table[i].needed)
			cluster->caches[i] = (struct uf_cache){
				.listing = { cluster->client, table[i].kind, cluster->namespace,
					     .only = table[i].only },
				.on_change = on_change,
				.keeps_label = i == UF_NODES ? keeps_label : NULL,
				.context = agent,
				.optional = i >= UF_N_VITAL_CACHES,
			};
}

static void open_role(struct uf_agent *agent, const struct uf_role *role)
{
	agent->role = role;
	agent->role_election.link = uf_cluster_lease(&agent->cluster, role->lease, "");
	agent->role_election.leases = &agent->cluster.caches[UF_LEASES];
	agent->actor = role->open(&agent->cluster, &agent->role_election);
}

static void open_telemetry(struct uf_agent *agent, const struct uf_agent_setup *setup)
{
	struct uf_cluster *cluster = &agent->cluster;

	if (!agent->is_hook)
		uf_telemetry_publisher_open(&agent->telemetry, cluster, UF_MONITOR_SUBNET,
					    setup->fabric);
	else if (cluster->monitors && cluster->config->enabled)
		uf_telemetry_publisher_open(&agent->telemetry, cluster, UF_MONITOR_HOST,
					    cluster->host_name);
	if (cluster->monitors && agent->actor)
		uf_telemetry_publisher_open(&agent->switch_telemetry, cluster, UF_MONITOR_SWITCHES,
					    NULL);
	/* A group's totals would be wrong if only the hooks that may lead added their own NICs. */
	agent->courier = (struct uf_courier){
		cluster, agent->is_hook, setup->board,
		.liaison = (agent->is_hook ? &agent->switch_telemetry : &agent->telemetry)->liaison
	};
}

static void free_agent(struct uf_agent *agent)
{
	uf_courier_close(&agent->courier);
	uf_steward_close(&agent->steward);
	uf_telemetry_publisher_close(&agent->telemetry);
	uf_telemetry_publisher_close(&agent->switch_telemetry);
	uf_herald_close(&agent->herald);
	uf_matchmaker_close(&agent->matchmaker);
	uf_call_cancel(agent->role_election.link.call);
	if (agent->may_lead)
		uf_candidate_close(&agent->candidate);
	if (agent->is_hook)
		uf_host_publisher_close(&agent->host);
	else
		uf_fabric_publisher_close(&agent->fabric);
	for (size_t i = 0; i < UF_N_CACHES; i++)
		uf_cache_close(&agent->cluster.caches[i]);
	uf_name_index_clear(&agent->cluster.nodes);
	uf_client_close(agent->cluster.client);
	uf_arena_free(&agent->cluster.arena);
	free(agent);
}

int uf_agent_open(const struct uf_agent_setup *setup, struct uf_agent **result,
		  struct uf_error *err)
{
	const struct uf_client_options options = { setup->kubeconfig, setup->context,
						   .program = programs[setup->source] };
	struct uf_agent *agent = calloc(1, sizeof(*agent));

	if (!agent)
		return uf_no_memory(err);

	struct uf_cluster *cluster = &agent->cluster;
	int rc = uf_client_open(&options, &cluster->client, err);

	if (rc < 0) {
		free(agent);
		return rc;
	}
	cluster->writer.client = cluster->client;
	cluster->config = setup->config;
	cluster->name = setup->cluster_name;
	cluster->index = setup->cluster_index;
	cluster->journal = setup->journal;
	cluster->monitors = setup->monitors;
	cluster->plotter = setup->plotter;
	cluster->namespace = setup->namespace;
	cluster->host_name = setup->host_name;
	cluster->wake_fd = setup->wake_fd;
	cluster->identity = uf_sprintf(&cluster->arena, "%s@%s/%d-%04x", options.program,
				       setup->host_name, getpid(), arc4random_uniform(0x10000));
	agent->is_hook = setup->source == UF_SOURCE_HOOK;
	agent->may_lead = setup->config->eligible == UF_ELIGIBLE_AUTO
				  ? !agent->is_hook
				  : setup->config->eligible == UF_ELIGIBLE_YES;
	open_caches(agent, setup->secret_name);
	if (agent->is_hook)
		uf_host_publisher_open(&agent->host, cluster);
	else
		uf_fabric_publisher_open(&agent->fabric, cluster, setup->fabric, setup->name_map,
					 setup->host_map);
	if (!agent->is_hook)
		uf_steward_open(&agent->steward, cluster, setup->fabric, setup->desk);
	agent->fabric.probed = setup->source == UF_SOURCE_PLUGIN;
	if (agent->may_lead)
		uf_candidate_open(&agent->candidate, cluster);
	if (agent->may_lead && setup->role)
		open_role(agent, setup->role);
	open_telemetry(agent, setup);
	uf_herald_open(&agent->herald, cluster);
	uf_matchmaker_open(&agent->matchmaker, cluster);
	if (cluster->arena.failed) {
		free_agent(agent);
		return uf_no_memory(err);
	}
	*result = agent;
	return 0;
}

void uf_agent_offer(struct uf_agent *agent, struct uf_subnet *subnet, struct uf_report *report)
{
	agent->offered_ms = uf_monotonic_ms();
	if (agent->is_hook && !agent->cluster.config->enabled)
		uf_report_free(report);
	else if (agent->is_hook)
		uf_host_publisher_offer(&agent->host, report);
	else
		uf_fabric_publisher_offer(&agent->fabric, subnet);
}

int uf_agent_cut(struct uf_agent *agent, const struct uf_cut *cut)
{
	return uf_fabric_publisher_cut(&agent->fabric, cut);
}

struct uf_guid_index uf_agent_unresolved(const struct uf_agent *agent)
{
	return agent->fabric.view ? agent->fabric.view->unresolved : (struct uf_guid_index){ 0 };
}

static void lower(int64_t *wake_ms, int64_t due_ms)
{
	*wake_ms = MIN(*wake_ms, due_ms);
}

static int64_t run_leases(struct uf_agent *agent, int64_t now_ms)
{
	int64_t wake_ms = agent->is_hook ? uf_heartbeat_run(&agent->host.heartbeat, now_ms)
					 : uf_election_run(&agent->fabric.election, now_ms);

	if (agent->may_lead)
		lower(&wake_ms, uf_election_run(&agent->candidate.election, now_ms));
	if (agent->actor)
		lower(&wake_ms, uf_election_run(&agent->role_election, now_ms));
	return wake_ms;
}

static bool knows_everything(struct uf_agent *agent)
{
	if (agent->lost_node) {
		agent->lost_node = false;
		UF_MAP_EACH (each, &agent->cluster.caches[UF_NODES].objects)
			agent->lost_node |= uf_name_index_add(&agent->cluster.nodes, each->key) < 0;
	}
	for (size_t i = 0; i < UF_N_VITAL_CACHES; i++)
		if (agent->cluster.caches[i].listing.kind && !agent->cluster.caches[i].current)
			return false;
	return !agent->lost_node;
}

/* One that can renew its Leases but cannot read some other kind would look alive and do nothing. */
static void check_fitness(struct uf_agent *agent, int64_t now_ms)
{
	bool failing = false;

	for (size_t i = 0; i < UF_N_VITAL_CACHES; i++)
		failing |= agent->cluster.caches[i].problem.text[0] != '\0';
	if (!failing || !agent->cluster.caches[UF_LEASES].current)
		agent->sighted_ms = now_ms;
	agent->fabric.election.unfit = now_ms - agent->sighted_ms > LONGEST_BLIND_MS;
	agent->candidate.election.unfit = agent->fabric.election.unfit;
	agent->role_election.unfit = agent->fabric.election.unfit;
}

static bool leads(const struct uf_agent *agent, int64_t now_ms)
{
	return agent->candidate.leader && uf_election_won(&agent->candidate.election, now_ms);
}

static bool follows_switches(const struct uf_agent *agent, int64_t now_ms)
{
	return agent->actor && uf_election_won(&agent->role_election, now_ms);
}

static bool publishes_fabric(const struct uf_agent *agent, int64_t now_ms)
{
	return agent->fabric.publishing && uf_election_won(&agent->fabric.election, now_ms);
}

static bool publishes_host(const struct uf_agent *agent)
{
	return agent->host.has_facts && !agent->host.retired && !agent->host.yielding;
}

static int64_t run_source(struct uf_agent *agent, int64_t now_ms)
{
	agent->cluster.writer.event_ms = agent->offered_ms;

	int64_t wake_ms = agent->is_hook ? uf_host_publisher_run(&agent->host, now_ms)
					 : uf_fabric_publisher_run(&agent->fabric, now_ms);

	agent->cluster.writer.event_ms = agent->offered_ms = 0;
	return wake_ms;
}

static int64_t run_roles(struct uf_agent *agent, int64_t now_ms)
{
	int64_t wake_ms = run_source(agent, now_ms);

	if (agent->may_lead)
		lower(&wake_ms,
		      uf_candidate_run(&agent->candidate,
				       uf_fabric_publisher_has_more(&agent->fabric), now_ms));
	if (agent->actor)
		lower(&wake_ms, agent->role->run(agent->actor, now_ms));
	lower(&wake_ms, uf_telemetry_publisher_run(
				&agent->telemetry,
				publishes_host(agent) || publishes_fabric(agent, now_ms), now_ms));
	lower(&wake_ms, uf_telemetry_publisher_run(&agent->switch_telemetry,
						   follows_switches(agent, now_ms), now_ms));
	lower(&wake_ms, uf_herald_run(&agent->herald, publishes_host(agent), now_ms));
	lower(&wake_ms, uf_matchmaker_run(&agent->matchmaker, leads(agent, now_ms), now_ms));
	return wake_ms;
}

int64_t uf_agent_run(struct uf_agent *agent)
{
	struct uf_writer *writer = &agent->cluster.writer;
	int64_t now_ms = uf_monotonic_ms(), wake_ms = now_ms + UF_MINUTE;

	for (size_t i = 0; i < UF_N_CACHES; i++)
		if (agent->cluster.caches[i].listing.kind)
			lower(&wake_ms, uf_cache_run(&agent->cluster.caches[i], now_ms));

	/* Nothing is derived or written from a replica that may have missed something. */
	bool sighted = knows_everything(agent);

	lower(&wake_ms,
	      uf_steward_run(&agent->steward, sighted && publishes_fabric(agent, now_ms), now_ms));
	if (sighted) {
		size_t finished = writer->finished;

		lower(&wake_ms, run_roles(agent, now_ms));
		lower(&wake_ms, uf_writer_run(writer, now_ms));
		/* A role may be waiting for a queue to run dry. */
		if (writer->finished != finished)
			wake_ms = now_ms;
	}
	lower(&wake_ms, uf_courier_run(&agent->courier, sighted, leads(agent, now_ms), now_ms));
	check_fitness(agent, now_ms);
	lower(&wake_ms, run_leases(agent, now_ms));
	return MAX(wake_ms - uf_monotonic_ms(), 0);
}

void uf_agent_wait(struct uf_agent *agent, int wake_fd, int64_t timeout_ms)
{
	uf_client_poll(agent->cluster.client, wake_fd, timeout_ms);
}

static bool holds_leases(const struct uf_agent *agent)
{
	const struct uf_heartbeat *heartbeat = &agent->host.heartbeat;

	if (agent->may_lead && uf_election_engaged(&agent->candidate.election))
		return true;
	if (agent->actor && uf_election_engaged(&agent->role_election))
		return true;
	if (!agent->is_hook)
		return uf_election_engaged(&agent->fabric.election);
	return !*heartbeat->link.problem.text && (heartbeat->beating || heartbeat->link.call);
}

void uf_agent_close(struct uf_agent *agent)
{
	if (!agent)
		return;
	if (agent->is_hook)
		agent->host.heartbeat.wanted = false;
	else
		uf_fabric_publisher_offer(&agent->fabric, NULL);
	if (agent->may_lead)
		uf_candidate_resign(&agent->candidate);
	if (agent->actor)
		agent->role->resign(agent->actor);
	agent->role_election.wanted = false;

	int64_t now_ms = uf_monotonic_ms(), end_ms = now_ms + GOODBYE_MS;

	for (; now_ms < end_ms && holds_leases(agent); now_ms = uf_monotonic_ms()) {
		int64_t wake_ms = run_leases(agent, now_ms);

		uf_client_poll(agent->cluster.client, -1, MAX(MIN(wake_ms, end_ms) - now_ms, 0));
	}
	free_agent(agent);
}

struct uf_sync_progress uf_agent_progress(const struct uf_agent *agent)
{
	int64_t now_ms = uf_monotonic_ms();
	struct uf_sync_progress progress = {
		.written = agent->cluster.writer.written,
		.failed = uf_client_failures(agent->cluster.client),
		.leading = leads(agent, now_ms),
		.publishing = publishes_fabric(agent, now_ms) || follows_switches(agent, now_ms),
		.label_delays = agent->cluster.writer.label_delays,
	};
	const struct uf_error *problem = NULL;

	for (size_t i = 0; i < UF_N_VITAL_CACHES; i++) {
		const struct uf_cache *cache = &agent->cluster.caches[i];

		if (cache->listing.kind && !cache->current)
			uf_progress_worsen(&progress, UF_SYNC_WORKING, NULL);
		uf_progress_worsen(&progress, UF_SYNC_UNREACHABLE, cache->problem.text);
	}
	progress.listed = progress.state == UF_SYNC_DONE;
	if (!agent->is_hook)
		uf_fabric_publisher_report(&agent->fabric, &progress, &problem);
	else if (agent->cluster.config->enabled)
		progress.pending +=
			!agent->host.has_facts + uf_queue_pending(&agent->host.queue, &problem);
	if (!agent->cluster.monitors)
		progress.pending += uf_queue_backlog(&agent->telemetry.queue);
	if (agent->host.yielding)
		uf_progress_worsen(&progress, UF_SYNC_REFUSED,
				   "another machine has this storage host's name");
	progress.published = progress.state == UF_SYNC_DONE && !progress.pending;
	if (agent->may_lead)
		uf_candidate_report(&agent->candidate, &progress, &problem);
	if (progress.pending)
		uf_progress_worsen(&progress, UF_SYNC_WORKING, NULL);
	if (problem)
		uf_progress_worsen(&progress, UF_SYNC_UNREACHABLE, problem->text);
	return progress;
}
