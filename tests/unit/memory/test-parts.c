/* The parts of the plugin on their own, short of memory. Each gives its whole result or none. */
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/config/values.h"
#include "common/derive/health.h"
#include "common/doctor/summary.h"
#include "common/ethernet/findings.h"
#include "common/ethernet/memory.h"
#include "common/infiniband/description.h"
#include "k8s-sync/client/access.h"
#include "k8s-sync/client/exec.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"
#include "k8s-sync/setup.h"
#include "opensm-plugin/options.h"
#include "opensm-plugin/rereads.h"
#include "tests/unit/client/loopback.h"
#include "tests/unit/infiniband/site.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/scratch.h"

#define EXEC_API "client.authentication.k8s.io/v1"

static struct uf_error err;

/* Ends the shortage, and returns whether 'rc' is a success. Only a shortage excuses a failure. */
static bool succeeded(int rc)
{
	bool struck = shortage_end();

	if (rc < 0 && !(struck && (rc == -ENOMEM || strstr(err.text, " memory"))))
		fail_msg("error %d: %s", rc, err.text);
	return rc == 0;
}

static void load_setup(void *path)
{
	const struct uf_sync_options options = { UF_SOURCE_PLUGIN, .config_path = path };
	struct uf_setup_files files = { 0 };
	struct uf_setup *setup;

	shortage_begin();
	if (succeeded(uf_setup_load(&options, &files, &setup, &err))) {
		const struct uf_config *config = setup->config;

		assert_int_equal(setup->agents.n, 2);
		assert_string_equal(setup->agents.items[1].host_name, "sm-1");
		assert_string_equal(setup->agents.items[1].namespace, "fabric");
		assert_contains(setup->agents.items[1].kubeconfig, "/b");
		assert_string_equal(config->derive.label_key, "example.com/group");
		assert_int_equal(config->storage_filter.n, 2);
		assert_int_equal(config->infiniband.hosts.patterns.n, 2);
		assert_string_equal(uf_guid_map_find(setup->name_map, 0x20)->name, "leaf 2");
		assert_string_equal(uf_guid_map_find(setup->host_map, 0x30)->device, "mlx5_0");
	} else {
		assert_null(setup);
		assert_true(uf_setup_files_changed(&files)); /* So it is tried again. */
	}
	uf_setup_free(setup);
	uf_arena_free(&files.arena);
}

TEST(the_config_and_its_maps)
{
	scratch_write("names", "0x10 \"leaf 1\"\n0x20 \"leaf 2\"\n");
	scratch_write("hosts", "GUID,host\n0x30,GPU_1,mlx5_0\n");

	char *path = strdup(scratch_write(
		"config",
		"nodeName: SM_1\n"
		"clusters:\n- &a {name: a, kubeconfig: a, namespace: fabric}\n"
		"- {<<: *a, name: b, kubeconfig: b}\n"
		"rdmaNeighbor:\n  nodeTopoZoneLabelKey: example.com/group\n"
		"  storageRdmaNicFilter: [device=mlx5_1, 'cidr=10.0.0.0/8,!10.1.0.0/16']\n"
		"infiniband: {nodeNameMap: names, hostMap: hosts, hosts: 'gpu-*,!gpu-9'}\n"));

	shortage_try_each(load_setup, path);
	free(path);
}

static void use_pattern(void *context UF_UNUSED)
{
	struct uf_arena arena = { 0 };
	regex_t pattern;

	shortage_begin();

	int rc = uf_parse_regex("^\\w+ (gpu-[0-9]+)", &pattern, &err);

	if (rc < 0) {
		succeeded(rc);
		return;
	}

	const char *host = uf_description_read(&arena, "rack1 gpu-7 mlx5_0", &pattern).host;

	if (succeeded(arena.failed ? -ENOMEM : 0))
		assert_string_equal(host, "gpu-7");
	regfree(&pattern);
	uf_arena_free(&arena);
}

/* glibc's regcomp() loses a few bytes when it fails. */
TEST(a_host_pattern)
{
	shortage_try_leaky(use_pattern, NULL);
}

static void load_kubeconfig(void *context)
{
	struct uf_access access;

	shortage_begin();
	if (!succeeded(uf_access_load(scratch_path("kubeconfig"), context, &access, &err)))
		return;
	assert_string_equal(access.server, "https://127.0.0.1:1");
	assert_contains(access.url, "api.test");
	assert_contains(access.connect_to, "127.0.0.1");
	assert_contains(access.proxy, "127.0.0.1:2");
	if (uf_same(context, "token")) {
		assert_string_equal(access.identity.token, "secret");
		assert_int_equal(access.headers.n, 3);
	} else {
		assert_int_equal(access.exec.argv.n, 2);
		assert_int_equal(access.exec.env.n, 1);
		assert_contains(access.exec.cluster_info, "api.test");
	}
	uf_arena_free(&access.arena);
}

TEST(a_kubeconfig)
{
	scratch_write("token", "secret\n");
	scratch_write("kubeconfig",
		      "contexts: [{name: token, context: {cluster: c, user: t}},\n"
		      "  {name: exec, context: {cluster: c, user: e}}]\n"
		      "clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1',\n"
		      "  tls-server-name: api.test, proxy-url: 'http://127.0.0.1:2'}}]\n"
		      "users: [{name: t, user: {tokenFile: token, as: a, as-groups: [g]}},\n"
		      "  {name: e, user: {exec: {apiVersion: " EXEC_API ", command: ./login,\n"
		      "  args: [a], env: [{name: A, value: b}], provideClusterInfo: true}}}]\n");
	shortage_try_each(load_kubeconfig, "token");
	shortage_try_each(load_kubeconfig, "exec");
}

static void read_credential(void *output)
{
	struct uf_arena arena = { 0 };
	struct uf_identity identity;
	int64_t expires_ms;

	shortage_begin();

	int rc = uf_exec_parse(&arena, &(struct uf_exec_config){ .api_version = EXEC_API }, output,
			       &identity, &expires_ms, &err);

	/* cJSON does not say why it failed. */
	require(shortage_end() || !rc);
	require(rc < 0 || uf_same(identity.token, "secret"));
	uf_arena_free(&arena);
}

TEST(a_plugins_credential)
{
	shortage_try_each(read_credential,
			  "{\"kind\": \"ExecCredential\", \"apiVersion\": "
			  "\"" EXEC_API "\", \"status\": {\"token\": \"secret\"}}");
}

struct heard {
	int events;
	long status;
	bool whole;
};

static void count_event(void *context, const cJSON *event)
{
	struct heard *heard = context;

	heard->events += event->child->valueint == heard->events + 1 ? 1 : 100;
}

static void note_reply(void *context, const struct uf_reply *reply)
{
	struct heard *heard = context;

	heard->status = reply->status;
	heard->whole = uf_same(uf_json_string(reply->json, "a"), "b");
}

/* Returns whether the call gave all that it should. It never gives a wrong part. */
static bool call(struct uf_client *client, bool watch)
{
	const char *body = watch ? "{\"n\": 1}\n{\"n\": 2}\n" : "{\"a\": \"b\"}";
	struct heard heard = { 0 };
	const struct uf_request request = { "GET", "/", .on_event = watch ? count_event : NULL,
					    .on_reply = note_reply, .context = &heard };

	loopback_call(client, &request, (struct loopback_answer){ 200, body, strlen(body), 0 });
	require(heard.events == 2 || (heard.events < 2 && !(watch && heard.status)));
	return heard.status == 200 && (watch || heard.whole);
}

static void use_client(void *watch)
{
	const struct uf_client_options options = { .kubeconfig = loopback_kubeconfig() };
	struct uf_client *client;

	shortage_begin();

	int rc = uf_client_open(&options, &client, &err);

	if (rc < 0) {
		succeeded(rc);
		return;
	}

	bool worked = call(client, watch);

	require(shortage_end() || worked);
	require(call(client, watch));
	uf_client_close(client);
}

TEST(the_client_and_libcurl)
{
	uf_log_setup(NULL, NULL, UF_LOG_ERROR);
	shortage_try_each(use_client, NULL);
	shortage_try_each(use_client, "watch");
}

static void encode_and_decode(void *host)
{
	struct uf_arena arena = { 0 };
	struct uf_host decoded = { 0 };

	shortage_begin();

	cJSON *json = uf_kind_encode(&uf_host_kind, host);

	uf_decode(&arena, &uf_host_schema, json, &decoded);
	if (succeeded(json && !arena.failed ? 0 : -ENOMEM))
		assert_true(uf_equal(&uf_host_schema, host, &decoded));
	cJSON_Delete(json);
	uf_arena_free(&arena);
}

TEST(the_codec)
{
	struct site *site = site_new(1, 2);
	struct uf_host host = site_look(site)->hosts.items[0];

	UF_APPEND(&site->arena, &host.meta.labels, { "key", "value" });
	host.spec.accepted_leaves = uf_strings_split(&site->arena, "a b", " ");
	host.verdict.hold_down.until_ms = site->now_ms;
	shortage_try_each(encode_and_decode, &host);
	site_free(site);
}

struct derived {
	struct uf_arena arena;
	struct uf_grouping *grouping;
	struct uf_host_verdict verdicts[8];
};

struct deriving {
	struct uf_grouping_input input;
	const struct uf_name_index *nodes;
	struct derived expected;
};

static int derive(const struct deriving *deriving, struct derived *result)
{
	struct uf_hosts hosts = deriving->input.hosts;
	struct uf_link *links = uf_link_hosts(&result->arena, hosts, deriving->nodes);

	result->grouping = links ? uf_group_hosts(&deriving->input) : NULL;
	for (size_t i = 0; result->grouping && i < hosts.n; i++)
		result->verdicts[i] = uf_judge(
			&result->arena,
			&(struct uf_hearing){ &hosts.items[i].facts, &hosts.items[i].verdict,
					      &result->grouping->placements[i], links[i], "clique",
					      .now_ms = UF_HOUR });
	return result->grouping && !result->arena.failed ? 0 : -ENOMEM;
}

static void free_derived(struct derived *derived)
{
	uf_grouping_free(derived->grouping);
	uf_arena_free(&derived->arena);
}

static void derive_again(void *context)
{
	const struct deriving *deriving = context;
	struct uf_groups groups = deriving->expected.grouping->groups;
	struct derived result = { 0 };

	shortage_begin();
	if (succeeded(derive(deriving, &result))) {
		assert_int_equal(result.grouping->groups.n, groups.n);
		for (size_t i = 0; i < groups.n; i++)
			assert_true(uf_equal(&uf_group_schema, &groups.items[i],
					     &result.grouping->groups.items[i]));
		for (size_t i = 0; i < deriving->input.hosts.n; i++)
			assert_true(uf_equal(&uf_host_verdict_schema, &result.verdicts[i],
					     &deriving->expected.verdicts[i]));
	}
	free_derived(&result);
}

/* A leaf is being replaced, one host is miscabled, and one could be either of two Nodes. */
TEST(grouping_linking_and_judging)
{
	struct site *site = site_new(5, 2);
	struct deriving before = { .nodes = &site->cluster_nodes }, after = before;

	site_join(site, "gpu-1");
	site_join(site, "gpu-2.a");
	site_join(site, "gpu-2.b");
	before.input.hosts = site_look(site)->hosts;
	require(!derive(&before, &before.expected));
	shortage_try_each(derive_again, &before);

	site_pull_all(site, LEAF_GUID(1));
	site_add(site, UF_IB_SWITCH, LEAF_GUID(2), "spare");
	site_add(site, UF_IB_SWITCH, LEAF_GUID(3), "storage");
	site_plug(site, ADAPTER_GUID(1, 1), 1, LEAF_GUID(2), 1);
	site_plug(site, ADAPTER_GUID(5, 0), 1, LEAF_GUID(3), 1);
	after.input.hosts = site_look(site)->hosts;
	for (size_t i = 0; i < after.input.hosts.n; i++)
		after.input.hosts.items[i].verdict = before.expected.verdicts[i];
	UF_EACH (group, before.expected.grouping->groups)
		UF_APPEND(&site->arena, &after.input.previous, group);
	after.input.previous_leaves = &before.expected.grouping->leaves;
	require(!derive(&after, &after.expected));
	shortage_try_each(derive_again, &after);
	free_derived(&before.expected);
	free_derived(&after.expected);
	site_free(site);
}

static void compare_ceph_names(void *hosts)
{
	struct uf_arena arena = { 0 };

	shortage_begin();

	const char **complaints = uf_compare_ceph_names(&arena, *(struct uf_hosts *)hosts);

	if (succeeded(complaints ? 0 : -ENOMEM) && complaints) {
		assert_null(complaints[0]);
		assert_non_null(strstr(uf_or(complaints[1], ""), "rdma dev set b name a"));
	}
	uf_arena_free(&arena);
}

TEST(the_names_of_cephs_devices)
{
	struct uf_arena arena = { 0 };
	struct uf_hosts hosts = { 0 };
	struct uf_strings names = uf_strings_split(&arena, "a,b", ",");

	UF_EACH (name, names) {
		struct uf_host host = { .facts.ceph = { "1", { name, 1, 0 } } };

		UF_APPEND(&arena, &host.facts.adapters, { .device = *name });
		UF_APPEND(&arena, &hosts, host);
	}
	shortage_try_each(compare_ceph_names, &hosts);
	uf_arena_free(&arena);
}

static void publish_checkup(void *config)
{
	struct uf_diagnosis said = { "ceph-memlock", "osd", UF_WARNING, .message = "capped" };
	struct uf_host_memory *memory = uf_host_memory_new(NULL);
	struct uf_report report = { .checkup = { .done = true, .ceph.fsid = "1" } };
	int64_t wake_ms;

	shortage_begin();
	uf_checkup_sum_up(&report.arena, &report.checkup, (struct uf_diagnoses){ &said, 1, 0 });
	if (succeeded(report.arena.failed ? -ENOMEM
					  : uf_host_memory_update(memory, &report, config, NULL, 0,
								  &wake_ms))) {
		assert_int_equal(uf_host_memory_facts(memory)->findings.n, 1);
		assert_string_equal(uf_host_memory_facts(memory)->ceph.fsid, "1");
	}
	uf_host_memory_free(memory);
	uf_arena_free(&report.arena);
}

TEST(a_hooks_checkup)
{
	struct uf_config *config;

	require(!uf_config_parse("config", "{}", &config, &err));
	shortage_try_each(publish_checkup, config);
	uf_config_free(config);
}

static bool always(void *context UF_UNUSED, uint64_t guid UF_UNUSED)
{
	return true;
}

static void take_in_subnet(void *subnet)
{
	struct uf_rereads rereads = { 0 };
	struct uf_arena arena = { 0 };
	const char *path;
	uint64_t guids[4];

	shortage_begin();
	if (succeeded(uf_options_config_path(&arena, "--unifabric-config=a", &path, &err)))
		assert_string_equal(path, "a");
	uf_arena_free(&arena);

	shortage_begin();

	struct uf_subnet *clone = uf_subnet_clone(subnet);
	bool taken = succeeded(clone ? uf_rereads_update(&rereads, clone, NULL, 0) : -ENOMEM);

	assert_int_equal(uf_rereads_take(&rereads, always, NULL, UF_HOUR, guids, UF_COUNT(guids)),
			 taken);
	uf_rereads_clear(&rereads);
	uf_subnet_free(clone);
}

TEST(the_plugins_options_and_rereads)
{
	struct site *site = site_new(2, 1);

	site_describe(site, ADAPTER_GUID(1, 0), FACTORY_ADAPTER);

	struct uf_subnet *subnet = site_subnet(site, false);

	shortage_try_each(take_in_subnet, subnet);
	uf_subnet_free(subnet);
	site_free(site);
}

struct building {
	struct uf_view_input input;
	struct uf_view *expected;
};

static void build_view(void *context)
{
	const struct building *building = context;
	struct uf_view *view;

	shortage_begin();
	if (succeeded(uf_view_build(&building->input, &view, &err)))
		assert_same_view(view, building->expected);
	uf_view_free(view);
}

static void assert_whole_or_nothing(struct site *site)
{
	struct uf_subnet *subnet = site_subnet(site, false);
	struct building building = { .input = site_input(site, subnet) };

	require(!uf_view_build(&building.input, &building.expected, &err));
	shortage_try_each(build_view, &building);
	uf_view_free(building.expected);
	uf_subnet_free(subnet);
}

TEST(a_view)
{
	struct site *site = site_new(4, 3);

	site_configure(site, "rdmaNeighbor: {storageRdmaNicFilter: device=mlx5_1}");
	site_describe(site, ADAPTER_GUID(2, 0), "ubuntu mlx5_0");
	site_describe(site, LEAF_GUID(1), "MF0;leaf-0:MQM9700/U1");
	site_plug(site, SPINE, 20, SPINE, 21);
	site_plug(site, ADAPTER_GUID(1, 0), 2, LEAF_GUID(0), 9);
	site_claim(site, "gpu-1", "mlx5_0", ADAPTER_GUID(1, 0));
	site_claim(site, "gpu-1", "mlx5_0", ADAPTER_GUID(3, 0));
	site_claim(site, "gpu-3", "mlx5_0", ADAPTER_GUID(3, 0));
	site_look(site);

	site_pull_all(site, LEAF_GUID(2));
	site->spec.forget = (struct uf_forget){ "1", uf_strings_split(&site->arena, "0x10420", ","),
						uf_strings_split(&site->arena, "gpu-3", ",") };
	assert_whole_or_nothing(site);
	site->partial = "a query timed out";
	assert_whole_or_nothing(site);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(the_config_and_its_maps),
		shortage_test(a_host_pattern),
		shortage_test(a_kubeconfig),
		shortage_test(a_plugins_credential),
		shortage_test(the_codec),
		shortage_test(a_view),
		shortage_test(grouping_linking_and_judging),
		shortage_test(the_names_of_cephs_devices),
		shortage_test(a_hooks_checkup),
		shortage_test(the_plugins_options_and_rereads),
		shortage_test(the_client_and_libcurl),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
