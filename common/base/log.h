/* Logging, to a sink that the program chooses. Any thread may log. */
#pragma once

#include "common/base/util.h"

enum uf_log_level { UF_LOG_ERROR, UF_LOG_WARNING, UF_LOG_INFO, UF_LOG_DEBUG };

/* 'message' is one line of printable UTF-8, with no newline. */
typedef void uf_log_sink(void *context, enum uf_log_level level, const char *message);

/* Sends messages of 'level' and worse to 'sink', or with NULL to standard error. Call it while no
 * other thread logs. Until then warnings and errors go to standard error. */
void uf_log_setup(uf_log_sink *sink, void *context, enum uf_log_level level);

/* Sends them to 'sink' as well, with no context. The same rule holds. */
void uf_log_copy_to(uf_log_sink *sink);

const char *uf_log_level_name(enum uf_log_level level);

void uf_log(enum uf_log_level level, const char *format, ...) UF_PRINTF(2, 3);

/* The last message about one subject, such as a connection. All zero is none. */
struct uf_log_memory {
	uint64_t digest;
};

/* Logs unless 'memory' shows that this was the last message too, so that a lasting fault takes one
 * line however often it is retried. */
void uf_log_news(struct uf_log_memory *memory, enum uf_log_level level, const char *format, ...)
	UF_PRINTF(3, 4);

/* Empties 'memory'. Returns whether it held a message, so that the caller can log the recovery. */
bool uf_log_forget(struct uf_log_memory *memory);
