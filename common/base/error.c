#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

static void set_va(struct uf_error *err, const char *format, va_list args) UF_PRINTF(2, 0);

static void set_va(struct uf_error *err, const char *format, va_list args)
{
	int saved_errno = errno;
	char raw[sizeof(err->text)];

	vsnprintf(raw, sizeof(raw), format, args);
	uf_text_clean_into(err->text, sizeof(err->text), raw, strlen(raw));
	errno = saved_errno;
}

void uf_error_set(struct uf_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_va(err, format, args);
	va_end(args);
}

void uf_error_prefix(struct uf_error *err, const char *format, ...)
{
	struct uf_error context;
	va_list args;

	va_start(args, format);
	set_va(&context, format, args);
	va_end(args);
	uf_error_set(err, "%s: %s", context.text, err->text);
}
