#include "tests/unit/unit.h"

#include "common/derive/link.h"

static struct uf_arena arena;
static struct uf_name_index nodes;
static struct uf_hosts hosts;

static int tear_down(void **state UF_UNUSED)
{
	uf_name_index_clear(&nodes);
	uf_arena_free(&arena);
	hosts = (struct uf_hosts){ 0 };
	return 0;
}

static void add_node(const char *name)
{
	assert_int_equal(uf_name_index_add(&nodes, name), 0);
}

static struct uf_host *add_host(const char *name, const char *fabric)
{
	struct uf_host *host = UF_PUSH(&arena, &hosts);

	require(host);
	host->meta.name = name;
	UF_APPEND(&arena, &host->facts.sources, { .name = fabric });
	return host;
}

static struct uf_link link_of(size_t host)
{
	struct uf_link *links = uf_link_hosts(&arena, hosts, &nodes);

	require(links);
	return links[host];
}

TEST(a_short_name_fits_one_node_but_not_two)
{
	add_host("gpu-01", "ib0");
	assert_null(link_of(0).node);
	assert_null(link_of(0).reason);

	add_node("gpu-01.b.example");
	add_node("gpu-010");
	assert_string_equal(link_of(0).node, "gpu-01.b.example");

	add_node("gpu-01.a.example");
	assert_null(link_of(0).node);
	assert_string_equal(link_of(0).reason, "Ambiguous");
	assert_contains(link_of(0).message, "gpu-01.a.example and gpu-01.b.example");

	hosts.items[0].verdict.node_name = "gpu-01.b.example";
	assert_string_equal(link_of(0).node, "gpu-01.b.example");

	add_node("gpu-01");
	assert_string_equal(link_of(0).node, "gpu-01");
}

TEST(two_full_names_that_differ_are_two_hosts)
{
	add_host("gpu-01.a.example", UF_ETHERNET);
	add_node("gpu-01.b.example");
	assert_null(link_of(0).node);
	add_node("gpu-01");
	assert_string_equal(link_of(0).node, "gpu-01");
	uf_name_index_remove(&nodes, "gpu-01");
	assert_null(link_of(0).node);
}

TEST(one_fabric_node_speaks_for_a_node)
{
	add_host("gpu-01", "ib0");
	add_host("gpu-01.example", UF_ETHERNET);
	add_node("gpu-01");
	assert_string_equal(link_of(0).reason, "Superseded");
	assert_string_equal(link_of(1).node, "gpu-01");

	UF_APPEND(&arena, &hosts.items[0].facts.compute, { .name = "mlx5_0" });
	assert_string_equal(link_of(0).node, "gpu-01");
	assert_null(link_of(1).node);
}

TEST(a_deleted_node_is_remembered_until_it_is_back)
{
	struct uf_host *host = add_host("gpu-01", UF_ETHERNET);

	host->verdict.node_name = "gpu-01";
	assert_string_equal(link_of(0).reason, UF_NODE_DELETED);

	host->verdict.node_name = NULL;
	UF_APPEND(&arena, &host->verdict.conditions, { UF_NODE_LINKED, .reason = UF_NODE_DELETED });
	assert_string_equal(link_of(0).reason, UF_NODE_DELETED);

	add_node("gpu-01");
	assert_null(link_of(0).reason);
}

TEST(a_storage_host_is_no_node)
{
	struct uf_host *host = add_host("ceph-01", UF_ETHERNET);

	require(host->facts.sources.items);
	host->facts.sources.items[0].storage_host = true;
	assert_false(link_of(0).clashes);
	add_node("ceph-01.example");
	assert_null(link_of(0).node);
	assert_true(link_of(0).clashes);

	UF_APPEND(&arena, &host->facts.compute, { .name = "mlx5_0", .fabric = "ib0" });
	assert_string_equal(link_of(0).node, "ceph-01.example");
}

#define CASE(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_short_name_fits_one_node_but_not_two),
		CASE(two_full_names_that_differ_are_two_hosts),
		CASE(one_fabric_node_speaks_for_a_node),
		CASE(a_deleted_node_is_remembered_until_it_is_back),
		CASE(a_storage_host_is_no_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
