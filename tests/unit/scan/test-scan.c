#include "tests/unit/unit.h"

#include <ctype.h>
#include <stdio.h>

#include "common/scan/scan.h"

/* A switch with a two-port adapter, a router, and a cable back to itself. */
static const char plain[] =
	"#\n# Topology file: generated on Mon Mar  3 09:00:00 2025\n#\n\n"
	"vendid=0x2c9\ndevid=0xd2f4\nsysimgguid=0xaa00\nswitchguid=0xaa01(aa01)\n"
	"Switch\t149 \"S-000000000000aa01\"\t\t# \"leaf #1 \"east\"\" enhanced port 0 lid 7 lmc 0\n"
	"[149]\t\"R-000000000000cc01\"[1](cc01) \t\t# \"router\" lid 30 1xXDR\n"
	"[1]\t\"H-000000000000bb01\"[1](bb01) \t\t# \"gpu-1 mlx4_0\" lid 11 4xFDR10\n"
	"[2]\t\"H-000000000000bb01\"[2](bb02) \t\t# \"gpu-1 mlx4_0\" lid 12 12xFDR s=4 w=8 v=4\n"
	"[5]\t\"S-000000000000aa01\"[6]\t\t# \"leaf #1 \"east\"\" lid 7 4x???\n"
	"[6]\t\"S-000000000000aa01\"[5]\t\t# \"leaf #1 \"east\"\" lid 7 4x???\n\n"
	"vendid=0x2c9\ndevid=0x1003\ncaguid=0xbb01\n"
	"Ca\t2 \"H-000000000000bb01\"\t\t# \"gpu-1 mlx4_0\"\n"
	"[1](bb01) \t\"S-000000000000aa01\"[1]\t\t# lid 11 lmc 0 \"leaf #1 \"east\"\" lid 7 "
	"4xFDR10\n"
	"[2](bb02) \t\"S-000000000000aa01\"[2]\t\t# lid 12 lmc 0 \"leaf #1 \"east\"\" lid 7 "
	"12xFDR\n\n"
	"rtguid=0xcc01\n"
	"Rt\t1 \"R-000000000000cc01\"\t\t# \"router\"\n"
	"[1](cc01) \t\"S-000000000000aa01\"[149]\t\t# lid 30 lmc 0 \"leaf #1 \"east\"\" lid 7 "
	"1xXDR\n";

#define LEAF "'leaf #1 \"east\"'"
#define PORT_LINE(ours, rate, theirs, first, second) \
	ours " " rate " - " theirs " ( " first " - " second " )\n"

/* The same subnet. */
/* clang-format off */
static const char port_report[] =
	"DR path slid 0; dlid 0; 0,1 -> new Switch {000000000000aa01} portnum 0 lid 0-0 \"\"\n"
	PORT_LINE("CA    12  2 0xbb02", "12x FDR", "SW 7 2 0xaa01", "'gpu-1 mlx4_0'", LEAF)
	PORT_LINE("SW     7 149 0xaa01", "1x XDR", "RT 30 1 0xcc01", LEAF, "'router'")
	"SW     7  9 0xaa01 ?? ???                                    " LEAF "\n"
	PORT_LINE("SW     7  6 0xaa01", "4x ???", "SW 7 5 0xaa01", LEAF, LEAF)
	PORT_LINE("SW     7  5 0xaa01", "4x ???", "SW 7 6 0xaa01", LEAF, LEAF)
	PORT_LINE("SW     7  2 0xaa01", "12x FDR", "CA 12 2 0xbb02", LEAF, "'gpu-1 mlx4_0'")
	PORT_LINE("SW     7  1 0xaa01", "4x FDR10", "CA 11 1 0xbb01", LEAF, "'gpu-1 mlx4_0'")
	PORT_LINE("CA    11  1 0xbb01", "4x FDR10", "SW 7 1 0xaa01", "'gpu-1 mlx4_0'", LEAF)
	PORT_LINE("RT    30  1 0xcc01", "1x XDR", "SW 7 149 0xaa01", "'router'", LEAF);
/* clang-format on */

static const char expected[] = "switch aa01 leaf #1 \"east\"\n"
			       " 1 0 lid 0 4xFDR10 bb01/1\n"
			       " 2 0 lid 0 12xFDR bb01/2\n"
			       " 5 0 lid 0 4x? aa01/6\n"
			       " 6 0 lid 0 4x? aa01/5\n"
			       " 149 0 lid 0 1xXDR cc01/1\n"
			       "adapter bb01 gpu-1 mlx4_0\n"
			       " 1 bb01 lid 11 4xFDR10 aa01/1\n"
			       " 2 bb02 lid 12 12xFDR aa01/2\n"
			       "router cc01 router\n"
			       " 1 cc01 lid 30 1xXDR aa01/149\n";

static struct uf_error err;

/* Returns NULL after an error. */
static struct uf_subnet *parse(const char *text)
{
	char *copy = strdup(text);
	struct uf_subnet *subnet;

	require(copy);
	*err.text = '\0';

	int rc = uf_scan_parse("scan", copy, &subnet, &err);

	free(copy);
	assert_int_equal(rc < 0, !subnet);
	return subnet;
}

static struct uf_subnet *parse_well(const char *text)
{
	struct uf_subnet *subnet = parse(text);

	assert_string_equal(err.text, "");
	require(subnet);
	return subnet;
}

static void print_port(FILE *out, const struct uf_subnet *subnet, const struct uf_ib_port *port)
{
	const struct uf_ib_port *peer = &subnet->ports[port->peer];

	assert_ptr_equal(&subnet->ports[peer->peer], port);
	fprintf(out, " %u %jx lid %u %ux%s %jx/%u\n", port->number, (uintmax_t)port->guid,
		port->lid, port->lanes, uf_ib_speed_name(port->speed) ?: "?",
		(uintmax_t)subnet->nodes[peer->node].guid, peer->number);
}

/* Letter case aside. */
static void assert_reads_as(const char *text, const char *wanted)
{
	static const char *const kinds[] = { NULL, "adapter", "switch", "router" };
	struct uf_subnet *subnet = parse_well(text);
	char found[2048] = "";
	FILE *out = fmemopen(found, sizeof(found), "w");

	require(out);
	for (size_t n = 0; n < subnet->n_nodes; n++) {
		const struct uf_ib_node *node = &subnet->nodes[n];

		fprintf(out, "%s %jx %s\n", kinds[node->kind], (uintmax_t)node->guid,
			node->description);
		for (size_t p = node->first_port; p < node->first_port + node->n_ports; p++)
			if (subnet->ports[p].peer != UF_NO_PEER)
				print_port(out, subnet, &subnet->ports[p]);
	}
	fclose(out);
	if (strcasecmp(found, wanted))
		fail_msg("read as:\n%s", found);
	uf_subnet_free(subnet);
}

static void assert_refused(const char *text, const char *message)
{
	assert_null(parse(text));
	assert_contains(err.text, message);
}

/* The result lasts until the next call. */
static const char *replaced(const char *text, const char *old, const char *new)
{
	static char result[8192];
	FILE *out = fmemopen(result, sizeof(result), "w");

	require(out && strstr(text, old));
	for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
		fprintf(out, "%.*s%s", (int)(at - text), text, new);
	fputs(text, out);
	fclose(out);
	return result;
}

static const char *between(const char *before, const char *text, const char *after)
{
	static char result[8192];

	snprintf(result, sizeof(result), "%s%s%s", before, text, after);
	return result;
}

TEST(both_forms_give_the_same_subnet)
{
	assert_reads_as(plain, expected);
	assert_reads_as(port_report, expected);
}

TEST(attributes_belong_to_the_next_record_only)
{
	struct uf_subnet *subnet = parse_well(plain);

	assert_int_equal(subnet->nodes[0].system_guid, 0xaa00);
	assert_int_equal(subnet->nodes[0].device_id, 0xd2f4);
	assert_int_equal(subnet->nodes[0].lid, 7);
	assert_int_equal(subnet->nodes[1].system_guid, 0);
	assert_int_equal(subnet->nodes[1].lid, 11);
	assert_int_equal(subnet->nodes[2].device_id, 0);
	assert_string_equal(subnet->partial, "");
	uf_subnet_free(subnet);
}

TEST(chassis_blocks_are_read)
{
	assert_reads_as("Chassis 1 (guid 0xd0)\nHostname: io-1\n\n# Spine Nodes\n"
			"sysimgguid=0xd0\t\t# Chassis 1 (io-1)\n"
			"switchguid=0xd1(d1)\t# ISR9288 Spine 1 Chip 1\n"
			"Switch\t24 \"S-d1\"\t\t# \"spine\" base port 0 lid 1 lmc 0\n"
			"[1]\t\"S-d2\"[13][ext 1]\t\t# \"line\" lid 2 4xDDR\n"
			"# Line Nodes\n"
			"Switch\t24 \"S-d2\"\t\t# \"line\" base port 0 lid 2 lmc 0\n"
			"[13][ext 1]\t\"S-d1\"[1]\t\t# \"spine\" lid 1 4xDDR slot 13\n"
			"[14][ext 2]\t\"H-e0\"[1](e1) \t\t# \"io-1\" lid 3 4xSDR (scp)\n"
			"\nNon-Chassis Nodes\n"
			"Ca\t2 \"H-e0\"\t\t# \"io-1\" (scp)\n"
			"[1](e1) \t\"S-d2\"[14][ext 2]\t\t# lid 3 lmc 0 \"line\" lid 2 4xSDR\n",
			"switch d1 spine\n 1 0 lid 0 4xDDR d2/13\n"
			"switch d2 line\n 13 0 lid 0 4xDDR d1/1\n 14 0 lid 0 4xSDR e0/1\n"
			"adapter e0 io-1\n 1 e1 lid 3 4xSDR d2/14\n");
}

TEST(ibdiagnet_labels_are_not_guids)
{
	assert_reads_as("Switch 65 \"S-d1\" # \"leaf\" enhanced port 0 lid 1 lmc 0\n"
			"[1](1/1/1) \"H-e0\"[1](e0) # \"a\" lid 2 4xNDR\n"
			"[65](65) \"H-f0\"[1](f0) # \"b\" lid 3 4xNDR\n"
			"Ca 1 \"H-e0\" # \"a\"\n"
			"[1](B1D0F0/0/0/1)(e0) \"S-d1\"[1] # lid 2 lmc 0 \"leaf\" lid 1 4xNDR\n"
			"Ca 1 \"H-f0\" # \"b\"\n"
			"[1](1)(f0) \"S-d1\"[65] # lid 3 lmc 0 \"leaf\" lid 1 4xNDR\n",
			"switch d1 leaf\n 1 0 lid 0 4xNDR e0/1\n 65 0 lid 0 4xNDR f0/1\n"
			"adapter e0 a\n 1 e0 lid 2 4xNDR d1/1\n"
			"adapter f0 b\n 1 f0 lid 3 4xNDR d1/65\n");
}

TEST(adapters_may_be_cabled_back_to_back)
{
	assert_reads_as(
		"Ca 1 \"H-a0\" # \"a\"\n"
		"[1](a1) \t\"H-b0\"[1] (b1) \t\t# lid 1 lmc 0 \"b\" lid 2 2xHDR\n"
		"Ca 1 \"H-b0\" # \"b\"\n"
		"[1](b1) \t\"H-a0\"[1] (a1) \t\t# lid 2 lmc 0 \"a\" lid 1 2xHDR\n",
		"adapter a0 a\n 1 a1 lid 1 2xHDR b0/1\nadapter b0 b\n 1 b1 lid 2 2xHDR a0/1\n");
}

TEST(how_it_was_saved_makes_no_difference)
{
	const char *const scans[] = { plain, port_report };

	for (size_t i = 0; i < UF_COUNT(scans); i++) {
		char *upper = strdup(scans[i]);

		require(upper);
		for (char *c = upper; *c; c++)
			*c = (char)toupper(*c);
		assert_reads_as(upper, expected);
		free(upper);
		assert_reads_as(replaced(scans[i], "\n", "\r\n"), expected);
		assert_reads_as(replaced(scans[i], "\n", " \n\n  "), expected);
		assert_reads_as(between("\xef\xbb\xbf", scans[i], ""), expected);
		assert_reads_as(
			between("Switch 3 after the repair\nCA 2 was replaced\n[1] is a note\n"
				"[root@sm ~]# ibnetdiscover\n",
				scans[i], "[root@sm ~]# exit\n"),
			expected);
	}
	assert_reads_as(replaced(plain, "\t", " "), expected);
}

static void assert_partial(const char *messages, const char *why)
{
	struct uf_subnet *subnet = parse_well(between(messages, plain, ""));

	assert_string_equal(subnet->partial, why);
	uf_subnet_free(subnet);
}

TEST(failed_queries_make_a_scan_partial)
{
	assert_partial("src/query_smp.c:195; umad (DR path 0,1,7 Attr 0x11:0) bad status 110; "
		       "Connection timed out\n",
		       "1 query failed");
	assert_partial(
		"ibwarn: [71] mad_rpc: _do_madrpc failed; dport (Lid 9)\n"
		"DR path slid 0; dl../query_smp.c:202; mad (0,1 Attr 0x15:3) bad status 0x1c\n",
		"2 queries failed");
	assert_partial("src/query_smp.c:202; mad (DR path 0,1 Attr 0xff90:1) bad status 0xc\n", "");
	assert_partial("ibwarn: [71] sim_connect: attached as client 0 at node \"S-1\"\n", "");
}

TEST(no_cut_passes_as_a_smaller_fabric)
{
	const char *const scans[] = { plain, port_report };
	size_t accepted = 0;

	for (size_t i = 0; i < UF_COUNT(scans); i++) {
		for (size_t length = 0; length < strlen(scans[i]); length++) {
			char *cut = strndup(scans[i], length);
			struct uf_subnet *subnet = parse(cut);
			size_t ends = 0;

			for (size_t p = 0; subnet && p < subnet->n_ports; p++)
				ends += subnet->ports[p].peer != UF_NO_PEER;
			assert_true(ends == 0 || ends == 8);
			accepted += ends == 8;
			uf_subnet_free(subnet);
			free(cut);
		}
	}
	assert_true(accepted > 0);
	assert_refused("Switch 8 \"S-d1\"\n[1] \"S-d1\"[2]\n[2] \"S-d1\"[1]\n", "cut short");
	assert_refused(strstr(plain, "[149]"), "scan:1: a port comes before any Switch");
	assert_refused(strstr(plain, "caguid"), "scan:3: port 1 leads to 0x000000000000aa01, which "
						"has no record: the scan is cut short");
}

TEST(damage_is_placed_and_explained)
{
	static const struct {
		const char *text, *old, *new, *message;
	} cases[] = {
		{ plain, "[149]\t\"R", "[255]\t\"R", "scan:10: expected a port from [1] to [254]" },
		{ plain, "[1](cc01) \t\t", "(cc01)", "scan:10: expected the peer of port 149" },
		{ plain, "Ca\t2 \"H-", "Ca\t2 \"X-", "scan:19: expected the device's ID" },
		{ plain, "\"router\"\n", "\"rou\n", "scan:24: the description lacks its closing" },
		{ plain, "devid=0x1003", "devid=0x10z3", "scan:17: devid: expected up to 16 hex" },
		{ plain, "[5]\t\"S", "--More--\n[5]\t\"S", "scan:13: '--More--' is not a line of" },
		{ plain, "[6]\t\t", "[6] 7\t\t", "scan:13: expected '#' before '7" },
		{ plain, "[6]\t\t", "[5]\t\t", "scan:13: port 5 leads to itself" },
		{ plain, "[6]\t\t", "[7]\t\t", "scan:13: port 5 leads to port 7 of 0x" },
		{ plain, "aa01\"[2]", "aa01\"[1]",
		  "scan:12: port 2 leads to port 2 of "
		  "0x000000000000bb01, but on line 21 that port" },
		{ plain, "[2](bb02) \t\"S", "[1](bb02) \t\"S",
		  "scan:21: port 1 of 0x000000000000bb01 is listed again, after line 20" },
		{ plain, "Rt\t1 \"R-000000000000cc01", "Rt\t1 \"R-000000000000bb01",
		  "scan:24: GUID 0x000000000000bb01 is also that of the device on line 19" },
		{ plain, "(cc01)", "(bb02)",
		  "scan:25: GUID 0x000000000000bb02 is also that of the port on line 21" },
		{ plain, "rtguid", "# Topology file: again\nrtguid",
		  "scan:23: a second scan starts" },
		{ plain, "rtguid=0xcc01", "SW 7 9 0xaa01 4x SDR 'x'",
		  "scan:23: a second scan starts" },
		{ port_report, "12  2", "12  0", "scan:2: expected a port from 1 to 254" },
		{ port_report, "- RT 30 1", "- RT 30", "scan:3: expected the peer's kind" },
		{ port_report, "'router' )", "'rou", "scan:3: expected descriptions" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_refused(replaced(cases[i].text, cases[i].old, cases[i].new),
			       cases[i].message);
}

TEST(other_forms_are_refused_by_name)
{
	static const char *const cases[][2] = {
		{ "Ca\t : 0x00000000000000a0 ports 1 devid 0x101b vendid 0x2c9 \"a\"",
		  "ibnetdiscover -l" },
		{ "$ ibhosts\nCa\t: 0x00000000000000a0 ports 1 \"a mlx5_0\"", "ibhosts" },
		{ "Switch: 0xd1 leaf:\n 1 1[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==> 2 1[  ] \"a\" "
		  "( )",
		  "iblinkinfo" },
		{ "CA 'mlx5_0'\n\tCA type: MT4123", "ibstat" },
		{ "< vendid=0x2c9\n< Ca 1 \"H-a0\" # \"a\"", "--diff" },
		{ "{ CA Ports:01 SystemGUID:a0 }", ".lst" },
		{ "{\"items\": []}", "JSON, and a snapshot must have nothing before its {" },
		{ "[\n{}\n]", "JSON" },
		{ "", "scan: the file holds no device" },
		{ "# Topology file\nvendid=0x2c9\n", "scan: the file holds no device" },
		{ "ibnetdiscover: iberror: failed: discover failed", "only the errors of a scan" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_refused(cases[i][0], cases[i][1]);
}

TEST(a_long_name_is_cut)
{
	char line[UF_SCAN_LINE_LIMIT + 64];

	snprintf(line, sizeof(line), "Ca 1 \"H-a0\" # \"%0100d\"", 1);

	struct uf_subnet *subnet = parse_well(line);

	assert_int_equal(strlen(subnet->nodes[0].description), UF_DESCRIPTION_SIZE);
	uf_subnet_free(subnet);
	snprintf(line, sizeof(line), "Ca 1 \"H-a0\" # \"%0*d\"", UF_SCAN_LINE_LIMIT, 1);
	assert_refused(line, "scan:1: the line is longer than the limit of 4096 bytes");
}

TEST(the_number_of_devices_is_limited)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	require(out);
	for (int i = 1; i <= UF_SCAN_NODE_LIMIT; i++)
		fprintf(out, "Ca 1 \"H-%x\"\n", i);
	fflush(out);
	uf_subnet_free(parse_well(text));
	fputs("Ca 1 \"H-fffff\"\n", out);
	fclose(out);
	assert_refused(text, "scan:65537: the scan has more than the limit of 65536 devices");
	free(text);
}

TEST(the_number_of_lines_is_limited)
{
	char *text = calloc(UF_SCAN_LINE_COUNT_LIMIT + 2, 1);

	require(text);
	memset(text, '\n', UF_SCAN_LINE_COUNT_LIMIT);
	text[UF_SCAN_LINE_COUNT_LIMIT] = 'y';
	assert_refused(text, "scan:4194305: the file has more than the limit of 4194304 lines");
	free(text);
}

TEST(random_damage_gives_a_sound_subnet_or_an_error)
{
	static const char alphabet[] = "[]()\"'#-019afx \n";
	unsigned seed = 1;

	for (int round = 0; round < 5000; round++) {
		char *text = strdup(round % 2 ? plain : port_report);

		require(text);
		for (int i = 0; i < 3; i++)
			text[rand_r(&seed) % strlen(text)] =
				alphabet[rand_r(&seed) % strlen(alphabet)];

		struct uf_subnet *subnet = parse(text);

		for (size_t p = 0; subnet && p < subnet->n_ports; p++) {
			const struct uf_ib_port *port = &subnet->ports[p];

			assert_ptr_equal(
				uf_subnet_port(subnet, &subnet->nodes[port->node], port->number),
				port);
			assert_true(port->peer == UF_NO_PEER ||
				    subnet->ports[port->peer].peer == p);
		}
		uf_subnet_free(subnet);
		free(text);
	}
}

TEST(newer_rate_fields_override_older_ones)
{
	static const struct {
		struct uf_ib_rate_fields fields;
		int lanes, speed;
	} cases[] = {
		{ { .width = 1, .speed = 1 }, 1, UF_IB_SDR },
		{ { .width = 8, .speed = 4 }, 12, UF_IB_QDR },
		{ { .width = 2, .speed = 4, .fdr10 = true }, 4, UF_IB_FDR10 },
		{ { .width = 16, .speed = 4, .speed_ext = 4 }, 2, UF_IB_HDR },
		{ { .width = 2, .speed = 4, .speed_ext = 8, .speed_ext2 = 1 }, 4, UF_IB_XDR },
		{ { .width = 200, .speed = 4, .speed_ext = 16 }, 0, UF_IB_SPEED_UNKNOWN },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		struct uf_ib_port port;

		uf_ib_port_set_rate(&port, cases[i].fields);
		assert_int_equal(port.lanes, cases[i].lanes);
		assert_int_equal(port.speed, cases[i].speed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_forms_give_the_same_subnet),
		cmocka_unit_test(attributes_belong_to_the_next_record_only),
		cmocka_unit_test(chassis_blocks_are_read),
		cmocka_unit_test(ibdiagnet_labels_are_not_guids),
		cmocka_unit_test(adapters_may_be_cabled_back_to_back),
		cmocka_unit_test(how_it_was_saved_makes_no_difference),
		cmocka_unit_test(failed_queries_make_a_scan_partial),
		cmocka_unit_test(no_cut_passes_as_a_smaller_fabric),
		cmocka_unit_test(damage_is_placed_and_explained),
		cmocka_unit_test(other_forms_are_refused_by_name),
		cmocka_unit_test(a_long_name_is_cut),
		cmocka_unit_test(the_number_of_devices_is_limited),
		cmocka_unit_test(the_number_of_lines_is_limited),
		cmocka_unit_test(random_damage_gives_a_sound_subnet_or_an_error),
		cmocka_unit_test(newer_rate_fields_override_older_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
