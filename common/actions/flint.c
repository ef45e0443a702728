#include "common/actions/flint.h"

#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

/* Two values that were cut short could look the same, so one that is too long is dropped. */
static void take(char value[UF_VERSION_SIZE], const char *text)
{
	if (!text || *value)
		return;
	text += strspn(text, " \t");
	if (strlen(text) < UF_VERSION_SIZE && !uf_same(text, "N/A"))
		uf_text_clean_into(value, UF_VERSION_SIZE, text, SIZE_MAX);
}

struct uf_flint_output uf_flint_read(char *text)
{
	struct uf_flint_output output = { 0 };
	struct uf_lines lines = { .rest = text };
	const char *line;

	while (text && (line = uf_lines_next(&lines))) {
		/* A burn's progress has no newline before the error that ends it. */
		const char *error = uf_after(strstr(line, "-E- "), "-E- ");

		take(output.psid, uf_after(line, "PSID:"));
		take(output.stored, uf_after(line, "FW Version:"));
		take(output.running, uf_after(line, "FW Version(Running):"));
		if (error && !*output.error)
			uf_text_clean_into(output.error, sizeof(output.error), error, SIZE_MAX);
	}
	take(output.running, output.stored);
	return output;
}
