#include "contrib/cli/ui/prometheus.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/metrics/exposition.h"
#include "common/telemetry/counters.h"
#include "k8s-sync/client/client.h"
#include "k8s-sync/codec.h"

enum {
	MOST_STEPS = 240,
	MOST_SERIES = 512, /* One or two for each fabric and source. */
	MINUTE_S = 60,
	LONGEST_RANGE_S = 400 * 24 * 3600,
	/* A rate needs two scrapes, and PerfMgr's default is a pass in 3 minutes. */
	SHORTEST_WINDOW_S = 240,
};

/* The steps of a chart. Prometheus gives the figure of each at its end. */
struct grid {
	int64_t start_s, step_s, steps;
	int64_t window_s; /* It overlaps the step before, or a count between them would be lost. */
};

static struct grid grid_of(const struct uf_history_question *question)
{
	int64_t step_s = roundup(howmany(question->range_s, MOST_STEPS), MINUTE_S);
	int64_t steps = howmany(question->range_s, step_s);

	return (struct grid){ question->now_s - steps * step_s, step_s, steps,
			      MAX(step_s + MINUTE_S, SHORTEST_WINDOW_S) };
}

static bool is_ratio(const char *counter)
{
	return uf_same(counter, "load") || uf_same(counter, "congestion");
}

static bool is_sum(const char *counter)
{
	for (enum uf_sum sum = 0; sum < UF_N_SUMS; sum++)
		if (uf_same(uf_sum_name(sum), counter))
			return true;
	return false;
}

static bool needs_full_detail(const char *counter)
{
	enum uf_counter named = uf_counter_named(counter);

	return named == UF_TX_PACKETS || named == UF_RX_PACKETS || named == UF_TX_WAIT_TICKS;
}

/* Whether the series of devices or groups have the answer, which spares reading those of ports. */
static bool is_summed_already(const struct uf_history_question *question)
{
	if (uf_or(question->port, NULL))
		return false;
	if (is_ratio(question->counter))
		return uf_or(question->device, NULL) || uf_or(question->group, NULL);
	return is_sum(question->counter);
}

static int check(const struct uf_history_question *question, struct uf_error *err)
{
	const char *counter = question->counter;

	if (!is_ratio(counter) && !is_sum(counter) && uf_counter_named(counter) == UF_N_COUNTERS)
		return uf_fail(err, -EINVAL,
			       "counter: expected load, congestion, errors, discards or a counter "
			       "such as transmit_bytes");
	if (question->range_s < 1 || question->range_s > LONGEST_RANGE_S)
		return uf_fail(err, -EINVAL, "range: expected a number of seconds from 1 to %d",
			       LONGEST_RANGE_S);
	if (uf_or(question->port, NULL) && !uf_or(question->device, NULL))
		return uf_fail(err, -EINVAL, "port: it needs a device");
	if (uf_or(question->group, NULL) && uf_or(question->device, NULL))
		return uf_fail(err, -EINVAL,
			       "Prometheus can be asked for a group or a device, not both");
	if (uf_or(question->group, NULL) && !is_summed_already(question))
		return uf_fail(err, -EINVAL,
			       "Prometheus has no %s of a DeviceGroup, only its bytes, load, "
			       "congestion, errors, discards and link downs: choose the last hour",
			       counter);
	return 0;
}

/* The query. Its parts are never NULL: a failure shows in the arena. */

struct query {
	struct uf_arena *arena;
	const struct uf_history_question *question;
	struct grid grid;
	const char *here;     /* The matchers of what was asked for, each with a comma after it. */
	const char *opposite; /* Those of the other ends of its cables. */
};

#define TEXT(query, ...) (uf_sprintf((query)->arena, __VA_ARGS__) ?: "")
#define BY_SOURCE "by (fabric, source, kube_cluster)"

/* PromQL quotes a string as the text format does, so this matches what a daemon made of 'value'. */
static const char *matcher(struct query *query, const char *label, const char *value)
{
	char clean[UF_TEXT_LIMIT + 1], escaped[UF_METRIC_VALUE_ROOM];

	if (!uf_or(value, NULL))
		return "";
	uf_text_clean_into(clean, sizeof(clean), value, strlen(value));
	*uf_metric_escape(escaped, clean) = '\0';
	return TEXT(query, "%s=\"%s\",", label, escaped);
}

static const char *matchers(struct query *query, const char *device_label, const char *port_label)
{
	const struct uf_history_question *question = query->question;

	return TEXT(query, "%s%s%s%s", matcher(query, "fabric", question->fabric),
		    matcher(query, device_label, question->device),
		    matcher(query, port_label, question->port),
		    matcher(query, "group", question->group));
}

static const char *port_total(struct query *query, const char *name, const char *matchers)
{
	return TEXT(query, "unifabric_port_%s_total{%s}", name, matchers);
}

static const char *windowed(struct query *query, const char *function, const char *series)
{
	return TEXT(query, "%s(%s[%" PRId64 "s])", function, series, query->grid.window_s);
}

static const char *port_rate(struct query *query, const char *name, const char *matchers)
{
	return windowed(query, "rate", port_total(query, name, matchers));
}

/* The series of one kind appears with its first count, which rate() would miss. It is new if it has
 * fewer samples than the sum that it is part of, and 0 while only that sum is there. */
static const char *rate_of_kind(struct query *query, const char *counter, const char *sum)
{
	const char *kind = port_total(query, "errors_by_kind",
				      TEXT(query, "%scounter=\"%s\"", query->here, counter));
	const char *all = port_total(query, sum, query->here);

	return TEXT(query,
		    "(%s / %" PRId64 " and (%s < ignoring (counter) group_left %s)) or %s"
		    " or ignoring (counter) 0 * %s",
		    kind, query->grid.window_s, windowed(query, "count_over_time", kind),
		    windowed(query, "count_over_time", all), windowed(query, "rate", kind),
		    windowed(query, "rate", all));
}

/* What stands between "unifabric_port_" and "_total". */
static const char *stem_of(enum uf_counter counter)
{
	return counter == UF_TX_PAUSES	 ? "transmit_pause_frames"
	       : counter == UF_RX_PAUSES ? "receive_pause_frames"
					 : uf_counter_name(counter);
}

static const char *traffic(struct query *query, enum uf_counter counter, const char *matchers)
{
	const char *rate = port_rate(query, stem_of(counter), matchers);
	const char *speed = TEXT(query, "unifabric_port_speed_bytes_per_second{%s}", matchers);

	return uf_same(query->question->counter, "load")
		       ? TEXT(query, "%s / %s", rate, windowed(query, "max_over_time", speed))
		       : rate;
}

/* Where only the other end of a cable is read, what that counts stands in, as in the daemons. */
static const char *traffic_or_mirror(struct query *query, enum uf_counter counter)
{
	const char *own = traffic(query, counter, query->here);
	enum uf_counter mirror = uf_counter_mirror(counter);

	if (mirror == UF_N_COUNTERS || !uf_or(query->question->device, NULL))
		return own;
	return TEXT(query, "%s or on (fabric) %s", own, traffic(query, mirror, query->opposite));
}

/* The figure of each port. */
static const char *of_ports(struct query *query)
{
	const char *name = query->question->counter, *here = query->here;
	const char *waiting = port_rate(query, "transmit_wait_seconds", here);
	enum uf_counter counter = uf_counter_named(name);

	if (uf_same(name, "load"))
		return traffic_or_mirror(query, UF_TX_BYTES);
	if (uf_same(name, "congestion"))
		return waiting;
	if (counter == UF_N_COUNTERS)
		return port_rate(query, name, here);
	if (counter == UF_RX_PAUSED_US)
		return TEXT(query, "1e6 * %s and %s", waiting,
			    port_rate(query, stem_of(UF_RX_PAUSES), here));
	if (UF_COUNTER_BIT(counter) & UF_ERROR_COUNTERS)
		return rate_of_kind(query, name, uf_sum_name(UF_SUM_ERRORS));
	if (UF_COUNTER_BIT(counter) & UF_DISCARD_COUNTERS)
		return rate_of_kind(query, name, uf_sum_name(UF_SUM_DISCARDS));
	return traffic_or_mirror(query, counter);
}

static const char *average_and_most(struct query *query, const char *average, const char *most)
{
	return TEXT(query,
		    "avg " BY_SOURCE " (clamp_max(%s, 1)) or label_replace(max " BY_SOURCE
		    " (clamp_max(%s, 1)), \"stat\", \"max\", \"\", \"\")",
		    average, most);
}

static const char *kept_ratio(struct query *query, const char *subject, const char *stat)
{
	return windowed(query, "avg_over_time",
			TEXT(query, "unifabric_%s_%s_ratio{%sstat=\"%s\"}", subject,
			     query->question->counter, query->here, stat));
}

static const char *expression(struct query *query)
{
	const struct uf_history_question *question = query->question;
	const char *subject = uf_or(question->group, NULL) ? "device_group" : "device";
	const char *counter = question->counter, *each;

	if (!is_summed_already(question))
		each = of_ports(query);
	else if (is_ratio(counter))
		return average_and_most(query, kept_ratio(query, subject, "avg"),
					kept_ratio(query, subject, "max"));
	else
		each = windowed(
			query, "rate",
			TEXT(query, "unifabric_%s_%s_total{%s}", subject, counter, query->here));
	return is_ratio(counter) ? average_and_most(query, each, each)
				 : TEXT(query, "sum " BY_SOURCE " (%s)", each);
}

int uf_prometheus_path(struct uf_arena *arena, const struct uf_history_question *question,
		       const char **path, struct uf_error *err)
{
	int rc = check(question, err);

	if (rc < 0)
		return rc;

	struct query query = { arena, question, .grid = grid_of(question) };

	query.here = matchers(&query, "device", "port");
	query.opposite = matchers(&query, "peer_device", "peer_port");

	char *escaped = uf_url_escape(expression(&query));

	if (!escaped)
		return uf_no_memory(err);
	*path = uf_sprintf(arena,
			   "/api/v1/query_range?query=%s&start=%" PRId64 "&end=%" PRId64
			   "&step=%" PRId64,
			   escaped, query.grid.start_s + query.grid.step_s, question->now_s,
			   query.grid.step_s);
	free(escaped);
	return arena->failed ? uf_no_memory(err) : 0;
}

/* The answer */

static bool put_text(cJSON *object, const char *key, const char *text)
{
	char clean[UF_TEXT_LIMIT + 1];

	if (!text)
		return true;
	uf_text_clean_into(clean, sizeof(clean), text, strlen(text));
	return cJSON_AddStringToObject(object, key, clean);
}

static bool put_values(cJSON *item, const char *key, const cJSON *series, const struct grid *grid)
{
	double values[MOST_STEPS];
	const cJSON *sample;

	for (int64_t i = 0; i < grid->steps; i++)
		values[i] = NAN;
	cJSON_ArrayForEach (sample, cJSON_GetObjectItemCaseSensitive(series, "values")) {
		double end_s = cJSON_GetNumberValue(cJSON_GetArrayItem(sample, 0));
		double step = (end_s - (double)grid->start_s) / (double)grid->step_s - 0.5;
		const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(sample, 1));
		char *end;
		double value = strtod(text ?: "", &end);

		if (uf_or(text, NULL) && !*end && step >= 0 && step < (double)grid->steps)
			values[(size_t)step] = value;
	}

	cJSON *array = cJSON_AddArrayToObject(item, key);
	bool whole = array;

	for (int64_t i = 0; whole && i < grid->steps; i++)
		whole = cJSON_AddItemToArray(array, isfinite(values[i])
							    ? cJSON_CreateNumber(values[i])
							    : cJSON_CreateNull());
	return whole;
}

static const char *label_of(const cJSON *series, const char *name)
{
	return uf_json_string(cJSON_GetObjectItemCaseSensitive(series, "metric"), name);
}

static const cJSON *find_most(const cJSON *results, const cJSON *average)
{
	const cJSON *series;

	cJSON_ArrayForEach (series, results) {
		if (label_of(series, "stat") &&
		    uf_same(label_of(series, "fabric"), label_of(average, "fabric")) &&
		    uf_same(label_of(series, "source"), label_of(average, "source")) &&
		    uf_same(label_of(series, "kube_cluster"), label_of(average, "kube_cluster")))
			return series;
	}
	return NULL;
}

static bool add_item(cJSON *items, const struct uf_history_question *question, const cJSON *series,
		     const cJSON *most)
{
	struct grid grid = grid_of(question);
	cJSON *item = cJSON_CreateObject();

	/* The series of ports do not say who read them. */
	return cJSON_AddItemToArray(items, item) &&
	       put_text(item, "fabric", label_of(series, "fabric") ?: "") &&
	       put_text(item, "source", label_of(series, "source") ?: "prometheus") &&
	       put_text(item, "cluster", label_of(series, "kube_cluster")) &&
	       put_text(item, "counter", question->counter) &&
	       cJSON_AddNumberToObject(item, "start", (double)grid.start_s) &&
	       cJSON_AddNumberToObject(item, "stepSeconds", (double)grid.step_s) &&
	       put_values(item, "values", series, &grid) &&
	       (!most || put_values(item, "max", most, &grid));
}

static bool add_advice(cJSON *history, const struct uf_history_question *question)
{
	const char *detail = needs_full_detail(question->counter) ? "full"
			     : !is_summed_already(question)	  ? "ports"
			     : uf_or(question->group, NULL)	  ? NULL
								  : "devices";
	char text[256];

	snprintf(text, sizeof(text),
		 "Prometheus has no %s of this in that time: it must scrape the daemons%s%s",
		 question->counter, detail ? ", whose metrics.detail must be at least " : "",
		 detail ?: "");

	cJSON *problems = cJSON_AddArrayToObject(history, "problems");

	return problems && cJSON_AddItemToArray(problems, cJSON_CreateString(text));
}

int uf_prometheus_history(const struct uf_history_question *question, const cJSON *answer,
			  cJSON **history, struct uf_error *err)
{
	const cJSON *data = cJSON_GetObjectItemCaseSensitive(answer, "data");
	const cJSON *results = cJSON_GetObjectItemCaseSensitive(data, "result"), *series;
	int rc = check(question, err);

	if (rc < 0)
		return rc;
	if (uf_same(uf_json_string(answer, "status"), "error"))
		return uf_fail(err, -EPROTO, "Prometheus refused: %s",
			       uf_or(uf_json_string(answer, "error"), "it gave no reason"));
	if (!uf_same(uf_json_string(data, "resultType"), "matrix") || !cJSON_IsArray(results))
		return uf_fail(err, -EPROTO, "the answer is not one of Prometheus: check its URL");
	if (cJSON_GetArraySize(results) > MOST_SERIES)
		return uf_fail(err, -EPROTO, "Prometheus gave more than %d series", MOST_SERIES);

	cJSON *made = cJSON_CreateObject(), *items = cJSON_AddArrayToObject(made, "items");
	bool whole = items;

	cJSON_ArrayForEach (series, results) {
		if (whole && !label_of(series, "stat"))
			whole = add_item(items, question, series, find_most(results, series));
	}
	if (!whole || (!items->child && !add_advice(made, question))) {
		cJSON_Delete(made);
		return uf_no_memory(err);
	}
	*history = made;
	return 0;
}
