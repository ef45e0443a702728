#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/derive/ceph-names.h"

static struct uf_arena arena;
static struct uf_hosts hosts;

static int tear_down(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	hosts = (struct uf_hosts){ 0 };
	return 0;
}

/* Ceph is set to use 'set', and the host has a storage NIC on each device of 'real'. */
static struct uf_host_facts *add(const char *fsid, const char *set, const char *real)
{
	struct uf_host *host = UF_PUSH(&arena, &hosts);
	struct uf_strings devices = uf_strings_split(&arena, real, ",");

	require(host);
	host->facts.ceph =
		(struct uf_ceph_devices){ fsid, uf_strings_split(&arena, set, ","), UF_CEPH_UCX };
	UF_EACH (device, devices) {
		UF_APPEND(&arena, &host->facts.adapters, { .device = *device });
		UF_APPEND(&arena, &host->facts.storage, { .rdma_device = *device, .state = UF_UP });
	}
	return &host->facts;
}

/* One part of each host's complaint, or "" for none. Every rotation of the hosts must agree. */
static void expect(const char *const *parts)
{
	for (size_t shift = 0; shift < hosts.n; shift++) {
		struct uf_hosts turned = { 0 };

		for (size_t i = 0; i < hosts.n; i++)
			UF_APPEND(&arena, &turned, hosts.items[(i + shift) % hosts.n]);

		const char **said = uf_compare_ceph_names(&arena, turned);

		require(said);
		for (size_t i = 0; i < hosts.n; i++) {
			const char *part = parts[(i + shift) % hosts.n];

			if (said[i] ? !*part || !strstr(said[i], part) : *part)
				fail_msg("expected '%s', got '%s'", part, uf_or(said[i], ""));
		}
	}
}
#define EXPECT(...) expect((const char *const[]){ __VA_ARGS__ })

TEST(the_minority_of_each_cluster_is_told_to_rename)
{
	add("1", "b,c", "b,c");
	add("1", "c,b", "b,c,d");
	add("1", "a,c", "a,c");
	add("2", "a", "a");
	add(NULL, "", "z");
	EXPECT("", "", "'rdma dev set a name b', then set Ceph", "", "");
}

TEST(a_shared_setting_wins_over_the_names_that_most_have)
{
	add("1", "z", "z");
	add("1", "z", "a");
	add("1", "z", "a");
	EXPECT("", "'rdma dev set a name z'. To make it last", "NAME_FIXED z");
}

TEST(without_ucx_each_server_may_have_its_own_setting)
{
	add("1", "z", "z")->ceph.messenger = UF_CEPH_RDMA;
	add("1", "a", "a")->ceph.messenger = UF_CEPH_RDMA;
	add("1", "z", "b")->ceph.messenger = UF_CEPH_RDMA;
	EXPECT("", "", "'rdma dev set b name z'");
}

TEST(a_tie_goes_to_what_works_and_then_to_the_first_name)
{
	add("1", "b", "b");
	add("1", "a", "a");
	add("2", "b", "b");
	add("2", "a", "c");
	EXPECT("set b name a", "", "", "set c name b");
}

TEST(a_name_that_is_taken_is_freed_first)
{
	add("1", "a", "a");
	add("1", "b", "a,b");
	add("1", "c,d", "c,d");
	EXPECT("", "rdma dev set a name a_old && rdma dev set b name a", "number differs");
}

TEST(a_lost_device_or_a_mistyped_setting_is_no_misnaming)
{
	add("1", "a,b", "a,b");
	add("1", "a,b", "a");
	add("2", "bond0", "a");
	add("2", "bond0", "a");
	EXPECT("", "", "", "");
}

TEST(no_command_holds_what_a_shell_would_read)
{
	add("1", "$(x)", "$(x)");
	add("1", "a", "a");
	add("1", "a", "b;x");
	EXPECT("", "", "");
}

TEST(only_names_call_for_a_new_comparison)
{
	struct uf_host_facts before = *add("1", "a", "a"), pulled = *add("1", "a", "a");

	require(pulled.storage.items);
	pulled.storage.items->state = UF_DOWN;
	assert_false(uf_ceph_names_changed(&before, &pulled));
	assert_true(uf_ceph_names_changed(&before, add("1", "a", "b")));
	assert_true(uf_ceph_names_changed(&before, add("2", "a", "a")));
	before = *add(NULL, "", "a");
	assert_false(uf_ceph_names_changed(&before, add(NULL, "", "b")));
}

#define CASE(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_minority_of_each_cluster_is_told_to_rename),
		CASE(a_shared_setting_wins_over_the_names_that_most_have),
		CASE(without_ucx_each_server_may_have_its_own_setting),
		CASE(a_tie_goes_to_what_works_and_then_to_the_first_name),
		CASE(a_name_that_is_taken_is_freed_first),
		CASE(a_lost_device_or_a_mistyped_setting_is_no_misnaming),
		CASE(no_command_holds_what_a_shell_would_read),
		CASE(only_names_call_for_a_new_comparison),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
