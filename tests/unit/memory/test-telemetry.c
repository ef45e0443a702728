/* When symptoms and the endpoint are written, on the stand-in's clock. The monitor is played here.
 */
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/model/alarm.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/courier.h"
#include "k8s-sync/noticeboard.h"
#include "k8s-sync/publish/telemetry.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/memory/stand-in.h"

#define OURS "/apis/unifabric.io/v1beta1"
#define HOOK "\"sources\": [{\"name\": \"ethernet\"}]"
#define GNMI "\"spec\": {\"connection\": {\"host\": \"h\"}}"
#define CONNECTED "\"conditions\": [{\"type\": \"Connected\"}]"
#define member cJSON_GetObjectItemCaseSensitive

static struct {
	struct uf_config config;
	struct uf_cluster cluster;
	struct uf_telemetry_publisher publisher;
	struct uf_noticeboard board;
	struct uf_courier courier;
	bool speaking, refusing, following;
	size_t n_attempts, n_warnings;

	/* The monitor: */
	struct uf_owned_symptom symptom; /* If it has a rule. */
	bool has_news, has_ports;
	size_t n_restored, n_groups, n_labelled, n_counts, n_briefings;
} w;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
typeof(uf_liaison_open) __wrap_uf_liaison_open;
typeof(uf_liaison_close) __wrap_uf_liaison_close;
typeof(uf_liaison_has_news) __wrap_uf_liaison_has_news;
typeof(uf_liaison_take) __wrap_uf_liaison_take;
typeof(uf_liaison_restore) __wrap_uf_liaison_restore;
typeof(uf_liaison_set_groups) __wrap_uf_liaison_set_groups;
typeof(uf_liaison_set_alarms) __wrap_uf_liaison_set_alarms;

int __wrap_uf_liaison_open(struct uf_monitors *monitors UF_UNUSED,
			   enum uf_monitor_scope scope UF_UNUSED, const char *cluster UF_UNUSED,
			   struct uf_liaison **liaison, struct uf_error *err UF_UNUSED)
{
	*liaison = (struct uf_liaison *)&w;
	return 0;
}

void __wrap_uf_liaison_close(struct uf_liaison *liaison UF_UNUSED)
{
}

bool __wrap_uf_liaison_has_news(const struct uf_liaison *liaison UF_UNUSED)
{
	return w.has_news;
}

int __wrap_uf_liaison_take(struct uf_liaison *liaison UF_UNUSED, struct uf_arena *arena,
			   struct uf_owned_symptoms *symptoms)
{
	if (w.symptom.symptom.rule)
		UF_APPEND(arena, symptoms, w.symptom);
	w.has_news = arena->failed;
	return arena->failed ? -ENOMEM : w.has_ports ? 0 : -EAGAIN;
}

int __wrap_uf_liaison_restore(struct uf_liaison *liaison UF_UNUSED, struct uf_owned_symptoms stored)
{
	w.n_restored = stored.n;
	w.has_news = true;
	return 0;
}

void __wrap_uf_liaison_set_groups(struct uf_liaison *liaison UF_UNUSED,
				  struct uf_group_input *input)
{
	w.n_groups = input->groups.n;
	w.n_labelled = input->labelled.n;
	w.n_briefings++;
	uf_arena_free(&input->arena);
}

void __wrap_uf_liaison_set_alarms(struct uf_liaison *liaison UF_UNUSED,
				  struct uf_alarm_counts *counts)
{
	w.n_counts = counts->devices.n;
	uf_arena_free(&counts->arena);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void count_warning(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED,
			  const char *message UF_UNUSED)
{
	w.n_warnings++;
}

static void check_write(const struct uf_request *request)
{
	assert_contains(request->path, "/status?force=true&fieldManager=unifabric-telemetry");
	assert_contains(request->body, "resourceVersion");
}

static struct uf_reply admit(const struct uf_request *request UF_UNUSED)
{
	w.n_attempts++;
	assert_int_equal(w.cluster.writer.urgent_in_flight, 0);
	return (struct uf_reply){ .status = w.refusing ? 500 : 200 };
}

static void on_change(void *context UF_UNUSED, const struct uf_kind *kind, const void *before,
		      const void *after)
{
	uf_telemetry_publisher_notice(&w.publisher, kind, before, after);
	uf_courier_notice(&w.courier, kind, before, after);
}

static void run(int64_t duration_ms)
{
	for (int64_t end_ms = stand_in.now_ms + duration_ms; stand_in.now_ms < end_ms;) {
		int64_t now_ms = stand_in.now_ms, wake_ms = end_ms, due_ms;
		bool current = true;

		for (size_t i = 0; i < UF_N_CACHES; i++)
			if (w.cluster.caches[i].listing.kind) {
				due_ms = uf_cache_run(&w.cluster.caches[i], now_ms);
				wake_ms = MIN(wake_ms, due_ms);
				current &= w.cluster.caches[i].current;
			}
		if (current) {
			due_ms = uf_telemetry_publisher_run(&w.publisher, w.speaking, now_ms);
			wake_ms = MIN(wake_ms, due_ms);
			due_ms = uf_writer_run(&w.cluster.writer, now_ms);
			wake_ms = MIN(wake_ms, due_ms);
		}
		due_ms = uf_courier_run(&w.courier, current, !w.following, now_ms);
		uf_client_poll(w.cluster.client, -1, MIN(wake_ms, due_ms) - now_ms);
	}
}

static void start(enum uf_monitor_scope scope, const char *only)
{
	uf_telemetry_publisher_close(&w.publisher);
	uf_telemetry_publisher_open(&w.publisher, &w.cluster, scope, only);
	w.courier.liaison = w.publisher.liaison;
	w.n_attempts = 0;
	run(10 * UF_SECOND);
}

static void show(const char *object, const char *message)
{
	w.symptom = (struct uf_owned_symptom){ object,
					       { message ? "linkErrors" : NULL, .message = message,
						 .since_ms = 1700000000123 } };
	w.has_news = true;
}

static const cJSON *field(const char *path, const char *name)
{
	return member(member(member(stand_in.store.objects, path), "status"), name);
}

static const char *message_in(const char *path)
{
	return uf_json_string(cJSON_GetArrayItem(field(path, "symptoms"), 0), "message") ?: "none";
}

static int set_up(void **state UF_UNUSED)
{
	const struct uf_kind *kinds[UF_N_CACHES] = {
		[UF_HOSTS] = &uf_host_kind,
		[UF_FABRICS] = &uf_fabric_kind,
		[UF_SWITCHES] = &uf_switch_kind,
		[UF_GROUPS] = &uf_group_kind,
		[UF_LEASES] = &uf_lease_kind,
		[UF_ALARMS] = &uf_alarm_kind,
		[UF_DEVICE_GROUPS] = &uf_device_group_kind,
		[UF_MAINTENANCES] = &uf_maintenance_kind,
		[UF_ACTIONS] = &uf_action_kind,
	};
	struct uf_error err;

	w = (typeof(w)){
		.config = { .metrics.port = 5025,
			    .infiniband.metrics.port = 5026,
			    .telemetry = { UF_DETAIL_PORTS, .interval_ms = UF_SECOND } },
		.cluster = { .config = &w.config,
			     .monitors = (struct uf_monitors *)&w,
			     .namespace = "unifabric",
			     .host_name = "a" },
		.board = UF_EMPTY_NOTICEBOARD,
		.courier = { &w.cluster, .board = &w.board },
		.speaking = true,
		.has_ports = true,
	};
	uf_log_setup(count_warning, NULL, UF_LOG_WARNING);
	stand_in_open(check_write);
	stand_in.admit = admit;
	require(!uf_client_open(NULL, &w.cluster.client, &err));
	w.cluster.writer.client = w.cluster.client;
	for (size_t i = 0; i < UF_N_CACHES; i++)
		w.cluster.caches[i] = (struct uf_cache){ .listing = { w.cluster.client, kinds[i],
								      .namespace = "unifabric" },
							 .on_change = on_change };
	stand_in_write("POST", OURS "/fabrics",
		       "{\"metadata\": {\"name\": \"ib0\"}, \"status\": {\"publisher\": \"us\"}}");
	stand_in_write("POST", OURS "/fabricnodes",
		       "{\"metadata\": {\"name\": \"a\"}, \"status\": {" HOOK "}}");
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	uf_courier_close(&w.courier);
	uf_noticeboard_clear(&w.board);
	uf_telemetry_publisher_close(&w.publisher);
	for (size_t i = 0; i < UF_N_CACHES; i++)
		uf_cache_close(&w.cluster.caches[i]);
	uf_client_close(w.cluster.client);
	uf_arena_free(&w.cluster.arena);
	stand_in_close();
	return 0;
}

TEST(neither_a_restart_nor_a_monitor_without_ports_writes)
{
	show(NULL, "  text that is read back trimmed ");
	start(UF_MONITOR_SUBNET, "ib0");
	assert_int_equal(w.n_attempts, 1);
	assert_string_equal(field(OURS "/fabrics/ib0", "endpoint")->valuestring,
			    "http://127.0.0.1:5026");
	start(UF_MONITOR_SUBNET, "ib0");
	assert_int_equal(w.n_restored, 1);
	show(NULL, NULL);
	w.has_ports = false;
	run(UF_HOUR);
	assert_int_equal(w.n_attempts, 0);

	w.has_news = w.has_ports = true;
	w.speaking = false;
	run(UF_MINUTE);
	assert_int_equal(w.n_attempts, 0);
	w.speaking = true;
	run(2 * UF_SECOND);
	assert_string_equal(message_in(OURS "/fabrics/ib0"), "none");
	assert_int_equal(w.n_warnings, 0);
}

TEST(noise_costs_a_write_in_3_s_and_none_of_the_links_allowance)
{
	static const char *const messages[] = { "a", "b", "c", "d", "e", "f", "g" };

	start(UF_MONITOR_HOST, "a");
	assert_int_equal(w.n_attempts, 0);
	for (size_t i = 0; i < 600; i++) {
		show("a", messages[i % UF_COUNT(messages)]);
		run(100);
	}
	assert_in_range(w.n_attempts, 10, 21);
	assert_int_equal(*uf_cache_pace(uf_cluster_get(&w.cluster, UF_HOSTS, "a")), 0);
	assert_null(field(OURS "/fabricnodes/a", "endpoint"));
}

TEST(a_refusal_is_logged_once_and_tried_seldom)
{
	w.refusing = true;
	start(UF_MONITOR_SUBNET, "ib0");
	run(10 * UF_MINUTE);
	assert_in_range(w.n_attempts, 10, 22);
	assert_int_equal(w.n_warnings, 1);
	assert_int_equal(w.cluster.writer.pause.due_ms, 0);
	w.refusing = false;
	run(61 * UF_SECOND);
	assert_non_null(field(OURS "/fabrics/ib0", "endpoint"));
}

TEST(a_hook_leaves_a_namesake_alone_and_tidies_after_itself)
{
	show("a", "ours");
	start(UF_MONITOR_HOST, "a");
	w.speaking = false;
	show("a", "later");
	run(UF_MINUTE);
	assert_string_equal(message_in(OURS "/fabricnodes/a"), "ours");
	stand_in_write("PATCH", OURS "/fabricnodes/a", "{\"status\": {\"sources\": null}}");
	run(2 * UF_SECOND);
	assert_string_equal(message_in(OURS "/fabricnodes/a"), "none");

	w.speaking = true;
	stand_in_write("DELETE", OURS "/fabricnodes/a", "{}");
	run(UF_MINUTE);
	assert_int_equal(w.n_attempts, 2);
}

TEST(each_followed_switch_gets_its_own)
{
	stand_in_write("POST", OURS "/switchendpoints",
		       "{\"metadata\": {\"name\": \"x\"}, " GNMI ", \"status\": {" CONNECTED "}}");
	stand_in_write("POST", OURS "/switchendpoints",
		       "{\"metadata\": {\"name\": \"y\"}, " GNMI ", \"status\": {" CONNECTED "}}");
	stand_in_write("POST", OURS "/switchendpoints",
		       "{\"metadata\": {\"name\": \"ib\"}, \"status\": {" CONNECTED "}}");
	start(UF_MONITOR_SWITCHES, NULL);
	assert_int_equal(w.n_attempts, 2);
	show("y", "hot");
	run(UF_MINUTE);
	assert_int_equal(w.n_attempts, 3);
	assert_string_equal(message_in(OURS "/switchendpoints/y"), "hot");
	assert_null(field(OURS "/switchendpoints/ib", "endpoint"));
}

TEST(a_monitor_hears_of_groups_their_labels_and_alarms)
{
	stand_in_write("POST", OURS "/devicegroups",
		       "{\"metadata\": {\"name\": \"g\"}, "
		       "\"spec\": {\"selector\": {\"matchLabels\": {\"rack\": \"1\"}}}}");
	stand_in_write("POST", OURS "/fabricalarms",
		       "{\"metadata\": {\"name\": \"l\"}, \"status\": {\"state\": \"Active\", "
		       "\"at\": {\"device\": \"x\"}, \"peer\": {\"device\": \"a\"}, "
		       "\"hosts\": [\"a\", \"b\"]}}");
	start(UF_MONITOR_SUBNET, "ib0");
	assert_true(w.n_groups == 1 && !w.n_labelled && w.n_counts == 3);
	stand_in_write("PATCH", OURS "/fabricnodes/a", "{\"status\": {\"totalNics\": 1}}");
	run(UF_MINUTE);
	assert_int_equal(w.n_briefings, 1);
	stand_in_write("PATCH", OURS "/fabricnodes/a",
		       "{\"metadata\": {\"labels\": {\"rack\": \"1\"}}}");
	stand_in_write("DELETE", OURS "/fabricalarms/l", "{}");
	run(2 * UF_SECOND);
	assert_true(w.n_labelled == 1 && !w.n_counts);
}

#define READY(status, reason)                                                        \
	"{\"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"" status \
	"\", \"reason\": \"" reason "\"}]}}"
#define IN "{cluster_name=\"default\""

static const char *metrics(void)
{
	static char text[8192];
	FILE *out = fmemopen(text, sizeof(text), "w");

	require(out);
	uf_noticeboard_write_metrics(&w.board, out);
	assert_int_equal(fclose(out), 0);
	return text;
}

static void change_health(void *context UF_UNUSED)
{
	set_up(NULL);
	stand_in_write("POST", OURS "/fabricnodes", "{\"metadata\": {\"name\": \"b\"}}");
	stand_in_write("POST", OURS "/scaleoutleafgroups", "{\"metadata\": {\"name\": \"g\"}}");
	stand_in_write("PATCH", OURS "/fabricnodes/b", READY("True", "Healthy"));
	run(2 * UF_SECOND);
	assert_contains(metrics(), "_hosts" IN ",health=\"healthy\"} 1\n");
	assert_null(strstr(metrics(), "host=\"a\""));

	stand_in_write("PATCH", OURS "/fabricnodes/a", READY("False", "LinkDown"));
	stand_in_write("DELETE", OURS "/fabricnodes/b", "{}");
	stand_in_write("PATCH", OURS "/scaleoutleafgroups/g", "{\"status\": {\"totalNodes\": 7}}");
	shortage_begin();
	run(2 * UF_SECOND);
	shortage_end();
	run(20 * UF_SECOND);
	assert_contains(metrics(), "_hosts" IN ",health=\"healthy\"} 0\n");
	assert_contains(metrics(), "_hosts" IN ",health=\"unhealthy\"} 1\n");
	assert_contains(metrics(), "_healthy" IN ",host=\"a\",reason=\"LinkDown\"} 0\n");
	assert_contains(metrics(), "_group_hosts" IN ",group=\"g\"} 7\n");
	assert_null(strstr(metrics(), "host=\"b\""));

	w.following = true;
	run(2 * UF_SECOND);
	assert_null(strstr(metrics(), "_hosts"));
	tear_down(NULL);
}

TEST(the_leaders_metrics_follow_each_change)
{
	shortage_try_each(change_health, NULL);
}

static void create(const struct uf_kind *kind, const void *object)
{
	struct uf_arena arena = { 0 };
	cJSON *json = uf_kind_encode(kind, object);
	char *body = cJSON_PrintUnformatted(json);

	stand_in_write("POST", uf_kind_path(&arena, kind, "unifabric", NULL), body);
	cJSON_free(body);
	cJSON_Delete(json);
	uf_arena_free(&arena);
}

TEST(a_lease_lapses_and_a_silence_ends_with_no_change_in_any_cache)
{
	struct uf_lease lease = { .meta.name = UF_LEADER_NAME,
				  .spec = { .holder = "x", .duration_s = 15 } };
	struct uf_alarm alarm = { .meta.name = "l",
				  .spec.silenced_until_ms = uf_wall_ms() + 5 * UF_MINUTE,
				  .status = { .state = UF_ALARM_ACTIVE, .severity = UF_MINOR } };

	run(UF_SECOND);
	create(&uf_lease_kind, &lease);
	create(&uf_alarm_kind, &alarm);
	run(14 * UF_SECOND);
	assert_contains(metrics(), "_has_leader" IN "} 1\n");
	run(2 * UF_SECOND);
	assert_contains(metrics(), "_has_leader" IN "} 0\n");
	run(280 * UF_SECOND);
	assert_contains(metrics(), "severity=\"minor\",state=\"silenced\"} 1\n");
	run(5 * UF_SECOND);
	assert_contains(metrics(), "severity=\"minor\",state=\"open\"} 1\n");
	assert_int_equal(uf_courier_run(&w.courier, true, true, stand_in.now_ms), UF_NEVER);
}

static void live(void *context UF_UNUSED)
{
	set_up(NULL);
	show(NULL, "first");
	start(UF_MONITOR_SUBNET, "ib0");
	show(NULL, "second");
	w.speaking = false;
	run(20);
	w.speaking = true;
	shortage_begin();
	run(4 * UF_SECOND);
	shortage_end();
	assert_string_not_equal(message_in(OURS "/fabrics/ib0"), "none");
	run(20 * UF_SECOND);
	assert_string_equal(message_in(OURS "/fabrics/ib0"), "second");
	tear_down(NULL);
}

TEST(a_shortage_of_memory_only_delays_it)
{
	shortage_try_each(live, NULL);
}

#define scene(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene(neither_a_restart_nor_a_monitor_without_ports_writes),
		scene(noise_costs_a_write_in_3_s_and_none_of_the_links_allowance),
		scene(a_refusal_is_logged_once_and_tried_seldom),
		scene(a_hook_leaves_a_namesake_alone_and_tidies_after_itself),
		scene(each_followed_switch_gets_its_own),
		scene(a_monitor_hears_of_groups_their_labels_and_alarms),
		shortage_test(the_leaders_metrics_follow_each_change),
		scene(a_lease_lapses_and_a_silence_ends_with_no_change_in_any_cache),
		shortage_test(a_shortage_of_memory_only_delays_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
