/* The state file of drains, on disk. */
#pragma once

#include "common/base/log.h"
#include "common/config/config.h"
#include "common/isolation/closures.h"

/* All zero is how it starts. */
struct uf_drain_file {
	char *path;	 /* That was last read or written. From malloc(). */
	uint64_t digest; /* Of what that holds, or 0 if it is known to be absent. */
	struct uf_log_memory failure;
};

/* Fills the empty 'closures'. A failure is logged, and leaves them empty. */
void uf_drain_file_load(struct uf_drain_file *file, const struct uf_config *config,
			struct uf_closures *closures);

/* Makes 'text' its content, or with NULL removes it. Returns false after logging a failure. */
bool uf_drain_file_save(struct uf_drain_file *file, const struct uf_config *config,
			const char *text);

void uf_drain_file_clear(struct uf_drain_file *file);
