/* The environment variables that put NCCL or UCX on a host's NICs. */
#pragma once

#include "common/machine/machine.h"

enum uf_library { UF_NCCL, UF_UCX };

struct uf_environment {
	struct uf_pairs variables;  /* The values are not quoted. */
	struct uf_strings warnings; /* What was left out, and why. */
};

/* NCCL gets the compute NICs. So does UCX or, on a host that has none, the storage NICs. Fails with
 * -ENODEV if none can be used, and 'environment->warnings' are set even then. */
int uf_environment_choose(struct uf_arena *arena, const struct uf_config *config,
			  const struct uf_machine *machine, enum uf_library library,
			  struct uf_environment *environment, struct uf_error *err);
