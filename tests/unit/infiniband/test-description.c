#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/infiniband/description.h"

static void assert_text(const char *input, const char *found, const char *expected)
{
	if (!uf_same(found, expected))
		fail_msg("\"%s\" gives \"%s\", not \"%s\"", input, uf_or(found, ""),
			 uf_or(expected, ""));
}

struct row {
	const char *text;
	enum uf_description_kind kind;
	const char *host, *device;
};

static void assert_rows(const struct row *rows, size_t n, const regex_t *pattern)
{
	struct uf_arena arena = { 0 };

	for (const struct row *row = rows; row < rows + n; row++) {
		struct uf_description found =
			uf_description_read(&arena, uf_text_clean(&arena, row->text), pattern);

		assert_text(row->text, found.host, row->host);
		assert_text(row->text, found.device, row->device);
		assert_int_equal(found.kind, row->kind);
	}
	uf_arena_free(&arena);
}

TEST(adapters)
{
	static const struct row rows[] = {
		{ "gpu-07 mlx5_9", UF_DESCRIBES_HOST, "gpu-07", "mlx5_9" },
		{ "gpu-07 mlx4_0", UF_DESCRIBES_HOST, "gpu-07", "mlx4_0" },
		{ "gpu-07 qib0", UF_DESCRIBES_HOST, "gpu-07", "qib0" },
		{ "gpu-07 ibp213s0f0", UF_DESCRIBES_HOST, "gpu-07", "ibp213s0f0" },
		{ "gpu-07 HCA-2", UF_DESCRIBES_HOST, "gpu-07", "HCA-2" },
		{ "gpu-07 mlx5_1 ", UF_DESCRIBES_HOST, "gpu-07", "mlx5_1" },
		{ "GPU0107 ibp11s0f0", UF_DESCRIBES_HOST, "gpu0107", "ibp11s0f0" },
		{ "r05-p1-gpu-01-c18 HCA-6", UF_DESCRIBES_HOST, "r05-p1-gpu-01-c18", "HCA-6" },
		{ "compute-00-01 HCA-1", UF_DESCRIBES_HOST, "compute-00-01", "HCA-1" },
		{ "h4-1-gpu HCA-1", UF_DESCRIBES_HOST, "h4-1-gpu", "HCA-1" },
		{ "gpu_07.Example.com\trail3", UF_DESCRIBES_HOST, "gpu-07.example.com", "rail3" },
		{ "gpu-07 (rack 3) mlx5_2", UF_DESCRIBES_HOST, "gpu-07", "mlx5_2" },
		{ "gpu-07 in rack 3", UF_DESCRIBES_HOST, "gpu-07", NULL },
		{ "gpu-07 \"$(x)\"", UF_DESCRIBES_HOST, "gpu-07", NULL },
		{ "gpu-07", UF_DESCRIBES_HOST, "gpu-07", NULL },
		{ "ibs1 mlx5_0", UF_DESCRIBES_HOST, "ibs1", "mlx5_0" },
		{ "localhost-2 mlx5_0", UF_DESCRIBES_HOST, "localhost-2", "mlx5_0" },
		{ "ubuntu2 mlx5_0", UF_DESCRIBES_HOST, "ubuntu2", "mlx5_0" },
		{ "ubuntu mlx5_0", UF_DESCRIBES_INSTALLER, "ubuntu", "mlx5_0" },
		{ "localhost HCA-1", UF_DESCRIBES_LOCALHOST, NULL, "HCA-1" },
		{ "Localhost.localdomain mlx5_0", UF_DESCRIBES_LOCALHOST, NULL, "mlx5_0" },
		{ "MT4129 ConnectX7   Mellanox Technologies", UF_DESCRIBES_FACTORY, NULL, NULL },
		{ "MT4123 ConnectX6   Mellanox Technologies", UF_DESCRIBES_FACTORY, NULL, NULL },
		{ "MT25408 ConnectX Mellanox Technologies", UF_DESCRIBES_FACTORY, NULL, NULL },
		{ "MT23108 InfiniHost Mellanox Technologies", UF_DESCRIBES_FACTORY, NULL, NULL },
		{ "MT41692 BlueField3 Mellanox Technologies", UF_DESCRIBES_FACTORY, NULL, NULL },
		{ "QLogic Infiniband HCA", UF_DESCRIBES_FACTORY, NULL, NULL },
		{ " mlx5_0", UF_DESCRIBES_NOTHING, NULL, "mlx5_0" },
		{ "(none) mlx5_0", UF_DESCRIBES_NOTHING, NULL, "mlx5_0" },
		{ "\xff\033[2J", UF_DESCRIBES_NOTHING, NULL, NULL },
		{ "", UF_DESCRIBES_NOTHING, NULL, NULL },
	};

	assert_rows(rows, UF_COUNT(rows), NULL);
}

TEST(pattern_comes_before_the_first_word)
{
	static const struct row rows[] = {
		{ "rack3 host=gpu-07 mlx5_1", UF_DESCRIBES_HOST, "gpu-07", "mlx5_1" },
		{ "mlx5_1 host=GPU-07", UF_DESCRIBES_HOST, "gpu-07", "mlx5_1" },
		{ "gpu-08 mlx5_1", UF_DESCRIBES_HOST, "gpu-08", "mlx5_1" },
		{ "rack3 host=localhost", UF_DESCRIBES_LOCALHOST, NULL, NULL },
	};
	regex_t pattern;

	assert_int_equal(regcomp(&pattern, "host=([^ ]+)", REG_EXTENDED), 0);
	assert_rows(rows, UF_COUNT(rows), &pattern);
	regfree(&pattern);
}

TEST(aggregation_nodes)
{
	assert_true(uf_is_aggregation_node("Mellanox Technologies Aggregation Node", 0));
	assert_true(uf_is_aggregation_node("renamed", 0xcf09));
	assert_false(uf_is_aggregation_node("gpu-07 mlx5_0", 0x1021));
	assert_false(uf_is_aggregation_node(NULL, 0));
}

TEST(switches)
{
	static const char *const rows[][2] = {
		{ "MF0;leaf-01:MQM8700/U1", "leaf-01" },
		{ "MF0;leaf-01:MQM9701/U1", "leaf-01" },
		{ "MF0;leaf-01:SX6036/U1", "leaf-01" },
		{ "MF0;leaf-01:IS5030/U1", "leaf-01" },
		{ "MF0;core-a:MCS8500/L20/U2", "core-a/L20/U2" },
		{ "MF0;core-a:IS5600/S18/U1", "core-a/S18/U1" },
		{ "MF0;leaf-01:Q3400_RA/U1", "leaf-01/U1" },
		{ "MF0;leaf-01:Q3400_RA/U2", "leaf-01/U2" },
		{ "MF0;leaf-01", "leaf-01" },
		{ "MF0;:MQM8700/U1", NULL },
		{ "QLogic 12800-180 GUID=0x00066a00e8000001 L112",
		  "QLogic 12800-180 GUID=0x00066a00e8000001 L112" },
		{ "Quantum-2 Mellanox Technologies", NULL },
		{ "SwitchIB Mellanox Technologies", NULL },
		{ "Infiniscale-IV Mellanox Technologies", NULL },
		{ "MT47396 Infiniscale-III Mellanox Technologies", NULL },
		{ "MT43132 Mellanox Technologies", NULL },
		{ "ISR9024 Voltaire", NULL },
		{ "SW-6IB4 Voltaire", NULL },
		{ "Voltaire 4036 - 36 QDR ports switch", NULL },
		{ "Sun DCS 36 QDR switch localhost", NULL },
		{ "Voltaire 4036 # edge-03", "Voltaire 4036 # edge-03" },
		{ "ibedge01", "ibedge01" },
		{ "TS-i12k00066a00e3000001", "TS-i12k00066a00e3000001" },
		{ " spine-02 ", "spine-02" },
		{ "", NULL },
	};
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < UF_COUNT(rows); i++)
		assert_text(rows[i][0],
			    uf_description_switch_name(&arena, uf_text_clean(&arena, rows[i][0])),
			    rows[i][1]);
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(adapters),
		cmocka_unit_test(pattern_comes_before_the_first_word),
		cmocka_unit_test(aggregation_nodes),
		cmocka_unit_test(switches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
