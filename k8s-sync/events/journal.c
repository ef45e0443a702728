#include "k8s-sync/events/journal.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/metrics/exposition.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/output.h"

/* On the way out, the time for sending and that for a thread to end. */
enum { FLUSH_MS = 700, ENDING_MS = 200 };

struct uf_journal {
	pthread_mutex_t lock;
	struct uf_arena arena;
	/* One that the config no longer has stays here, disabled, since its thread may hang. */
	struct UF_LIST(struct uf_output *) outputs;
	char reporter[UF_TEXT_LIMIT + 1];

	uint64_t run;		 /* Sets our IDs apart from those of other processes. */
	struct uf_notice **ring; /* NULL until the first event. */
	uint64_t count, by_severity[UF_CRITICAL + 1], lost;
	struct uf_log_memory loss;
};

/* What the config asks of one output. */
struct wish {
	const struct uf_channel *channel;
	enum uf_severity severity;
	struct uf_destination to;
};
struct wishes UF_LIST(struct wish);

int uf_journal_new(struct uf_journal **result, struct uf_error *err)
{
	struct uf_journal *journal = *result = malloc(sizeof(*journal));

	if (!journal)
		return uf_no_memory(err);
	*journal = (struct uf_journal){ .lock = PTHREAD_MUTEX_INITIALIZER };
	/* Early in a boot there may be no randomness, which is not worth waiting for. */
	if (getrandom(&journal->run, sizeof(journal->run), GRND_NONBLOCK) < 0)
		journal->run = (uint64_t)uf_wall_ms() << 22 | getpid();
	return 0;
}

static struct wishes list_wishes(struct uf_arena *arena, const struct uf_setup *setup)
{
	const struct uf_outputs_config *config = &setup->config->outputs;
	struct wishes wishes = { 0 };

	if (config->file.severity && config->file.path)
		UF_APPEND(
			arena, &wishes,
			{ &uf_file_channel, config->file.severity, { .path = config->file.path } });
	if (config->syslog.severity && config->syslog.socket)
		UF_APPEND(
			arena, &wishes,
			{ &uf_syslog_channel,
			  config->syslog.severity,
			  { .path = config->syslog.socket, .facility = config->syslog.facility } });
	if (config->webhook.severity && config->webhook.url)
		UF_APPEND(arena, &wishes,
			  { &uf_webhook_channel,
			    config->webhook.severity,
			    { .url = config->webhook.url,
			      .token_file = config->webhook.token_file,
			      .ca_file = config->webhook.ca_file } });
	if (config->snmp.severity && config->snmp.target)
		UF_APPEND(arena, &wishes,
			  { &uf_snmp_channel,
			    config->snmp.severity,
			    { .target = config->snmp.target,
			      .community = config->snmp.community,
			      .path = config->snmp.config_file } });
	UF_EACH (agent, setup->agents)
		if (config->kubernetes.severity)
			UF_APPEND(arena, &wishes,
				  { &uf_kubernetes_channel,
				    config->kubernetes.severity,
				    { .cluster = agent->cluster_name,
				      .kubeconfig = agent->kubeconfig,
				      .context = agent->context,
				      .namespace = agent->namespace } });
	return wishes;
}

static bool serves(struct uf_output *output, const struct wish *wish)
{
	struct uf_output_status status = uf_output_status(output);

	return status.channel == wish->channel && uf_same(status.cluster, wish->to.cluster);
}

static struct uf_output *output_for(struct uf_journal *journal, const struct wish *wish)
{
	UF_EACH (output, journal->outputs)
		if (serves(*output, wish))
			return *output;

	struct uf_output **slot = UF_PUSH(&journal->arena, &journal->outputs);

	if (slot && !(*slot = uf_output_new(wish->channel, wish->to.cluster)))
		journal->outputs.n--;
	return slot ? *slot : NULL;
}

static bool is_wished(struct uf_output *output, struct wishes wishes)
{
	UF_EACH (wish, wishes)
		if (serves(output, wish))
			return true;
	return false;
}

void uf_journal_configure(struct uf_journal *journal, const struct uf_setup *setup)
{
	static const char *const programs[] = { [UF_SOURCE_HOOK] = "unifabric-lldpd-hook",
						[UF_SOURCE_PLUGIN] = "unifabric-opensm-plugin",
						[UF_SOURCE_IMPORT] = "unifabric-import" };
	const struct uf_agent_setup *agent = setup->agents.items;
	char own_name[HOST_NAME_MAX + 1] = "";

	gethostname(own_name, sizeof(own_name) - 1);

	const char *program = agent ? programs[agent->source] : program_invocation_short_name;
	const char *host = agent ? agent->host_name : uf_or(setup->config->node_name, own_name);
	struct uf_arena arena = { 0 };
	struct wishes wishes = list_wishes(&arena, setup);
	bool failed = arena.failed;

	pthread_mutex_lock(&journal->lock);
	snprintf(journal->reporter, sizeof(journal->reporter), "%s@%s", program, host);
	UF_EACH (output, journal->outputs)
		if (!failed && !is_wished(*output, wishes))
			uf_output_disable(*output);
	UF_EACH (wish, wishes) {
		struct uf_output *output = output_for(journal, wish);

		wish->to.program = program;
		wish->to.host = host;
		failed |= !output || uf_output_configure(output, wish->severity, &wish->to) < 0;
	}
	pthread_mutex_unlock(&journal->lock);
	uf_arena_free(&arena);
	if (failed)
		uf_log(UF_LOG_WARNING, "out of memory: not all outputs follow the config");
}

static struct uf_notice *stamp(const struct uf_journal *journal, struct uf_event event)
{
	char id[40];

	snprintf(id, sizeof(id), "%016" PRIx64 "-%08" PRIx64, journal->run, journal->count + 1);
	event.id = id;
	event.at_ms = uf_wall_ms();
	event.reporter = journal->reporter;
	return uf_notice_new(&event);
}

void uf_journal_add(struct uf_journal *journal, const struct uf_event *event)
{
	pthread_mutex_lock(&journal->lock);
	if (!journal->ring)
		journal->ring = calloc(UF_JOURNAL_LENGTH, sizeof(struct uf_notice *));

	struct uf_notice *notice = journal->ring ? stamp(journal, *event) : NULL;

	if (notice) {
		struct uf_notice **slot = &journal->ring[journal->count++ % UF_JOURNAL_LENGTH];

		uf_notice_release(*slot);
		*slot = notice;
		journal->by_severity[notice->event.severity]++;
		UF_EACH (output, journal->outputs)
			uf_output_offer(*output, notice);
	} else {
		journal->lost++;
		uf_log_news(&journal->loss, UF_LOG_WARNING, "out of memory: events are lost");
	}
	pthread_mutex_unlock(&journal->lock);
}

/* The copying is done outside the lock, so that no reader delays whoever adds an event. */
struct uf_events uf_journal_recent(struct uf_journal *journal, struct uf_arena *arena)
{
	struct uf_notice *notices[UF_JOURNAL_LENGTH];
	struct uf_events events = { 0 };

	pthread_mutex_lock(&journal->lock);

	size_t n = MIN(journal->count, UF_JOURNAL_LENGTH);

	for (size_t i = 0; i < n; i++)
		notices[i] = uf_notice_share(
			journal->ring[(journal->count - n + i) % UF_JOURNAL_LENGTH]);
	pthread_mutex_unlock(&journal->lock);

	UF_RESERVE(arena, &events, n);
	for (size_t i = 0; i < n; i++) {
		struct uf_event event = notices[i]->event;

		uf_adopt(arena, &uf_event_schema, &event);
		UF_APPEND(arena, &events, event);
		uf_notice_release(notices[i]);
	}
	return events;
}

static void write_outputs(struct uf_journal *journal, FILE *out)
{
	static const struct uf_metric metrics[] = {
		{ "unifabric_output_up", "0 if the output's last attempt failed, and else 1." },
		{ "unifabric_output_queued_events", "Events that the output has yet to send." },
		{ "unifabric_output_sent_events_total", "Events that the output has sent." },
		{ "unifabric_output_dropped_events_total", "Events that the output gave up." },
		{ "unifabric_output_failures_total", "Attempts to send that failed." },
	};

	for (size_t i = 0; i < UF_COUNT(metrics); i++) {
		uf_metric_describe(out, &metrics[i]);
		UF_EACH (output, journal->outputs) {
			struct uf_output_status status = uf_output_status(*output);
			const uint64_t values[] = { !status.failing, status.queued, status.sent,
						    status.dropped, status.failures };
			const char *unnamed =
				status.channel == &uf_kubernetes_channel ? "default" : NULL;
			const struct uf_metric_label labels[] = {
				{ "output", status.channel->name },
				{ "cluster_name", uf_or(status.cluster, unnamed) }
			};

			if (status.enabled)
				uf_metric_sample(out, &metrics[i], labels, UF_COUNT(labels),
						 values[i]);
		}
	}
}

void uf_journal_write_metrics(struct uf_journal *journal, FILE *out)
{
	static const struct uf_metric events = { "unifabric_events_total",
						 "Events that this process has made." };
	static const struct uf_metric lost = { "unifabric_events_lost_total",
					       "Events that there was no memory for." };

	pthread_mutex_lock(&journal->lock);
	uf_metric_describe(out, &events);
	for (enum uf_severity severity = UF_INFO; severity <= UF_CRITICAL; severity++)
		uf_metric_sample(
			out, &events,
			&(struct uf_metric_label){ "severity", uf_severity_name(severity) }, 1,
			journal->by_severity[severity]);
	uf_metric_describe(out, &lost);
	uf_metric_sample(out, &lost, NULL, 0, journal->lost);
	write_outputs(journal, out);
	pthread_mutex_unlock(&journal->lock);
}

void uf_journal_free(struct uf_journal *journal)
{
	if (!journal)
		return;

	int64_t stop_ms = uf_monotonic_ms() + FLUSH_MS;

	UF_EACH (output, journal->outputs)
		uf_output_finish(*output, stop_ms);
	UF_EACH (output, journal->outputs)
		uf_output_close(*output, stop_ms + ENDING_MS);
	for (size_t i = 0; journal->ring && i < UF_JOURNAL_LENGTH; i++)
		uf_notice_release(journal->ring[i]);
	free(journal->ring);
	uf_arena_free(&journal->arena);
	pthread_mutex_destroy(&journal->lock);
	free(journal);
}
