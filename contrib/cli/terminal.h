/* Standard error, which carries all but the results: notes, warnings and progress. */
#pragma once

#include "common/base/log.h"

/* Sends uf_log() messages of 'level' and worse to standard error. */
void uf_terminal_setup(enum uf_log_level level);

/* Shows one line about long work, in place of the one before, if standard error is a terminal. */
void uf_progress(const char *format, ...) UF_PRINTF(1, 2);

/* Wipes that line. Call it before writing to standard output; log messages do it themselves. */
void uf_progress_end(void);
