#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/report/chart.h"
#include "common/report/html.h"
#include "common/report/scrub.h"

#define X "(removed)"
#define PEM(end) "-----" end " EC PRIVATE KEY-----"

static struct uf_arena arena;
static char *written;
static size_t size;

static FILE *start(void)
{
	FILE *out = open_memstream(&written, &size);

	require(out);
	return out;
}

static const char *finish(FILE *out)
{
	require(!fclose(out));

	const char *text = uf_strdup(&arena, written);

	free(written);
	require(text);
	return text;
}

static int forget(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	return 0;
}

static const char *scrub(struct uf_secrets secrets, enum uf_scrubbing how, const char *text)
{
	FILE *out = start();

	require(uf_scrub(&secrets, how, text, out) >= 0);
	return finish(out);
}

static const char *scrub_text(const char *text)
{
	return scrub((struct uf_secrets){ 0 }, UF_SCRUB_TEXT, text);
}

TEST(only_the_format_is_markup)
{
	FILE *out = start();

	uf_html(out, "<i title=\"%s\">%s %zu %.1f%%</i>", "\" onclick='x' %s", "<b>&\x1b\xff",
		(size_t)7, 0.25 + 1 / 64.0);
	assert_string_equal(
		finish(out),
		"<i title=\"&#34; onclick=&#39;x&#39; %s\">&#60;b&#62;&#38; ? 7 0.3%</i>");
}

TEST(a_chart_has_a_gap_where_nothing_is_known)
{
	double values[] = { 0, -1, 5 };
	struct uf_samples samples = { .items = values, .n = UF_COUNT(values) };
	FILE *out = start();

	uf_chart(out, "Load", samples, samples, 10);

	const char *svg = finish(out);

	assert_contains(svg, "area\" d=\"M0.0 80.0V80.0H100.0V80M200.0 80.0V40.0H300.0V80\"");
	assert_contains(svg, "line\" d=\"M0.0 80.0V80.0H100.0M200.0 40.0V40.0H300.0\"");
}

TEST(what_looks_like_a_secret_goes)
{
	static const char *const cases[][2] = {
		{ "m_key 0x5\nsm_priority 5", "m_key " X "\nsm_priority 5" },
		{ "MAD SM_Key: 0x12 != SM_Key: 0x1", "MAD SM_Key: " X " != SM_Key: " X },
		{ "Got SM (a) with sm_key 0x12 that", "Got SM (a) with sm_key " X " that" },
		{ "TID 0x1, MKey 0xab, x", "TID 0x1, MKey " X ", x" },
		{ "\t\tm_key...........0x12\n", "\t\tm_key..........." X "\n" },
		{ "ibdiagnet --am_key 7 -r", "ibdiagnet --am_key " X " -r" },
		{ "defAuthPassphrase \"a b\"", "defAuthPassphrase \"" X "\"" },
		{ "defPrivPassphrase two words\nx", "defPrivPassphrase " X "\nx" },
		{ "login password=a!b c", "login password=" X " c" },
		{ "a password: letters\n", "a password: " X "\n" },
		{ "{\"token\": \"a b\", \"n\": 1}", "{\"token\": \"" X "\", \"n\": 1}" },
		{ "msg=\"{\\\"token\\\":\\\"a\\\"}\"", "msg=\"{\\\"token\\\":\\\"" X "\"}\"" },
		{ "AWS_SECRET_ACCESS_KEY=/a/b x", "AWS_SECRET_ACCESS_KEY=" X " x" },
		{ "to https://u:p@h/a?sig=1 failed", "to https://" X "@h/a?" X " failed" },
		{ "Authorization: Bearer abcd.1234 x", "Authorization: Bearer " X " x" },
		{ "Authorization: Basic YTpi", "Authorization: Basic " X },
		{ "as eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln, x", "as " X ", x" },
		{ "[AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==]", "[" X "]" },
		{ "a\n" PEM("BEGIN") "\nAA\n" PEM("END") "\nb",
		  "a\n" PEM("BEGIN") X PEM("END") "\nb" },
		{ PEM("BEGIN") "\nAA\nBB", PEM("BEGIN") X },
		{ "AA\nBB\n" PEM("END") "\nb", X "END EC PRIVATE KEY-----\nb" },
		{ "Desc,MKey,LID\r\n\"a,b\",0x7,3\r\nEND\r\nA,B\r\n1,2",
		  "Desc,MKey,LID\r\n\"a,b\"," X ",3\r\nEND\r\nA,B\r\n1,2" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_string_equal(scrub_text(cases[i][0]), cases[i][1]);
}

TEST(what_tells_of_one_stays)
{
	static const char *const cases[] = {
		"m_key_lease_period 60",
		"GROUP PKey:0x7fff, P_Key 0x8001, qkey=0x0b1b",
		"cannot read the token: Permission denied",
		"outputs.webhook.tokenFile: /etc/token",
		"nodeTopoZoneLabelKey: example.com/group",
		"unknown key \"restorDelay\" under health",
		"Found remote SM (a) with non-matching sm_key\n0x12",
		"https://10.0.0.1:6443/api/v1/nodes",
		"NodeGUID,PKey\n0x1,0x7fff",
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_string_equal(scrub_text(cases[i]), cases[i]);
}

TEST(a_known_secret_goes_in_any_place_and_spelling)
{
	struct uf_secrets secrets = { .arena = &arena };

	uf_secrets_add_conf(&secrets,
			    "# SM_Key value of the SM\nm_key 0x00c0ffee12345678 # new\r\n"
			    "#sa_key 0xabcdef01\nsm_key 0x0000000000000001\n"
			    "defCommunity \"noc 1\"\nevent_plugin_options --password=zq9x\n");
	uf_secrets_add_url(&secrets, "https://me:hunter2@h/hook/0123456789abcdef");
	uf_secrets_add(&secrets, "public");
	assert_string_equal(scrub(secrets, UF_SCRUB_TEXT,
				  "C0FFEE12345678 54324593501165176 78563412eeffc000 0xabcdef01 "
				  "noc 1 zq9x hunter2 x0123456789abcdefx"),
			    X " " X " " X " " X " " X " " X " " X " x" X "x");

	const char *harmless = "value 0x0000000000000001 public hunter22";

	assert_string_equal(scrub(secrets, UF_SCRUB_TEXT, harmless), harmless);
}

TEST(json_stays_json)
{
	struct uf_secrets secrets = { .arena = &arena };

	uf_secrets_add(&secrets, "leaf");
	uf_secrets_add(&secrets, "a\"long\\password");
	assert_string_equal(
		scrub(secrets, UF_SCRUB_JSON,
		      "{\"name\":\"leaf\",\"a\":\"a\\\"long\\\\password\",\"b\":\"token=a\\\\\","
		      "\"c\":\"password=\\\"x y\\\"\",\"d\":\"token: \",\"e\":\"" PEM(
			      "BEGIN") "A\"}"),
		"{\"name\":\"leaf\",\"a\":\"" X "\",\"b\":\"token=" X "\","
		"\"c\":\"password=\\\"" X "\\\"\",\"d\":\"token: \",\"e\":\"" PEM("BEGIN") X "\"}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_format_is_markup),
		cmocka_unit_test(a_chart_has_a_gap_where_nothing_is_known),
		cmocka_unit_test(what_looks_like_a_secret_goes),
		cmocka_unit_test(what_tells_of_one_stays),
		cmocka_unit_test(a_known_secret_goes_in_any_place_and_spelling),
		cmocka_unit_test(json_stays_json),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
