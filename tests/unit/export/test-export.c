#include "tests/unit/memory/shortage.h"

#include "common/base/text.h"
#include "common/export/export.h"

#define A "aaaaaaaaaaaaaaaa"
#define B "bbbbbbbbbbbbbbbb"
#define C "cccccccccccccccc"
#define D "dddddddddddddddd"
#define POD "0000000000000001"
#define OTHER_POD "0000000000000002"

struct site {
	struct uf_arena arena;
	struct uf_export options;
};

/* 'tiers' are the domains from the group up, and the last is the fabric. A group has one leaf. */
static void add(struct site *site, const char *names, const char *tiers, const char *clique)
{
	struct uf_arena *arena = &site->arena;
	struct uf_strings hosts = uf_strings_split(arena, names, " ");
	struct uf_strings domains = uf_strings_split(arena, tiers, " ");

	UF_EACH (name, hosts) {
		struct uf_host *host = UF_NEW(arena, struct uf_host, 1);

		require(host);
		host->meta.name = *name;
		host->verdict =
			(struct uf_host_verdict){ *name, domains.items[0], domains,
						  .rdma_healthy = true, .scale_up.domain = clique };
		UF_APPEND(arena, &host->verdict.conditions, { UF_READY, .status = UF_TRUE });
		UF_APPEND(arena, &host->facts.compute,
			  { .fabric = domains.items[domains.n - 1],
			    .state = UF_UP,
			    .neighbor.switch_id = domains.items[0] });
		UF_APPEND(arena, &site->options.hosts, host);
	}
}

/* Returns the output and then the warnings, or else the error. */
static const char *run(struct site *site, const char *format, bool short_of_memory)
{
	const struct uf_exporter *exporter = uf_exporters;
	struct uf_export export = site->options;
	struct uf_arena arena = { 0 };
	char text[16384] = "";

	while (!uf_same(exporter->name, format))
		exporter++;
	export.arena = &arena;
	require((export.out = fmemopen(text, sizeof(text), "w")));
	setvbuf(export.out, NULL, _IONBF, 0);
	if (short_of_memory)
		shortage_begin();

	int rc = uf_export_run(exporter, &export);

	if (short_of_memory)
		shortage_end();

	char *json = export.document ? cJSON_PrintUnformatted(export.document) : NULL;

	fputs(json ?: "", export.out);
	UF_EACH (warning, export.warnings)
		fputs(*warning, export.out);
	fclose(export.out);
	cJSON_free(json);
	cJSON_Delete(export.document);
	uf_arena_free(&arena);
	return uf_strdup(&site->arena, rc	      ? export.err.text
				       : *text == '#' ? strchr(text, '\n') + 1
						      : text);
}

static void add_two_fabrics(struct site *site)
{
	add(site, "n1 n2", A " " POD " ib0", "x");
	add(site, "n5 n6", B " " POD " ib0", "y");
	add(site, "n3 n4", C " ethernet ethernet", "y");
	add(site, "n7 n8", D " ethernet ethernet", NULL);
}

TEST(each_fabric_has_one_root)
{
	struct site site = { 0 };

	add_two_fabrics(&site);
	assert_string_equal(run(&site, "slurm-tree", false),
			    "SwitchName=" C " Nodes=n[3-4]\n"
			    "SwitchName=" D " Nodes=n[7-8]\n"
			    "SwitchName=ethernet Switches=" C "," D "\n"
			    "SwitchName=" A " Nodes=n[1-2]\n"
			    "SwitchName=" B " Nodes=n[5-6]\n"
			    "SwitchName=" POD " Switches=" A "," B "\n");
	uf_arena_free(&site.arena);
}

TEST(slurm_gets_short_names_where_they_are_clear)
{
	struct site site = { 0 };

	add(&site, "n1.lab n2.lab twin.a twin.b 10.0.0.1", A " ib0 ib0", NULL);
	assert_string_equal(run(&site, "slurm-tree", false),
			    "SwitchName=" A " Nodes=10.0.0.1,n[1-2],twin.a,twin.b\n");
	uf_arena_free(&site.arena);
}

TEST(a_larger_block_is_always_a_domain)
{
	struct site even = { 0 }, uneven = { 0 };

	add(&even, "n1 n2 n3", A " " POD " ib0", NULL);
	add(&even, "n4 n5", C " " OTHER_POD " ib0", NULL);
	add(&even, "n6 n7", B " " POD " ib0", NULL);
	assert_string_equal(run(&even, "slurm-block", false), "BlockName=" A " Nodes=n[1-3]\n"
							      "BlockName=" B " Nodes=n[6-7]\n"
							      "BlockName=" C " Nodes=n[4-5]\n"
							      "BlockSizes=2,4\n");
	add(&uneven, "n1 n2", A " " POD " ib0", NULL);
	add(&uneven, "n3 n4", B " " OTHER_POD " ib0", NULL);
	add(&uneven, "n5 n6", C " " OTHER_POD " ib0", NULL);
	assert_contains(run(&uneven, "slurm-block", false), "BlockSizes=2\n");
	uf_arena_free(&even.arena);
	uf_arena_free(&uneven.arena);
}

TEST(nvlink_domains_are_blocks_whatever_their_text)
{
	struct site site = { .options.nvlink = true };

	add(&site, "n9", A " ib0 ib0", NULL);
	assert_contains(run(&site, "slurm-block", false), "no host has an NVLink domain");
	add(&site, "n1 n2", A " ib0 ib0", "a Nodes=b #");
	add(&site, "n3", A " ib0 ib0", "Rack.7");
	add(&site, "n4", B " ib0 ib0", "Rack.7");
	assert_string_equal(
		run(&site, "slurm-block", false),
		uf_sprintf(&site.arena,
			   "BlockName=nvlink.%016llx Nodes=n[1-2]\n"
			   "BlockName=nvlink-Rack.7 Nodes=n[3-4]\n"
			   "BlockSizes=2\n"
			   "1 host is in no NVLink domain, too few for a block, and left out: n9",
			   (unsigned long long)uf_text_digest("a Nodes=b #")));
	uf_arena_free(&site.arena);
}

TEST(block_sizes_follow_slurms_rules)
{
	const char *const wrong[] = {
		"0", ",", "4,4", "8,4", "4,12", "4,9", "65536", "1,65536", "x"
	};
	struct uf_block_sizes sizes = { 0 };
	struct uf_arena arena = { 0 };
	struct uf_error err;

	assert_int_equal(uf_block_sizes_parse(&arena, "18, 36,288", &sizes, &err), 0);
	assert_int_equal(sizes.n, 3);
	for (size_t i = 0; i < UF_COUNT(wrong); i++)
		assert_true(uf_block_sizes_parse(&arena, wrong[i], &(struct uf_block_sizes){ 0 },
						 &err) < 0);
	uf_arena_free(&arena);
}

/* All its ports lead to the switch 'peer'. */
static void add_switch(struct site *site, const char *id, int64_t tier, const char *peer, int up,
		       int down)
{
	struct uf_switch *device = UF_PUSH(&site->arena, &site->options.switches);

	require(device);
	*device =
		(struct uf_switch){ .meta.name = id, .status.switch_id = id, .verdict.tier = tier };
	for (int i = 0; i < up + down; i++)
		UF_APPEND(&site->arena, &device->status.ports,
			  { uf_sprintf(&site->arena, "%d", i), .state = i < up ? UF_UP : UF_DOWN,
			    .peer = { .port_id = uf_sprintf(&site->arena, "%d", i),
				      .id = peer,
				      .kind = UF_PEER_SWITCH } });
	device->status.fabric = "ib0";
}

TEST(a_cable_is_drawn_once_whichever_ends_list_it)
{
	struct site site = { 0 };

	add(&site, "n1", A " ib0 ib0", NULL);
	add_switch(&site, A, 1, "spine", 4, 0);
	assert_contains(run(&site, "dot", false), "\tn1 -- n0 [label=\"4\", penwidth=2];\n");
	add_switch(&site, "spine", 2, A, 3, 1);
	assert_contains(run(&site, "dot", false), "\tn1 -- n0 [label=\"3\", penwidth=2];\n"
						  "\tn1 -- n0 [label=\"1 down\\n" A " port 3\"");
	uf_arena_free(&site.arena);
}

TEST(order_makes_no_difference)
{
	struct site site = { 0 };
	struct uf_host_refs *hosts = &site.options.hosts;
	unsigned seed = 1;

	add_two_fabrics(&site);
	for (const struct uf_exporter *exporter = uf_exporters; exporter->name; exporter++) {
		const char *first = run(&site, exporter->name, false);

		for (int round = 0; round < 20; round++) {
			size_t i = rand_r(&seed) % hosts->n;
			const struct uf_host *host = hosts->items[i];

			hosts->items[i] = hosts->items[0];
			hosts->items[0] = host;
			assert_string_equal(run(&site, exporter->name, false), first);
		}
	}
	uf_arena_free(&site.arena);
}

static void attempt(void *format)
{
	struct site site = { .options.nvlink = true };

	add_two_fabrics(&site);
	add_switch(&site, "spine", 2, A, 3, 1);

	const char *whole = run(&site, format, false), *got = run(&site, format, true);

	if (!uf_same(got, "out of memory"))
		assert_string_equal(got, whole);
	uf_arena_free(&site.arena);
}

TEST(a_shortage_gives_all_or_an_error)
{
	for (const struct uf_exporter *exporter = uf_exporters; exporter->name; exporter++)
		shortage_try_each(attempt, (char *)exporter->name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_fabric_has_one_root),
		cmocka_unit_test(slurm_gets_short_names_where_they_are_clear),
		cmocka_unit_test(a_larger_block_is_always_a_domain),
		cmocka_unit_test(nvlink_domains_are_blocks_whatever_their_text),
		cmocka_unit_test(block_sizes_follow_slurms_rules),
		cmocka_unit_test(a_cable_is_drawn_once_whichever_ends_list_it),
		cmocka_unit_test(order_makes_no_difference),
		shortage_test(a_shortage_gives_all_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
