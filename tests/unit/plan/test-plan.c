#include "tests/unit/snapshot/moment.h"

#include "common/base/text.h"
#include "common/plan/plan.h"

#define HEADER "DEVICE-A,PORT-A,DEVICE-B,PORT-B\n"
#define UPLINKS "leaf-0,40,spine,1\nleaf-1,40,spine,2\n"
#define HOSTS                                                                                  \
	"leaf-0,1,gpu-1,mlx5_0\nleaf-0,2,gpu-2,mlx5_0\nleaf-1,1,gpu-1,mlx5_1\nleaf-1,2,gpu-2," \
	"mlx5_1\n"
#define PLAN HEADER HOSTS UPLINKS

static struct site *site;
static struct uf_error err;

static int start(void **state UF_UNUSED)
{
	site = site_new(2, 2);
	return 0;
}

static int stop(void **state UF_UNUSED)
{
	site_free(site);
	return 0;
}

/* Give either 'csv' or 'earlier'. */
static struct uf_flaws compare(const struct uf_snapshot *now, const char *csv,
			       const struct uf_snapshot *earlier)
{
	struct uf_cabling cabling = uf_snapshot_cabling(&site->arena, now);
	struct uf_plan_site real = { now->hosts, &cabling, now->origin == UF_FROM_SCANS };
	struct uf_flaws flaws = { 0 };
	struct uf_plan plan = { 0 };

	if (csv && uf_plan_parse(&site->arena, "plan", csv, &plan, &err) < 0)
		fail_msg("%s", err.text);
	if (csv)
		uf_plan_compare(&site->arena, plan, &real, &flaws);
	else
		uf_plan_compare_earlier(&site->arena, earlier, &real, &flaws);
	uf_cabling_clear(&cabling);
	return flaws;
}

static void assert_flaws(struct uf_flaws flaws, const char *wanted)
{
	const char *text = "";

	UF_EACH (flaw, flaws)
		text = uf_sprintf(&site->arena, "%s%s %s: %s%s%s\n", text,
				  uf_after(flaw->check, "plan-"), flaw->subject, flaw->message,
				  flaw->remedy ? ". " : "", uf_or(flaw->remedy, ""));
	assert_string_equal(text, wanted);
}

static void assert_plan(const char *csv, const char *wanted)
{
	assert_flaws(compare(moment_of_scan(site), csv, NULL), wanted);
}

TEST(spreadsheets_spell_one_cable_in_many_ways)
{
	static const char *const texts[] = {
		HEADER "leaf,1,gpu,nic",
		"device a;port a;device b;port b\r\nleaf;1;gpu;nic\r\n",
		"Source Device\tSource Port\tDestination Device\tDestination "
		"Port\rleaf\t1\tgpu\tnic\r",
		"sep=;\n\"Hall 3, row 2\";;;\n;;;\nA-End Device;A-End Port;Z-End Device;Z-End "
		"Port\n\n"
		"Rack 1\n leaf ; 1 ;\"gpu\";nic\n;;;\nTotal;1\n",
		"port_b,Cable ID,device_b,Notes,port_a,device_a\nnic,7,gpu,\"a,\nb\",1,leaf\n",
		"#,Switch,Port,Host,Port,Notes\n1,leaf,1,gpu,nic,19\" rack\n2,leaf,2,-,n/a\n",
		"switch_port,switch,NIC,host\n1,leaf,nic,gpu\n",
		"Switch,Host,Port,HCA\nleaf,gpu,1,nic\n",
		"Source,,,Destination\nRack,Name,Port,Rack,Name,Port\nr1,leaf,1,r2,gpu,nic\n",
		"Name,From,From port,To,To port\nc1,leaf,1,gpu,nic\n",
		"Node 1,Port 1,Node 2,Port 2\nPort 2,Node 2,Port 1,Node 1\nnic,gpu,1,leaf\n",
	};

	for (size_t i = 0; i < UF_COUNT(texts); i++) {
		struct uf_plan plan = { 0 };

		if (uf_plan_parse(&site->arena, "plan", texts[i], &plan, &err) < 0)
			fail_msg("%zu: %s", i, err.text);

		const struct uf_end *ends = plan.items->ends;

		assert_int_equal(plan.n, 1);
		assert_string_equal(uf_sprintf(&site->arena, "%zu %s %s %s %s", i, ends[0].device,
					       ends[0].port, ends[1].device, ends[1].port),
				    uf_sprintf(&site->arena, "%zu leaf 1 gpu nic", i));
	}
}

TEST(what_is_ambiguous_is_refused_with_line_and_cause)
{
	static const struct uf_pair cases[] = {
		{ "", "plan: no header names the columns" },
		{ HOSTS, "plan: no header names the columns" },
		{ "Title\n" HEADER "\n", "plan:2: no row below the header has two devices" },
		{ "Switch,Host,Port,Port\n",
		  "plan:1: columns 3 (Port) and 4 (Port) could both be" },
		{ "Leaf,Port,Host,Port,Switch,Port\n", "plan:1: columns 3 (Host) and 5 (Switch)" },
		{ "Port,Switch,Port,Host\n", "plan:1: column 1 (Port) does not say whose port" },
		{ "Switch;Port;Cable\n", "plan:1: the header has a column for only one end's" },
		{ "Switch,Host\n", "plan:1: the header has no port" },
		{ HEADER "leaf,1,\"gpu\n1\",nic\r\n\r\n,2,gpu,nic\n",
		  "plan:5: port 2 has no device in column 1" },
		{ HEADER "a,1,b,1,\"note\nc,1,d,1\n", "plan:2: a quote is never closed" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		struct uf_plan plan = { 0 };

		assert_int_equal(uf_plan_parse(&site->arena, "plan", cases[i].key, &plan, &err),
				 -EINVAL);
		assert_contains(err.text, cases[i].value);
	}
}

TEST(devices_and_ports_answer_to_their_other_names)
{
	site_describe(site, SPINE, "MF0;spine:MQM8700/U1");
	site_add(site, UF_IB_ADAPTER, 0x900, "login mlx5_0");
	site_plug(site, 0x900, 1, LEAF_GUID(0), 9);
	site_add(site, UF_IB_ADAPTER, 0x910, "Mellanox Technologies Aggregation Node");
	site_plug(site, 0x910, 1, SPINE, 9);
	assert_plan(HEADER "GPU_1.example.com,MLX5_0,LEAF-0,01\n"
			   "0X200,Port 2,0x10200,\n"
			   "ib-0000000000000210,1.0,gpu-1,\n"
			   "leaf-1,,gpu-2,0x0000000000010211\n"
			   "leaf-0,P9,login,1\n"
			   "MF0;spine:MQM8700/U1,1,leaf-0,40\nleaf-0,40,spine,1\n"
			   "leaf-1,,spine,\n",
		    "");
}

TEST(swapped_cables_are_named_once_each)
{
	site_swap(site, LEAF_GUID(0), 1, LEAF_GUID(1), 2);
	assert_plan(PLAN "gpu-1,mlx5_0,leaf-0,1\n",
		    "misplaced leaf-1/2: the cable from gpu-1/mlx5_0 is misplaced: it leads to "
		    "leaf-1/2, "
		    "and line 2 has leaf-0/1. Swap the cables at leaf-0/1 and leaf-1/2.\n"
		    "misplaced leaf-0/1: the cable from gpu-2/mlx5_1 is misplaced: it leads to "
		    "leaf-0/1, "
		    "and line 5 has leaf-1/2. Swap the cables at leaf-0/1 and leaf-1/2.\n");
}

TEST(missing_extra_and_moved_cables)
{
	struct uf_snapshot *earlier = moment_of_scan(site), *now;

	site_pull(site, LEAF_GUID(0), 2);
	site_plug(site, LEAF_GUID(0), 39, SPINE, 9);
	site_pull(site, SPINE, 2);
	site_plug(site, LEAF_GUID(1), 40, SPINE, 3);
	now = moment_of_cluster(site);
	assert_flaws(
		compare(now, PLAN "leaf-1,3,gpu-3,mlx5_1\n", NULL),
		"missing leaf-0/2: the cable to gpu-2/mlx5_0, of line 3, is missing: its link is "
		"down\n"
		"misplaced spine/3: the cable from leaf-1/40 is misplaced: it leads to spine/3, "
		"and "
		"line 7 has spine/2. Move the cable from spine/3 to spine/2.\n"
		"missing leaf-1/3: the cable to gpu-3/mlx5_1, of line 8, is missing: no cable of "
		"gpu-3 is known\n"
		"extra leaf-0/39: the cable to spine/9 is extra\n");

	site_describe(site, SPINE, "renamed");
	assert_flaws(compare(moment_of_scan(site), NULL, earlier),
		     "missing leaf-0/2: the cable to gpu-2/mlx5_0 is missing\n"
		     "misplaced renamed/3: the cable from leaf-1/40 is misplaced: the snapshot has "
		     "it at "
		     "spine/2. Move it to spine/2.\n"
		     "extra leaf-0/39: the cable to renamed/9 is extra\n");
}

TEST(an_id_does_not_hide_an_edited_name)
{
	struct uf_flaws flaws = compare(moment_of_scan(site),
					"DEVICE-A,PORT-A,DEVICE-B,PORT-B,ID-B\n"
					"leaf-0,1,gpu-9,mlx5_0,0x0000000000010100\n",
					NULL);

	assert_string_equal(flaws.items[0].check, UF_CHECK_PLAN_MISPLACED);
	assert_string_equal(flaws.items[0].subject, "leaf-0/1");
	assert_contains(flaws.items[0].remedy, "renamed");
}

TEST(rows_that_cannot_be_followed_say_why)
{
	assert_plan(PLAN "leaf-0,1,gpu-3,mlx5_0\nspine,1/1/2,leaf-1,3\n",
		    "conflict leaf-1/3: line 9: '1/1/2' is no port of spine: give its number, as "
		    "ibnetdiscover prints it\n"
		    "conflict leaf-0/1: lines 2 and 8 both have a cable at leaf-0/1\n");
	site_describe(site, LEAF_GUID(0), "Quantum Mellanox Technologies");
	site_describe(site, LEAF_GUID(1), "Quantum Mellanox Technologies");
	assert_contains(compare(moment_of_scan(site),
				HEADER "Quantum Mellanox Technologies,1,gpu-1,mlx5_0\n", NULL)
				.items->message,
			"line 2: several devices are called Quantum");
}

TEST(what_cannot_be_seen_is_not_missing)
{
	struct uf_snapshot *now = moment_of_scan(site);

	assert_flaws(compare(now,
			     "FABRIC,STATE," HEADER "other,,a,1,b,1\nmine,Down,leaf-0,7,gpu-7,\n"
			     "mine,,leaf-0,,spine,\n" HEADER HOSTS "leaf-1,,spine,\n",
			     NULL),
		     "scope other: the plan has this fabric, but no scan shows it\n");
	moment_add_roce(site, now, "roce-1", "0xa", "LEAF", "Ethernet0");
	assert_flaws(
		compare(now, HEADER "leaf,ethernet0,roce-1,mlx5_0\nleaf,E9,top,E1\n", NULL),
		"scope ib0: the plan names no switch of this fabric\n"
		"scope ethernet: 1 planned cable ends at no known host, and at no switch that is "
		"followed over gNMI\n");
}

TEST(every_swap_is_found_at_its_two_ports)
{
	static const struct site_end ports[] = {
		{ LEAF_GUID(0), 1 },
		{ LEAF_GUID(0), 2 },
		{ LEAF_GUID(1), 1 },
		{ LEAF_GUID(1), 2 },
	};
	const struct uf_snapshot *earlier = moment_of_scan(site);

	for (size_t i = 0; i < UF_COUNT(ports); i++)
		for (size_t j = 0; j < i; j++) {
			site_swap(site, ports[i].node, ports[i].port, ports[j].node, ports[j].port);
			for (int by_csv = 0; by_csv < 2; by_csv++) {
				struct uf_flaws flaws = compare(moment_of_scan(site),
								by_csv ? PLAN : NULL, earlier);

				assert_int_equal(flaws.n, 2);
				for (size_t k = 0; k < 2; k++) {
					struct site_end port = ports[k ? j : i];

					assert_string_equal(flaws.items[k].at.id,
							    uf_guid_text(port.node).text);
					assert_int_equal(*flaws.items[k].at.port, '0' + port.port);
				}
			}
			site_swap(site, ports[i].node, ports[i].port, ports[j].node, ports[j].port);
		}
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(spreadsheets_spell_one_cable_in_many_ways),
		CASE(what_is_ambiguous_is_refused_with_line_and_cause),
		CASE(devices_and_ports_answer_to_their_other_names),
		CASE(swapped_cables_are_named_once_each),
		CASE(missing_extra_and_moved_cables),
		CASE(an_id_does_not_hide_an_edited_name),
		CASE(rows_that_cannot_be_followed_say_why),
		CASE(what_cannot_be_seen_is_not_missing),
		CASE(every_swap_is_found_at_its_two_ports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
