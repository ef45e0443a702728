#include "k8s-sync/subnet/poller.h"

#include <signal.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/metrics/exposition.h"
#include "k8s-sync/client/child-input.h"
#include "k8s-sync/subnet/pass.h"

#define LONGEST_SILENCE_MS UF_MINUTE

enum { OUTPUT_LIMIT = 32 << 20 };

struct targets UF_LIST(struct uf_ib_target);

/* A switch has one LID, and an adapter one for each port. */
static void add_targets(struct uf_arena *arena, struct targets *targets,
			const struct uf_subnet *subnet, const struct uf_ib_node *node)
{
	bool is_switch = node->kind == UF_IB_SWITCH;
	struct uf_ib_target *target = NULL;

	for (size_t i = 0; i < node->n_ports; i++) {
		const struct uf_ib_port *port = &subnet->ports[node->first_port + i];
		uint16_t lid = is_switch ? node->lid : port->lid;

		if (!lid || port->peer == UF_NO_PEER || (port->inactive && !is_switch))
			continue;
		if (!target || !is_switch)
			target = UF_PUSH(arena, targets);
		if (!target)
			return;
		target->guid = node->guid;
		target->lid = lid;
		target->is_switch = is_switch;
		setbit(target->ports, port->number);
	}
}

static int spawn(struct uf_poller *poller, struct targets targets, struct uf_error *err)
{
	const char *argv[] = { poller->program,
			       poller->modules ? UF_PASS_MODULES : UF_PASS_COUNTERS,
			       uf_or(poller->adapter, ""), uf_or(poller->port, "0"), NULL };

	return uf_child_start_with_bytes(&poller->child, (char *const *)argv, targets.items,
					 targets.n * sizeof(*targets.items), err)
		       ?: -EAGAIN;
}

/* Like check(), returns -EAGAIN while the pass goes on. */
static int start(struct uf_poller *poller, const struct uf_subnet *subnet, int64_t now_ms,
		 struct uf_error *err)
{
	struct uf_arena arena = { 0 };
	struct targets targets = { 0 };
	int rc = 0;

	poller->began_ms = poller->heard_ms = now_ms;
	poller->silent = 0;
	poller->requests = poller->shelf->requests;
	for (size_t i = 0; i < subnet->n_nodes; i++)
		if (!poller->modules || !uf_shelf_spares(poller->shelf, &subnet->nodes[i], now_ms))
			add_targets(&arena, &targets, subnet, &subnet->nodes[i]);
	if (arena.failed)
		rc = uf_no_memory(err);
	else if (targets.n)
		rc = spawn(poller, targets, err);
	uf_arena_free(&arena);
	return rc;
}

static void take(struct uf_poller *poller, const struct uf_pass_record *record, int64_t now_ms)
{
	if (record->kind == UF_PASS_READING)
		uf_monitor_feed(poller->monitor, &record->reading);
	if (record->kind == UF_PASS_MODULE && !poller->on_request)
		uf_monitor_feed_module(poller->monitor, &record->module);
	if (record->kind == UF_PASS_IDENTITY)
		uf_shelf_note_module(poller->shelf, record->plug.key, &record->plug.identity);
	if (record->kind != UF_PASS_OUTCOME)
		return;
	poller->silent += record->outcome.rc == -ETIMEDOUT;
	if (poller->modules)
		uf_shelf_note_visit(poller->shelf, &record->outcome, now_ms);
}

static int check(struct uf_poller *poller, int64_t now_ms, struct uf_error *err)
{
	struct uf_buffer *said = &poller->child.out.got;
	struct uf_pass_record record;
	int rc = uf_child_check(&poller->child, OUTPUT_LIMIT, err);
	size_t taken = 0;

	for (; said->length - taken >= sizeof(record); taken += sizeof(record)) {
		memcpy(&record, said->bytes + taken, sizeof(record));
		if (record.size != sizeof(record))
			return uf_fail(err, -EPROTO, "%s is of another version", poller->program);
		take(poller, &record, now_ms);
	}
	if (taken)
		uf_buffer_drop(said, taken);
	if (taken || poller->stopped)
		poller->heard_ms = now_ms;
	if (rc != -EAGAIN)
		return rc;
	if (now_ms - poller->heard_ms >= LONGEST_SILENCE_MS)
		return uf_fail(err, -ETIMEDOUT, "the reader was silent for a minute");
	if (poller->stopped != poller->yielding)
		kill(poller->child.pid, poller->yielding ? SIGSTOP : SIGCONT);
	poller->stopped = poller->yielding;
	return rc;
}

static void conclude(struct uf_poller *poller, int rc, const struct uf_error *err, int64_t now_ms)
{
	const char *what = poller->modules ? "cables' modules" : "counters";

	uf_poller_stop(poller);
	if (rc < 0) {
		uf_error_set(&poller->failure, "%s cannot be read: %s", what, err->text);
		uf_log_news(&poller->logged, UF_LOG_WARNING, "%s", poller->failure.text);
		return;
	}
	poller->passes++;
	poller->took_ms = now_ms - poller->began_ms;
	poller->last_silent = poller->silent;
	poller->failure.text[0] = '\0';
	if (uf_log_forget(&poller->logged))
		uf_log(UF_LOG_INFO, "%s can be read again", what);
}

static int64_t next_pass_ms(const struct uf_poller *poller)
{
	if (poller->yielding || (poller->on_request && poller->requests == poller->shelf->requests))
		return UF_NEVER;
	return poller->began_ms ? poller->began_ms + poller->interval_ms : 0;
}

int64_t uf_poller_run(struct uf_poller *poller, const struct uf_subnet *subnet, int64_t now_ms)
{
	struct uf_error err;
	int rc = -EAGAIN;

	if (!subnet || !poller->interval_ms) {
		uf_poller_stop(poller);
		poller->began_ms = 0;
		return UF_NEVER;
	}
	if (poller->child.pid)
		rc = check(poller, now_ms, &err);
	else if (now_ms >= next_pass_ms(poller))
		rc = start(poller, subnet, now_ms, &err);
	if (rc != -EAGAIN)
		conclude(poller, rc, &err, now_ms);
	return poller->child.pid ? poller->heard_ms + LONGEST_SILENCE_MS : next_pass_ms(poller);
}

int uf_poller_fd(const struct uf_poller *poller)
{
	return poller->child.pid ? poller->child.out.fd : -1;
}

void uf_pollers_write_metrics(const struct uf_poller *pollers, size_t n, const char *fabric,
			      FILE *out)
{
	static const struct uf_metric metrics[] = {
		{ "unifabric_poll_passes_total", "Our own passes over the subnet's ports." },
		{ "unifabric_poll_last_pass_seconds", "The time that the last of them took." },
		{ "unifabric_poll_silent_nodes", "Nodes that did not answer in it." },
	};

	for (size_t i = 0; i < UF_COUNT(metrics); i++) {
		uf_metric_describe(out, &metrics[i]);
		for (const struct uf_poller *poller = pollers; poller < pollers + n; poller++) {
			const struct uf_metric_label labels[] = {
				{ "fabric", fabric },
				{ "reads", poller->modules ? "modules" : "counters" }
			};
			const double values[] = { (double)poller->passes,
						  (double)poller->took_ms / 1e3,
						  (double)poller->last_silent };

			uf_metric_sample_real(out, &metrics[i], labels, UF_COUNT(labels),
					      values[i]);
		}
	}
}

void uf_poller_stop(struct uf_poller *poller)
{
	uf_child_stop(&poller->child);
	poller->stopped = false;
}
