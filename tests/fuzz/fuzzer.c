/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct target *chosen;

int LLVMFuzzerInitialize(int *argc UF_UNUSED, char ***argv UF_UNUSED)
{
	for (size_t i = 0; i < n_targets; i++)
		if (uf_same(targets[i].name, getenv("FUZZ_TARGET")))
			chosen = &targets[i];
	if (!chosen) {
		fputs("FUZZ_TARGET must name a folder of tests/fuzz/seeds\n", stderr);
		exit(2);
	}
	return setenv("CMOCKA_TEST_ABORT", "1", true);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	target_run(chosen, bytes, size);
	return 0;
}
