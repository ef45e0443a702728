/* Which changes make the roster search the whole fabric for aliases. */

#include "tests/unit/unit.h"

#include "common/alarms/roster.h"

struct site {
	struct uf_arena arena;
	struct uf_roster roster;
	const struct uf_host *hosts[3];
};

/* Cables a host to the chassis 'id' of the switch 'name', or with NULL removes the host. Returns
 * whether that is news. */
static bool plug(struct site *site, size_t index, const char *id, const char *name)
{
	struct uf_host *host = id ? UF_NEW(&site->arena, struct uf_host, 1) : NULL;

	if (host) {
		host->meta.name = uf_sprintf(&site->arena, "h%zu", index);
		UF_APPEND(&site->arena, &host->facts.compute,
			  { .name = "nic0",
			    .fabric = UF_ETHERNET,
			    .state = UF_UP,
			    .neighbor = {
				    .hostname = name, .mgmt_ip = "192.0.2.1", .switch_id = id } });
	}
	uf_roster_notice(&site->roster, UF_WITNESS_HOST, site->hosts[index], host);
	site->hosts[index] = host;

	bool is_news = uf_roster_take_hearsay(&site->roster);

	if (is_news)
		uf_roster_find_aliases(&site->roster);
	uf_roster_update(&site->roster, 0);
	assert_false(site->roster.failed);
	return is_news;
}

static void close_site(struct site *site)
{
	uf_roster_close(&site->roster);
	uf_arena_free(&site->arena);
}

TEST(a_cable_that_moves_between_known_switches_is_no_news)
{
	struct site site = { 0 };

	assert_true(plug(&site, 0, "a", "leaf-a"));
	assert_true(plug(&site, 1, "b", "leaf-b"));
	assert_false(plug(&site, 2, "a", "leaf-a"));
	assert_false(plug(&site, 2, "b", "leaf-b"));
	assert_false(plug(&site, 0, "a", "leaf-a"));
	assert_false(plug(&site, 2, NULL, NULL));
	close_site(&site);
}

TEST(an_alias_lasts_as_long_as_any_host_hears_it)
{
	struct site site = { 0 };

	plug(&site, 0, "a1", "leaf-a");
	plug(&site, 1, "a2", "leaf-a");
	plug(&site, 2, "a2", "leaf-a");
	assert_false(plug(&site, 1, NULL, NULL));
	assert_string_equal(uf_roster_switch_key(&site.roster, "a2"), "a1");
	assert_true(plug(&site, 2, "a2", "leaf-b"));
	assert_string_equal(uf_roster_switch_key(&site.roster, "a2"), "a2");
	assert_true(plug(&site, 2, NULL, NULL));
	assert_true(plug(&site, 0, NULL, NULL));
	assert_int_equal(uf_map_count(&site.roster.rumours), 0);
	close_site(&site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cable_that_moves_between_known_switches_is_no_news),
		cmocka_unit_test(an_alias_lasts_as_long_as_any_host_hears_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
