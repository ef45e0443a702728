#include "common/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

enum { LINE_SIZE = 1024 };

const char *uf_log_level_name(enum uf_log_level level)
{
	static const char *const names[] = { "error", "warning", "info", "debug" };

	return names[level];
}

static void to_stderr(void *context UF_UNUSED, enum uf_log_level level, const char *message)
{
	fprintf(stderr, "%s: %s\n", uf_log_level_name(level), message);
}

static struct {
	uf_log_sink *sink;
	void *context;
	enum uf_log_level level;
	uf_log_sink *copy;
} output = { to_stderr, .level = UF_LOG_WARNING };

void uf_log_setup(uf_log_sink *sink, void *context, enum uf_log_level level)
{
	output.sink = sink ? sink : to_stderr;
	output.context = context;
	output.level = level;
}

void uf_log_copy_to(uf_log_sink *sink)
{
	output.copy = sink;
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
	if (output.copy)
		output.copy(NULL, level, clean);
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
