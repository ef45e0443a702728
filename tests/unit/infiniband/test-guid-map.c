#include "tests/unit/infiniband/site.h"

#include <stdio.h>

#include "common/base/log.h"
#include "common/base/text.h"

#define GUID UINT64_C(0x0002c90300a1b2c3)

static void assert_names(enum uf_guid_map_format format, const char *text, const char *name,
			 const char *device)
{
	struct uf_guid_map *map;
	struct uf_error err;

	if (load_map(text, format, &map, &err) < 0)
		fail_msg("%s: %s", text, err.text);

	const struct uf_guid_name *found = uf_guid_map_find(map, GUID);

	if (!uf_same(found ? found->name : NULL, name) ||
	    !uf_same(found ? found->device : NULL, device))
		fail_msg("misread: %s", text);
	assert_null(uf_guid_map_find(map, GUID + 9));
	uf_guid_map_free(map);
}

static void assert_refused(enum uf_guid_map_format format, const char *text, const char *message)
{
	struct uf_guid_map *map;
	struct uf_error err;

	assert_int_equal(load_map(text, format, &map, &err), -EINVAL);
	assert_null(map);
	assert_contains(err.text, "map-");
	assert_contains(err.text, message);
}

TEST(node_name_maps_however_they_are_saved)
{
	static const char *const texts[] = {
		"0x0002c90300a1b2c3 \"leaf 1, row/2\"\n",
		"\xef\xbb\xbf# Leaves\r\n\r\n  0X0002C90300A1B2C3\t\"leaf 1, row/2\"  # top\r\n",
		"0x2c90300a1b2c3 leaf 1, row/2  ",
		"GUID,Name\r0002c90300a1b2c3,\"leaf 1, row/2\",\r,,\r",
		"\"0002:c903:00a1:b2c3\";'leaf 1, row/2'\n",
		"0x0002c90300a1b2c3\"leaf 1, row/2\"\n",
		"783964686103235 \"leaf 1, row/2\"\n",
	};

	for (size_t i = 0; i < UF_COUNT(texts); i++)
		assert_names(UF_NODE_NAME_MAP, texts[i], "leaf 1, row/2", NULL);
}

TEST(node_name_maps_mean_what_they_mean_to_opensm)
{
	assert_names(UF_NODE_NAME_MAP, "0x2c90300a1b2c3 \"first\"\n0x2c90300a1b2c3 \"second\"",
		     "first", NULL);
	assert_names(UF_NODE_NAME_MAP, "0x2c90300a1b2c3 \"edge #3\"\n", "edge", NULL);
	assert_names(UF_NODE_NAME_MAP, "0x2c90300a1b2c3\n0x1 \"other\"\n", NULL, NULL);
	assert_names(UF_NODE_NAME_MAP, "# Nothing yet.\n", NULL, NULL);
}

TEST(host_maps_however_they_are_saved)
{
	static const char *const texts[] = {
		"0x0002c90300a1b2c3 gpu-07 mlx5_1\n",
		"Hosts\n\nguid;host;device\r\n0002c90300a1b2c3;GPU-07;mlx5_1;\r\n",
		"\"0x0002c90300a1b2c3\", \"gpu-07\", \"mlx5_1\"\n",
		"0x2c90300a1b2c3\tgpu-07\tmlx5_1 # new\n0x2c90300a1b2c3 gpu-07 mlx5_1",
	};

	for (size_t i = 0; i < UF_COUNT(texts); i++)
		assert_names(UF_HOST_MAP, texts[i], "gpu-07", "mlx5_1");
	assert_names(UF_HOST_MAP, "0x2c90300a1b2c3 gpu-07", "gpu-07", NULL);
}

TEST(errors_name_the_line_and_the_cause)
{
	char long_line[2000];

	assert_refused(UF_NODE_NAME_MAP, "\nsome: yaml\n", ":2: expected lines of 0xGUID");
	assert_refused(UF_HOST_MAP, "gpu-07 0x2c90300a1b2c3\n", "first, not \"gpu-07\"");
	assert_refused(UF_HOST_MAP, "0x1\n", ":1: expected a host name");
	assert_refused(UF_HOST_MAP, "0x1 gpu/7\n", "\"gpu/7\" cannot be the name of a host");
	assert_refused(UF_HOST_MAP, "0x1,,mlx5_0\n", "\"mlx5_0\" cannot be");
	assert_refused(UF_HOST_MAP, "0x1 localhost\n", "\"localhost\" cannot be");
	assert_refused(UF_HOST_MAP, "0x1 gpu-07 mlx5_0 1\n", "but \"1\" follows");
	assert_refused(UF_HOST_MAP, "0x1 a\n0x2 b\n0x1 c\n", ":3: line 1 gives 0x0000000000000001");
	snprintf(long_line, sizeof(long_line), "0x1 %01500d", 0);
	assert_refused(UF_HOST_MAP, long_line, ":1: the line is longer");
}

static void keep_message(void *stream, enum uf_log_level level UF_UNUSED, const char *message)
{
	fprintf(stream, "%s\n", message);
}

static void assert_skipped(const char *bad, int times, const char *message)
{
	char text[8192] = "0x1 \"a\"\n\n", *end = text + strlen(text), log[4096] = "";
	FILE *stream = fmemopen(log, sizeof(log), "w");

	while (times--)
		end += sprintf(end, "%s\n", bad);
	sprintf(end, "0x2c90300a1b2c3 \"b\"\n");
	uf_log_setup(keep_message, stream, UF_LOG_WARNING);
	assert_names(UF_NODE_NAME_MAP, text, "b", NULL);
	uf_log_setup(NULL, NULL, UF_LOG_WARNING);
	fclose(stream);
	assert_contains(log, message);
}

TEST(a_bad_line_of_a_node_name_map_is_logged_and_the_rest_is_used)
{
	char text[2000] = "";

	for (size_t i = 0; i < 11; i++)
		sprintf(text + strlen(text), "vendid=0x2c9\n");
	assert_refused(UF_NODE_NAME_MAP, text, ":1: expected a GUID");
	assert_skipped("0x2g \"b\"", 1, ":3: expected a GUID");
	assert_skipped("0x00002c90300a1b2c3 \"a\"", 2, ":4: expected a GUID");
	assert_skipped("leaf", 500, "500 bad lines in all");
	snprintf(text, sizeof(text), "0x2 %01500d", 0);
	assert_skipped(text, 1, ":3: the line is longer");
}

TEST(the_example_of_the_manual)
{
	struct uf_guid_map *map;
	struct uf_error err;
	char path[4096];

	if (!getenv("UNIFABRIC_CORPUS"))
		skip();
	snprintf(path, sizeof(path), "%s/node-name-map/manual-example.map",
		 getenv("UNIFABRIC_CORPUS"));
	assert_int_equal(uf_guid_map_load(path, UF_NODE_NAME_MAP, &map, &err), 0);
	assert_contains(uf_guid_map_find(map, 0x0008f104004119d0)->name, "SW4  (Rack  3)");
	uf_guid_map_free(map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(node_name_maps_however_they_are_saved),
		cmocka_unit_test(node_name_maps_mean_what_they_mean_to_opensm),
		cmocka_unit_test(host_maps_however_they_are_saved),
		cmocka_unit_test(errors_name_the_line_and_the_cause),
		cmocka_unit_test(a_bad_line_of_a_node_name_map_is_logged_and_the_rest_is_used),
		cmocka_unit_test(the_example_of_the_manual),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
