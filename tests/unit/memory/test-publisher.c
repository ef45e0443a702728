/* What a fabric's publisher believes, as it gives up its Lease and takes it again. The subnet is a
 * spine and five leaves, each with one NIC of gpu-1. */
#include "common/base/text.h"
#include "k8s-sync/agent.h"
#include "k8s-sync/codec.h"
#include "tests/unit/infiniband/site.h"
#include "tests/unit/memory/stand-in.h"

#define OURS "/apis/unifabric.io/v1beta1"
#define LEASE "/apis/coordination.k8s.io/v1/namespaces/unifabric/leases/unifabric-fabric-ib0"
#define member cJSON_GetObjectItemCaseSensitive

static struct site *site;
static struct uf_agent_setup setup;
static struct uf_agent *agent;

static void ignore_write(const struct uf_request *request UF_UNUSED)
{
}

static void run(void)
{
	for (int64_t end_ms = stand_in.now_ms + 3 * UF_SECOND; stand_in.now_ms < end_ms;) {
		int64_t timeout_ms = uf_agent_run(agent);

		uf_agent_wait(agent, -1, MIN(timeout_ms, UF_SECOND));
	}
}

static void offer(int64_t began_ms)
{
	struct uf_subnet *subnet = site_subnet(site, false);

	subnet->began_ms = began_ms;
	uf_agent_offer(agent, subnet, NULL);
	run();
}

static void sweep(void)
{
	offer(stand_in.now_ms);
}

static void restart(enum uf_source_kind source)
{
	uf_agent_close(agent);
	setup = (struct uf_agent_setup){ source, site->config, .host_name = "sm", .fabric = "ib0",
					 .namespace = "unifabric" };
	require(!uf_agent_open(&setup, &agent, &site->err));
	sweep();
}

static void cut(unsigned rail, uint8_t port, bool switch_gone)
{
	uint64_t peer = site_node(site, LEAF_GUID(rail))->peers[port].node;

	site_pull(site, LEAF_GUID(rail), port);
	require(!uf_agent_cut(agent, &(struct uf_cut){ LEAF_GUID(rail), peer, port, switch_gone }));
	run();
}

static const cJSON *status_of(const char *path)
{
	return member(member(stand_in.store.objects, path), "status");
}

/* The first letter of the state of each NIC, and the reason of the Fabric's condition Held. */
static const char *stored(void)
{
	struct uf_strings words = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach (item, member(status_of(OURS "/fabricnodes/gpu-1"), "computeNics"))
		uf_strings_add(&site->arena, &words,
			       uf_strndup(&site->arena, uf_json_string(item, "state"), 1));
	cJSON_ArrayForEach (item, member(status_of(OURS "/fabrics/ib0"), "conditions"))
		if (uf_same(uf_json_string(item, "type"), UF_HELD))
			uf_strings_add(&site->arena, &words, uf_json_string(item, "reason"));
	return uf_strings_join(&site->arena, words, " ");
}

static const char *holder(void)
{
	return uf_json_string(member(member(stand_in.store.objects, LEASE), "spec"),
			      "holderIdentity");
}

static int set_up(void **state UF_UNUSED)
{
	stand_in_open(ignore_write);
	site = site_new(1, 5);
	agent = NULL;
	restart(UF_SOURCE_PLUGIN);
	assert_string_equal(stored(), "u u u u u Published");
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	uf_agent_close(agent);
	stand_in_close();
	site_free(site);
	return 0;
}

TEST(a_hold_that_counts_cut_switches_lasts_until_one_returns)
{
	for (unsigned rail = 0; rail < 2; rail++) {
		cut(rail, 1, true);
		cut(rail, SITE_PORTS, true);
	}
	site_pull_all(site, LEAF_GUID(2));
	site_pull_all(site, LEAF_GUID(3));
	sweep();
	assert_string_equal(stored(), "d d u u u SwitchesVanished");
	assert_null(holder());
	restart(UF_SOURCE_PLUGIN);
	assert_string_equal(stored(), "d d u u u SwitchesVanished");

	site_plug(site, LEAF_GUID(0), SITE_PORTS, SPINE, 1);
	sweep();
	assert_string_equal(stored(), "d d d d u Published");
}

TEST(switches_that_a_sweep_has_published_as_gone_prolong_no_hold)
{
	site_pull_all(site, LEAF_GUID(0));
	site_pull_all(site, LEAF_GUID(1));
	sweep();
	site_pull_all(site, SPINE);
	site_pull_all(site, LEAF_GUID(2));
	site_pull_all(site, LEAF_GUID(3));
	sweep();
	assert_string_equal(stored(), "d d u u u SwitchesVanished");

	site_plug(site, LEAF_GUID(4), SITE_PORTS, SPINE, 5);
	sweep();
	assert_string_equal(stored(), "d d d d u Published");
}

TEST(cuts_are_published_while_sweeps_have_errors)
{
	site->partial = "it had errors";
	site_pull(site, LEAF_GUID(0), 1);
	sweep();
	assert_string_equal(stored(), "u u u u u PartialScan");
	cut(1, 1, false);
	assert_string_equal(stored(), "u d u u u PartialScan");
	sweep();
	assert_string_equal(stored(), "u d u u u PartialScan");

	/* One with no probe has no use for the Lease. */
	restart(UF_SOURCE_IMPORT);
	assert_null(holder());
	assert_int_equal(uf_agent_progress(agent).state, UF_SYNC_HELD);
}

static void set_lease(const char *holder_json, int transitions)
{
	stand_in_write("PATCH", LEASE,
		       uf_sprintf(&site->arena,
				  "{\"spec\": {\"holderIdentity\": %s, \"leaseTransitions\": %d}}",
				  holder_json, transitions));
	run();
}

TEST(a_look_from_before_a_rival_took_over_is_not_published)
{
	int64_t before_ms = stand_in.now_ms;

	run();
	set_lease("null", 1); /* It has come and gone. */
	assert_null(holder());
	assert_true(uf_agent_progress(agent).displaced_ms > before_ms);
	site_pull(site, LEAF_GUID(0), 1);
	offer(before_ms);
	assert_string_equal(stored(), "u u u u u Published");
	sweep();
	assert_string_equal(stored(), "d u u u u Published");
}

TEST(a_handover_or_a_file_needs_no_second_look)
{
	set_lease("\"rival\"", 1);
	site_pull(site, LEAF_GUID(0), 1);
	sweep();
	assert_int_equal(uf_agent_progress(agent).state, UF_SYNC_WAITING);
	set_lease("null", 1);
	assert_string_equal(stored(), "d u u u u Published");

	site_pull(site, LEAF_GUID(1), 1);
	set_lease("\"rival\"", 3);
	offer(0);
	set_lease("\"another\"", 4);
	set_lease("null", 4);
	assert_string_equal(stored(), "d d u u u Published");
}

#define scene(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene(a_hold_that_counts_cut_switches_lasts_until_one_returns),
		scene(switches_that_a_sweep_has_published_as_gone_prolong_no_hold),
		scene(cuts_are_published_while_sweeps_have_errors),
		scene(a_look_from_before_a_rival_took_over_is_not_published),
		scene(a_handover_or_a_file_needs_no_second_look),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
