/* The parts of the web view's server that do no I/O. */
#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/text.h"
#include "contrib/cli/ui/gate.h"
#include "contrib/cli/ui/shelf.h"
#include "contrib/cli/ui/wishes.h"

#define TOKEN "0123456789abcdef0123456789abcdef"

static char said[8192];

static const char *text_of(struct uf_sheet *sheet)
{
	struct uf_buffer text = uf_sheet_finish(sheet);

	snprintf(said, sizeof(said), "%s", text.bytes ? uf_trim(text.bytes) : "failed");
	uf_buffer_free(&text);
	return said;
}

static const char *with_a_member(const char *json)
{
	struct uf_buffer text = { 0 };
	struct uf_sheet sheet = { 0 };

	require(!uf_buffer_add(&text, json, strlen(json)));

	bool resumed = uf_sheet_resume(&sheet, &text);

	uf_buffer_free(&text);
	if (!resumed)
		return "refused";
	uf_sheet_put_text(&sheet, "b", "\"");
	return text_of(&sheet);
}

TEST(a_sheet_is_json_however_it_is_begun)
{
	struct uf_sheet sheet = { 0 };

	assert_string_equal(text_of(&sheet), "{}");
	uf_sheet_put_text(&sheet, "absent", "");
	uf_sheet_open_list(&sheet, "items");
	uf_sheet_put(&sheet, NULL, cJSON_CreateString("["));
	uf_sheet_put(&sheet, NULL, cJSON_CreateNumber(2));
	uf_sheet_close_list(&sheet);
	uf_sheet_open_list(&sheet, "none");
	uf_sheet_close_list(&sheet);
	assert_string_equal(text_of(&sheet), "{\"items\":[\"[\",2],\"none\":[]}");
	uf_sheet_put(&sheet, "lost", NULL);
	assert_string_equal(text_of(&sheet), "failed");

	assert_string_equal(with_a_member("{\"a\": {}\n}\n"), "{\"a\": {},\"b\":\"\\\"\"}");
	assert_string_equal(with_a_member("{\n}"), "{\"b\":\"\\\"\"}");
	assert_string_equal(with_a_member("{\"a\": ["), "refused");
	assert_string_equal(with_a_member("{"), "refused");
	assert_string_equal(with_a_member(""), "refused");
}

/* Returns the status of the refusal, or 0. */
static int pass(struct uf_web_request request, const char *argument)
{
	struct uf_pair pair = { "token", argument };
	struct uf_exchange exchange = { .request = request, .reply.fd = -1, .sink = -1 };

	exchange.request.path = request.path ?: "/";
	exchange.request.query = (struct uf_pairs){ &pair, .n = argument != NULL };

	bool admitted = uf_gate_admits(&(struct uf_token){ TOKEN }, &exchange);
	int status = exchange.reply.status;

	assert_int_equal(admitted, !status);
	uf_exchange_end(&exchange);
	return status;
}

#define PASS(argument, ...) pass((struct uf_web_request){ __VA_ARGS__ }, argument)
#define HERE .host = "127.0.0.1:80"

TEST(only_the_whole_token_opens_the_gate)
{
	assert_int_equal(PASS(TOKEN, HERE), 0);
	assert_int_equal(PASS(NULL, HERE, .authorization = "bearer " TOKEN), 0);
	assert_int_equal(PASS(NULL, HERE, .path = "/files/" TOKEN "/main.js"), 0);

	assert_int_equal(PASS(NULL, HERE), 401);
	assert_int_equal(PASS("", HERE), 401);
	assert_int_equal(PASS("0123456789abcdef", HERE), 401);
	assert_int_equal(PASS("0123456789abcdef0123456789abcdee", HERE), 401);
	assert_int_equal(PASS(TOKEN "0", HERE), 401);
	assert_int_equal(PASS(NULL, HERE, .authorization = TOKEN), 401);
	assert_int_equal(PASS(NULL, HERE, .path = "/files/" TOKEN), 401);
	assert_int_equal(PASS(NULL, HERE, .path = "/api/v1/files/" TOKEN "/"), 401);
	/* The path after the token is found by its length. */
	assert_int_equal(PASS(TOKEN, HERE, .path = "/files/x"), 401);
}

TEST(no_other_site_passes_even_with_the_token)
{
	assert_int_equal(PASS(TOKEN, .host = "localhost:1", .origin = "http://localhost:1"), 0);
	assert_int_equal(PASS(TOKEN, .host = "[::1]:1"), 0);

	assert_int_equal(PASS(TOKEN, .host = NULL), 403);
	assert_int_equal(PASS(TOKEN, .host = "localhost.example"), 403);
	assert_int_equal(PASS(TOKEN, HERE, .origin = "http://127.0.0.1:81"), 403);
	assert_int_equal(PASS(TOKEN, HERE, .origin = "https://127.0.0.1:80"), 403);
	assert_int_equal(PASS(TOKEN, HERE, .origin = "null"), 403);
	assert_int_equal(PASS(TOKEN, HERE, .origin = ""), 403);
}

TEST(tokens_are_hex_and_differ)
{
	struct uf_token one = uf_token_draw(), other = uf_token_draw();

	assert_int_equal(strspn(one.text, "0123456789abcdef"), 32);
	assert_string_not_equal(one.text, other.text);
}

TEST(a_name_on_the_shelf_is_one_plain_file)
{
	static const char *const bad[] = { "",	   ".",	 "..", ".hidden", "a/b",    "/a",
					   "a\nb", " a", "a ", "\xff",	  "\x1b[2J" };
	char name[UF_SHELF_NAME_LIMIT + 2] = "";

	assert_null(uf_shelf_name_fault("plan (2) für Halle-1=a.csv"));
	assert_null(uf_shelf_name_fault("--help"));
	for (size_t i = 0; i < UF_COUNT(bad); i++)
		assert_non_null(uf_shelf_name_fault(bad[i]));
	assert_null(uf_shelf_name_fault(memset(name, 'a', UF_SHELF_NAME_LIMIT)));
	assert_contains(uf_shelf_name_fault(memset(name, 'a', UF_SHELF_NAME_LIMIT + 1)), "128");
}

/* Returns "ARGV = LINE", with bars between the words of the first, or the error. Backticks in
 * 'body' stand for double quotes. */
static const char *wish(const char *action, const char *body)
{
	struct uf_arena arena = { 0 };
	struct uf_invocation call = { .arena = &arena };
	struct uf_strings words = { 0 };
	char *text = uf_strdup(&arena, body);
	struct uf_error err;
	bool dry_run;

	for (char *at = text; (at = strchr(at, '`'));)
		*at = '"';

	cJSON *json = cJSON_Parse(text);

	require(json);
	if (uf_wish_read(action, json, &call, &dry_run, &err) < 0) {
		snprintf(said, sizeof(said), "%s", err.text);
	} else {
		for (char **word = uf_invocation_argv(&call, "u") + 1; *word; word++)
			uf_strings_add(&arena, &words, *word);
		snprintf(said, sizeof(said), "%s = %s", uf_strings_join(&arena, words, "|"),
			 uf_invocation_line(&call, "u"));
	}
	cJSON_Delete(json);
	uf_arena_free(&arena);
	return said;
}

TEST(a_wish_becomes_a_command_line)
{
	assert_string_equal(wish("drain",
				 "{`target`: [`link`, `a b`, `7`], `reason`: `$(x)`, `for`: ``, "
				 "`force`: false, `cordon`: true}"),
			    "drain|--reason=$(x)|--cordon|--timeout=0|--|link|a b|7 = "
			    "u drain link 'a b' 7 --reason='$(x)' --cordon");
	assert_string_equal(wish("rename", "{`switch`: `s`, `reset`: true, `dryRun`: true}"),
			    "rename|--clear|--dry-run|--|s = u rename s --clear");
	assert_string_equal(wish("alarms", "{`names`: [`a`, `b`], `verb`: `ack`, `for`: null}"),
			    "alarms|--|ack|a|b = u alarms ack a b");
}

TEST(no_text_becomes_a_flag)
{
	assert_string_equal(wish("undrain", "{`name`: `--kubeconfig=x`}"),
			    "undrain|--|--kubeconfig=x = u undrain -- '--kubeconfig=x'");
	assert_string_equal(
		wish("firmware", "{`devices`: [`--yes`], `image`: `--yes`, `dryRun`: false}"),
		"firmware|--image=--yes|--dry-run|--|upgrade|--yes = "
		"u firmware --image=--yes --yes -- upgrade --yes");
}

TEST(a_bad_wish_names_its_field)
{
	static const char *const cases[][3] = {
		{ "uninstall", "{}", "there is no action 'uninstall'" },
		{ "undrain", "{`name`: `a`, `dryrun`: true}", "undrain has no field 'dryrun'" },
		{ "undrain", "{`name`: `a`, `dryRun`: `true`}", "dryRun: expected true or false" },
		{ "undrain", "{`dryRun`: false, `dryRun`: true}", "dryRun: given twice" },
		{ "undrain", "{`name`: ` `}", "name: missing or empty" },
		{ "undrain", "{`name`: 1}", "name: expected a string" },
		{ "undrain", "{`name`: `a\\nb`}", "name: not printable UTF-8" },
		{ "drain", "{`target`: []}", "target: missing or empty" },
		{ "drain", "{`target`: `host a`}", "target: expected a list of strings" },
		{ "drain", "{`target`: [`link`, ``, `7`]}", "target: an item is empty" },
		{ "device-group", "{`name`: `a`}", "verb: expected one of set, delete" },
		{ "alarms", "{`verb`: `a`, `names`: [`b`]}",
		  "verb: expected one of ack, unack, silence, unsilence" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_string_equal(wish(cases[i][0], cases[i][1]), cases[i][2]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sheet_is_json_however_it_is_begun),
		cmocka_unit_test(only_the_whole_token_opens_the_gate),
		cmocka_unit_test(no_other_site_passes_even_with_the_token),
		cmocka_unit_test(tokens_are_hex_and_differ),
		cmocka_unit_test(a_name_on_the_shelf_is_one_plain_file),
		cmocka_unit_test(a_wish_becomes_a_command_line),
		cmocka_unit_test(no_text_becomes_a_flag),
		cmocka_unit_test(a_bad_wish_names_its_field),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
