/* Runs each target on its seeds. Those whose names start with "bad-" must be refused, and the
 * others accepted, so that a seed cannot stop reaching the code that it was written for. */
#include <glob.h>
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

static void replay_seed(const struct target *target, const char *path)
{
	static char bytes[64 << 10];
	FILE *file = fopen(path, "r");

	require(file);

	size_t size = fread(bytes, 1, sizeof(bytes), file);

	require(feof(file) && !fclose(file));
	print_message("%s\n", basename(path));
	assert_int_equal(target_run(target, bytes, size), !uf_after(basename(path), "bad-"));
}

static void replay(void **state)
{
	const struct target *target = *state;
	char pattern[4096];
	glob_t seeds;

	snprintf(pattern, sizeof(pattern), "%s/tests/fuzz/seeds/%s/*",
		 uf_or(getenv("UNIFABRIC_SOURCE"), "."), target->name);
	require(!glob(pattern, 0, NULL, &seeds));
	for (size_t i = 0; i < seeds.gl_pathc; i++)
		replay_seed(target, seeds.gl_pathv[i]);
	globfree(&seeds);
}

int main(void)
{
	struct CMUnitTest tests[64] = { 0 };

	require(n_targets <= UF_COUNT(tests));
	for (size_t i = 0; i < n_targets; i++)
		tests[i] = (struct CMUnitTest){ targets[i].name, replay,
						.initial_state = (void *)&targets[i] };
	return _cmocka_run_group_tests("seeds", tests, n_targets, NULL, NULL);
}
