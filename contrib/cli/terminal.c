#include "contrib/cli/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/text.h"

#define WIPE_LINE "\r\033[K"

static const char *wipe(void)
{
	return isatty(STDERR_FILENO) && !uf_same(getenv("TERM"), "dumb") ? WIPE_LINE : "";
}

static void print_message(void *stream, enum uf_log_level level, const char *message)
{
	static const char *const prefixes[] = { "error: ", "warning: ", "", "" };

	fprintf(stream, "%s%s%s\n", wipe(), prefixes[level], message);
}

void uf_terminal_setup(void)
{
	uf_log_setup(print_message, stderr, UF_LOG_INFO);
}

void uf_backlog_start(struct uf_backlog *backlog)
{
	backlog->stream = open_memstream(&backlog->text, &backlog->size);
	uf_log_setup(print_message, backlog->stream ?: stderr, UF_LOG_WARNING);
}

void uf_backlog_end(struct uf_backlog *backlog, bool print)
{
	uf_terminal_setup();
	if (backlog->stream && !fclose(backlog->stream) && print)
		fputs(backlog->text, stderr);
	free(backlog->text);
	*backlog = (struct uf_backlog){ 0 };
}

void uf_progress(const char *format, ...)
{
	char raw[256], clean[sizeof(raw)];
	struct winsize window = { 0 };
	va_list args;

	if (!*wipe())
		return;
	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	/* A line that wraps cannot be wiped. */
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	uf_text_clean_into(clean, MIN(sizeof(clean), (size_t)window.ws_col ?: 80), raw,
			   strlen(raw));
	fprintf(stderr, WIPE_LINE "%s", clean);
}

void uf_progress_end(void)
{
	fputs(wipe(), stderr);
}
