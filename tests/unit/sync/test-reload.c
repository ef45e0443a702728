/* Reloading the default config, for which a scratch file stands. */
#include "tests/unit/unit.h"

#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "k8s-sync/sync.h"
#include "tests/unit/scratch.h"

#define FILE_NAME "unifabric.yaml"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
typeof(uf_file_read) __real_uf_file_read, __wrap_uf_file_read;
typeof(uf_file_stamp) __real_uf_file_stamp, __wrap_uf_file_stamp;

static const char *redirect(const char *path)
{
	return uf_same(path, UF_CONFIG_PATH) ? scratch_path(FILE_NAME) : path;
}

int __wrap_uf_file_read(const char *path, size_t limit, char **text, struct uf_error *err)
{
	return __real_uf_file_read(redirect(path), limit, text, err);
}

uint64_t __wrap_uf_file_stamp(const char *path)
{
	return __real_uf_file_stamp(redirect(path));
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(the_default_config_may_be_absent_at_first_but_may_not_vanish)
{
	const struct uf_sync_options options = { UF_SOURCE_PLUGIN, .kubeconfig = "/nonexistent" };
	struct uf_sync *sync;
	struct uf_error err;

	require(!uf_sync_start(&options, &sync, &err));
	scratch_write(FILE_NAME, "leader: {dryRun: true}");
	assert_true(uf_sync_reload(sync));

	require(!unlink(scratch_path(FILE_NAME)));
	assert_false(uf_sync_reload(sync));
	assert_true(uf_sync_config(sync)->derive.dry_run);

	scratch_write(FILE_NAME, "");
	assert_true(uf_sync_reload(sync));
	assert_false(uf_sync_config(sync)->derive.dry_run);
	uf_sync_stop(sync);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_default_config_may_be_absent_at_first_but_may_not_vanish),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
