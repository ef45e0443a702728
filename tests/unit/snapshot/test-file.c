#include "tests/unit/snapshot/moment.h"

#include "common/base/text.h"
#include "common/snapshot/settings.h"
#include "contrib/cli/cluster/snapshot-file.h"

#define LISTS "\"fabrics\": [], \"switchEndpoints\": [], \"scaleoutLeafGroups\": []"
#define HOST(name) "{\"metadata\": {\"name\": \"" name "\"}}"

static struct uf_arena arena;
static struct uf_error err;
static struct uf_snapshot snapshot;

static int forget(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	return 0;
}

TEST(it_reads_back_the_same_and_no_part_of_it_is_taken_for_the_whole)
{
	struct site *site = site_new(1, 1);
	char *text = uf_snapshot_text(moment_of_cluster(site)), *again;

	require(text && !uf_snapshot_parse(&arena, "s", text, &snapshot, &err));
	again = uf_snapshot_text(&snapshot);
	assert_string_equal(again, text);
	assert_string_equal(snapshot.hosts.items->facts.compute.items->neighbor.hostname, "leaf-0");
	for (size_t length = strlen(text) - 2; length > 20; length -= MIN(length, 7)) {
		text[length] = '\0';
		assert_int_equal(uf_snapshot_parse(&arena, "s", text, &snapshot, &err), -EINVAL);
		assert_contains(err.text, "cut short");
	}
	free(text);
	free(again);
	site_free(site);
}

TEST(keys_may_be_in_any_order_and_unknown_ones_are_skipped)
{
	const char *text = "{\"later\": [1, {}], \"fabricNodes\": [" HOST("b") ", " HOST(
		"a") "],\r\n" LISTS ", \"new\": {\"a\": []}, \"formatVersion\": 1}";

	require(!uf_snapshot_parse(&arena, "s", text, &snapshot, &err));
	assert_int_equal(snapshot.hosts.n, 2);
	assert_string_equal(snapshot.hosts.items[0].meta.name, "a");
}

TEST(a_refusal_names_the_cause)
{
	static const struct uf_pair cases[] = {
		{ "{\"items\": []}", "s: this is no snapshot" },
		{ "{\"fabrics\": {}, \"formatVersion\": 2}",
		  "s: the snapshot has formatVersion 2, and this release reads up to 1" },
		{ "{\"formatVersion\": \"1\"}", "s: formatVersion is not a number" },
		{ "{\"formatVersion\": 1, " LISTS "}", "s: the snapshot has no fabricNodes" },
		{ "{\"formatVersion\": 1,\n\"fabrics\": {}}", "s:2: fabrics is not a list" },
		{ "{\"formatVersion\": 1,\n\n\"fabrics\": [{\"a\" 1}]\n}",
		  "s:3: this is not valid JSON" },
		{ "{\"formatVersion\": 1, " LISTS ", " LISTS "}", "s:1: fabrics is there twice" },
		{ "{\"formatVersion\": 1,}", "s:1: this is not valid JSON" },
		{ "{\"formatVersion\": 1, \"devices\": [{\"kind\": \"Switch\"}]}",
		  "s:1: this release knows no kind 'Switch'" },
		{ "{\"formatVersion\": 1, \"fabricMaintenances\": [{\"spec\": {\"until\": "
		  "\"2030-01-31\"}}]}",
		  "s:1: until is not a time" },
		{ "{\"formatVersion\": 1}\n{}", "s:2: more follows the snapshot" },
		{ "{\"formatVersion\": 1, \"fabricNodes\": [\n" HOST("a") ",\n" HOST("../b") "]}",
		  "s:3: fabricNodes: item 2 has no valid metadata.name" },
		{ "{\"formatVersion\": 1, " LISTS
		  ", \"fabricNodes\": [" HOST("a") "," HOST("a") "]}",
		  "s: fabricNodes has two items named a" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		assert_true(uf_snapshot_parse(&arena, "s", cases[i].key, &snapshot, &err) < 0);
		assert_contains(err.text, cases[i].value);
	}
}

TEST(settings_lose_their_secrets)
{
	static const struct uf_pair cases[] = {
		{ "outputs: {snmp: {community: s3cret}} # s3cret",
		  "outputs.snmp.community=(removed)" },
		{ "outputs.snmp.community: s3cret", "outputs.snmp.community=(removed)" },
		{ "url: https://hooks.example.com/T0/s3cret",
		  "url=https://hooks.example.com/(removed)" },
		{ "url: https://me:s3cret@example.com:8443", "url=https://example.com:8443" },
		{ "url: https://me:s3/cret@example.com", "url=https://(removed)" },
		{ "url: http://example.com?s3cret", "url=http://example.com/(removed)" },
		{ "outputs: {webhook: 'https://example.com/s3cret'}",
		  "outputs.webhook=https://example.com/(removed)" },
		{ "webhook: {bearerToken: s3cret}", "webhook.bearerToken=(removed)" },
		{ "webhook: {tokenFile: /etc/token}", "webhook.tokenFile=/etc/token" },
		{ "metrics: {secretName: api}", "metrics.secretName=api" },
		{ "clusters: [{name: a}]", "clusters[0].name=a" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		struct uf_pairs pairs = { 0 };

		require(!uf_settings_flatten(&arena, "c", cases[i].key, &pairs, &err) &&
			pairs.n == 1);
		assert_string_equal(
			uf_sprintf(&arena, "%s=%s", pairs.items->key, pairs.items->value),
			cases[i].value);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_reads_back_the_same_and_no_part_of_it_is_taken_for_the_whole),
		cmocka_unit_test(keys_may_be_in_any_order_and_unknown_ones_are_skipped),
		cmocka_unit_test(a_refusal_names_the_cause),
		cmocka_unit_test(settings_lose_their_secrets),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
