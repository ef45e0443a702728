#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "k8s-sync/client/secrets.h"
#include "lldpd-hook/gnmi/target.h"

/* 'address' is NULL for a spec that is to be refused. */
static void check_address(const char *host, const char *manufacturer, const char *address)
{
	struct uf_switch_spec spec = { .connection.host = host, .manufacturer = manufacturer };
	struct uf_target target = { 0 };
	struct uf_fault fault = { 0 };

	uf_target_read_spec(&target, &spec, &fault);
	assert_string_equal(uf_or(target.address, ""), uf_or(address, ""));
	assert_string_equal(uf_or(fault.reason, ""), address ? "" : UF_BAD_SPEC);
	uf_arena_free(&target.arena);
}

TEST(each_dialect_has_its_port)
{
	check_address("leaf", "SONiC", "leaf:8080");
	check_address("leaf", "cloudnix", "leaf:8080");
	check_address("leaf", "Arista", "leaf:6030");
	check_address("leaf", "cumulus", "leaf:9339");
	check_address("leaf", "SRLINUX", "leaf:57400");
	check_address("leaf", NULL, "leaf:9339");
	check_address("leaf", "sonics", NULL);
}

TEST(a_host_is_only_ever_a_host)
{
	static const char *const bad[] = {
		"",    "[",    "[]",	"a:1", "a/b",	  "a@b",      "a#",	"a?",
		"a b", "a\\b", "a%2fb", "[a]", "[::1]:1", "http://a", "::1%lo",
	};

	check_address("Leaf-1.example", NULL, "leaf-1.example:9339");
	check_address("2001:DB8::1", NULL, "[2001:db8::1]:9339");
	check_address("[::1]", NULL, "[::1]:9339");
	for (size_t i = 0; i < UF_COUNT(bad); i++)
		check_address(bad[i], NULL, NULL);
}

/* 'sent' is NULL for a password that is to be refused. */
static void check_password(const char *base64, const char *sent)
{
	struct uf_pair data[] = { { "username", "YQ==" }, { "password", base64 } };
	struct uf_config_map secret = { .meta.name = "login", .data = { data, 2, 2 } };
	struct uf_target target = { 0 };
	struct uf_fault fault = { 0 };

	uf_target_read_secret(&target, &secret, &fault);
	assert_string_equal(uf_or(fault.reason, ""), sent ? "" : UF_BAD_SECRET);
	assert_null(strstr(fault.message.text, "p w"));
	if (sent)
		assert_string_equal(target.password, sent);
	uf_arena_free(&target.arena);
}

TEST(a_password_is_read_as_people_save_it_and_is_one_header)
{
	static const char *const good[] = { "p w", "p w\n", "p w\r\n", "\xef\xbb\xbfp w\r\n" };
	static const char *const bad[] = { "\n", "p w\r\nx: y", "p w\nx", "p w\xc3\xa4" };
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < UF_COUNT(good); i++) {
		check_password(uf_secret_encode(&arena, good[i]), "p w");
		check_password(uf_secret_encode(&arena, bad[i]), NULL);
	}
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_dialect_has_its_port),
		cmocka_unit_test(a_host_is_only_ever_a_host),
		cmocka_unit_test(a_password_is_read_as_people_save_it_and_is_one_header),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
