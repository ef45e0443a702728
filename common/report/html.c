#include "common/report/html.h"

#include <stdarg.h>
#include <string.h>

#include "common/base/text.h"

enum { TEXT_LIMIT = 4096 };

static void put_text(FILE *out, const char *text)
{
	char clean[TEXT_LIMIT];

	uf_text_clean_into(clean, sizeof(clean), text, strlen(text));
	for (const char *at = clean; *at;) {
		size_t plain = strcspn(at, "<>&\"'");

		fwrite(at, 1, plain, out);
		at += plain;
		if (*at)
			fprintf(out, "&#%d;", *at++);
	}
}

void uf_html(FILE *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	for (const char *rest; *format; format = rest) {
		if ((rest = uf_after(format, "%s"))) {
			put_text(out, va_arg(args, const char *) ?: "");
		} else if ((rest = uf_after(format, "%zu"))) {
			fprintf(out, "%zu", va_arg(args, size_t));
		} else if ((rest = uf_after(format, "%.1f"))) {
			fprintf(out, "%.1f", va_arg(args, double));
		} else if ((rest = uf_after(format, "%%"))) {
			putc('%', out);
		} else {
			rest = strchrnul(format + 1, '%');
			fwrite(format, 1, rest - format, out);
		}
	}
	va_end(args);
}

void uf_html_table(FILE *out, const char *titles)
{
	fputs("<div class=\"wide\"><table><thead><tr>", out);
	while (*titles) {
		bool figure = *titles == '#';
		int length = (int)strcspn(titles, "|");

		fprintf(out, "<th%s>%.*s</th>", figure ? " class=\"n\"" : "", length - figure,
			titles + figure);
		titles += length + (titles[length] == '|');
	}
	fputs("</tr></thead><tbody>\n", out);
}

void uf_html_table_end(FILE *out, size_t rows, const char *command)
{
	fputs("</tbody></table></div>\n", out);
	if (rows > UF_HTML_ROW_LIMIT)
		uf_html(out, "<p class=\"dim\">And %zu more, which <code>%s</code> lists.</p>\n",
			rows - UF_HTML_ROW_LIMIT, command);
}
