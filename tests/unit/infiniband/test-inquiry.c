/* From traps to cuts, with a probe that walks the site's cables. */
#include "tests/unit/infiniband/site.h"

#include "opensm-plugin/inquiry.h"

#define MANAGER ADAPTER_GUID(1, 0)
#define OTHER_SPINE (SPINE + 1)

enum { RAILS = 6, UPLINK = SITE_PORTS, OTHER_UPLINK = SITE_PORTS - 1 };

struct scene {
	struct site *site;
	struct uf_subnet *subnet;
	struct uf_inquiry inquiry;
	uint64_t traps;
	uint64_t mute;		 /* This switch answers nothing. */
	uint64_t reached_by_lid; /* This one alone answers that way. */
	size_t questions;
	int64_t now_ms;
};

/* Ends a sweep that saw 'subnet' after so many traps. */
static void sweep(struct scene *scene, struct uf_subnet *subnet, uint64_t traps)
{
	struct uf_sweep how = { .traps = traps, .node_guid = MANAGER, .port_guid = MANAGER + 1 };

	for (size_t i = 0; i < subnet->n_nodes; i++)
		subnet->nodes[i].lid = (uint16_t)subnet->nodes[i].guid;
	require(!uf_inquiry_rebase(&scene->inquiry, subnet, &how));
	uf_subnet_free(scene->subnet);
	scene->subnet = subnet;
}

static struct scene two_spines(void)
{
	struct scene scene = { .site = site_new(2, RAILS) };

	site_add(scene.site, UF_IB_SWITCH, OTHER_SPINE, "other");
	for (unsigned rail = 0; rail < RAILS; rail++)
		site_plug(scene.site, OTHER_SPINE, rail + 1, LEAF_GUID(rail), OTHER_UPLINK);
	sweep(&scene, site_subnet(scene.site, false), 0);
	return scene;
}

static void end(struct scene *scene)
{
	uf_inquiry_rebase(&scene->inquiry, NULL, NULL);
	uf_subnet_free(scene->subnet);
	site_free(scene->site);
}

static struct uf_answer probe(struct scene *scene, const struct uf_question *question)
{
	struct uf_answer answer = { .guid = question->guid };
	uint64_t at = question->lid ? scene->reached_by_lid : MANAGER;

	for (unsigned hop = 1; at && hop <= question->hops; hop++)
		at = site_node(scene->site, at)->peers[question->route[hop]].node;
	answer.reached = answer.complete = at == question->guid && at != scene->mute;
	for (unsigned port = 1; answer.reached && port <= SITE_PORTS; port++)
		if (question->ports[port])
			answer.ports[port] = site_node(scene->site, at)->peers[port].node
						     ? UF_PORT_LINKED
						     : UF_PORT_DOWN;
	return answer;
}

static void trap(struct scene *scene, uint64_t guid)
{
	uf_inquiry_trap(&scene->inquiry, (uint16_t)guid, ++scene->traps, scene->now_ms);
}

/* Lets the traps pause, and asks all that is then due. */
static void ask(struct scene *scene)
{
	struct uf_question question;

	scene->now_ms += 100;
	while (uf_inquiry_next(&scene->inquiry, &question, scene->now_ms)) {
		struct uf_answer answer = probe(scene, &question);

		require(++scene->questions < 100);
		uf_inquiry_answer(&scene->inquiry, &answer);
	}
}

/* Asks until there is no question left. */
static void inquire(struct scene *scene)
{
	scene->questions = 0;
	ask(scene);
	scene->now_ms += UF_SECOND;
	ask(scene);
	assert_int_equal(uf_inquiry_due(&scene->inquiry), UF_NEVER);
}

static size_t adapters_cut(const struct scene *scene)
{
	size_t n = 0;

	UF_EACH (cut, scene->inquiry.cuts)
		n += cut->peer_guid >= ADAPTER;
	return n;
}

TEST(a_cable_costs_one_question)
{
	struct scene scene = two_spines();

	inquire(&scene);
	assert_int_equal(scene.questions, 0);
	site_pull(scene.site, LEAF_GUID(3), 2);
	trap(&scene, LEAF_GUID(3));
	trap(&scene, LEAF_GUID(3));
	trap(&scene, 0x999);
	inquire(&scene);
	assert_int_equal(scene.questions, 1);
	require(scene.inquiry.cuts.n == 1);
	assert_int_equal(scene.inquiry.cuts.items->peer_guid, ADAPTER_GUID(2, 3));
	end(&scene);
}

TEST(only_a_later_sweep_brings_a_link_back)
{
	struct scene scene = two_spines();
	struct uf_subnet *early = site_subnet(scene.site, true);

	site_pull(scene.site, LEAF_GUID(3), 2);
	site_pull_all(scene.site, LEAF_GUID(4));
	trap(&scene, LEAF_GUID(3));
	trap(&scene, SPINE);
	inquire(&scene);
	assert_int_equal(adapters_cut(&scene), 3);

	site_plug(scene.site, LEAF_GUID(3), 2, ADAPTER_GUID(2, 3), 1);
	trap(&scene, LEAF_GUID(3));
	inquire(&scene);
	assert_int_equal(adapters_cut(&scene), 3);

	struct uf_subnet *expected = uf_cuts_subtract(scene.subnet, scene.inquiry.cuts);

	sweep(&scene, early, 0);

	struct uf_subnet *rest = uf_cuts_subtract(scene.subnet, scene.inquiry.cuts);

	assert_int_equal(rest->n_nodes, early->n_nodes - 4);
	assert_int_equal(rest->n_nodes, expected->n_nodes);
	sweep(&scene, site_subnet(scene.site, false), scene.traps);
	assert_int_equal(scene.inquiry.cuts.n, 0);
	uf_subnet_free(expected);
	uf_subnet_free(rest);
	end(&scene);
}

TEST(a_question_outlives_only_an_earlier_sweep)
{
	for (uint64_t covered = 0; covered <= 1; covered++) {
		struct scene scene = two_spines();
		struct uf_subnet *copy = site_subnet(scene.site, false);
		struct uf_question question;

		site_pull(scene.site, LEAF_GUID(3), 2);
		trap(&scene, LEAF_GUID(3));
		require(uf_inquiry_next(&scene.inquiry, &question, 0));

		struct uf_answer late = probe(&scene, &question);

		sweep(&scene, copy, covered);
		uf_inquiry_answer(&scene.inquiry, &late);
		inquire(&scene);
		assert_int_equal(adapters_cut(&scene), !covered);
		end(&scene);
	}
}

TEST(a_broken_route_is_found_and_avoided)
{
	struct scene scene = two_spines();

	site_pull(scene.site, LEAF_GUID(0), OTHER_UPLINK);
	site_pull(scene.site, LEAF_GUID(3), 2);
	trap(&scene, LEAF_GUID(3));
	inquire(&scene);
	assert_int_equal(adapters_cut(&scene), 1);
	assert_int_equal(scene.inquiry.cuts.n, 2);
	end(&scene);
}

TEST(a_leaf_is_dead_with_no_uplink_and_no_answer)
{
	struct scene scene = two_spines();

	scene.mute = LEAF_GUID(2);
	site_pull(scene.site, LEAF_GUID(2), UPLINK);
	trap(&scene, SPINE);
	inquire(&scene);
	assert_int_equal(adapters_cut(&scene), 0);

	site_pull(scene.site, LEAF_GUID(3), UPLINK);
	site_pull(scene.site, LEAF_GUID(3), OTHER_UPLINK);
	scene.reached_by_lid = LEAF_GUID(3);
	trap(&scene, SPINE);
	inquire(&scene);
	assert_int_equal(adapters_cut(&scene), 0);

	site_pull(scene.site, LEAF_GUID(2), OTHER_UPLINK);
	trap(&scene, OTHER_SPINE);
	inquire(&scene);
	assert_int_equal(adapters_cut(&scene), 2);
	end(&scene);
}

/* With two spines, every leaf is next to one that has yet to be read in full. */
TEST(doubt_about_other_leaves_is_settled_first)
{
	struct scene scene = two_spines();

	site_pull_all(scene.site, LEAF_GUID(3));
	trap(&scene, SPINE);
	trap(&scene, OTHER_SPINE);
	ask(&scene);
	assert_int_equal(adapters_cut(&scene), 2);
	assert_int_equal(uf_inquiry_due(&scene.inquiry), UF_NEVER);
	end(&scene);
}

/* Kills a leaf under so many spines that those which answer are most of the switches. */
static struct scene dead_leaf_under_many_spines(void)
{
	struct scene scene = two_spines();

	for (unsigned i = 2; i < RAILS; i++) {
		site_add(scene.site, UF_IB_SWITCH, SPINE + i, "more");
		for (unsigned rail = 0; rail < RAILS; rail++)
			site_plug(scene.site, SPINE + i, rail + 1, LEAF_GUID(rail), UPLINK - i);
	}
	sweep(&scene, site_subnet(scene.site, false), 0);
	site_pull_all(scene.site, LEAF_GUID(3));
	site_pull(scene.site, SPINE + RAILS - 1, 5);
	for (unsigned i = 0; i < RAILS; i++)
		trap(&scene, SPINE + i);
	ask(&scene);
	assert_int_equal(adapters_cut(&scene), 2);
	return scene;
}

TEST(spines_are_read_in_full_after_a_dead_leaf_is_withdrawn)
{
	struct scene scene = dead_leaf_under_many_spines();
	size_t cuts = scene.inquiry.cuts.n;

	assert_in_range(uf_inquiry_due(&scene.inquiry), scene.now_ms + 1, scene.now_ms + UF_SECOND);
	inquire(&scene);
	assert_int_equal(scene.inquiry.cuts.n, cuts + 1);
	end(&scene);
}

TEST(a_new_trap_does_not_wait_for_a_withdrawal)
{
	struct scene scene = dead_leaf_under_many_spines();

	site_pull(scene.site, LEAF_GUID(2), 2);
	trap(&scene, LEAF_GUID(2));
	ask(&scene);
	assert_int_equal(adapters_cut(&scene), 3);
	end(&scene);
}

TEST(lost_sight_cuts_nothing)
{
	for (int own_leaf = 0; own_leaf <= 1; own_leaf++) {
		struct scene scene = two_spines();

		if (own_leaf) {
			site_pull(scene.site, LEAF_GUID(0), UPLINK);
			site_pull(scene.site, LEAF_GUID(0), OTHER_UPLINK);
			site_pull(scene.site, LEAF_GUID(0), 2);
			trap(&scene, LEAF_GUID(0));
		}
		for (unsigned rail = 1; !own_leaf && rail < RAILS; rail++)
			site_pull_all(scene.site, LEAF_GUID(rail));
		trap(&scene, SPINE);
		trap(&scene, OTHER_SPINE);
		inquire(&scene);
		assert_int_equal(scene.inquiry.cuts.n, 0);
		end(&scene);
	}
}

TEST(a_manager_without_its_cable_cuts_nothing)
{
	struct scene scene = two_spines();

	site_pull(scene.site, MANAGER, 1);
	trap(&scene, LEAF_GUID(4));
	inquire(&scene);
	assert_int_equal(scene.inquiry.cuts.n, 0);

	site_plug(scene.site, MANAGER, 1, LEAF_GUID(0), 9);
	trap(&scene, LEAF_GUID(0));
	inquire(&scene);
	assert_int_equal(scene.inquiry.cuts.n, 0);
	end(&scene);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cable_costs_one_question),
		cmocka_unit_test(only_a_later_sweep_brings_a_link_back),
		cmocka_unit_test(a_question_outlives_only_an_earlier_sweep),
		cmocka_unit_test(a_broken_route_is_found_and_avoided),
		cmocka_unit_test(a_leaf_is_dead_with_no_uplink_and_no_answer),
		cmocka_unit_test(doubt_about_other_leaves_is_settled_first),
		cmocka_unit_test(spines_are_read_in_full_after_a_dead_leaf_is_withdrawn),
		cmocka_unit_test(a_new_trap_does_not_wait_for_a_withdrawal),
		cmocka_unit_test(lost_sight_cuts_nothing),
		cmocka_unit_test(a_manager_without_its_cable_cuts_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
