#include "lldpd-hook/gnmi/subject.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "lldpd-hook/gnmi/readings.h"

/* Replies are large and calls are short, unlike those for links. */
#define DOWNLOAD_BUFFER 32768L

static void receive(void *context, const char *bytes, size_t size)
{
	struct uf_subject *subject = context;

	uf_inquiry_receive(&subject->inquiry, bytes, size, uf_monotonic_ms());
	subject->flowing = true;
}

struct uf_subject *uf_subject_new(const char *object, const struct uf_target *target,
				  const struct uf_telemetry_config *config)
{
	struct uf_subject *subject = malloc(sizeof(*subject));

	if (!subject)
		return NULL;
	*subject = (struct uf_subject){
		.target = uf_target_copy(target),
		.inquiry = { config->interval_ms, config->cable_interval_ms,
			     .sample.dialect = target->dialect },
		.rpc = { &subject->target, receive, .context = subject },
	};
	subject->object = uf_strdup(&subject->target.arena, object);
	if (!subject->target.arena.failed)
		return subject;
	uf_subject_free(subject, NULL);
	return NULL;
}

static void hang_up(struct uf_subject *subject, CURLM *multi)
{
	if (subject->rpc.easy)
		curl_multi_remove_handle(multi, subject->rpc.easy);
	uf_rpc_close(&subject->rpc);
}

void uf_subject_rest(struct uf_subject *subject, CURLM *multi)
{
	hang_up(subject, multi);
	uf_inquiry_end(&subject->inquiry);
	subject->in_round = false;
}

void uf_subject_free(struct uf_subject *subject, CURLM *multi)
{
	uf_subject_rest(subject, multi);
	uf_arena_free(&subject->target.arena);
	free(subject);
}

static void call(struct uf_subject *subject, CURLM *multi)
{
	struct uf_inquiry *inquiry = &subject->inquiry;
	struct uf_arena arena = { 0 };
	struct uf_gnmi_request request = uf_gnmi_request_topics(
		&arena, subject->target.dialect, inquiry->way, inquiry->sample.asked);

	if (!uf_rpc_open(&subject->rpc, request) ||
	    curl_easy_setopt(subject->rpc.easy, CURLOPT_BUFFERSIZE, DOWNLOAD_BUFFER) ||
	    curl_multi_add_handle(multi, subject->rpc.easy))
		uf_inquiry_end_call(
			inquiry, &(struct uf_fault){ UF_UNREACHABLE, { "out of memory" } }, false);
	uf_arena_free(&arena);
}

void uf_subject_finish_call(struct uf_subject *subject, CURLcode code)
{
	struct uf_fault fault;

	uf_rpc_explain(&subject->rpc, code, &fault);

	bool declined = uf_same(fault.reason, UF_UNSUPPORTED) || uf_rpc_is_too_much(&subject->rpc);

	/* The usual advice is about LLDP, which works. */
	if (declined)
		uf_error_set(&fault.message, "status %d: %s", subject->rpc.status,
			     uf_or(subject->rpc.message, "no reason"));
	uf_inquiry_end_call(&subject->inquiry, &fault, declined);
}

static void feed(struct uf_subject *subject, struct uf_monitor *monitor)
{
	struct uf_sample *sample = &subject->inquiry.sample;
	unsigned served = uf_inquiry_served(&subject->inquiry);
	struct uf_switch_readings all = uf_sample_readings(sample, subject->key, served);

	if (sample->arena.failed)
		return;
	if (subject->inquiry.purposes & UF_FOR_COUNTERS) {
		subject->tried = true;
		subject->counts = false;
	}
	UF_EACH (reading, all.counters) {
		uf_monitor_feed(monitor, reading);
		subject->counts |= !!(reading->given & UF_COUNTER_BIT(UF_RX_BYTES));
	}
	UF_EACH (reading, all.pauses)
		uf_monitor_feed_pauses(monitor, reading);
	UF_EACH (reading, all.modules)
		uf_monitor_feed_module(monitor, reading);
	if (served & UF_FOR_SENSORS)
		uf_monitor_feed_sensors(monitor, subject->object, all.sensors);
}

/* A switch's words may differ each time, so the first of them stand until the trouble is over. */
static void report(struct uf_subject *subject)
{
	struct uf_inquiry *inquiry = &subject->inquiry;
	const struct uf_fault *fault = &inquiry->fault;
	const char *lacks = uf_inquiry_lacks(&inquiry->sample.arena, inquiry);

	if (!subject->trouble.digest && (inquiry->missed || uf_same(fault->reason, UF_BAD_REPLY)))
		uf_log_news(&subject->trouble, UF_LOG_WARNING,
			    "switch %s: cannot read its telemetry: %s: %s", subject->object,
			    fault->reason, fault->message.text);
	if (inquiry->missed) {
		subject->was_missed = true;
		return;
	}
	if (subject->was_missed && uf_log_forget(&subject->trouble))
		uf_log(UF_LOG_INFO, "switch %s: its telemetry can be read again", subject->object);
	subject->was_missed = false;
	if (lacks)
		uf_log_news(&subject->lacks, UF_LOG_INFO,
			    "switch %s: tells nothing of these in the dialect %s: %s",
			    subject->object, subject->target.dialect->name, lacks);
}

int64_t uf_subject_run(struct uf_subject *subject, CURLM *multi, struct uf_monitor *monitor,
		       int64_t now_ms)
{
	struct uf_inquiry *inquiry = &subject->inquiry;
	int64_t due_ms = subject->in_round ? uf_inquiry_check_call(inquiry, now_ms) : 0;
	bool flowing = subject->flowing;

	subject->flowing = false;
	if (due_ms)
		return flowing ? now_ms : due_ms;
	if (!subject->in_round)
		uf_inquiry_begin(inquiry, now_ms);
	subject->in_round = true;
	hang_up(subject, multi);
	if (uf_inquiry_next_call(inquiry, now_ms)) {
		call(subject, multi);
	} else {
		feed(subject, monitor);
		report(subject);
		uf_subject_rest(subject, multi);
	}
	return now_ms;
}
