#include "common/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

enum { LINE_SIZE = 1024 };

static void to_stderr(void *context UF_UNUSED, enum uf_log_level level, const char *message)
{
	static const char *const names[] = { "error", "warning", "info", "debug" };

	fprintf(stderr, "%s: %s\n", names[level], message);
}

static struct {
	uf_log_sink *sink;
	void *context;
	enum uf_log_level level;
} output = { to_stderr, NULL, UF_LOG_WARNING };

void uf_log_setup(uf_log_sink *sink, void *context, enum uf_log_level level)
{
	output.sink = sink ? sink : to_stderr;
	output.context = context;
	output.level = level;
}

static void emit(struct uf_log_memory *memory, enum uf_log_level level, const char *format,
		 va_list args) UF_PRINTF(3, 0);

static void emit(struct uf_log_memory *memory, enum uf_log_level level, const char *format,
		 va_list args)
{
	char raw[LINE_SIZE], clean[LINE_SIZE];

	if (level > output.level)
		return;
	vsnprintf(raw, sizeof(raw), format, args);
	if (memory) {
		uint64_t digest = uf_text_digest(raw);

		if (memory->digest == digest)
			return;
		memory->digest = digest;
	}
	uf_text_clean_into(clean, sizeof(clean), raw, strlen(raw));
	output.sink(output.context, level, clean);
}

void uf_log(enum uf_log_level level, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	emit(NULL, level, format, args);
	va_end(args);
}

void uf_log_news(struct uf_log_memory *memory, enum uf_log_level level, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	emit(memory, level, format, args);
	va_end(args);
}

bool uf_log_forget(struct uf_log_memory *memory)
{
	bool held = memory->digest != 0;

	memory->digest = 0;
	return held;
}
