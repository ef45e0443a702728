#include "tests/unit/schedule/paths.h"

static struct uf_arena arena;

/* As in "NAME/TIER:HEALTHY(WHAT IT HOLDS)". */
static const char *spell(struct uf_domains domains)
{
	struct uf_strings parts = { 0 };

	UF_EACH (each, domains) {
		const struct uf_domain *domain = *each;

		uf_strings_add(&arena, &parts,
			       uf_sprintf(&arena, "%s/%d:%zu(%s)",
					  domain->name + strspn(domain->name, "0"),
					  (int)domain->tier, domain->healthy,
					  domain->children.n ? spell(domain->children)
							     : names_of(&arena, domain->hosts)));
	}
	return uf_strings_join(&arena, parts, " ") ?: "";
}

TEST(each_name_stands_once_below_its_fabric)
{
	struct uf_host_refs hosts = { 0 };

	add_host(&arena, &hosts, "2 a c", "ib1", true);
	add_host(&arena, &hosts, "1 a c", "ib1", true);
	add_host(&arena, &hosts, "2 a c", "ib1", false);
	add_host(&arena, &hosts, "3 b c", "ib1", true);
	add_host(&arena, &hosts, "4 d d", "ib0", true);
	add_host(&arena, &hosts, "5 ethernet ethernet", "ethernet", true);
	add_host(&arena, &hosts, "", "ib0", false);
	add_host(&arena, &hosts, "", "", true);

	struct uf_tree tree = uf_tree_build(&arena, hosts);

	assert_string_equal(spell(tree.roots),
			    "ethernet/2:1(5/1:1(n6)) ib0/3:1(d/2:1(4/1:1(n5))) "
			    "ib1/4:3(c/3:3(a/2:2(2/1:1(n1 n3) 1/1:1(n2)) b/2:1(3/1:1(n4))))");
	assert_string_equal(names_of(&arena, tree.loose), "n7");
}

TEST(a_host_that_waits_for_its_label_is_not_healthy)
{
	struct uf_host_refs hosts = { 0 };

	add_host(&arena, &hosts, "1 a a", "ib0", true)->verdict.hold_down.withdrawn = true;
	assert_string_equal(spell(uf_tree_build(&arena, hosts).roots), "ib0/3:0(a/2:0(1/1:0(n1)))");
}

static size_t check_strict(struct uf_domains domains, const struct uf_domain *parent,
			   struct uf_strings *names)
{
	size_t hosts = 0;

	UF_EACH (each, domains) {
		const struct uf_domain *domain = *each;

		assert_ptr_equal(domain->parent, parent);
		assert_true(domain->hosts.n && (!parent || domain->tier < parent->tier));
		assert_false(uf_strings_have(*names, domain->name));
		uf_strings_add(&arena, names, domain->name);
		assert_int_equal(check_strict(domain->children, domain, names),
				 domain->tier == 1 ? 0 : domain->hosts.n);
		hosts += domain->hosts.n;
	}
	return hosts;
}

TEST(verdicts_that_disagree_still_give_one_strict_tree)
{
	static const char *const words[] = { "1", "2", "3", "4", "5", "ib0", "ib1", "No Label" };

	for (unsigned round = 1, seed = 1; round <= 2000; round++) {
		struct uf_host_refs hosts = { 0 };
		struct uf_strings names = { 0 };

		while (hosts.n < round % 12) {
			const char *path = "";

			for (int tiers = rand_r(&seed) % 5; tiers; tiers--)
				path = uf_sprintf(&arena, "%s %s", path,
						  words[rand_r(&seed) % UF_COUNT(words)]);
			add_host(&arena, &hosts, path, words[5 + rand_r(&seed) % 2], true);
		}

		struct uf_tree tree = uf_tree_build(&arena, hosts);

		assert_int_equal(check_strict(tree.roots, NULL, &names) + tree.loose.n, hosts.n);
		shuffle(hosts, &seed);
		assert_string_equal(spell(uf_tree_build(&arena, hosts).roots), spell(tree.roots));
		uf_arena_free(&arena);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_name_stands_once_below_its_fabric),
		cmocka_unit_test(a_host_that_waits_for_its_label_is_not_healthy),
		cmocka_unit_test(verdicts_that_disagree_still_give_one_strict_tree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
