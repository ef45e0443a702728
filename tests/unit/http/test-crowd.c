#include "common/base/timing.h"
#include "k8s-sync/http/crowd.h"
#include "tests/unit/unit.h"

static struct uf_crowd crowd;

static int empty(void **state UF_UNUSED)
{
	crowd = (struct uf_crowd){ 0 };
	return 0;
}

static struct uf_http_client *reader(size_t held, uint64_t taken, int64_t now_ms)
{
	struct uf_http_client *client = uf_crowd_admit(&crowd, -1, now_ms);

	uf_crowd_seat(&crowd, client, held, now_ms);
	client->taken = taken;
	return client;
}

static bool is_there(uint64_t number)
{
	UF_CROWD_EACH (client, &crowd) {
		if (client->number == number)
			return true;
	}
	return false;
}

TEST(a_reader_that_has_got_far_outlasts_any_flood)
{
	reader(0, 1 << 20, 0);
	for (int i = 0; i < 1000; i++) {
		reader(0, 100, UF_HTTP_STALLED_MS);
		uf_crowd_admit(&crowd, -1, UF_HTTP_STALLED_MS);
	}
	assert_true(is_there(1));
}

TEST(one_that_has_stalled_goes_first)
{
	reader(0, 1 << 20, 0);
	for (int i = 1; i < UF_HTTP_MOST_READERS; i++)
		reader(0, 100, UF_HTTP_STALLED_MS);
	assert_true(is_there(1));
	reader(0, 100, UF_HTTP_STALLED_MS + 1);
	assert_false(is_there(1));
	assert_true(is_there(2));
}

TEST(answers_that_wait_are_bounded_together)
{
	reader(0, 0, 0);
	reader(UF_HTTP_MOST_HELD / 2, 2, 0);
	reader(UF_HTTP_MOST_HELD / 2, 1, 0);
	reader(1, 0, 0);
	assert_true(is_there(1) && is_there(2) && !is_there(3) && is_there(4));
	reader(2UL * UF_HTTP_MOST_HELD, 0, 0);
	assert_true(is_there(1) && !is_there(2) && !is_there(4) && is_there(5));
}

TEST(a_steady_reader_may_take_hours)
{
	struct uf_http_client *client = reader(0, 0, 0);

	for (int64_t now_ms = 0; now_ms <= UF_HOUR; now_ms += 9 * UF_SECOND) {
		assert_int_equal(uf_crowd_thin(&crowd, 10 * UF_SECOND, now_ms),
				 client->moved_ms + 10 * UF_SECOND);
		client->moved_ms = now_ms;
	}
	assert_true(is_there(1));
	assert_true(uf_crowd_thin(&crowd, 10 * UF_SECOND, UF_HOUR + 10 * UF_SECOND) == UF_NEVER);
	assert_false(is_there(1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_reader_that_has_got_far_outlasts_any_flood, empty),
		cmocka_unit_test_setup(one_that_has_stalled_goes_first, empty),
		cmocka_unit_test_setup(answers_that_wait_are_bounded_together, empty),
		cmocka_unit_test_setup(a_steady_reader_may_take_hours, empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
