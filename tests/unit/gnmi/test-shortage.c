#include "tests/unit/memory/shortage.h"

#include <stdio.h>

#include "common/base/text.h"
#include "lldpd-hook/gnmi/session.h"
#include "lldpd-hook/gnmi/status.h"

struct reply {
	char bytes[4096];
	size_t size;
};

static void check_status(const struct uf_switch_status *status)
{
	require(status->ports.n == 2);
	assert_string_equal(status->name, "leaf-1");
	assert_string_equal(status->ports.items[0].speed, "400G");
	assert_string_equal(status->ports.items[0].peer.sys_name, "spine");
	assert_int_equal(status->ports.items[0].peer.kind, UF_PEER_SWITCH);
	assert_int_equal(status->ports.items[1].state, UF_DOWN);
}

static void ask_and_describe(void *context)
{
	const struct reply *reply = context;
	const struct uf_name_index nodes = { 0 };
	const struct uf_census census = { .nodes = &nodes };
	struct uf_session session = { .table.dialect = &uf_sonic, .way = UF_BY_GET };
	struct uf_switch_status status = { 0 };
	struct uf_arena arena = { 0 };

	shortage_begin();
	uf_session_step(&session, 1);

	struct uf_gnmi_request request =
		uf_gnmi_request(&arena, &uf_sonic, session.way, session.scope);

	uf_session_receive(&session, reply->bytes, reply->size, 1);

	struct uf_sighting *news = uf_session_step(&session, 1).news;

	if (news)
		status = uf_gnmi_status(&arena, &(struct uf_status_input){ news, &status,
									   .census = &census })
				 .status;

	bool struck = shortage_end();

	if (!request.body || !news || news->fault.reason || arena.failed)
		assert_true(struck);
	else
		check_status(&status);
	uf_sighting_free(news);
	uf_session_close(&session);
	uf_arena_free(&arena);
}

TEST(a_switch_is_described_whole_or_not_at_all)
{
	struct reply reply;
	char path[4096];

	snprintf(path, sizeof(path), "%s/tests/fuzz/seeds/gnmi/sonic-get",
		 uf_or(getenv("UNIFABRIC_SOURCE"), "."));

	FILE *seed = fopen(path, "r");

	require(seed && !fseek(seed, strlen("sonic\nGet\n"), SEEK_SET));
	reply.size = fread(reply.bytes, 1, sizeof(reply.bytes), seed);
	fclose(seed);
	shortage_try_each(ask_and_describe, &reply);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(a_switch_is_described_whole_or_not_at_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
