#include "tests/unit/telemetry/pod.h"

#include <math.h>

#include "common/telemetry/api.h"
#include "common/telemetry/series.h"

struct pod pod;

#define RULE(rule, name, severity, count, window) [rule] = { count, window, severity, false },

void pod_open(enum uf_monitor_scope scope)
{
	static const struct {
		uint32_t device;
		const char *name;
	} ends[N_PORTS] = { { 0, "mlx5_0" }, { 2, "1" }, { 1, "mlx5_0" }, { 2, "2" },
			    { 2, "3" },	     { 3, "1" }, { 3, "2" },	  { 4, "1" } };

	pod = (struct pod){
		.ledger = uf_ledger_new(scope, NULL),
		.settings = { UF_DETAIL_PORTS, INTERVAL_MS, 10 * UF_MINUTE, { .rules = { UF_RULES(RULE) } } },
		.devices = {
			{ "gpu-1", NULL, "gpu-1", UF_PEER_HOST, 0 },
			{ "gpu-2", NULL, "gpu-2", UF_PEER_HOST, 0 },
			{ "leaf", "aa:01", "leaf-object", UF_PEER_SWITCH, 1 },
			{ "spine", "aa:02", "spine-object", UF_PEER_SWITCH, 2 },
			{ "core", "aa:03", "core-object", UF_PEER_SWITCH, 3 },
		},
		.given = UF_ALL_COUNTERS & ~(UF_COUNTER_BIT(UF_TX_PAUSES) | UF_COUNTER_BIT(UF_RX_PAUSES) | UF_COUNTER_BIT(UF_RX_PAUSED_US)),
		.now_ms = 10 * UF_MINUTE,
	};
	require(pod.ledger);
	uf_ledger_configure(pod.ledger, &pod.settings);
	for (int i = 0; i < N_PORTS; i++)
		pod.ports[i] = (struct uf_layout_port){
			.key = { ends[i].device, i },
			.name = ends[i].name,
			.peer_port = ends[i ^ 1].name,
			.device = ends[i].device,
			.peer_device = ends[i ^ 1].device,
			.megabits = 8000,
			.lanes = 4,
			.up = true,
		};
}

int pod_close(void **state UF_UNUSED)
{
	uf_ledger_free(pod.ledger);
	free(pod.text);
	cJSON_Delete(pod.json);
	pod = (struct pod){ 0 };
	return 0;
}

void pod_start(void)
{
	pod_open(UF_MONITOR_SUBNET);
	pod_lay_out();
	pod_pass();
}

struct uf_layout pod_layout(void)
{
	static struct uf_layout_port ports[N_PORTS];
	struct uf_layout layout = { .fabric = "ib0",
				    .devices = { pod.devices, N_DEVICES },
				    .ports.items = ports };

	for (int i = 0; i < N_PORTS; i++)
		if (!pod.absent[i])
			ports[layout.ports.n++] = pod.ports[i];
	return layout;
}

static void review(void)
{
	pod.review = uf_ledger_review(pod.ledger, pod.now_ms, EPOCH_MS + pod.now_ms);
	assert_false(pod.review.failed);
	assert_true(pod.review.due_ms > pod.now_ms);
}

void pod_lay_out(void)
{
	struct uf_layout layout = pod_layout();

	assert_int_equal(uf_ledger_set_layout(pod.ledger, &layout, pod.now_ms), 0);
	review();
}

void pod_set_link(int port, bool up)
{
	pod.ports[port].up = pod.ports[port ^ 1].up = up;
	pod_lay_out();
}

struct uf_reading pod_reading(int port)
{
	struct uf_reading reading = { .key = pod.ports[port].key,
				      .at_ms = pod.now_ms,
				      .given = pod.given,
				      .saturated = pod.saturated[port] };

	memcpy(reading.values, pod.hardware[port], sizeof(reading.values));
	return reading;
}

void pod_read(int port)
{
	struct uf_reading reading = pod_reading(port);

	uf_ledger_feed(pod.ledger, &reading);
}

void pod_wait(int64_t ms)
{
	int64_t end_ms = pod.now_ms + ms;

	for (review(); pod.review.due_ms < end_ms; review())
		pod.now_ms = pod.review.due_ms;
	pod.now_ms = end_ms;
	review();
}

void pod_pass(void)
{
	pod_wait(INTERVAL_MS);
	for (int i = 0; i < N_PORTS; i++)
		if (!pod.absent[i])
			pod_read(i);
	review();
}

void pod_passes(int n)
{
	while (n-- > 0)
		pod_pass();
}

struct uf_device_group *pod_add_group(struct uf_group_input *input, const char *name,
				      const char *devices, const char *ports)
{
	struct uf_device_group *group = UF_PUSH(&input->arena, &input->groups);

	require(group);
	group->meta.name = name;
	group->spec.devices = uf_strings_split(&input->arena, devices, " ");
	group->spec.ports = uf_strings_split(&input->arena, ports, " ");
	return group;
}

void assert_no_repeats(const char *metrics)
{
	struct uf_arena arena = { 0 };
	struct uf_strings lines = uf_strings_split(&arena, metrics, "\n");
	size_t n = lines.n;

	UF_EACH (line, lines)
		*line = uf_strndup(&arena, *line, strrchr(*line, ' ') - *line);
	uf_strings_make_set(&lines);
	assert_int_equal(lines.n, n);
	uf_arena_free(&arena);
}

static FILE *open_text(void)
{
	static size_t size;

	free(pod.text);

	FILE *out = open_memstream(&pod.text, &size);

	require(out);
	return out;
}

const char *pod_scrape(void)
{
	struct uf_series_cursor cursor = { 0 };
	FILE *out = open_text();

	while (!cursor.done) {
		assert_int_equal(uf_series_next(&cursor, &pod.ledger, 1, pod.now_ms), 0);
		if (cursor.length)
			fwrite(cursor.text, 1, cursor.length, out);
	}
	fclose(out);
	uf_series_close(&cursor);
	assert_no_repeats(pod.text);
	return pod.text;
}

double pod_metric(const char *name, const char *labels)
{
	struct uf_arena arena = { 0 };
	struct uf_strings lines = uf_strings_split(&arena, pod_scrape(), "\n");
	const char *start = uf_sprintf(&arena, "unifabric_%s{", name);
	double value = NAN;

	UF_EACH (line, lines) {
		if (uf_after(*line, start) && strstr(*line, labels)) {
			assert_true(isnan(value));
			value = strtod(strrchr(*line, ' '), NULL);
		}
	}
	uf_arena_free(&arena);
	return value;
}

unsigned int pod_ask(const char *request)
{
	struct uf_arena arena = { 0 };
	struct uf_strings words = uf_strings_split(&arena, request, " =");
	struct uf_api_request asked = { words.items[0], { 0 }, pod.now_ms, EPOCH_MS + pod.now_ms };
	FILE *out = open_text();

	for (size_t i = 1; i + 1 < words.n; i += 2)
		UF_APPEND(&arena, &asked.query,
			  (struct uf_pair){ words.items[i], words.items[i + 1] });

	unsigned int status = uf_api_answer(&asked, &pod.ledger, 1, out);

	fclose(out);
	uf_arena_free(&arena);
	cJSON_Delete(pod.json);
	pod.json = cJSON_Parse(pod.text);
	require(pod.json);
	return status;
}

const cJSON *pod_at(const char *path)
{
	struct uf_arena arena = { 0 };
	struct uf_strings steps = uf_strings_split(&arena, path, ".");
	const cJSON *json = pod.json;

	UF_EACH (step, steps)
		json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(*step, NULL, 10))
					   : cJSON_GetObjectItemCaseSensitive(json, *step);
	uf_arena_free(&arena);
	return json;
}

const char *pod_string(const char *path)
{
	return uf_or(cJSON_GetStringValue(pod_at(path)), "");
}

void check_within(double value, double expected, double share, const char *what, int line)
{
	if (isnan(expected) ? !isnan(value) : !(fabs(value - expected) <= share * fabs(expected)))
		fail_msg("line %d: %s is %.12g, not %.12g", line, what, value, expected);
}
