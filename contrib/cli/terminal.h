/* Standard error, which carries all but the results: notes, warnings and progress. */
#pragma once

#include <stdio.h>

#include "common/base/log.h"

/* Sends uf_log() messages to standard error. */
void uf_terminal_setup(void);

/* Log messages that are kept back. All zero is none. */
struct uf_backlog {
	FILE *stream;
	char *text;
	size_t size;
};

/* From the first call to the second, warnings and errors go to 'backlog', and the rest is dropped.
 * The second prints or discards them. Call both while no other thread logs. */
void uf_backlog_start(struct uf_backlog *backlog);
void uf_backlog_end(struct uf_backlog *backlog, bool print);

/* Shows one line about long work, in place of the one before, if standard error is a terminal. */
void uf_progress(const char *format, ...) UF_PRINTF(1, 2);

/* Wipes that line. Call it before writing to standard output; log messages do it themselves. */
void uf_progress_end(void);
