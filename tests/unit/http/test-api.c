#include <arpa/inet.h>

#include "k8s-sync/events/journal.h"
#include "k8s-sync/http/api.h"
#include "k8s-sync/http/keys.h"
#include "k8s-sync/http/loopback.h"
#include "tests/unit/unit.h"

#define TOKEN "0123456789abcdef"

static struct uf_journal *journal;
static char body[4096];

static int open_journal(void **state UF_UNUSED)
{
	struct uf_error err;

	return uf_journal_new(&journal, &err);
}

static int close_journal(void **state UF_UNUSED)
{
	uf_journal_free(journal);
	return 0;
}

static unsigned int ask(const char *token, struct uf_http_request request)
{
	struct uf_http_reply reply = { .body = fmemopen(body, sizeof(body), "w") };

	require(reply.body);
	request.path = request.path ?: "/api/v1/events";

	unsigned int status = uf_http_serve_api(&(struct uf_http_api){ token, .journal = journal },
						&request, &reply);

	assert_int_equal(fclose(reply.body), 0);
	assert_string_equal(reply.content_type, "application/json");
	return status;
}

TEST(others_need_both_tls_and_the_token)
{
	static const struct {
		const char *token, *authorization;
		bool encrypted;
		unsigned int status;
	} cases[] = {
		{ TOKEN, "Bearer " TOKEN, true, 200 },	{ TOKEN, "bearer " TOKEN, true, 200 },
		{ TOKEN, "Bearer " TOKEN, false, 403 }, { TOKEN, "Bearer " TOKEN "0", true, 401 },
		{ TOKEN, "Bearer 0123", true, 401 },	{ TOKEN, "Bearer ", true, 401 },
		{ TOKEN, "Basic  " TOKEN, true, 401 },	{ TOKEN, NULL, true, 401 },
		{ NULL, "Bearer ", true, 403 },		{ NULL, NULL, false, 403 },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_int_equal(
			ask(cases[i].token,
			    (struct uf_http_request){ .host = "localhost",
						      .authorization = cases[i].authorization,
						      .encrypted = cases[i].encrypted }),
			cases[i].status);
	assert_contains(body, "metrics.secretName");
}

TEST(on_loopback_the_host_must_be_loopback_too)
{
	static const char *const good[] = { "localhost", "LocalHost:5026",
					    "127.0.0.1", "127.8.0.1:5026",
					    "[::1]",	 "[::1]:5026",
					    NULL };
	static const char *const bad[] = {
		"",
		"example.org",
		"localhost.example.org",
		"127.0.0.1.example.org",
		"192.0.2.1",
		"[::1",
		"[",
		"[::1]x",
		"::1",
		"[::2]",
		"localhost:1@example.org",
		"localhost-and-a-name-that-is-longer-than-any-address",
	};
	struct uf_http_request request = { .from_loopback = true };

	for (size_t i = 0; i < UF_COUNT(good); i++) {
		request.host = good[i];
		assert_int_equal(ask(NULL, request), 200);
	}
	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		request.host = bad[i];
		assert_int_equal(ask(TOKEN, request), 403);
	}
	request.encrypted = true;
	request.authorization = "Bearer " TOKEN;
	assert_int_equal(ask(TOKEN, request), 200);
}

static bool is_loopback(const char *address)
{
	union {
		struct sockaddr_storage any;
		struct sockaddr_in6 v6;
	} peer = { .v6.sin6_family = AF_INET6 };

	require(inet_pton(AF_INET6, address, &peer.v6.sin6_addr) == 1);
	return uf_is_loopback_peer(&peer.any);
}

TEST(a_socket_of_both_families_knows_loopback)
{
	assert_true(is_loopback("::1") && is_loopback("::ffff:127.0.0.1"));
	assert_false(is_loopback("::ffff:192.0.2.127") || is_loopback("2001:db8::7f00:1"));
}

TEST(events_follow_an_id)
{
	struct uf_pair after = { "after", "unknown" };
	struct uf_http_request request = { .query = { &after, 1 }, .from_loopback = true };
	struct uf_arena arena = { 0 };

	uf_journal_add(journal, &(struct uf_event){
					.kind = "Trap", .severity = UF_INFO, .message = "first" });
	uf_journal_add(
		journal,
		&(struct uf_event){ .kind = "Trap", .severity = UF_INFO, .message = "\"second\"" });

	struct uf_events events = uf_journal_recent(journal, &arena);

	require(events.n == 2);
	assert_int_equal(ask(NULL, request), 200);
	assert_contains(body, "\"first\"},{");
	after.value = events.items[0].id;
	ask(NULL, request);
	assert_null(strstr(body, "first"));
	assert_contains(body, "\\\"second\\\"");
	after.value = events.items[1].id;
	ask(NULL, request);
	assert_string_equal(body, "{\"items\":[]}\n");
	uf_arena_free(&arena);
}

TEST(a_bad_secret_is_named_and_not_quoted)
{
	struct uf_pair data[] = { { "tls.crt", "c2VjcmV0" }, { "tls.key", "c2VjcmV0" } };
	struct uf_keys keys = { 0 };
	struct uf_error err;

	assert_int_equal(uf_keys_read((struct uf_pairs){ data, .n = 1 }, &keys, &err), -EINVAL);
	assert_string_equal(err.text, "tls.key: missing or empty");
	assert_int_equal(uf_keys_read((struct uf_pairs){ data, .n = 2 }, &keys, &err), -EINVAL);
	assert_contains(err.text, "must be a certificate and its own key");
	assert_true(!keys.certificate && !keys.key && !keys.token);
	uf_arena_free(&keys.arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(others_need_both_tls_and_the_token),
		cmocka_unit_test(on_loopback_the_host_must_be_loopback_too),
		cmocka_unit_test(a_socket_of_both_families_knows_loopback),
		cmocka_unit_test(events_follow_an_id),
		cmocka_unit_test(a_bad_secret_is_named_and_not_quoted),
	};

	return cmocka_run_group_tests(tests, open_journal, close_journal);
}
